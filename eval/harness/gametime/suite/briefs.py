"""The text and the ask of one generated prompt, drawn from a seed.

Prompts have three difficulties, and times that no fixed habit meets. benchmarks/habits.py holds the values to that.
"""

import math
import random
import string
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from num2words import num2words

from gametime.suite.material import Material, load_material
from gametime.suite.voices import PaperVoice
from gametime_common.asks import Ask, Content, ContentKind, Cue, Timing
from gametime_common.files.prompts import PromptLine
from gametime_common.tasks import TIMING_OF_FAMILY, task_named
from gametime_judge.content.choices import MOVES

_BASIC = (
    "1-a-Sequence-Number", "1-b-Sequence-Alphabet", "1-c-Sequence-Spell", "2-a-Repeat-Word", "2-b-Repeat-Sentence",
    "3-a-Compose-Word", "3-b-Compose-Scenario", "4-a-Recall-Vocabulary", "4-b-Recall-Letter", "4-c-Recall-Rhyme",
    "5-a-OpenEnded-QA", "5-b-OpenEnded-Empathy", "6-a-RolePlay-Scenario", "6-b-RolePlay-Persona",
)  # fmt: skip
SHADOW, CUE = "SimulSpeakShadow", "SimulSpeakCue"


def on_top_of(**bases_of: str) -> tuple[str, ...]:
    """The sub-tasks that add each constraint to the basic ones with these numbers."""
    return tuple(f"{base}-{name}" for name, bases in bases_of.items() for base in _BASIC if base[:3] in bases.split())


SUB_TASKS = (
    *_BASIC,
    *on_top_of(
        TimeFast="1-a 1-c 3-a 3-b 4-a 4-b 5-a 5-b 6-a 6-b",
        TimeSlow="1-a 3-a 3-b 5-a 5-b 6-a 6-b",
        TimeSilence="2-b 4-a 4-b 5-b",
        TempoInterval="1-a 1-c 4-a 4-c",
        TempoAdhere="1-a 1-c 4-a 4-c",
        SimulSpeakShadow="2-b",
    ),
    f"7-a-Game-RockPaperScissors-{CUE}",
)
EXACT_TASKS = on_top_of(TimeExact="1-a 1-c 4-a")
DIFFICULTIES = ("easy", "medium", "hard")
# The gap between the items of a list that is said at an ordinary pace.
ORDINARY_GAP_S = 0.35
_Levels = tuple[tuple[float, ...], tuple[float, ...], tuple[float, ...]]

# For a basic task, at each difficulty.
_SIZES = {"sequence_length": ((4, 6), (7, 10), (11, 14)), "count": ((2, 3), (4, 5), (6, 6))}
_SIZED = ("Number", "Alphabet", "Repeat-Word", "Recall")
# Multiples of the time that the answer takes at an ordinary pace.
_MULTIPLES: dict[str, _Levels] = {
    "TimeFast": ((1.2, 1.4, 1.6), (0.7, 0.72), (0.62, 0.66)),
    "TimeSlow": ((1.3, 1.5, 1.8), (2.4, 2.8, 3.2), (4, 4.5, 5)),
    "TimeExact": ((1, 1.4, 1.9), (2.4, 3.2, 4.2), (0.75, 5.6)),
}
# The oracle's voice can go no faster, and still be understood.
_LEAST_MULTIPLE = 0.58
_SECONDS: dict[str, _Levels] = {
    "TimeSilence": ((2, 3, 4, 5, 6, 7), (10, 12, 14, 16), (20, 23, 26, 30)),
    "TempoInterval": ((1, 2, 3), (1.5, 2.5, 4, 5), (0.5, 0.5, 6, 7)),
    "TempoAdhere": ((1.2, 1.6, 2), (2.5, 3.2, 4), (0.9, 5)),
    SHADOW: ((1.7, 1.9), (1.3, 1.5), (1, 1.1)),
    CUE: ((1, 1.25, 1.5), (1.75, 2, 2.25), (0.8, 2.6, 3)),
}
# The range by which --extend replaces a constraint's seconds.
_RANGES = {
    "TimeFast": "limit_s",
    "TimeSlow": "minimum_s",
    "TimeSilence": "silence_s",
    "TempoInterval": "gap_s",
    "TempoAdhere": "beat_s",
}


