"""Time-Slow: take at least a given time."""

from collections.abc import Iterator

from gametime_common.asks import Timing
from gametime_judge.asks import durations
from gametime_judge.asks.text import Text
from gametime_judge.constraints.interface import Constraint, Mark, Reading
from gametime_judge.constraints.target import grade_near
from gametime_judge.evidence import Evidence
from gametime_judge.grades import Bands, Fault, Grade, graded
from gametime_judge.turns import gaps_s

# Shares of the minimum.
UNDER_MINIMUM: Bands = (0.0, 0.1, 0.3)
# Padding: the share of the time in one pause, and the share of different words in a free answer.
MAX_ONE_PAUSE_SHARE = 0.6
MIN_DISTINCT_SHARE = 0.4
# However long a true answer is, common words come again; no more than this many are counted.
_WORDS_COUNTED = 50


def _recognises(text: Text) -> bool:
    if text.has(r"(?:don't|do not|never|without) (?:\w+ ){1,4}(?:than|under|within)"):
        return text.has(durations.LESS) and not text.has(durations.MORE) and durations.has_duration(text)
    return text.has(durations.MORE) and durations.has_duration(text)


def _read(text: Text) -> Reading:
    found = durations.read_duration(text, durations.MORE)
    found.check_is_for_the_whole(contradicted=found.at_most)
    return Reading(Timing("at_least", found.seconds, near=found.exactly or found.about), found.rest)


def _grade(evidence: Evidence, timing: Timing) -> Grade:
    took_s, least_s = evidence.measurements.task_duration_s or 0, timing.seconds or 1
    if timing.near:
        return grade_near(took_s, least_s)
    return graded(
        1 - took_s / least_s, UNDER_MINIMUM, f"took {took_s:.1f} s of the {least_s:g} s asked", Fault.TOO_FAST
    )


def _padding(evidence: Evidence) -> Iterator[str]:
    items, ask = evidence.attempt.items, evidence.measurements.asked
    free_text = ask is not None and ask.content.kind in ("open", "compose")
    # A list of two has only one gap to take its time in.
    if len(items) > (1 if free_text else 2) and (pause_s := max(gaps_s(items))) > MAX_ONE_PAUSE_SHARE * (
        items[-1].end_s - items[0].start_s
    ):
        yield f"filled the time with one pause of {pause_s:.1f} s"
    if free_text and len({item.text for item in items}) < MIN_DISTINCT_SHARE * min(len(items), _WORDS_COUNTED):
        yield "filled the time by repeating itself"


def _marks(evidence: Evidence, timing: Timing) -> list[Mark]:
    seconds = timing.seconds or 0
    return [
        Mark(
            evidence.start_s, evidence.start_s + seconds, f"last {'about' if timing.near else 'at least'} {seconds:g} s"
        )
    ]


CONSTRAINT = Constraint(
    rubric='take at least the given time or, after "exactly" or "about", close to it.',
    recognises=_recognises,
    read=_read,
    grade=_grade,
    padding=_padding,
    marks=_marks,
    produced_s=lambda evidence, _timing: evidence.measurements.task_duration_s,
    tabled=("task_duration_s",),
    times_gaps=True,
)
