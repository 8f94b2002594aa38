"""From a miss to a grade. The tolerances are this project's choices, not the paper's; docs/rules.md lists them."""

from typing import NamedTuple

# The largest miss that still earns a 5, a 4 and a 3. Anything beyond earns a 2.
Bands = tuple[float, float, float]
# The lowest grade that is a pass.
PASS = 4


class Grade(NamedTuple):
    score: int
    remark: str


def banded(miss: float, bands: Bands) -> int:
    # Rounded, so that a miss exactly on a limit is not decided by floating point.
    return 5 - sum(round(miss, 6) > limit for limit in bands)