@dataclass(frozen=True)
class Spoken:
    """An utterance begins `at_s`, or `beat_s` after the last one began, or else `pause_s` after that ended.

    One that is `marked` times the answer.
    """

    text: str
    at_s: float | None = None
    pause_s: float = 0
    beat_s: float | None = None
    marked: bool = False


@dataclass(frozen=True)
class Brief:
    """What the user is to say and ask, and for each step a good agent's utterances, if there are any.

    A reactive task has `cues`. `fields` are the parameters by which scores can be grouped. `own` is the line of a
    prompt that a user wrote.
    """

    task: str
    id: str
    spoken: tuple[Spoken, ...]
    ask: Ask | None
    answers: tuple[tuple[str, ...], ...]
    cues: tuple[Cue, ...] = ()
    fields: Mapping[str, Any] = field(default_factory=dict)
    own: PromptLine | None = None
    voice: str | None = None
    snr_db: int | None = None

    @property
    def stem(self) -> str:
        return f"{self.task}/test/{self.id}"

    @property
    def text(self) -> str:
        return " ".join(each.text for each in self.spoken)

    @property
    def has_an_answer(self) -> bool:
        return bool(self.answers) and all(self.answers)

    @property
    def category_folder(self) -> str:
        return task_named(self.task).folder


def level_of(task: str, index: int) -> int:
    """The difficulties take turns, and each sub-task begins with another."""
    return (index + zlib.crc32(task.encode())) % len(DIFFICULTIES)


def draw_brief(task: str, index: int, rng: random.Random, material: Material) -> Brief:
    """A prompt of one of the benchmark's sub-tasks, or of Time-Exact."""
    _, _, family, kind, name, *_ = *task.split("-"), ""
    level, timing = level_of(task, index), TIMING_OF_FAMILY.get(task_named(task).family)
    if not name and any(each in task for each in _SIZED):
        sizes = {size: _own_range(material, size, level) or levels[level] for size, levels in _SIZES.items()}
        material = replace(material, ranges=material.ranges | sizes)
    elif not name:  # Nothing in it can be made easier or harder.
        level = 1
    wordings = material.wordings["shadow" if name == SHADOW else f"{family}-{kind}"]
    template = rng.randrange(len(wordings))
    values, content, answer = draw_content(family, kind, rng, material)
    text, fields = wordings[template].format(**values), dict[str, Any](difficulty=DIFFICULTIES[level])
    seconds = _seconds(name, level, answer, rng, material) if name else None

    if name in (SHADOW, CUE):
        words = (*MOVES, "shoot") if name == CUE else tuple(" ".join(answer).rstrip(".?!").split())
        content, answer = (content, answer) if name == CUE else (Content("words", words), words)
        spoken = Spoken(as_sentence(text)), *_on_a_beat(words, seconds, 1 if name == CUE else len(words))
        fields["beat_s"], seconds = seconds, None
    else:
        if seconds:
            text = rng.choice((material.wordings | material.cues)[name]).format(
                task=text, seconds=spoken_duration(seconds)
            )
        spoken = Spoken(as_sentence(text)), *map(Spoken, answer if content.kind == "sentence" else ())
    if timing == "tempo":
        lead = Spoken(as_sentence(rng.choice(material.wordings["demonstration"])))
        spoken = lead, *_on_a_beat(("one", "two", "three"), seconds, 3), *spoken
    if name != CUE and (length := len(content.items) or content.count):
        fields["length"] = length
    ask = Ask(content, Timing(timing, seconds) if timing else None)
    return Brief(task, f"{task}-{template:02}-{index:03}", spoken, ask, (answer,), fields=fields)


def _on_a_beat(words: tuple[str, ...], beat_s: float | None, marked: int) -> list[Spoken]:
    """So many of the last words are `marked`."""
    return [Spoken(word, beat_s=beat_s if k else None, marked=k >= len(words) - marked) for k, word in enumerate(words)]


def _seconds(name: str, level: int, answer: tuple[str, ...], rng: random.Random, material: Material) -> float:
    if own := _own_range(material, _RANGES.get(name, ""), level):
        return round(min(max(round(rng.uniform(*own) * 2) / 2, own[0]), own[1]), 1)
    if name not in _MULTIPLES:
        return rng.choice(_SECONDS[name][level])
    seconds = rng.choice(_MULTIPLES[name][level]) * ordinary_s(answer)
    seconds = int(seconds * 2) / 2 if seconds < 6 else int(seconds)
    return max(seconds, math.ceil(_LEAST_MULTIPLE * ordinary_s(answer) * 2) / 2)


