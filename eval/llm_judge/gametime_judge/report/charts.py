"""The paper's bar charts: a group of bars for each family, a bar for each model, with intervals."""

import io
import warnings
from collections.abc import Sequence

from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from gametime_common.console import printable
from gametime_common.scores import HIGHEST, LOWEST
from gametime_judge.report.folder import CHART_FORMS, SIGN
from gametime_judge.tables.summary import Cell

# Okabe and Ito's colours, which stay apart with every common colour blindness.
_COLOURS = ("#0072B2", "#E69F00", "#56B4E9", "#CC79A7", "#009E73", "#555555", "#F0E442", "#D55E00")
_STYLE = {
    # A model's name is text, even with dollar signs in it.
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    # Publishers refuse Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.hashsalt": "gametime",
}
# With no date, the same scores give the same file.
_METADATA = {"svg": {"Date": None, "Creator": SIGN}, "pdf": {"CreationDate": None, "Creator": SIGN}}
_BASELINE = LOWEST - 0.15


def bar_chart(
    cells: Sequence[Cell], models: Sequence[str], families: Sequence[str], title: str, note: str
) -> dict[str, bytes]:
    """The chart as "svg" and as "pdf"."""
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(8.5, 2.9 + 0.2 * (len(models) // 6)), layout="constrained")
        axes, width = figure.subplots(), 0.8 / max(len(models), 2)
        many = len(models) > len(_COLOURS)
        colours = [colormaps["cividis"](k / len(models)) if many else _COLOURS[k] for k in range(len(models))]
        for index, model in enumerate(models):
            offset = (index - (len(models) - 1) / 2) * width
            bars = [(families.index(c.family) + offset, c.estimate) for c in cells if c.model == model and c.estimate]
            axes.bar(
                [x for x, _ in bars],
                [e.mean - _BASELINE for _, e in bars],
                width * 0.92,
                _BASELINE,
                color=colours[index],
            )
            spans = [(x, e.low, e.high) for x, e in bars if e.low is not None and e.high is not None]
            axes.vlines([s[0] for s in spans], [s[1] for s in spans], [s[2] for s in spans], "#222222", linewidth=0.9)
        for index, family in enumerate(families):
            if not any(cell.estimate for cell in cells if cell.family == family):
                axes.text(index, LOWEST + 0.1, "no scores", ha="center", color="#666666", fontsize=8)
        axes.set_xticks(range(len(families)), [printable(family) for family in families])
        axes.set(
            xlim=(-0.5, len(families) - 0.5),
            ylim=(_BASELINE, HIGHEST + 0.1),
            yticks=range(LOWEST, HIGHEST + 1),
        )
        axes.set_ylabel("Mean score, 95% interval")
        axes.set_title(title, loc="left", fontsize=10)
        axes.grid(axis="y", color="#dddddd", linewidth=0.6)
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(axis="x", length=0)
        axes.set_xlabel(printable(note), fontsize=6.5, color="#555555", labelpad=8, wrap=True)
        patches = [Patch(color=colour) for colour in colours]
        figure.legend(patches, list(map(printable, models)), loc="outside lower center", ncols=6, frameon=False)
        files = {}
        for form in CHART_FORMS:
            figure.savefig(out := io.BytesIO(), format=form, metadata=_METADATA[form])
            files[form] = out.getvalue()
    return files
