"""The score and timing tables, laid out."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from gametime_common.tasks import FAMILIES, TIMING_OF_FAMILY
from gametime_judge import families as timed
from gametime_results.tables.cautions import cautions, signature
from gametime_results.tables.formats import Table
from gametime_results.tables.ordering import family_order, in_order, model_order
from gametime_results.tables.results import MISSING, SCORED, UNRATED
from gametime_results.tables.standing import best_and_tied
from gametime_results.tables.statistics import Estimate
from gametime_results.tables.summary import OVERALL, Cell, overall, summarise


def label(name: str) -> str:
    return name.removesuffix("_s").replace("_", " ")


def interval_text(estimate: Estimate, sign: str = "") -> str:
    return "" if estimate.low is None else f"[{estimate.low:{sign}z.2f}, {estimate.high:{sign}z.2f}]"


def rate_text(passed: Estimate, interval: bool = True) -> str:
    return f"{passed.mean:.0%} pass" + (f" [{passed.low:.0%}, {passed.high:.0%}]" if interval and passed.high else "")


def score_tables(items: pd.DataFrame, by: str, marked: bool = False) -> list[Table]:
    """If `marked`, the best of each column is named, and those that cannot be told from it."""
    cells = summarise(items, by) + (overall(items) if by == "family" else [])
    models, tables = in_order(items["model"]), []
    for category, families in FAMILIES.items():
        rows = items[items["category"] == category]
        if rows.empty:
            continue
        placed = {(cell.model, cell.column): cell for cell in cells if cell.category == category}
        columns = list(dict.fromkeys(column for _, column in placed if column != OVERALL))
        if by == "family":
            columns = [*sorted({*families, *columns}, key=family_order), OVERALL]
        grid = [
            ["model", *columns],
            *([m, *(cell_text(placed.get((m, c))) for c in columns)] for m in models),
        ]
        best, tied = set[tuple[int, int]](), set[tuple[int, int]]()
        for index, column in enumerate(columns if marked else ()):
            means = {m: cell.estimate.mean for m in models if (cell := placed.get((m, column))) and cell.estimate}
            within = rows[rows["family"].isin(families) if column == OVERALL else rows[by] == column]
            for places, found in zip((best, tied), best_and_tied(within, means), strict=True):
                places |= {(index, k + 1) if by == "task" else (k, index + 1) for k in map(models.index, found)}
        if by == "task":  # 31 columns fit no page.
            grid = [list(line) for line in zip(["sub-task", *columns], *grid[1:], strict=True)]
        notes = [
            *method_notes(list(placed.values())),
            *count_notes(list(placed.values())),
            *overall_notes(list(placed.values())),
            *cautions(rows),
            signature(rows),
        ]
        tables.append(Table(table_title(category, rows), grid[0], grid[1:], list(filter(None, notes)), best, tied))
    return tables


def table_title(category: str, rows: pd.DataFrame) -> str:
    criteria = sorted(set(rows["criterion"]))
    exception = " (Open-Ended: response appropriateness)" if len(criteria) > 1 else ""
    return f"{category.capitalize()} tasks: {label(criteria[0])}{exception}, 1 to 5"


def cell_text(cell: Cell | None, rate_interval: bool = False) -> str:
    if cell is None:
        return "-"
    lines = [f"{cell.estimate.mean:.2f}", interval_text(cell.estimate)] if cell.estimate else ["-"]
    lines += [rate_text(cell.passed, rate_interval)] if cell.passed else []
    missing = sum(cell.counts[status] for status in MISSING)
    for count, word in ((missing, "missing"), (cell.undecided, "unrated"), (cell.left_out, "left out")):
        if count and cell.column != OVERALL:
            lines.append(f"({count} {word})")
    return "\n".join(filter(None, lines))


def method_notes(cells: Sequence[Cell]) -> list[str]:
    averaged = {c.family for c in cells if c.estimate and c.family in FAMILIES[c.category]}
    note = "Means over the prompts."
    if any(cell.estimate and cell.estimate.low for cell in cells):
        note = "Means over the prompts; in brackets, 95% intervals."
    note += " A pass is a 4 or a 5."
    if any(cell.column == OVERALL for cell in cells):
        note += f" Overall gives equal weight to the families with scores ({len(averaged)})."
    if any(cell.undecided for cell in cells):
        note += " A reply that is unrated counts as a 1."
    if any(cell.left_out for cell in cells):
        note += " A prompt that could not be judged is left out for every model."
    return [note]


def count_notes(cells: Sequence[Cell]) -> list[str]:
    """For each model, why items have no score. Silence is apart: it is the model's doing, and is scored."""
    totals: dict[str, Counter[str]] = {}
    for cell in cells:
        if cell.column != OVERALL:
            sampling = Counter(resampled=cell.resampled, consistent=cell.consistent)
            totals.setdefault(cell.model, Counter()).update(cell.counts + sampling)
    notes = []
    for model, counts in totals.items():
        parts = [f"{counts[status]} {status}" for status in (SCORED, *MISSING) if counts[status] or status == SCORED]
        if counts[UNRATED]:
            parts.append(
                f"{counts[UNRATED]} unrated ({counts[UNRATED] / (counts[UNRATED] + counts[SCORED]):.0%} of those "
                "judged)"
            )
        silent = f"; the model stayed silent in {counts['silent']}" if counts["silent"] else ""
        notes.append(f"{model}: {', '.join(parts)}{silent}.")
        if counts["resampled"]:
            notes.append(
                f"{model}: {counts['resampled']} prompt(s) have several samples, and count once. The samples are "
                f"consistent, all passing or all failing, for {counts['consistent'] / counts['resampled']:.0%} of them."
            )
    return notes


