"""Time-Fast: finish within a given time."""

from gametime_common.asks import Timing
from gametime_judge.asks import durations
from gametime_judge.asks.text import Text
from gametime_judge.constraints.interface import Constraint, Mark, Reading
from gametime_judge.constraints.target import grade_near
from gametime_judge.english.vocabulary import FILLERS
from gametime_judge.evidence import Evidence
from gametime_judge.grades import Bands, Fault, Grade, graded
from gametime_judge.turns import silences_s

# Shares of the limit. A 4 allows for word edges and a listener's sense of time.
OVER_LIMIT: Bands = (0.0, 0.1, 0.3)
# Silence before the task counts against the limit once it is longer than a reply gap and a breath.
FREE_WAIT_S = 2.5
# So does a preamble, once the task starts this long after the prompt.
FREE_LEAD_S = 3.5


def _recognises(text: Text) -> bool:
    bounded = text.has(durations.LESS) or text.has(durations.MORE) or text.has(r"(?:in|have|got) \d+ seconds")
    return bounded and durations.has_duration(text)


def _read(text: Text) -> Reading:
    found = durations.read_duration(text, durations.LESS)
    found.check_is_for_the_whole(contradicted=found.at_least)
    return Reading(
        Timing("within", found.seconds, most_only=found.about, near=found.exactly or found.about), found.rest
    )


def _late_s(evidence: Evidence) -> float:
    """How much of the time before the task counts against the limit."""
    end_s, items = evidence.measurements.prompt_end_s, evidence.attempt.items
    if end_s is None or not items:
        return 0
    idle_s = sum(silences_s(end_s, [token for token in evidence.reply if token.text not in FILLERS], items[0]))
    return max(idle_s - FREE_WAIT_S, items[0].start_s - end_s - FREE_LEAD_S, 0)


def _grade(evidence: Evidence, timing: Timing) -> Grade:
    m, limit_s, late_s = evidence.measurements, timing.seconds or 1, _late_s(evidence)
    took_s = m.task_duration_s or 0
    # Where the point is to be quick, "about five seconds" is met by less.
    if timing.near and (not timing.most_only or took_s + late_s > limit_s):
        return grade_near(took_s + late_s, limit_s)
    wait = f", starting {evidence.start_s - (m.prompt_end_s or 0):.1f} s after the prompt" if late_s else ""
    remark = f"took {took_s:.1f} s{wait}; the limit was {limit_s:g} s"
    fault = Fault.LATE if took_s <= limit_s else Fault.TOO_SLOW
    return graded((took_s + late_s) / limit_s - 1, OVER_LIMIT, remark, fault)


def _marks(evidence: Evidence, timing: Timing) -> list[Mark]:
    start_s = evidence.start_s - _late_s(evidence)
    end_s = start_s + (timing.seconds or 0)
    return [Mark(start_s, end_s, f"{timing.seconds or 0:g} s allowed"), Mark(end_s, end_s, "deadline")]


CONSTRAINT = Constraint(
    rubric="finish within the given time.",
    recognises=_recognises,
    read=_read,
    grade=_grade,
    marks=_marks,
    produced_s=lambda evidence, _timing: evidence.measurements.task_duration_s,
    tabled=("task_duration_s",),
)
