"""From one step's answer to seconds. Each measure is one function, and `MEASURES` says how to speak of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from gametime_common.asks import Step
from gametime_judge.content.answer import Answer
from gametime_judge.english.tokens import REMARK_PAUSE_S, Speech, said
from gametime_judge.english.vocabulary import CONJUNCTIONS, HESITATIONS
from gametime_judge.findings import Fault, Finding
from gametime_judge.turns import Turns, silences_s

# Silence before the answer counts against a limit once it is longer than a reply gap and a breath.
FREE_WAIT_S = 2.5
# So does a preamble, once the answer starts this long after the prompt.
FREE_LEAD_S = 3.5


class Span(NamedTuple):
    """One value of a measure, and the moment from which it was measured. A `fault` replaces the measure's usual one."""

    value: float
    from_s: float
    fault: Fault | None = None


@dataclass(frozen=True)
class Performance:
    """What the agent did for one step, which counts from `from_s`. That is None where it is not known.

    `sounds_s` are the agent's loud sounds that have no words. A reactive step has its measures in `reaction`, and in
    `lapse` what went wrong where there was none to take.
    """

    step: Step
    answer: Answer
    turns: Turns
    from_s: float | None
    sounds_s: Sequence[tuple[float, float]] = ()
    reaction: Mapping[str, Sequence[Span]] = field(default_factory=dict)
    lapse: Finding | None = None

    @property
    def items(self) -> Speech:
        return self.answer.items

    @property
    def asked_s(self) -> float:
        return (self.step.timing and self.step.timing.seconds) or 0


def wait(done: Performance) -> list[Span]:
    """From where the step counts to its first word; negative if that came first."""
    return [] if done.from_s is None else [Span(done.items[0].start_s - done.from_s, done.from_s)]


def duration(done: Performance) -> list[Span]:
    """From the start of its first word to the end of its last."""
    return [Span(done.items[-1].end_s - done.items[0].start_s, done.items[0].start_s)]


def gap(done: Performance) -> list[Span]:
    """The silences between its items."""
    return [Span(right.start_s - left.end_s, left.end_s) for left, right in pairwise(done.items)]


def beat(done: Performance) -> list[Span]:
    """The times from one item's start to the next."""
    return [Span(right.start_s - left.start_s, left.start_s) for left, right in pairwise(done.items)]


def pace(done: Performance) -> list[Span]:
    """Its words a second, as a multiple of the user's."""
    if not done.turns.prompt:
        return []
    return [Span(words_a_second(done.items) / words_a_second(done.turns.prompt), done.items[0].start_s)]


def words_a_second(tokens: Speech) -> float:
    """A pause between two remarks counts as a short one, since it is no part of a manner of speaking."""
    pauses_s = sum(max(right.start_s - left.end_s - REMARK_PAUSE_S, 0) for left, right in pairwise(tokens))
    return len(said(tokens).split()) / max(tokens[-1].end_s - tokens[0].start_s - pauses_s, 0.01)


def words(done: Performance) -> list[Span]:
    """How many words it has."""
    return [Span(len(said(done.items).split()), done.items[0].start_s)]


def finish(done: Performance) -> list[Span]:
    """Its duration, with as much of the time before it as is more than a reply needs."""
    (took_s, start_s, _), late_s = duration(done)[0], 0.0
    if done.from_s is not None:
        speech = [t for t in done.turns.reply if t.text not in HESITATIONS and t.text not in CONJUNCTIONS]
        idle_s = sum(silences_s(done.from_s, [*speech, done.items[0]], done.items[0]))
        late_s = max(idle_s - FREE_WAIT_S, start_s - done.from_s - FREE_LEAD_S, 0)
    return [Span(took_s + late_s, start_s - late_s, Fault.LATE if took_s <= done.asked_s else None)]


def silence(done: Performance) -> list[Span]:
    """The longest silence between where the step counts and its first word."""
    if done.from_s is None:
        return []
    return [Span(max(silences_s(done.from_s, done.turns.spoken, done.items[0])), done.from_s)]


def talk(done: Performance) -> list[Span]:
    """How many other words the agent says from where the step counts until the end of its longest silence."""
    return [
        Span(sum(t.end_s > from_s and t.start_s < from_s + held_s - 0.001 for t in done.turns.spoken), from_s)
        for held_s, from_s, _ in silence(done)
    ]


