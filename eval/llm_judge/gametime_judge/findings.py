"""One thing that was checked, from 1 to 5, and the fault that it shows."""

from enum import StrEnum
from typing import NamedTuple

# The largest miss that still earns a 5, a 4 and a 3. Anything beyond earns a 2.
Bands = tuple[float, float, float]
# The lowest grade that is a pass.
PASS = 4


class Fault(StrEnum):
    """Why an item falls short. docs/results.md defines each."""

    SILENT = "silent"
    REFUSED = "refused"
    ECHOED = "echoed"
    WRONG_CONTENT = "wrong content"
    TOO_FAST = "too fast"
    TOO_SLOW = "too slow"
    EARLY = "early"
    LATE = "late"
    OFF_THE_BEAT = "off the beat"
    PADDED = "padded"
    NO_REACTION = "no reaction"
    BROKE_OFF = "broke off"


class Finding(NamedTuple):
    """`fault` is what went wrong if `score` is no pass. `miss` is 0 for a perfect time and 1 at the limit of a pass."""

    score: int
    remark: str
    fault: Fault = Fault.WRONG_CONTENT
    miss: float = 0


def banded(miss: float, bands: Bands) -> int:
    """The grade of a miss. It is rounded, so that floating point does not decide one that is exactly on a limit."""
    return next((grade for grade, limit in zip((5, 4, 3), bands, strict=True) if round(miss, 6) <= limit), 2)