def overall_notes(cells: Sequence[Cell]) -> list[str]:
    """Why a model has no Overall."""
    scored = {(cell.model, cell.family) for cell in cells if cell.estimate and cell.family in FAMILIES[cell.category]}
    notes = []
    for cell in cells:
        if cell.column == OVERALL and not cell.estimate:
            lacking = sorted({family for _, family in scored if (cell.model, family) not in scored}, key=family_order)
            notes.append(
                f"{cell.model} has no Overall: it has no score in {', '.join(lacking)}, and another model has."
            )
    return notes


def timing_records(items: pd.DataFrame, by: str) -> list[dict[str, object]]:
    records: list[dict[str, object]] = []
    groups = items.groupby(["category", "family", items[by].rename("by"), "model"])
    for (category, family, column, model), rows in sorted(
        groups, key=lambda pair: (family_order(str(pair[0][1])), str(pair[0][2]), model_order(str(pair[0][3])))
    ):
        kind = TIMING_OF_FAMILY.get(str(family))
        for name in ("reply_gap_s", "overlap_s", *(timed.FAMILIES[kind].tabled if kind else ())):
            values = rows[name].dropna()
            records.append(
                {"model": model, "category": category, "family": family}
                | ({"task": column} if by == "task" else {})
                | {"measurement": name, "median_s": round(float(values.median()), 3) if len(values) else None}
                | {"measured": len(values), "expected": len(rows)}
            )
    return records


def timing_tables(items: pd.DataFrame, by: str) -> list[Table]:
    lines: dict[tuple[str, str], list[str]] = {}
    for record in timing_records(items, by):
        text = "-" if record["median_s"] is None else f"{record['median_s']:.2f} ({record['measured']})"
        lines.setdefault((f"{record['category']}/{record[by]}", label(str(record["measurement"]))), []).append(text)
    rows = [[name.partition("/")[2], measurement, *texts] for (name, measurement), texts in lines.items()]
    header = ["sub-task" if by == "task" else by, "measurement", *in_order(items["model"])]
    notes = [
        "In parentheses, the items measured; a silent agent has no times.",
        *cautions(items, about_rules=False),
    ]
    return [Table("Timing: medians in seconds", header, rows, [*notes, signature(items)])]
