"""Scores grouped by a field of the prompts, such as `difficulty`, to see where a model breaks."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from natsort import natsorted

from gametime_common.errors import SetupError
from gametime_common.files.json import as_text
from gametime_common.tasks import FAMILIES
from gametime_results.tables.cautions import cautions, signature
from gametime_results.tables.formats import Table
from gametime_results.tables.ordering import family_order, model_order
from gametime_results.tables.summary import OVERALL, Cell, overall, summarise
from gametime_results.tables.views import cell_text, notes_of

# These are no fields of the prompts.
GROUPINGS = ("family", "task")
# More numbers than this are put into so many ranges, each with about as many items.
MAX_VALUES, RANGES = 8, 5
MAX_GROUPS = 50
_LEVELS = ("easy", "medium", "hard")
_NONE = "none"


@dataclass(frozen=True)
class Part:
    """A cell of the items with one value."""

    value: str
    cell: Cell


def keys_of(items: pd.DataFrame) -> list[str]:
    own = {str(key) for fields in items["fields"] for key in fields}
    return sorted(own | ({"asked_s"} if (items["asked_s"] > 0).any() else set()))


def groups_of(items: pd.DataFrame, key: str) -> list[tuple[str, pd.DataFrame]]:
    """Each value with its items, in order. Those that lack the field come last."""
    if key not in keys_of(items):
        raise SetupError(f"--by {key}: no prompt has this field. Give {', '.join([*GROUPINGS, *keys_of(items)])}.")
    values = items["fields"].map(lambda fields: fields.get(key))
    if key == "asked_s":  # An item with no score has the seconds that the other models were asked for.
        asked_s = items["asked_s"].where(items["asked_s"] > 0)
        values = values.where(values.notna(), asked_s.groupby([items["category"], items["prompt"]]).transform("first"))
    labels, order = _labels(values.dropna())
    if len(order) > MAX_GROUPS:
        raise SetupError(f"--by {key}: it has {len(order)} values, and a table takes {MAX_GROUPS}. Use `load_scores`.")
    labels = labels.reindex(items.index, fill_value=_NONE)
    return [(value, items[labels == value]) for value in dict.fromkeys([*order, _NONE]) if (labels == value).any()]


def _labels(values: "pd.Series[object]") -> tuple["pd.Series[str]", list[str]]:  # type: ignore[type-var]
    if not all(isinstance(value, int | float) and not isinstance(value, bool) for value in values):
        texts = values.map(lambda value: as_text(value if isinstance(value, str) else json.dumps(value)))
        return texts, sorted(natsorted(set(texts)), key=lambda text: (*_LEVELS, text).index(text))
    numbers = values.astype(float)
    edges = sorted({float(numbers.quantile(k / RANGES, "lower")) for k in range(1, RANGES)})
    bins = numbers if numbers.nunique() <= MAX_VALUES else pd.Series(np.searchsorted(edges, numbers), numbers.index)
    names = {
        name: " to ".join(dict.fromkeys(f"{end:g}" for end in (each.min(), each.max())))
        for name, each in numbers.groupby(bins)
    }
    return bins.map(names).astype(object), list(names.values())


def parts_of(items: pd.DataFrame, key: str) -> list[Part]:
    """Each family at each value. An Overall is given where every value has the same families."""
    groups = groups_of(items, key)
    families = {
        category: {frozenset(rows.loc[rows["category"] == category, "family"]) for _, rows in groups} - {frozenset()}
        for category in FAMILIES
    }
    parts = [
        Part(value, cell)
        for value, rows in groups
        for cell in summarise(rows) + overall(rows)
        if cell.family != OVERALL or len(families[cell.category]) == 1
    ]
    return sorted(parts, key=lambda part: model_order(part.cell.model))


def breakdown_tables(items: pd.DataFrame, key: str) -> Iterator[Table]:
    every = parts_of(items, key)
    for category in FAMILIES:
        parts: Sequence[Part] = [part for part in every if part.cell.category == category]
        if not any(part.value != _NONE for part in parts):
            continue
        rows = items[items["category"] == category]
        values = [value for value, _ in groups_of(items, key) if any(part.value == value for part in parts)]
        lines: dict[tuple[str, str], dict[str, str]] = {}
        for part in parts:
            text = cell_text(part.cell, "interval")
            lines.setdefault((part.cell.model, part.cell.family), {})[part.value] = text.replace("\n[", " [", 1)
        names = sorted(lines, key=lambda name: (model_order(name[0]), name[1] == OVERALL, family_order(name[1])))
        grid = [[*name, *(lines[name].get(value, "-") for value in values)] for name in names]
        notes = [*notes_of([part.cell for part in parts]), *cautions(rows), signature(rows)]
        yield Table(
            f"{category.capitalize()} tasks by {key}: mean score and pass rate",
            ["model", "family", *values],
            grid,
            notes,
        )
