"""The benchmark's families, recognised from the words in a sub-task's name."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import OSA

BASIC = ("Sequence", "Repeat", "Compose", "Recall", "Open-Ended", "Role-Play")
# Each timed family, with its kind of timing. The kind names its row in gametime_judge/families.py.
# Each category has its own table, and only the advanced one is the paper's.
_TIMED = {
    "advanced": {
        "Time-Fast": "within",
        "Time-Slow": "at_least",
        "Time-Silence": "silence",
        "Tempo-Interval": "interval",
        "Tempo-Adhere": "tempo",
        "Simul.-Shadow": "shadow",
        "Simul.-Cue": "cue",
    },
    "further": {"Time-Exact": "exact"},
    "reactive": {
        "React-Stop": "stop",
        "React-Resume": "resume",
        "React-Tempo": "new_tempo",
        "React-Switch": "switch",
        "React-Hold": "hold",
    },
}
TIMING_OF_FAMILY = {family: kind for families in _TIMED.values() for family, kind in families.items()}
# Each kind of content, with the basic sub-tasks that ask for it.
SUB_TASKS_OF_CONTENT = {
    "compose": ("Compose-Word",),
    "letters": ("Sequence-Letters", "Sequence-Alphabet", "Sequence-Spell"),
    "numbers": ("Sequence-Number",),
    "words": ("Repeat-Word",),
    "sentence": ("Repeat-Sentence",),
    "recall": ("Recall",),
    "move": ("Game",),
    "open": ("Open-Ended", "Role-Play", "Compose-Scenario"),
}
# Tasks that a user has stated have a table of their own, with a column for each name, or else this one.
OWN, OWN_TASKS = "own", "Own tasks"
FAMILIES = {"basic": BASIC} | {category: tuple(families) for category, families in _TIMED.items()} | {OWN: ()}
ADVANCED = FAMILIES["advanced"]
PAPERS_CATEGORIES = ("basic", "advanced")
_CATEGORY_OF = {family: category for category, families in FAMILIES.items() for family in families}
# A name of more letters may have two slips in it and still be known.
_SHORT_NAME = 9
_SUB_TASK_WORDS = (
    "number",
    "alphabet",
    "spell",
    "word",
    "sentence",
    "scenario",
    "vocabulary",
    "letter",
    "rhyme",
    "empathy",
    "persona",
)


@dataclass(frozen=True)
class Task:
    """A sub-task. `base` is the basic family beneath it, and `kind` the word after that, as in "spell".

    One with an `unknown_constraint` is a family of its own, and is never averaged into its base.
    """

    name: str
    family: str
    base: str | None
    kind: str | None
    unknown_constraint: bool = False
    is_own: bool = False

    @property
    def known(self) -> bool:
        return self.family in _CATEGORY_OF and not self.unknown_constraint

    @property
    def category(self) -> str:
        return OWN if self.is_own else _CATEGORY_OF.get(self.family, "basic")

    def as_own(self) -> "Task":
        """The task of this name as one that a user has stated, whatever words of the benchmark's are in the name."""
        return Task(self.name, self.name, None, None, unknown_constraint=True, is_own=True)

    @property
    def folder(self) -> str:
        """Where its recordings go."""
        return f"{'advanced' if self.category == 'further' else self.category}_instructions"

    def category_in(self, folders: str | None) -> str:
        """A folder's category holds for all that is in it, except what must stay out of the paper's tables."""
        return folders if folders and self.category in PAPERS_CATEGORIES else self.category


@lru_cache(maxsize=4096)
def task_named(name: str) -> Task:
    """The task for a name in any case, order or punctuation. An unknown name is its own family."""
    # The benchmark's own list of tests has this name for React-Tempo.
    letters = re.sub("[^a-z]", "", name.lower()).replace("tempoadjust", "reacttempo")
    advanced = [f for f in TIMING_OF_FAMILY if f not in ADVANCED and "".join(_words(f)) in letters]
    advanced = advanced or [f for f in ADVANCED if all(word in letters for word in _words(f))]
    basic = [f for f in BASIC if all(word in letters for word in _words(f))]
    base = min(basic, key=lambda family: letters.index(_words(family)[0]), default=None)
    kind = next((word for word in _SUB_TASK_WORDS if word in letters), None)
    if len(advanced) != 1 and re.search("(?i:tempo|simul|advanced|react)|(?i:time)(?!(?i:s)(?![a-z]))", name):
        return Task(name, name, base, kind, unknown_constraint=True)
    return Task(name, advanced[0] if advanced else base or name, base, kind)


def family_mistyped_in(name: str) -> str | None:
    """The family whose name is a slip of the fingers away from a part of this one, if this does not name it."""
    words, task = [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)], task_named(name)
    parts = {"".join(words[start : start + length]) for start in range(len(words)) for length in (1, 2, 3)}
    if task.known and task.category != "basic":
        return None
    for family in [*TIMING_OF_FAMILY, *([] if task.base else BASIC)]:
        letters = "".join(_words(family))
        if any(OSA.distance(part, letters) <= (2 if len(letters) > _SHORT_NAME else 1) for part in parts):
            return family
    return None


def _words(family: str) -> list[str]:
    return re.findall("[a-z]+", family.lower())


def reported_criterion(category: str, family: str) -> str:
    """The criterion that the paper's tables show."""
    open_ended = (category, family) == ("basic", "Open-Ended")
    return "response_appropriateness" if open_ended else "instruction_following"


def prompt_id(item_id: str) -> str:
    """Several samples of one prompt end in `_sample_N`."""
    return re.sub(r"_sample_\d+$", "", item_id)


def template_of(item_id: str) -> str | None:
    """The template's index, where an id ends in two: template and item."""
    match = re.search(r"(?:^|[-_])(\d+)[-_]\d+$", prompt_id(item_id))
    return match[1] if match else None


def without_indices(item_id: str) -> str:
    return re.sub(r"(?:[-_ ]\d+){1,2}$", "", prompt_id(item_id))
