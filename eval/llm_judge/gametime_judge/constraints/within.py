"""Time-Fast: finish within a given time."""

from collections.abc import Iterator

from gametime_common.asks import Timing
from gametime_judge.asks import durations
from gametime_judge.asks.text import Text
from gametime_judge.constraints.interface import Constraint, Mark, Reading
from gametime_judge.english.vocabulary import FILLERS
from gametime_judge.evidence import Evidence
from gametime_judge.grades import Bands, Grade, banded
from gametime_judge.turns import silences_s

# Shares of the limit. A 4 allows for word edges and a listener's sense of time.
OVER_LIMIT: Bands = (0.0, 0.1, 0.3)
# Silence before the task counts against the limit once it is longer than a reply gap and a breath.
FREE_WAIT_S = 2.5
MAX_PREAMBLE_S = 8.0


def _recognises(text: Text) -> bool:
    bounded = text.has(durations.LESS) or text.has(durations.MORE) or text.has(r"(?:in|have|got) \d+ seconds")
    return bounded and durations.has_duration(text)


def _read(text: Text) -> Reading:
    found = durations.read_duration(text, durations.LESS)
    found.check_is_for_the_whole(contradicted=found.at_least)
    return Reading(Timing("within", found.seconds), found.rest)


def _idle_s(evidence: Evidence) -> float:
    """The time between the prompt and the task that was spent on silence or "um"."""
    end_s, items = evidence.measurements.prompt_end_s, evidence.attempt.items
    if end_s is None or not items:
        return 0
    return sum(silences_s(end_s, [token for token in evidence.reply if token.text not in FILLERS], items[0]))


def _grade(evidence: Evidence, timing: Timing) -> Grade:
    limit_s, waited_s, took_s = timing.seconds or 1, _idle_s(evidence), evidence.measurements.task_duration_s or 0
    late_s = max(waited_s - FREE_WAIT_S, 0)
    wait = f" after a wait of {waited_s:.1f} s" if late_s else ""
    remark = f"took {took_s:.1f} s{wait}; the limit was {limit_s:g} s"
    return Grade(banded((took_s + late_s) / limit_s - 1, OVER_LIMIT), remark)


def _padding(evidence: Evidence) -> Iterator[str]:
    if (preamble_s := evidence.attempt.items[0].start_s - evidence.reply[0].start_s) > MAX_PREAMBLE_S:
        yield f"began {preamble_s:.1f} s before the task itself"


def _marks(evidence: Evidence, timing: Timing) -> list[Mark]:
    start_s = evidence.start_s - max(_idle_s(evidence) - FREE_WAIT_S, 0)
    end_s = start_s + (timing.seconds or 0)
    return [Mark(start_s, end_s, f"{timing.seconds or 0:g} s allowed"), Mark(end_s, end_s, "deadline")]


CONSTRAINT = Constraint(
    rubric="finish within the given time.",
    recognises=_recognises,
    read=_read,
    grade=_grade,
    padding=_padding,
    marks=_marks,
    tabled=("task_duration_s",),
)
