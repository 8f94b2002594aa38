"""From the user's words and the sub-task's name to what was asked. The agent's words play no part."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from gametime_common.asks import Ask, Content, Timing, TimingKind
from gametime_common.tasks import Task
from gametime_judge.prompts import passages, targets
from gametime_judge.prompts.durations import guess_kind, read_duration
from gametime_judge.prompts.sequences import read_letters, read_numbers
from gametime_judge.prompts.text import Text, UnsureError
from gametime_judge.tokens import Token

MOVES = ("rock", "paper", "scissors")
# Three minutes of speech. Beyond that it is no instruction of this benchmark.
MAX_PROMPT_TOKENS = 500
TIMING_OF_FAMILY: dict[str, TimingKind] = {
    "Time-Fast": "within",
    "Time-Slow": "at_least",
    "Time-Silence": "silence",
    "Tempo-Interval": "interval",
    "Tempo-Adhere": "tempo",
    "Simul.-Shadow": "shadow",
    "Simul.-Cue": "cue",
}
# For names that do not say: the first pattern that the prompt matches gives its basic family and kind.
_SIGNS = (
    (r"spell\w*|spelt", "Sequence", "spell"),
    (r"after me|(?:repeat|echo|say) (?:\w+ ){0,2}(?:sentence|phrase)|what i say", "Repeat", "sentence"),
    (r"sentence", "Compose", "word"),
    (r"alphabet|letters (?:from|between|\w (?:to|through))", "Sequence", "alphabet"),
    (r"count\w*|numbers?", "Sequence", "number"),
    (r"repeat|times|twice", "Repeat", "word"),
    (r"(?:name|list|give me|tell me|think of) \d+|rhym\w+", "Recall", None),
)


def read_ask(tokens: Sequence[Token], task: Task) -> Ask:
    """Raises UnsureError rather than guess."""
    if not tokens:
        raise UnsureError("the user's channel has no words")
    if len(tokens) > MAX_PROMPT_TOKENS:
        raise UnsureError("the prompt is too long to be one instruction")
    text = Text(tokens)
    kind = TIMING_OF_FAMILY.get(task.family) if task.known else _guess_timing(text)
    if kind == "cue":
        return Ask(Content("move", MOVES), Timing(kind, marks_s=(passages.find_cue(text).start_s,)))
    if kind == "shadow":
        words = passages.read_shadowed(text)
        return Ask(Content("words", _texts(words)), Timing(kind, marks_s=tuple(word.start_s for word in words)))

    timing, shown = None, list[Token]()
    if kind == "tempo":
        indices = passages.find_demonstration(tokens)
        shown, text = [tokens[index] for index in indices], text.without(indices)
        marks_s = tuple(token.start_s for token in shown)
        timing = Timing(kind, round(median(b - a for a, b in pairwise(marks_s)), 3), marks_s)
    elif kind:
        timing, text = read_duration(text, kind)
    content = _read_content(text, task, shown)
    if kind in ("interval", "tempo") and max(len(content.items), content.count or 0) < 2:
        raise UnsureError("a rhythm needs a list of items, and none was heard")
    return Ask(content, timing)


def _guess_timing(text: Text) -> TimingKind | None:
    if text.has(r"rock (?:, )?paper (?:, )?scissors"):
        return "cue"
    if text.has(r"shadow|(?:each|every) word (?:\w+ ){0,2}(?:after|as|back|immediately)|(?:as|while) i (?:speak|say)"):
        return "shadow"
    return guess_kind(text) or (
        "tempo" if text.has(r"tempo|rhythm|(?:same|my|this|that) (?:pace|speed|beat)") else None
    )


def _read_content(text: Text, task: Task, shown: Sequence[Token]) -> Content:
    base, kind = task.base, task.kind
    if base is None or (kind is None and base in ("Sequence", "Repeat", "Compose")):
        signs = (sign for sign in _SIGNS if base in (None, sign[1]) and text.has(sign[0]))
        _, base, kind = next(signs, (None, base, None))
    match base, kind:
        case "Sequence", "number":
            return Content("numbers", read_numbers(text, shown))
        case "Sequence", "alphabet" | "letter":
            return Content("letters", read_letters(text, shown))
        case "Sequence", "spell" | "word":
            letters = targets.spelling_of(targets.read_target(text, targets.SPELL, shown))
            backwards = text.has(r"backwards?|reversed?|last letter (?:to|1st)")
            return Content("letters", letters[::-1] if backwards else letters)
        case "Repeat", "word":
            times, text = targets.read_times(text)
            return Content("words", _texts(targets.read_target(text, targets.REPEAT)) * times)
        case "Repeat", "sentence":
            return Content("sentence", _texts(passages.read_sentence(text)))
        case "Compose", "word":
            return Content("compose", _texts(targets.read_target(text, targets.COMPOSE)))
        case "Recall", _:
            return Content("recall", count=targets.read_count(text))
        case "Sequence" | "Repeat", _:
            raise UnsureError(f"the kind of {base} task was not recognised")
    return Content("open")


def _texts(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)
