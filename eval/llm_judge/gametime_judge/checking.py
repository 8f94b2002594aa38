"""A step's measures held against its limits, and where the report draws those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

from gametime_common.asks import Timing
from gametime_common.files.scores import HIGHEST
from gametime_judge.english.tokens import Speech
from gametime_judge.families import FAMILIES, Limit, is_reactive, limits_of
from gametime_judge.findings import PASS, Fault, Finding, banded
from gametime_judge.measures import MEASURES, Performance, Span
from gametime_judge.turns import spread_s

# The measures that have a value between each two items.
RHYTHMS = ("gap", "beat", "spacing", "new_spacing")
# What each family is about: its first limit, and for a new tempo also how far the beat changed.
_MAIN = {family.limits[0] for family in FAMILIES.values()} | {FAMILIES["new_tempo"].limits[1]}
_BOUNDS = {"min": "at least", "max": "at most", "about": "about"}


class Mark(NamedTuple):
    """A window on the report's time axis, or a moment where the two ends are equal."""

    start_s: float
    end_s: float
    label: str = ""


@dataclass(frozen=True)
class Checked:
    limit: Limit
    spans: Sequence[Span]
    finding: Finding

    @property
    def mean(self) -> float | None:
        return round(fmean(span.value for span in self.spans), 3) if self.spans else None

    @property
    def is_main(self) -> bool:
        """Whether its limit is what the prompt asks for, and not a guard beside that."""
        return self.limit.is_asked or self.limit in _MAIN


def marks_of(limit: Limit, moments_s: Sequence[float]) -> Iterator[Mark]:
    """What was asked, laid from each moment at which it is measured. With nothing asked, the room for a pass."""
    measure, end_s = MEASURES[limit.measure], -1.0
    length_s = (limit.value or 0) if limit.is_asked else limit.bands[1]
    label = wanted(limit) if limit.is_asked else measure.name.removesuffix(" of").removeprefix("a ")
    for from_s in moments_s:
        # The windows of a rushed answer would pile up, so one that would overlap is left out.
        if from_s >= end_s - length_s / 4:
            end_s = from_s + (length_s if limit.is_in_seconds else 0)
            yield Mark(min(from_s, end_s), max(from_s, end_s), label)
            label = ""


def wanted(limit: Limit) -> str:
    """A limit in words: "gaps of about 2 s"."""
    measure = MEASURES[limit.measure]
    return f"{measure.name} {_BOUNDS[limit.bound]} {limit.value:g}{measure.unit}"


def checked(done: Performance) -> list[Checked]:
    """Each limit of the step that could be measured. Nothing can where no item was said."""
    found, limits, timing = [], limits_of(done.step), done.step.timing
    if not done.items:
        return []
    if timing and is_reactive(timing):
        # The step's own checks, and its first gap, hold only until the user speaks again.
        step = replace(done.step, timing=Timing("interval", timing.first_gap_s))
        done = replace(done, step=step, answer=replace(done.answer, items=_before_the_cue(done, timing)))
        limits += limits_of(replace(step, checks=()))
    for limit in limits:
        measure = MEASURES[limit.measure]
        if spans := measure.of(done) if measure.of else done.reaction.get(limit.measure, ()):
            found.append(Checked(limit, spans, _finding(limit, spans)))
        elif limit.measure in RHYTHMS and limit.bound != "max" and not is_reactive(timing):
            # One item has no gaps, which counts as missing them by 100%.
            remark = f"kept no rhythm; asked for {wanted(limit)}"
            found.append(Checked(limit, (), Finding(2, remark, Fault.OFF_THE_BEAT, miss=1 / limit.bands[1])))
    return found


def _before_the_cue(done: Performance, timing: Timing) -> Speech:
    """The items before the user's first cue. If there are none, the first stands in; for a new tempo, the first two."""
    first_cue_s = min((cue[0].start_s for cue in done.turns.cues), default=0)
    early = sum(item.start_s < first_cue_s for item in done.items)
    return done.items[: max(early, 2 if timing.kind == "new_tempo" else 1)]


def _finding(limit: Limit, spans: Sequence[Span]) -> Finding:
    """The grade of a measure's values against one limit, with the fault and the words that tell it."""
    measure, value = MEASURES[limit.measure], limit.value or 0
    scale = max(abs(value), limit.least) if limit.in_shares else 1
    errors = [_error(span.value, limit) / (scale or 1) for span in spans]
    worst = max(range(len(spans)), key=lambda k: abs(errors[k]))
    miss = fmean(map(abs, errors)) if limit.averaged else abs(errors[worst])
    score, values = banded(miss, limit.bands), [span.value for span in spans]

    drift = fmean(errors) if limit.averaged else errors[worst]
    fault = spans[worst].fault or measure.faults[1 if drift > 0 else 0]
    shown = f"{fmean(values):z.1f}" if measure.unit in (" s", MEASURES["pace"].unit) else f"{fmean(values):.0f}"
    if score < PASS and limit.measure in RHYTHMS and spread_s(values) > abs(fmean(values) - value):
        fault, shown = spans[worst].fault or Fault.OFF_THE_BEAT, f"{min(values):z.1f} to {max(values):.1f}"
    remark = measure.says.format(shown + measure.unit) + (f", for {wanted(limit)}" if limit.is_asked else "")
    # A limit with no tolerance misses by as much as its grade stands for.
    return Finding(score, remark, fault, miss / limit.bands[1] if limit.bands[1] else HIGHEST - score)


def _error(value: float, limit: Limit) -> float:
    """By how much a value is too high, or negative, too low."""
    error = value - (limit.value or 0)
    return min(error, 0) if limit.bound == "min" else max(error, 0) if limit.bound == "max" else error