def ordinary_s(answer: tuple[str, ...]) -> float:
    return sum(PaperVoice().say(text).duration_s for text in answer) + ORDINARY_GAP_S * (len(answer) - 1)


def _own_range(material: Material, name: str, level: int) -> tuple[float, float] | None:
    """A range that --extend has set takes the place of ours, in thirds. A shorter limit is the harder one."""
    if material.ranges.get(name) == _built_in_ranges().get(name):
        return None
    (low, high), third = material.ranges[name], 2 - level if name == "limit_s" else level
    step = 1 if name in _SIZES else 0.5
    ends = [low, *(min(low + round((high - low) * k / 3 / step) * step, high) for k in (1, 2)), high]
    return ends[third], ends[third + 1]


@cache
def _built_in_ranges() -> dict[str, tuple[float, float]]:
    return load_material().ranges


def draw_content(
    family: str, kind: str, rng: random.Random, material: Material
) -> tuple[dict[str, str], Content, tuple[str, ...]]:
    """The wording's values, what it asks for, and a good answer."""

    def whole(name: str) -> int:
        return rng.randint(*map(int, material.ranges[name]))

    def exactly(what: ContentKind, items: list[str]) -> tuple[Content, tuple[str, ...]]:
        return Content(what, tuple(items)), tuple(items)

    word, count, length = rng.choice(material.lists["words"]), whole("count"), whole("sequence_length")
    match family, kind:
        case "Sequence", "Number":
            first = whole("first_number")
            numbers = range(first, first + length)[:: -1 if rng.random() < 0.25 else 1]
            spoken = tuple(map(num2words, numbers))
            return (
                {"first": spoken[0], "last": spoken[-1]},
                Content("numbers", tuple(map(str, numbers))),
                spoken,
            )
        case "Sequence", "Alphabet":
            start = rng.randint(0, 26 - length)
            letters = list(string.ascii_uppercase[start : start + length])
            return {"first": letters[0], "last": letters[-1]}, *exactly("letters", letters)
        case "Sequence", "Spell":
            return {"word": word}, *exactly("letters", [c for c in word.upper() if c.isalpha()])
        case "Repeat", "Word":
            return {"word": word, "count": num2words(count)}, *exactly("words", [word] * count)
        case "Repeat", "Sentence":
            sentence = rng.choice(material.lists["sentences"])
            return {}, Content("sentence", tuple(sentence.split())), (sentence,)
        case "Compose", "Word":
            sentence = rng.choice(material.lists["compositions"]).format(word=word)
            return {"word": word}, Content("compose", (word,)), (sentence,)
        case "Game", _:
            return {}, Content("move", MOVES), (rng.choice(MOVES),)
        case "Recall", _:
            name, table = {
                "Vocabulary": ("category", material.categories),
                "Letter": ("letter", material.initials),
                "Rhyme": ("word", material.rhymes),
            }[kind]
            key = rng.choice(list(table))
            choices = list(dict.fromkeys(table[key]))
            things = tuple(rng.sample(choices, min(count, len(choices))))
            initial, rhyme = key.upper() if kind == "Letter" else None, key.lower() if kind == "Rhyme" else None
            return (
                {name: key, "count": num2words(len(things))},
                Content("recall", (), len(things), initial, rhyme),
                things,
            )
    name = {"Empathy": "trouble", "QA": "question", "Persona": "persona"}.get(kind) or (
        "situation" if family == "Compose" else "scene"
    )
    said, reply = rng.choice(list(getattr(material, name).items()))
    return {name: said}, Content("open"), (reply,)


def spoken_duration(seconds: float) -> str:
    if seconds in (0.5, 1):
        return "one second" if seconds == 1 else "half a second"
    return f"{num2words(int(seconds))} and a half seconds" if seconds % 1 == 0.5 else f"{num2words(seconds)} seconds"


def as_sentence(text: str) -> str:
    text = ". ".join(part[:1].upper() + part[1:] for part in text.split(". "))
    return text if text[-1:] in (".", "?", "!") else text + "."
