"""Mean scores by family or sub-task, with their intervals and what is missing."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from gametime_common.provenance import RULE_JUDGE, UNKNOWN, Provenance
from gametime_common.scores import LOWEST
from gametime_common.tasks import ADVANCED, BASIC, FAMILIES
from gametime_judge.tables.results import ABSTAINED, MISSING, SCORED
from gametime_judge.tables.statistics import Estimate, Sample, estimate

OVERALL = "Overall"


@dataclass(frozen=True, slots=True)
class Cell:
    """`column` is a family, a sub-task or OVERALL. `counts` has the items by status, and the `silent` ones.

    `floor` is the mean if every item on which the judge abstained had failed; None if there is no such item.
    """

    model: str
    category: str
    family: str
    column: str
    criterion: str
    estimate: Estimate | None
    counts: Counter[str]
    expected: int
    floor: float | None

    def record(self) -> dict[str, object]:
        mean, low, high = (self.estimate.mean, self.estimate.low, self.estimate.high) if self.estimate else [None] * 3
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
            **{status.replace(" ", "_"): self.counts[status] for status in (*MISSING, ABSTAINED, "silent")},
            "floor": self.floor,
        }


def family_order(family: str) -> tuple[int, str]:
    known = BASIC + ADVANCED
    return known.index(family) if family in known else len(known), family


def clusters_of(rows: pd.DataFrame) -> list[str]:
    """Each item's template, or the item itself where its id has none."""
    columns = zip(*(rows[name].tolist() for name in ("task", "template", "key")), strict=True)
    return [f"{task}/{template}" if isinstance(template, str) else f"{task}//{key}" for task, template, key in columns]


def sample_of(rows: pd.DataFrame, column: str = "score") -> Sample:
    return Sample.of(rows[column].to_numpy(), clusters_of(rows))


def summarise(items: pd.DataFrame, by: str = "family") -> list[Cell]:
    """`by` is "family" or "task". A cell's mean is over its scored items."""
    cells = []
    for (model, category, family, column), rows in items.groupby(
        ["model", "category", "family", items[by].rename("by")]
    ):
        scored = rows[rows["status"] == SCORED]
        cells.append(
            _cell(
                (str(model), str(category), str(family), str(column)),
                rows,
                [sample_of(scored)] if len(scored) else [],
            )
        )
    return sorted(cells, key=lambda c: (c.model, c.category != "basic", family_order(c.family), c.column))


def overall(items: pd.DataFrame) -> list[Cell]:
    """Each family weighs the same. Every model is averaged over the same families: those that any was scored in."""
    cells = []
    for category, families in FAMILIES.items():
        known = items[(items["category"] == category) & items["family"].isin(families)]
        rated = known[known["family"].isin(known.loc[known["status"] == SCORED, "family"].unique())]
        for model, rows in rated.groupby("model"):
            samples = [sample_of(part) for _, part in rows[rows["status"] == SCORED].groupby("family")]
            complete = len(samples) == rated["family"].nunique()
            cells.append(_cell((str(model), category, OVERALL, OVERALL), rows, samples if complete else []))
    return cells


def _cell(names: tuple[str, str, str, str], rows: pd.DataFrame, samples: list[Sample]) -> Cell:
    counts = Counter(rows["status"].tolist()) + Counter(silent=int(rows["silent"].sum()))
    result = estimate(samples) if samples else None
    floor = None
    if result and counts[ABSTAINED]:
        judged = rows[rows["status"].isin((SCORED, ABSTAINED))]
        floor = float(judged["score"].fillna(LOWEST).groupby(judged["family"]).mean().mean())
    return Cell(*names, str(rows["criterion"].iloc[0]), result, counts, len(rows), floor)


def signature(items: pd.DataFrame) -> str:
    """What made the scores, in one line."""
    printed = [made.printed() for made in set(items["provenance"].dropna())]
    named = (("Suite", "suite"), ("Aligner", "aligner"), ("Judge", "judge"), ("gametime", "version"))
    parts = ((label, [each[name] for each in printed if each[name] is not None]) for label, name in named)
    return " ".join(f"{label}: {_joined(values)}." for label, values in parts if values)


def cautions(items: pd.DataFrame, *, about_rules: bool = True) -> list[str]:
    """What a reader must know before comparing these scores with others."""
    found = []
    counts = Counter(zip(items["model"], items["provenance"], strict=True))
    judged: list[tuple[str, Provenance, int]] = [(model, made, n) for (model, made), n in counts.items() if made]
    for name in ("judge", "aligner", "suite"):
        groups: dict[object, Counter[str]] = defaultdict(Counter)
        for model, made, count in judged:
            groups[getattr(made, name)][model] += count
        if len(groups) > 1:
            absent = "none" if name == "suite" else UNKNOWN
            parts = [
                f"{value or absent} for {_joined(models)} ({models.total()} items)" for value, models in groups.items()
            ]
            found.append(f"Warning: this mixes {name}s, so its scores are not comparable: {'; '.join(sorted(parts))}.")
    found += _unequal_abstentions(items)
    if about_rules and any(made.judge.name == RULE_JUDGE for _, made, _ in judged):
        found.append("These are rule scores, not the paper's LLM scores. The rules check timing and form, not meaning.")
    if any(made.suite for _, made, _ in judged):
        found.append("The prompts are a generated suite, not the official Game-Time test set.")
    return found


def _unequal_abstentions(items: pd.DataFrame) -> list[str]:
    """A model must not gain by being hard to judge."""
    scored_for_another = (items["status"] == SCORED).groupby([items["category"], items["key"]]).transform("any")
    counts = items.loc[scored_for_another & (items["status"] == ABSTAINED), "model"].value_counts().sort_index()
    if counts.empty:
        return []
    listed = ", ".join(f"{count} of {model}" for model, count in counts.items())
    return [
        f"Warning: the judge abstained on replies to prompts that it rated for another model: {listed}. Compare the "
        "floors too."
    ]


def _joined(values: Iterable[object]) -> str:
    return " + ".join(sorted(set(map(str, values))))
