"""Seconds in place of scores: the events of every conversation, and what each family measures."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, get_args

import numpy as np
import pandas as pd

from gametime_common.tasks import OWN, TIMING_OF_FAMILY
from gametime_judge.events import Kind
from gametime_judge.families import FAMILIES
from gametime_judge.grade import CHECKS, EVENTS, USER_TURNS
from gametime_results.tables.cautions import cautions, signature
from gametime_results.tables.formats import Table
from gametime_results.tables.ordering import family_order, in_order, model_order
from gametime_results.tables.views import label

_NOTE = (
    "Each cell has the median, the quartiles and how many were measured. An event's rate is for each of the user's "
    "turns. The reply gap is only of recordings with one turn and a response to it."
)


def timing_records(items: pd.DataFrame, by: str) -> list[dict[str, Any]]:
    """One for each model, family, measurement and time that was asked for."""
    groups = defaultdict[tuple[Any, ...], list[tuple[list[float], float]]](list)
    for row in items.to_dict("records"):
        for name, asked_s, values in _measured_in(row):
            key = row["category"], row["family"], row[by], name, asked_s, row["model"]
            groups[key].append((values, row[USER_TURNS]))
    records: list[dict[str, Any]] = []
    for (category, family, column, name, asked_s, model), found in groups.items():
        values, turns = [value for each, _ in found for value in each], np.nansum([count for _, count in found])
        low_s, median_s, high_s = np.quantile(values, [0.25, 0.5, 0.75]).round(3).tolist() if values else [None] * 3
        records.append(
            {"model": model, "category": category, "family": family}
            | ({"task": column} if by == "task" else {})
            | {"measurement": name, "asked_s": asked_s, "median_s": median_s}
            | {"lower_quartile_s": low_s, "upper_quartile_s": high_s, "measured": len(values), "expected": len(found)}
            | {"rate": round(len(values) / turns, 3) if name in get_args(Kind) and turns else None}
        )
    return sorted(records, key=lambda r: (family_order(r["family"]), r[by], r["asked_s"] or 0, model_order(r["model"])))


def _measured_in(row: dict[Any, Any]) -> Iterator[tuple[str, float | None, list[float]]]:
    """Each measurement's name, the time asked for if it depends on that, and its values in one recording."""
    kind, asked_s = TIMING_OF_FAMILY.get(row["family"]), round(row["asked_s"], 1) if row["asked_s"] > 0 else None
    checks, events = row[CHECKS] or (), row[EVENTS] or ()
    waits_s = (time_s for name, time_s, _ in checks if name in ("step 1 wait", "step 1 silence"))
    wait_s = next(waits_s, asked_s if kind == "silence" else None)
    for name in get_args(Kind):
        seconds = [each_s for of_kind, _, each_s in events if of_kind == name]
        yield name, wait_s if name == "response" else None, seconds
    if row["category"] == OWN:
        yield from ((name, time_s, [taken_s]) for name, time_s, taken_s in checks)
    # A score of an earlier release does not count the turns, and has these two of the first turn alone.
    has_replied = row[USER_TURNS] == 0 or (row[USER_TURNS] == 1 and any(each.kind == "response" for each in events))
    holds = {"reply_gap_s": has_replied, "overlap_s": pd.notna(row[USER_TURNS])}
    depends_on = {"reply_gap_s": wait_s, "overlap_s": None} | dict.fromkeys(
        FAMILIES[kind].tabled if kind else (), asked_s
    )
    for name, time_s in depends_on.items():
        yield name, time_s, [row[name]] if pd.notna(row[name]) and holds.get(name, True) else []


def timing_tables(items: pd.DataFrame, by: str) -> list[Table]:
    lines, models = defaultdict[tuple[str, ...], dict[object, str]](dict), in_order(items["model"])
    for record in timing_records(items, by):
        asked = f", {record['asked_s']:g} s asked" if record["asked_s"] else ""
        if record["measured"]:
            text = "{median_s:.2f} [{lower_quartile_s:.2f}, {upper_quartile_s:.2f}] ({measured})".format(**record)
            rate = f"\nrate {record['rate']:.2f}" if record["rate"] else ""
            lines[str(record[by]), label(str(record["measurement"])) + asked][record["model"]] = text + rate
    rows = [[*names, *(texts.get(model, "-") for model in models)] for names, texts in lines.items()]
    header = ["sub-task" if by == "task" else by, "measurement", *models]
    return [Table("Timing in seconds", header, rows, [_NOTE, *cautions(items, about_rules=False), signature(items)])]
