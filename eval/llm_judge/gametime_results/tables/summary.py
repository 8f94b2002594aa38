"""Mean scores by family or sub-task, with their intervals and what is missing."""

from collections import Counter
from dataclasses import astuple, dataclass, replace

import pandas as pd

from gametime_common.files.scores import HIGHEST
from gametime_common.tasks import FAMILIES
from gametime_judge.findings import PASS
from gametime_results.tables.ordering import family_order, model_order
from gametime_results.tables.outcomes import MISSING, SCORED, UNRATED
from gametime_results.tables.seeds import seeds_of
from gametime_results.tables.statistics import SCORES, SHARES, Estimate, Sample, estimate

OVERALL = "Overall"
_NEEDED = ("category", "family", "task", "template", "prompt", "status", "score", "counted", "run")


@dataclass(frozen=True)
class Cell:
    """`column` is a family, a sub-task or OVERALL. `counts` has the items by status, and the `silent` ones.

    `passed` is the share of the prompts with a 4 or a 5. Both it and the `estimate` are of the `prompts` that count;
    `resampled` of them have several samples, which all pass or all fail for the `consistent` ones. `undecided` are
    the replies that are unrated and count as failed, and `left_out` the items whose prompt could not be judged.
    """

    model: str
    category: str
    family: str
    column: str
    criterion: str
    estimate: Estimate | None
    passed: Estimate | None
    counts: Counter[str]
    expected: int
    undecided: int
    left_out: int
    prompts: int
    resampled: int
    consistent: int

    def record(self) -> dict[str, object]:
        (mean, low, high), rate = (astuple(each) if each else [None] * 3 for each in (self.estimate, self.passed))
        return {
            "model": self.model,
            "category": self.category,
            "family": self.family,
            **({"task": self.column} if self.column != self.family else {}),
            "criterion": self.criterion,
            "mean": mean,
            "low": low,
            "high": high,
            "scored": self.counts[SCORED],
            "expected": self.expected,
            **{status.replace(" ", "_"): self.counts[status] for status in (*MISSING, UNRATED, "silent")},
            "counted_as_failed": self.undecided,
            "left_out": self.left_out,
            "floor": mean if self.undecided else None,
            "prompts": self.prompts,
            "consistency": self.consistent / self.resampled if self.resampled else None,
            **dict(zip(("pass_rate", "pass_low", "pass_high"), rate, strict=True)),
        }


def by_prompt(rows: pd.DataFrame, column: str = "score") -> pd.DataFrame:
    """One row for each prompt, with the mean of its samples."""
    if rows["prompt"].is_unique:
        return rows
    means = rows.groupby(["category", "prompt"])[column].transform("mean")
    return rows.assign(**{column: means}).sort_values("score").drop_duplicates(["category", "prompt"])


def clusters_of(rows: pd.DataFrame) -> list[str]:
    """Each item's template, or the item itself where its id has none."""
    columns = zip(*(rows[name].tolist() for name in ("task", "template", "prompt")), strict=True)
    return [f"{task}/{template}" if isinstance(template, str) else f"{task}//{key}" for task, template, key in columns]


def sample_of(rows: pd.DataFrame, column: str = "score") -> Sample:
    prompts = by_prompt(rows, column)
    return replace(Sample.of(prompts[column].to_numpy(), clusters_of(prompts)), seeds=(seeds_of(rows, column),))


def scored_of(items: pd.DataFrame) -> pd.DataFrame:
    """The items that count, with that `score`, with `passed` as 1 or 0, and with `at_best` if a doubt went its way."""
    scored = items[items["counted"].notna()]
    passed = (scored["counted"] >= PASS).astype(float)
    return scored.assign(score=scored["counted"], passed=passed, at_best=scored["score"].fillna(HIGHEST))


def summarise(items: pd.DataFrame, by: str = "family") -> list[Cell]:
    """`by` is "family" or "task". A cell's mean is over its scored prompts."""
    cells = []
    for (model, category, family, column), rows in items.groupby(
        ["model", "category", "family", items[by].rename("by")]
    ):
        cells.append(_cell((str(model), str(category), str(family), str(column)), rows, 1))
    return sorted(cells, key=lambda c: (model_order(c.model), c.category != "basic", family_order(c.family), c.column))


def overall(items: pd.DataFrame) -> list[Cell]:
    """Each family weighs the same. The models of one judge are averaged over the same families."""
    cells = []
    for (_, category), block in items.groupby(["block", "category"]):
        known = block[block["family"].isin(FAMILIES[str(category)])]
        rated = set(known.loc[known["counted"].notna(), "family"])
        for model, rows in known.groupby("model") if rated else ():
            names = str(model), str(category), OVERALL, OVERALL
            cells.append(_cell(names, rows[rows["family"].isin(rated)], len(rated)))
    return sorted(cells, key=lambda cell: model_order(cell.model))


def _cell(names: tuple[str, str, str, str], rows: pd.DataFrame, families: int) -> Cell:
    """It has a mean only if so many `families` have scores."""
    counts = Counter(rows["status"].tolist()) + Counter(silent=int(rows["silent"].sum()))
    scored = scored_of(rows[[name for name in _NEEDED if name in rows]])
    parts = [part for _, part in scored.groupby("family")]
    mean, passed = (
        estimate([sample_of(part, column) for part in parts], scale) if len(parts) == families else None
        for column, scale in (("score", SCORES), ("passed", SHARES))
    )
    again = scored[scored["prompt"].duplicated(keep=False)]
    verdicts = again["passed"].groupby(again["prompt"]).nunique()
    unrated = int((scored["status"] == UNRATED).sum()), counts[SCORED] + counts[UNRATED] - len(scored)
    sampling = scored["prompt"].nunique(), len(verdicts), int((verdicts == 1).sum())
    return Cell(*names, str(rows["criterion"].iloc[0]), mean, passed, counts, len(rows), *unrated, *sampling)