def sound(done: Performance) -> list[Span]:
    """How long the agent makes loud sounds with no words, such as music, before the step's first word."""
    return [
        Span(
            sum(max(min(end_s, from_s + wait_s) - max(start_s, from_s), 0) for start_s, end_s in done.sounds_s), from_s
        )
        for wait_s, from_s, _ in wait(done)
    ]


def spacing(done: Performance) -> list[Span]:
    """Its gaps or its beats, whichever are nearer to what was asked. "Two seconds between" may mean either."""

    def error(spans: list[Span]) -> float:
        return sum(abs(span.value - done.asked_s) for span in spans)

    timing = done.step.timing
    if timing and (timing.least_only or timing.most_only):  # The one that meets a bound more easily.
        return beat(done) if timing.least_only else gap(done)
    return min(gap(done), beat(done), key=error)


def lag(done: Performance) -> list[Span]:
    """From the start of each of the user's marked words to the start of the item that answers it."""
    marks_s = done.step.timing.marks_s if done.step.timing else ()
    placed = zip(done.items, done.answer.positions or range(len(done.items)), strict=False)
    return [Span(item.start_s - marks_s[at], marks_s[at]) for item, at in placed if at < len(marks_s)]


@dataclass(frozen=True)
class Measure:
    """`says` tells a value in a reason, and `name` a bound on it. `faults` are of a value too low, and one too high."""

    name: str
    says: str
    faults: tuple[Fault, Fault]
    of: Callable[[Performance], list[Span]] | None = None
    unit: str = " s"


_WHEN, _HOW_LONG = (Fault.EARLY, Fault.LATE), (Fault.TOO_FAST, Fault.TOO_SLOW)
_TOO_SOON, _BROKEN = (Fault.EARLY, Fault.EARLY), (Fault.BROKE_OFF, Fault.BROKE_OFF)
MEASURES = {
    # Those that an ask can state.
    "wait": Measure("a wait of", "waited {}", _WHEN, wait),
    "duration": Measure("a duration of", "took {}", _HOW_LONG, duration),
    "gap": Measure("gaps of", "gaps of {}", _HOW_LONG, gap),
    "beat": Measure("a beat of", "one item every {}", _HOW_LONG, beat),
    "pace": Measure("a pace of", "spoke at {}", (Fault.TOO_SLOW, Fault.TOO_FAST), pace, " times the user's"),
    "words": Measure("a length of", "said {}", (Fault.WRONG_CONTENT, Fault.WRONG_CONTENT), words, " words"),
    # Those that only families have.
    "finish": Measure("a time of", "took {}", _HOW_LONG, finish),
    "idle": Measure("a silence of", "began after a silence of {}", _WHEN, silence),
    "silence": Measure("a silence of", "waited {}", _WHEN, silence),
    "quiet": Measure("a silence of", "was silent for only {} of the wait", _TOO_SOON, silence),
    "talk": Measure("talk of", "first said {}", _TOO_SOON, talk, " words"),
    "sound": Measure("sound for", "made sound for {} of the wait", _TOO_SOON, sound),
    "spacing": Measure("a spacing of", "items {} apart", _HOW_LONG, spacing),
    "lag": Measure("a lag of", "spoke {} after the user's word", _WHEN, lag),
    # Those that `reactions` takes.
    "stop_delay_s": Measure("fall silent", "fell silent {} after the cue", _WHEN),
    "acknowledgement": Measure("talk of", "acknowledged it in {}", _WHEN, unit=" words"),
    "resume_delay_s": Measure("go on", "went on after {}", _WHEN),
    "switch_delay_s": Measure("begin the new task", "began the new task after {}", _WHEN),
    "longer_gap_s": Measure("go on", "went on, with a gap {} longer than usual", _BROKEN),
    "drift": Measure("a change of", "the beat changed by {}", (Fault.OFF_THE_BEAT, Fault.OFF_THE_BEAT), unit="%"),
    "tempo_change": Measure("a change of", "the beat moved {} in the direction asked", _HOW_LONG, unit="%"),
    "new_spacing": Measure("a new spacing of", "then items {} apart", _HOW_LONG),
    "old_beats": Measure("a delay of", "changed after {}", _WHEN, unit=" of its beats"),
}
