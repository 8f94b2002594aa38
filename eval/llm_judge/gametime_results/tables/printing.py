"""Reading results for a command, and printing them."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from gametime_common.console import ALL_DONE, SOME_FAILED, printable, say, several
from gametime_common.files.layout import (
    CATEGORY_FOLDERS,
    LLM_SCORES,
    PEOPLES_SCORES,
    RULE_SCORES,
    find_sections,
    passed_over,
    score_folders,
)
from gametime_results.tables import faults, formats, summary, timing, views
from gametime_results.tables.agreement import agreement_tables
from gametime_results.tables.breakdown import GROUPINGS, breakdown_tables, groups_of
from gametime_results.tables.cautions import cautions, signature
from gametime_results.tables.comparison import Side, compared, comparison_tables
from gametime_results.tables.formats import Record, Table, metrics, of_scores
from gametime_results.tables.method import method_paragraph
from gametime_results.tables.outcomes import NOT_ALIGNED, NOT_JUDGED
from gametime_results.tables.results import Results, default_scores_name, load_results

FOR_READERS = ("text", "markdown", "latex")


def load(
    root: Path, scores: str | None, criterion: str | None = None, measured: bool = False, for_timing: bool = False
) -> Results:
    """What is only `for_timing` needs no scores."""
    sections = find_sections(root)
    for folder in passed_over(sections):
        say(f"warning: {folder} is passed over. Name it {' or '.join(CATEGORY_FOLDERS)}, or move it out.")
    results = load_results(sections, scores, criterion, measured, may_lack_scores=for_timing)
    if results.items["provenance"].notna().any():
        say(f"Reading {'/ and '.join(results.folders)}/ under {root}.")
    for problem in results.problems:
        say(f"failed: {problem}")
    outdated = results.items[results.items["status"].isin((NOT_ALIGNED, NOT_JUDGED))]
    for reason, rows in outdated.groupby("reason"):
        say(
            f"warning: left out {several(len(rows), 'item')}, such as {rows['id'].iloc[0]} of {rows['model'].iloc[0]}: "
            f"{reason}."
        )
    if unknown := sorted(
        {task.name for task in results.items["task_record"] if not (task.known or task.is_own)} - {"Other"}
    ):
        say(f"warning: {', '.join(unknown)}: not the name of a Game-Time family, so each has a column of its own.")
    return results


def exit_code(*results: Results) -> int:
    return SOME_FAILED if any(each.problems for each in results) else ALL_DONE


def show_results(results: Results, form: str = "text", by: str = "family", view: str = "scores") -> None:
    """`view` is "scores", "timing", "faults" or "method". `by` is "family", "task", or a field of the prompts."""
    items = results.items
    if view == "method":
        print(
            {"latex": formats.in_latex, "markdown": formats.in_markdown}.get(form, printable)(method_paragraph(items))
        )
    elif form in FOR_READERS:
        print_tables(_tables(items, by, view, form), form)
    else:
        signatures = {str(model): signature(rows) for model, rows in items.groupby("model")}
        records = _records(items, by, view, form == "metrics")
        _print_records([record | {"signature": signatures[str(record["model"])]} for record in records], form, items)


def show_comparison(a: Side, others: Sequence[Side], mixed_judges: bool, form: str) -> None:
    lines = compared(a, others, mixed_judges)
    if form in FOR_READERS:
        print_tables(list(comparison_tables(lines, others)), form)
        return
    items = pd.concat([side.items.assign(model=side.name) for side in (a, *others)], ignore_index=True)
    made_by = signature(items)
    _print_records([line.record() | {"signature": made_by} for line in lines], form, items, len(others) > 1)


def show_agreement(root: Path, folders: Sequence[str]) -> int:
    """With no `folders`: the tables' judge against people where they have rated, else the LLM against the rules."""
    sections = find_sections(root)
    by_people = PEOPLES_SCORES in score_folders(sections)
    usual = (default_scores_name(sections), PEOPLES_SCORES) if by_people else (LLM_SCORES, RULE_SCORES)
    first, second = folders or usual
    a, b = load(root, first), load(root, second)
    print_tables(agreement_tables(a.items, b.items, (first, second)))
    return exit_code(a, b)


def _print_records(records: Sequence[Record], form: str, items: pd.DataFrame, several: bool | None = None) -> None:
    for caution in cautions(items):
        say(caution)
    if form == "csv":
        print(formats.as_csv(records), end="")
    else:
        several = items["model"].nunique() > 1 if several is None else several
        print(json.dumps(metrics(records, several) if form == "metrics" else records, indent=1))


def _tables(items: pd.DataFrame, by: str, view: str, form: str) -> list[Table]:
    if view == "scores":
        return list(views.score_tables(items, by, form) if by in GROUPINGS else breakdown_tables(items, by))
    if by in GROUPINGS:
        return (timing.timing_tables if view == "timing" else faults.fault_tables)(items, by)
    return [
        replace(table, title=f"{table.title}, where {by} is {value}")
        for value, rows in groups_of(items, by)
        for table in _tables(rows, "family", view, form)
    ]


def _records(items: pd.DataFrame, by: str, view: str, for_a_tracker: bool) -> list[Record]:
    if by not in GROUPINGS:
        return [
            record | ({"task": f"{by}_{value}"} if for_a_tracker else {f"prompt_{by}" if by in record else by: value})
            for value, rows in groups_of(items, by)
            for record in _records(rows, "family", view, for_a_tracker)
        ]
    if view == "timing":
        return timing.timing_records(items, by)
    if view == "scores" and for_a_tracker:
        return [of_scores(cell.record()) for cell in summary.summarise(items, by) + summary.overall(items)]
    return [each.record() for each in (faults.findings_of if view == "faults" else summary.summarise)(items, by)]


def print_tables(tables: Sequence[Table], form: str = "text") -> None:
    """A note that several tables have stands once, under the last of them. In a paper each table needs its own."""
    render = {"text": formats.as_text, "markdown": formats.as_markdown, "latex": formats.as_latex}[form]
    printed = []
    for at, table in enumerate(tables):
        later = {note for each in tables[at + 1 :] for note in each.notes} if form != "latex" else set()
        # A count is of its own table, even where another has the same.
        later = {note for note in later if not re.search(r": \d+ scored", note)}
        printed += [render(replace(table, notes=[n for n in table.notes if n not in later]))] if table.rows else []
    print("\n".join(printed), end="")
