"""Tempo-Interval: leave a given time between items."""

from gametime_common.asks import Timing
from gametime_judge.asks import durations
from gametime_judge.asks.text import Text
from gametime_judge.constraints import rhythm
from gametime_judge.constraints.interface import Constraint, Mark, Reading
from gametime_judge.evidence import Evidence
from gametime_judge.grades import Grade, banded
from gametime_judge.turns import beats_s

_CUE = (
    r"between (?:each|every|them|the|words|numbers|letters)|in between|apart|after (?:each|every)"
    r"|every (?:\S+ ){0,4}(?:seconds?|minutes?)|per second|intervals?|gaps?|spac(?:e|ed|ing)"
)


def _read(text: Text) -> Reading:
    found = durations.read_duration(text, _CUE)
    return Reading(Timing("interval", found.seconds, least_only=found.at_least, most_only=found.at_most), found.rest)


def _grade(evidence: Evidence, timing: Timing) -> Grade:
    m, asked = evidence.measurements, f"{timing.seconds or 1:g} s were asked for"
    if not m.gaps_s:
        return Grade(2, f"left no gaps to measure; {asked}")
    # "N seconds between" may mean the silence, or the time from one start to the next.
    by_gap, by_beat = (rhythm.mean_error(spans_s, timing) for spans_s in (m.gaps_s, beats_s(evidence.attempt.items)))
    by_beats = by_beat < by_gap and by_beat <= rhythm.OFF_BEAT[1]
    even = f"one item every {m.agent_beat_s:.1f} s" if by_beats else f"gaps of {m.gap_mean_s:.1f} s"
    return Grade(banded(min(by_gap, by_beat), rhythm.OFF_BEAT), f"{rhythm.unevenness(evidence) or even}; {asked}")


def _marks(evidence: Evidence, timing: Timing) -> list[Mark]:
    """Laid end to end from the first item, so that a rushed answer does not pile them up."""
    marks, at_s, seconds = [], evidence.start_s, timing.seconds or 0
    for item in evidence.attempt.items[:-1]:
        at_s = max(at_s + item.end_s - item.start_s, item.end_s)
        marks.append(Mark(at_s, at_s + seconds, f"{seconds:g} s gap"))
        at_s += seconds
    return marks or [Mark(at_s, at_s + seconds, f"{seconds:g} s gap")]


CONSTRAINT = Constraint(
    rubric="leave the given time between items, as silence or from start to start.",
    recognises=lambda text: text.has(_CUE) and durations.has_duration(text),
    read=_read,
    grade=_grade,
    marks=_marks,
    tabled=("gap_mean_s", "gap_spread_s"),
    rhythmic=True,
    times_gaps=True,
)
