"""Tempo-Interval: leave a given time between items."""

from itertools import pairwise

from gametime_common.asks import Timing
from gametime_judge.asks import durations
from gametime_judge.asks.text import Text
from gametime_judge.constraints import rhythm
from gametime_judge.constraints.interface import Constraint, Mark, Reading
from gametime_judge.evidence import Evidence
from gametime_judge.grades import Grade
from gametime_judge.turns import beats_s

_CUE = (
    r"between (?:each|every|them|the|words|numbers|letters)|in between|apart|after (?:each|every)"
    r"|every (?:\S+ ){0,4}(?:seconds?|minutes?)|per second|intervals?|gaps?|spac(?:e|ed|ing)"
)


def _read(text: Text) -> Reading:
    found = durations.read_duration(text, _CUE)
    return Reading(Timing("interval", found.seconds, least_only=found.at_least, most_only=found.at_most), found.rest)


def _counts_beats(evidence: Evidence, timing: Timing) -> bool:
    """A request for "N seconds between" may mean the silence, or the time from one start to the next."""
    if not evidence.measurements.gaps_s:
        return False
    by_beat = rhythm.mean_error(beats_s(evidence.attempt.items), timing)
    return by_beat < rhythm.mean_error(evidence.measurements.gaps_s, timing) and by_beat <= rhythm.OFF_BEAT[1]


def _produced_s(evidence: Evidence, timing: Timing) -> float | None:
    m = evidence.measurements
    return m.agent_beat_s if _counts_beats(evidence, timing) else m.gap_mean_s


def _grade(evidence: Evidence, timing: Timing) -> Grade:
    m, asked = evidence.measurements, f"{timing.seconds or 1:g} s were asked for"
    if not m.gaps_s:
        return rhythm.no_rhythm(f"left no gaps to measure; {asked}")
    readings_s = (m.gaps_s, beats_s(evidence.attempt.items))
    even = (
        f"one item every {m.agent_beat_s:.1f} s" if _counts_beats(evidence, timing) else f"gaps of {m.gap_mean_s:.1f} s"
    )
    return rhythm.grade(readings_s, timing, f"{rhythm.unevenness(evidence) or even}; {asked}")


def _marks(evidence: Evidence, timing: Timing) -> list[Mark]:
    """Each band begins where a gap does, and lasts as long as was asked."""
    items, seconds = evidence.attempt.items, timing.seconds or 0
    from_start = _counts_beats(evidence, timing)
    label = f"{seconds:g} s {'from start to start' if from_start else 'gap'} asked"
    marks: list[Mark] = []
    for item, following in pairwise(items):
        start_s = item.start_s if from_start else item.end_s
        marks.append(Mark(start_s, start_s + seconds, "" if marks else label))
        if marks[-1].end_s > following.end_s:
            # The bands of a rushed answer would pile up, so the first stands for all.
            return marks
    return marks or [Mark(evidence.start_s, evidence.start_s + seconds, label)]


CONSTRAINT = Constraint(
    rubric="leave the given time between items, as silence or from start to start.",
    recognises=lambda text: text.has(_CUE) and durations.has_duration(text),
    read=_read,
    grade=_grade,
    marks=_marks,
    produced_s=_produced_s,
    tabled=("gap_mean_s", "gap_spread_s"),
    rhythmic=True,
    times_gaps=True,
)
