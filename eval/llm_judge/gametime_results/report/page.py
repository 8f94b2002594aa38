"""Writing the report's folder. Each cell's items are a script of their own, which the page loads on demand."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.ticker import MaxNLocator

from gametime_common.console import printable, progress_bar, say
from gametime_common.errors import SetupError
from gametime_common.files.json import as_text
from gametime_common.files.layout import OUTPUT_MARKER
from gametime_common.system.writes import write_whole
from gametime_common.tasks import FAMILIES
from gametime_results.report.charts import COLOURS, Chart
from gametime_results.report.details import item_details
from gametime_results.report.folder import ASSETS, AUDIO_FOLDER, COPIED, CURVES, check_folder, earlier_files
from gametime_results.tables import faults, timing, views
from gametime_results.tables.breakdown import MAX_VALUES, Part, groups_of, keys_of, parts_of
from gametime_results.tables.cautions import cautions, signature
from gametime_results.tables.formats import shortened
from gametime_results.tables.ordering import family_order, in_order, training_runs
from gametime_results.tables.results import Results
from gametime_results.tables.summary import OVERALL, Cell, overall, summarise

_MAX_FIELDS = 12


def write_report(results: Results, folder: Path, portable: bool = False) -> None:
    check_folder(folder, portable)
    items, problems = results.items, list[str]()
    if portable:
        write_whole(folder / AUDIO_FOLDER / OUTPUT_MARKER, "")
    index, written, earlier = [], set(), earlier_files(folder)
    with progress_bar("report", len(items)) as bar:
        for number, (names, rows) in enumerate(items.groupby(["model", "category", "family"])):
            records: list[Any] = rows.astype(object).where(rows.notna(), None).to_dict("records")
            details = [item_details(record, folder, portable, problems) for record in records]
            written |= {folder / link for item in details for link in item["audio"]}
            written.add(script := folder / "items" / f"cell-{number}.js")
            write_whole(script, f"receiveCell({number},{json.dumps(details, separators=(',', ':'))});\n")
            index.append([as_text(name) for name in names])
            bar.update(len(rows))
    for stale in earlier - written:
        stale.unlink(missing_ok=True)

    cells = summarise(items) + overall(items)
    sections = [
        _section(category, items, cells, folder) for category in FAMILIES if (items["category"] == category).any()
    ]
    found = faults.findings_of(items)
    # Of many models, the last are drawn.
    colours = dict(zip(in_order(items["model"])[-len(COLOURS) :], COLOURS, strict=False))
    drawn = items[items["model"].isin(colours)]
    page = (
        templates()
        .get_template("index.html")
        .render(
            sections=sections,
            findings={model: [each for each in found if each.model == model] for model in in_order(items["model"])},
            breakdowns={key: plots for key in keys_of(items)[:_MAX_FIELDS] if (plots := dict(_plots_by(key, drawn)))},
            colours=colours,
            link_to=link_to,
            faults_of=lambda found: sum((each.counts for each in found), Counter()),
            ticks_of=_ticks_of,
            slope_text=faults.slope_text,
            rate_text=views.rate_text,
            shortened=shortened,
            disagreements=faults.disagreements(items).to_dict("records"),
            timing=timing.timing_tables(items, "family")[0],
            index=index,
            cautions=cautions(items),
            models=items["model"].nunique(),
            items=len(items.drop_duplicates(["category", "prompt"])),
        )
    )
    for name in COPIED:
        write_whole(folder / name, (ASSETS / name).read_bytes())
    write_whole(folder / "index.html", page)
    for problem in problems:
        say(f"warning: {problem}")
    print(f"Report: {printable(str((folder / 'index.html').absolute()))}")


def templates() -> Environment:
    return Environment(loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined, trim_blocks=True)


def link_to(model: str, category: str = "", family: str = "", item: str = "", *, fault: str = "") -> str:
    place = {"model": model, "category": category, "family": family, "item": item, "fault": fault}
    return "#" + urlencode({name: as_text(value) for name, value in place.items() if value})


def _ticks_of(timed: pd.DataFrame) -> list[float]:
    """For both axes of the seconds produced against those asked, so that doing as asked is the diagonal."""
    seconds = timed[["asked_s", "produced_s"]].to_numpy()
    return list(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(min(seconds.min(), 0), max(seconds.max(), 1)))


def _plots_by(key: str, items: pd.DataFrame) -> Iterator[tuple[str, tuple[list[str], list[Part]]]]:
    """A field's values and their cells: of all families together, and of each in which the field varies."""
    families = sorted(items.groupby("family"), key=lambda group: family_order(str(group[0])))
    pooled = [("All families", items.assign(family="All families", category="basic"))] if families[1:] else []
    for family, rows in pooled + families:
        # The field may be missing from this family, or be a name of each prompt.
        with suppress(SetupError):
            if 1 < len(values := [value for value, _ in groups_of(rows, key)]) <= MAX_VALUES + 1:
                yield str(family), (values, [part for part in parts_of(rows, key) if part.cell.family != OVERALL])


def _section(category: str, items: pd.DataFrame, all_cells: Sequence[Cell], folder: Path) -> dict[str, Any]:
    rows, cells = (
        items[items["category"] == category],
        [cell for cell in all_cells if cell.category == category],
    )
    blocks = {judge: in_order(block["model"]) for judge, block in rows.groupby("block")}
    models, title = list(chain(*blocks.values())), views.table_title(category, rows)
    bars = [cell for cell in cells if cell.family != OVERALL]
    families = sorted({cell.family for cell in bars}, key=family_order)
    chart = Chart(bars, families, title, [*cautions(rows), signature(rows)])
    drawn = {category: chart.bars(models)}
    runs = training_runs(models)
    if chart.families_of([model for run in runs.values() for model in run]):
        drawn[category + CURVES] = chart.curves(runs)
    for name, files in drawn.items():
        for form, data in files.items():
            write_whole(folder / f"{name}.{form}", data)
    return {
        "charts": list(drawn),
        "title": title,
        "columns": [*families, *([OVERALL] if len(bars) < len(cells) else [])],
        "blocks": blocks,
        "cells": {(cell.model, cell.family): (cell, views.cell_text(cell).split("\n")) for cell in cells},
        "notes": [*views.notes_of(cells), signature(rows)],
    }
