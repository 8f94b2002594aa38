"""Charts for a paper: bars for each family and model, and each family's curve over a run's checkpoints."""

import io
import math
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from textwrap import wrap
from typing import Any

from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter

from gametime_common.console import printable
from gametime_common.files.scores import HIGHEST, LOWEST
from gametime_results.report.folder import CHART_FORMS, SIGN
from gametime_results.tables.summary import Cell

# Okabe and Ito's colours, which stay apart with every common colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#56B4E9", "#CC79A7", "#009E73", "#555555", "#F0E442", "#D55E00")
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
_WIDTH_IN, _NOTE_CHARACTERS, _NOTE_LINE_IN, _CURVES_ACROSS = 8.5, 165, 0.11, 4
_LABELS_ACROSS = 20
_Y_LABEL = "Mean score, 95% interval"


@dataclass(frozen=True)
class Chart:
    """`notes` are printed on it, so that its warnings go wherever it does."""

    cells: Sequence[Cell]
    families: Sequence[str]
    title: str
    notes: Sequence[str]

    def bars(self, models: Sequence[str]) -> dict[str, bytes]:
        """The chart in each of CHART_FORMS."""
        with self._figure(2.7, models) as (figure, colours, files):
            axes, width = figure.subplots(), 0.8 / max(len(models), 2)
            for index, (model, colour) in enumerate(zip(models, colours, strict=True)):
                for cell in self.cells:
                    if cell.model == model and (found := cell.estimate):
                        x = self.families.index(cell.family) + (index - (len(models) - 1) / 2) * width
                        axes.bar(x, found.mean - _BASELINE, width * 0.92, _BASELINE, color=colour)
                        if found.low is not None and found.high is not None:
                            axes.vlines(x, found.low, found.high, "#222222", linewidth=0.9)
            labels = [f"{printable(family)}\n{self._counted(family, models)}" for family in self.families]
            axes.set_xticks(range(len(self.families)), labels)
            axes.set(xlim=(-0.5, len(self.families) - 0.5), ylabel=_Y_LABEL)
            axes.tick_params(axis="x", length=0)
            _score_axes(axes)
        return files

    def curves(self, runs: Mapping[str, Mapping[str, float]]) -> dict[str, bytes]:
        """`runs` gives the step of each model in each training run."""
        models = [model for run in runs.values() for model in run]
        families = self.families_of(models)
        across = min(len(families), _CURVES_ACROSS)
        down, checkpoints = (
            math.ceil(len(families) / across),
            sorted({s for run in runs.values() for s in run.values()}),
        )
        with self._figure(0.6 + 1.8 * down, list(runs)) as (figure, colours, files):
            for index, family in enumerate(families):
                axes = figure.add_subplot(down, across, index + 1)
                found = {cell.model: cell.estimate for cell in self.cells if cell.family == family and cell.estimate}
                for steps, colour in zip(runs.values(), colours, strict=True):
                    xs, ys = [steps[m] for m in steps if m in found], [found[m] for m in steps if m in found]
                    axes.plot(xs, [y.mean for y in ys], "o-", color=colour, markersize=3)
                    band = [y.low or math.nan for y in ys], [y.high or math.nan for y in ys]
                    axes.fill_between(xs, *band, color=colour, alpha=0.2, linewidth=0)
                axes.set_title(f"{printable(family)}, {self._counted(family, models)}", fontsize=9)
                axes.set_xticks(checkpoints, _labels_apart(checkpoints, _LABELS_ACROSS // across))
                axes.set(xlabel="Step", ylabel="" if index % across else _Y_LABEL)
                _score_axes(axes)
        return files

    def families_of(self, models: Collection[str]) -> list[str]:
        """Those in which any of these models has a score."""
        return [f for f in self.families if any(c.family == f and c.model in models and c.estimate for c in self.cells)]

    def _counted(self, family: str, models: Sequence[str]) -> str:
        counts = {c.prompts for c in self.cells if c.family == family and c.model in models and c.prompts}
        if len(counts) > 1:
            return f"n = {min(counts)} to {max(counts)}"
        return f"n = {counts.pop()}" if counts else "no scores"

    @contextmanager
    def _figure(self, height_in: float, names: Sequence[str]) -> Iterator[tuple[Figure, list[Any], dict[str, bytes]]]:
        """A figure to draw on, a colour for each name, and the files, which are filled in at the end."""
        lines = [line for note in self.notes for line in wrap(printable(note), _NOTE_CHARACTERS)]
        columns = max(min(110 // (max(map(len, names)) + 8), 6), 1)
        notes_in = _NOTE_LINE_IN * (len(lines) + 1)
        legend_in = 0.2 * math.ceil(len(names) / columns) + 0.1
        height_in += notes_in + legend_in
        many = len(names) > len(COLOURS)
        colours = [colormaps["cividis"](k / len(names)) if many else COLOURS[k] for k in range(len(names))]
        with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure, files = Figure(figsize=(_WIDTH_IN, height_in)), dict[str, bytes]()
            below = (notes_in + legend_in) / height_in
            figure.set_layout_engine("constrained", rect=(0, below, 1, 1 - below))
            figure.suptitle(self.title, x=0.01, ha="left", fontsize=10)
            yield figure, colours, files
            patches, place = [Patch(color=colour) for colour in colours], (0.5, notes_in / height_in)
            labels = list(map(printable, names))
            figure.legend(patches, labels, loc="lower center", bbox_to_anchor=place, ncols=columns, frameon=False)
            figure.text(0.01, 0.01, "\n".join(lines), fontsize=6.5, color="#555555", va="bottom")
            for form in CHART_FORMS:
                figure.savefig(out := io.BytesIO(), format=form, metadata=_METADATA[form])
                files[form] = out.getvalue()


def _labels_apart(steps: Sequence[float], most: int) -> list[str]:
    """Every checkpoint has a tick, and a label if that would not touch the one before."""
    labels, last = [], -math.inf
    for step in steps:
        fits = step - last >= (steps[-1] - steps[0]) / most
        labels.append(EngFormatter(sep="")(step) if fits and step >= 1 else f"{step:g}" if fits else "")
        last = step if fits else last
    return labels


def _score_axes(axes: Axes) -> None:
    axes.set(ylim=(_BASELINE, HIGHEST + 0.1), yticks=range(LOWEST, HIGHEST + 1))
    axes.grid(axis="y", color="#dddddd", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
