"""Reading results for a command, and printing them."""

import json
from collections.abc import Sequence
from pathlib import Path

from gametime_common.console import ALL_DONE, SOME_FAILED, say
from gametime_common.layout import find_sections
from gametime_judge.tables import formats, summary, views
from gametime_judge.tables.cautions import cautions, signature
from gametime_judge.tables.formats import Table
from gametime_judge.tables.results import Results, load_results


def load(root: Path, scores: str | None, criterion: str | None = None, measured: bool = False) -> Results:
    results = load_results(find_sections(root), scores, criterion, measured)
    say(f"Reading {results.scores_name}/ under {root}.")
    for problem in results.problems:
        say(f"failed: {problem}")
    if unknown := sorted({task.name for task in results.items["task_record"] if not task.known}):
        say(f"warning: {', '.join(unknown)}: not the name of a Game-Time family, so each has a column of its own.")
    return results


def exit_code(*results: Results) -> int:
    return SOME_FAILED if any(each.problems for each in results) else ALL_DONE


def show_results(results: Results, form: str = "text", by: str = "family", timing: bool = False) -> None:
    items = results.items
    if form not in ("json", "csv"):
        print_tables([views.timing_table(items, by)] if timing else views.score_tables(items, by), form)
        return
    records = views.timing_records(items, by) if timing else [cell.record() for cell in summary.summarise(items, by)]
    signatures = {str(model): signature(rows) for model, rows in items.groupby("model")}
    records = [record | {"signature": signatures[str(record["model"])]} for record in records]
    print(json.dumps(records, indent=1) + "\n" if form == "json" else formats.as_csv(records), end="")
    for caution in cautions(items):
        say(caution)


def print_tables(tables: Sequence[Table], form: str = "text") -> None:
    render = {"text": formats.as_text, "markdown": formats.as_markdown, "latex": formats.as_latex}[form]
    print("\n".join(map(render, tables)), end="")
