"""Why models fall short: the count of each fault, and how the seconds produced follow those asked."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from gametime_common.files.scores import RULE_JUDGE
from gametime_judge.findings import PASS, Fault
from gametime_results.tables.cautions import cautions, signature
from gametime_results.tables.formats import Table, shortened
from gametime_results.tables.ordering import family_order, model_order
from gametime_results.tables.outcomes import SCORED, UNRATED
from gametime_results.tables.statistics import LEVEL, Estimate
from gametime_results.tables.summary import by_prompt
from gametime_results.tables.views import interval_text

# The judge failed the item, and measurement finds nothing wrong with it.
UNEXPLAINED = "unexplained"
_DISAGREEMENTS_SHOWN = 10
_NOTES = (
    "Each item that falls short counts once, under its main fault. Faults come from measurement, whatever the judge.",
    "Content and timing are the scored items' mean grades, 1 to 5. The slope is of the seconds produced against those "
    "asked: 1 follows the number, and 0 ignores it. In Time-Fast, any time under the limit passes.",
)


@dataclass(frozen=True)
class Findings:
    """Of one model in one family or sub-task. `items` are those that were judged."""

    model: str
    category: str
    family: str
    column: str
    items: pd.DataFrame

    @property
    def counts(self) -> Counter[str]:
        unexplained = (self.items["score"] < PASS) & self.items["fault"].isna()
        return Counter(self.items["fault"].dropna().tolist()) + Counter({UNEXPLAINED: int(unexplained.sum())})

    @property
    def timed(self) -> pd.DataFrame:
        return self.items.dropna(subset=["asked_s", "produced_s"])

    @property
    def slope(self) -> Estimate | None:
        """By least squares, with an error that allows the scatter to grow with the time (HC3).

        None where fewer than three prompts were timed, or all asked for the same.
        """
        prompts = by_prompt(self.timed, "produced_s")
        if len(prompts) < 3 or prompts["asked_s"].nunique() < 2:
            return None
        x, y = ((prompts[name] - prompts[name].mean()).to_numpy() for name in ("asked_s", "produced_s"))
        slope, leverage = float(x @ y / (x @ x)), 1 / len(x) + x**2 / (x @ x)
        if np.isclose(leverage, 1).any():  # The line hangs on a single prompt.
            return Estimate(slope, None, None)
        error = float(np.linalg.norm(x * (y - slope * x) / (1 - leverage)) / (x @ x))
        half = float(stdtrit(len(x) - 2, (1 + LEVEL) / 2)) * error
        return Estimate(slope, slope - half, slope + half)

    def grade(self, name: str) -> float | None:
        return None if math.isnan(mean := float(self.items.loc[self.items["status"] == SCORED, name].mean())) else mean

    def row(self) -> list[str]:
        """The items, content, timing, slope and faults."""
        grades = (f"{grade:.2f}" if (grade := self.grade(name)) else "-" for name in ("content_grade", "timing_grade"))
        return [str(len(self.items)), *grades, slope_text(self.slope), counts_text(self.counts)]

    def record(self) -> dict[str, object]:
        counts, slope = self.counts, self.slope
        return {
            "model": self.model,
            "category": self.category,
            "family": self.family,
            **({"task": self.column} if self.column != self.family else {}),
            "items": len(self.items),
            **{fault.replace(" ", "_"): counts[fault] for fault in (*Fault, UNEXPLAINED)},
            **{name: self.grade(name) for name in ("content_grade", "timing_grade")},
            "slope": slope and slope.mean,
            "slope_low": slope and slope.low,
            "slope_high": slope and slope.high,
        }


def findings_of(items: pd.DataFrame, by: str = "family") -> list[Findings]:
    judged = items[items["status"].isin((SCORED, UNRATED))]
    groups = judged.groupby(["model", "category", "family", judged[by].rename("by")])
    found = [
        Findings(str(model), str(category), str(family), str(name), rows)
        for (model, category, family, name), rows in groups
    ]
    return sorted(found, key=lambda each: (model_order(each.model), family_order(each.family), each.column))


def slope_text(slope: Estimate | None) -> str:
    return f"{slope.mean:z.2f} {interval_text(slope)}".rstrip() if slope else "-"


def counts_text(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {fault}" for fault, count in counts.most_common()) or "none"


def fault_tables(items: pd.DataFrame, by: str = "family") -> list[Table]:
    found = findings_of(items, by)
    rows = [[each.model, each.column, *each.row()] for each in found]
    notes = list(_NOTES)
    if any(each.counts[UNEXPLAINED] for each in found):
        notes.append(
            "Unexplained: the judge failed the item, and measurement finds no fault. It may lie in the meaning."
        )
    header = ["model", "sub-task" if by == "task" else by, "items", "content", "timing", "slope", "faults"]
    tables = [Table("Faults", header, rows, [*notes, *cautions(items), signature(items)])]
    lines = [
        [r["model"], r["id"], f"{r['score']:.3g}", f"{r['measured']:g}", r["fault"], shortened(r["reason"])]
        for _, r in disagreements(items).iterrows()
    ]
    if lines:
        header = ["model", "item", "judge", "measured", "fault", "the judge's reason"]
        tables.append(Table("Where the judge and the measurements disagree most", header, lines))
    return tables


def disagreements(items: pd.DataFrame) -> pd.DataFrame:
    """The items that one of the two passes and the other fails, furthest apart first."""
    by_llm = items["provenance"].map(lambda made: made is not None and made.judge.name != RULE_JUDGE).astype(bool)
    rows = items[by_llm & (items["criterion"] == "instruction_following")]
    rows = rows.assign(measured=rows[["content_grade", "timing_grade"]].min(axis=1), fault=rows["fault"].fillna("none"))
    rows = rows.dropna(subset=["measured", "score"]).assign(gap=lambda r: (r["score"] - r["measured"]).abs())
    rows = rows[(rows["score"] >= PASS) != (rows["measured"] >= PASS)]
    return rows.sort_values(["gap", "key"], ascending=[False, True]).head(_DISAGREEMENTS_SHOWN)
