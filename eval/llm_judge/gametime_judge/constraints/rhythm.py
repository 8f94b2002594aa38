"""What the two Tempo families share."""

from collections.abc import Sequence
from statistics import fmean

from gametime_common.asks import Timing
from gametime_judge.evidence import Evidence
from gametime_judge.grades import Bands

# Mean error of the gaps, as a share of what was asked. At 25%, an ordinary count would pass for "one second apart".
OFF_BEAT: Bands = (0.1, 0.2, 0.4)
# Gaps that differ by more than this are told by their range, since their mean would mislead.
_UNEVEN_S = 0.8


def mean_error(spans_s: Sequence[float], timing: Timing) -> float:
    def error(span_s: float) -> float:
        share = span_s / (timing.seconds or 1) - 1
        allowed = timing.least_only if share > 0 else timing.most_only
        return 0 if allowed else abs(share)

    return fmean(map(error, spans_s))


def unevenness(evidence: Evidence) -> str | None:
    shortest_s, longest_s = min(evidence.measurements.gaps_s), max(evidence.measurements.gaps_s)
    return f"uneven gaps, from {shortest_s:.1f} to {longest_s:.1f} s" if longest_s - shortest_s > _UNEVEN_S else None
