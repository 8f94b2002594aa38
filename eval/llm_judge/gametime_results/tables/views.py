"""The score and timing tables, laid out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

import pandas as pd

from gametime_common.console import several
from gametime_common.tasks import FAMILIES
from gametime_results.tables.cautions import cautions, signature
from gametime_results.tables.formats import Table
from gametime_results.tables.ordering import family_order, in_order
from gametime_results.tables.outcomes import MISSING, SCORED
from gametime_results.tables.pairs import best_and_tied
from gametime_results.tables.statistics import Estimate
from gametime_results.tables.summary import OVERALL, Cell, overall, summarise

Places = set[tuple[int, int]]


def label(name: str) -> str:
    return name.removesuffix("_s").replace("_", " ")


def interval_text(estimate: Estimate, sign: str = "") -> str:
    return "" if estimate.low is None else f"[{estimate.low:{sign}z.2f}, {estimate.high:{sign}z.2f}]"


def rate_text(passed: Estimate, interval: bool = True) -> str:
    return f"{passed.mean:.0%} pass" + (f" [{passed.low:.0%}, {passed.high:.0%}]" if interval and passed.high else "")


def score_tables(items: pd.DataFrame, by: str, form: str = "text") -> Iterator[Table]:
    """A table for each category. One for a paper has no empty column, and marks the best of each judge's models."""
    cells = summarise(items, by) + (overall(items) if by == "family" else [])
    for category, families in FAMILIES.items():
        rows, own = items[items["category"] == category], [cell for cell in cells if cell.category == category]
        columns = list(dict.fromkeys(cell.column for cell in own if cell.estimate or form == "text"))
        if by == "family":
            columns = sorted({*columns, *(families if form == "text" else ())}, key=family_order)
            columns.sort(key=lambda column: column == OVERALL)
        if own and columns:
            grid, best, tied = _grid(rows, own, columns, by, form)
            title, notes = table_title(category, rows), [*notes_of(own, form), *cautions(rows), signature(rows)]
            if by == "task":  # 31 columns fit no page.
                title = title.replace("tasks", "sub-tasks", 1)
                grid, best, tied = list(map(list, zip(*grid, strict=True))), _turned(best), _turned(tied)
                grid[0][0] = "sub-task"
            yield Table(title, grid[0], grid[1:], notes, best, tied)


def _grid(
    rows: pd.DataFrame, cells: Sequence[Cell], columns: Sequence[str], by: str, form: str
) -> tuple[list[list[str]], Places, Places]:
    """A row for each model, in blocks by judge; and the places of the best, and of those that are tied with it."""
    placed, blocks = {(cell.model, cell.column): cell for cell in cells}, rows.groupby("block")
    grid, marks = [["judge", "model", *columns]], (Places(), Places())
    # A table by task is turned, and has room for the judges only in its notes.
    aside = 1 if len(blocks) > 1 and by == "family" else 0
    for judge, block in blocks:
        models = in_order(block["model"] if form == "text" or block["counted"].notna().any() else ())
        for place, column in enumerate(columns if form != "text" else (), 1 + aside):
            means = {m: cell.estimate.mean for m in models if (cell := placed.get((m, column))) and cell.estimate}
            within = block[
                block["family"].isin(FAMILIES[cells[0].category]) if column == OVERALL else block[by] == column
            ]
            for places, found in zip(marks, best_and_tied(within, means), strict=True):
                places.update((len(grid) + models.index(model), place) for model in found)
        for model in models:
            texts = (cell_text(placed.get((model, column)), "" if form == "latex" else "rate") for column in columns)
            grid.append([str(judge) if model == models[0] else "", model, *texts])
    return [line[1 - aside :] for line in grid], *marks


def _turned(places: Places) -> Places:
    return {(column, row) for row, column in places}


def table_title(category: str, rows: pd.DataFrame) -> str:
    criteria = sorted(set(rows["criterion"]))
    exception = " (Open-Ended: response appropriateness)" if len(criteria) > 1 else ""
    return f"{category.capitalize()} tasks: {label(criteria[0])}{exception}, 1 to 5"


def cell_text(cell: Cell | None, passes: Literal["", "rate", "interval"] = "rate") -> str:
    """`passes` says how much of the pass rate to show."""
    if cell is None:
        return "-"
    lines = [f"{cell.estimate.mean:.2f}", interval_text(cell.estimate)] if cell.estimate else ["-"]
    lines += [rate_text(cell.passed, passes == "interval")] if cell.passed and passes else []
    missing = sum(cell.counts[status] for status in MISSING)
    for count, word in ((missing, "missing"), (cell.undecided, "unrated"), (cell.left_out, "left out")):
        if count and cell.column != OVERALL:
            lines.append(f"({count} {word})")
    return "\n".join(filter(None, lines))


def notes_of(cells: Sequence[Cell], form: str = "text") -> list[str]:
    """How to read the cells, why a model has no Overall, and why items have no score."""
    scored = {(cell.model, cell.family) for cell in cells if cell.estimate and cell.family in FAMILIES[cell.category]}
    said_if = {
        "Means over the prompts; in brackets, 95% intervals.": True,
        "A pass is a 4 or a 5.": form != "latex",
        "Overall gives equal weight to the families with scores.": any(cell.column == OVERALL for cell in cells),
        "A reply that is unrated counts as a 1.": any(cell.undecided for cell in cells),
        "A prompt that could not be judged is left out for every model.": any(cell.left_out for cell in cells),
    }
    notes, totals = [note for note, holds in said_if.items() if holds], defaultdict[str, Counter[str]](Counter)
    for cell in cells:
        if cell.column != OVERALL:
            totals[cell.model].update(cell.counts)
            totals[cell.model].update(
                undecided=cell.undecided, left_out=cell.left_out, resampled=cell.resampled, consistent=cell.consistent
            )
        elif not cell.estimate:
            lacking = sorted({family for _, family in scored if (cell.model, family) not in scored}, key=family_order)
            notes.append(
                f"{cell.model} has no Overall: it has no score in {', '.join(lacking)}, and another model has."
            )
    return notes + [f"{model}: {_counts_text(counts)}." for model, counts in totals.items()]


def _counts_text(counts: Counter[str]) -> str:
    """Silence is apart: it is the model's doing, and is scored."""
    names = {status: status for status in MISSING} | {
        "undecided": "unrated",
        "left_out": "left out",
        "silent": "with no word from the model",
    }
    text = ", ".join(
        [f"{counts[SCORED]} scored", *(f"{counts[key]} {name}" for key, name in names.items() if counts[key])]
    )
    if counts["resampled"]:
        text += f". The samples of a prompt count once. They all pass or all fail for {counts['consistent']} of "
        text += several(counts["resampled"], "prompt")
    return text
