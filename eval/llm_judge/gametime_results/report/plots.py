"""The seconds produced against those asked, laid out for the page's own SVG, in which a point is a link."""

from typing import Any
from urllib.parse import urlencode

from matplotlib.ticker import MaxNLocator

from gametime_common.json_files import as_text
from gametime_judge.findings import PASS
from gametime_results.tables.faults import Findings, slope_text

# The side of the square, in the SVG's units.
SIDE = 180


def link_to(model: str, category: str = "", family: str = "", item: str = "", *, fault: str = "") -> str:
    place = {"model": model, "category": category, "family": family, "item": item, "fault": fault}
    return "#" + urlencode({name: as_text(value) for name, value in place.items() if value})


def plot_of(found: Findings) -> dict[str, Any]:
    """Both axes have one scale, so that doing as asked is the diagonal."""
    timed, slope = found.timed, found.slope
    asked_s, seconds = timed["asked_s"], timed[["asked_s", "produced_s"]].to_numpy()
    ticks = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(min(seconds.min(), 0), max(seconds.max(), 1))
    low_s, high_s = ticks[0], ticks[-1]

    def x(at_s: float) -> float:
        return round(float(SIDE * (at_s - low_s) / (high_s - low_s)), 1)

    def y(at_s: float) -> float:
        return round(SIDE - x(at_s), 1)

    line = None
    if slope:
        ends_s = asked_s.min(), asked_s.max()
        line = [(x(at_s), y(timed["produced_s"].mean() + slope.mean * (at_s - asked_s.mean()))) for at_s in ends_s]
    why_not = "all ask for the same time" if asked_s.nunique() == 1 and len(timed) > 1 else "too few items"
    return {
        "family": found.family,
        "caption": f"slope {slope_text(slope)}" if slope else f"no slope: {why_not}",
        "count": f"{len(timed)} of {len(found.items)} items timed",
        "ticks": [(x(tick), y(tick), f"{tick:g}") for tick in ticks],
        "line": line,
        "points": [
            {
                "at": (x(row["asked_s"]), y(row["produced_s"])),
                "passed": row["timing_grade"] >= PASS,
                "title": f"{row['id']}: {row['produced_s']:.1f} s, for {row['asked_s']:g} s",
                "link": link_to(found.model, found.category, found.family, row["key"]),
            }
            for row in timed.to_dict("records")
        ],
    }
