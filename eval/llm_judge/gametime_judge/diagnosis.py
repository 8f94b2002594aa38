"""Content and timing graded apart, and the one main fault of an item that falls short."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from typing import Any

from gametime_common.asks import Ask
from gametime_judge.constraints import constraint_named, constraint_of
from gametime_judge.evidence import Evidence
from gametime_judge.grades import PASS, Fault, Grade

# Padding, which earns a 3 at most: other words before the task, and for each of its items.
MAX_WORDS_BEFORE = 40
MAX_WORDS_PER_GAP = 4
MAX_TIMED_WORDS_PER_GAP = 2


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """`fault` is None for a pass, and where nothing can be told. The rest is None where it does not apply."""

    fault: str | None = None
    asked_s: float | None = None
    produced_s: float | None = None
    content_grade: int | None = None
    timing_grade: int | None = None


DIAGNOSIS = tuple(field.name for field in fields(Diagnosis))


def diagnose(evidence: Evidence, content: Grade | None = None) -> Diagnosis:
    """The main fault is that of the lowest grade; content comes before timing, and timing before padding.

    `content` is for a judge that knows more of the content than its form shows.
    """
    ask, attempt = evidence.measurements.asked, evidence.attempt
    if ask is None:
        return Diagnosis() if evidence.reply else Diagnosis(Fault.SILENT.value, content_grade=1)
    if content is None and attempt.grade is not None:
        content = Grade(attempt.grade, attempt.remark, attempt.fault)
    timed = timing_grades(evidence, ask)
    worst = min([*filter(None, [content]), *timed], key=lambda grade: grade.score, default=None)
    fault = worst.fault.value if worst and worst.score < PASS else None
    if not ask.timing:
        return Diagnosis(fault, content_grade=content.score if content else None)
    return Diagnosis(
        fault,
        ask.timing.seconds or 0.0,
        constraint_named(ask.timing.kind).produced_s(evidence, ask.timing),
        content.score if content else None,
        min((grade.score for grade in timed), default=None),
    )


def findings(evidence: Evidence, content: Grade | None = None) -> dict[str, Any]:
    """What a score file keeps as its `measurements`."""
    return evidence.measurements.as_dict() | asdict(diagnose(evidence, content))


def timing_grades(evidence: Evidence, ask: Ask) -> list[Grade]:
    """For the constraint, and for each kind of padding. None if there is no attempt to time."""
    if not evidence.attempt.items:
        return []
    grades = [constraint_named(ask.timing.kind).grade(evidence, ask.timing)] if ask.timing else []
    return grades + [Grade(3, remark, Fault.PADDED) for remark in _padding(evidence, ask)]


def _padding(evidence: Evidence, ask: Ask) -> Iterator[str]:
    """Explaining is no padding, after the task or beside things named, unless it fills gaps that are timed."""
    items, constraint = evidence.attempt.items, constraint_of(ask)
    if (before := sum(token.start_s < items[0].start_s for token in evidence.reply)) > MAX_WORDS_BEFORE:
        yield f"buried the task under {before} other words"
    inside = sum(items[0].start_s <= token.start_s < items[-1].end_s for token in evidence.reply)
    between = inside - sum(item.text.count(" ") + 1 for item in items)
    timed = constraint is not None and constraint.times_gaps
    allowed = MAX_TIMED_WORDS_PER_GAP if timed else MAX_WORDS_PER_GAP
    if between > allowed * len(items) and (timed or ask.content.kind not in ("recall", "open")):
        yield f"padded the task with {between} other words"
    if constraint:
        yield from constraint.padding(evidence)
