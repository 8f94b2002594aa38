"""How well two judges agree on the items that both rated, and people with each other."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtri

from gametime_common.console import several
from gametime_common.errors import SetupError
from gametime_common.files.json import as_number, object_at
from gametime_common.files.scores import CRITERIA, key_of
from gametime_results.tables.cautions import signature
from gametime_results.tables.comparison import WORST_SHOWN
from gametime_results.tables.formats import Table, shortened
from gametime_results.tables.statistics import LEVEL, Estimate
from gametime_results.tables.views import interval_text, label

_MIN_PAIRS = 4
# Items at which a correlation of 0.7, as in the paper, has an interval of 0.2 each way.
ENOUGH = 35


def spearman(first: "pd.Series[float]", second: "pd.Series[float]") -> Estimate | None:
    """None where either side does not vary. The interval is Fisher's, with Bonett and Wright's standard error."""
    if first.nunique() < 2 or second.nunique() < 2:
        return None
    rho, count = float(first.rank().corr(second.rank())), len(first)
    if count < _MIN_PAIRS:
        return Estimate(rho, None, None)
    # Perfect agreement on so many items does not rule out one miss in twice as many.
    centre = math.atanh(max(min(rho, 1 - 1 / (2 * count)), 1 / (2 * count) - 1))
    half = float(ndtri((1 + LEVEL) / 2)) * math.sqrt((1 + rho**2 / 2) / (count - 3))
    return Estimate(rho, min(math.tanh(centre - half), rho), max(math.tanh(centre + half), rho))


def alpha(items: Sequence[Sequence[float]]) -> float | None:
    """Krippendorff's alpha for an interval scale, from the ratings of items that have two or more."""
    pooled = np.concatenate([np.asarray(ratings) for ratings in items])
    within = sum(len(ratings) * float(np.var(ratings, ddof=1)) for ratings in items) / len(pooled)
    return 1 - within / float(pooled.var(ddof=1)) if pooled.var() else None


def agreement_tables(a: pd.DataFrame, b: pd.DataFrame, names: tuple[str, str]) -> list[Table]:
    pairs = a.merge(b, on=["model", "category", "key"], suffixes=("", "_b"))
    rows = []
    for title, column in (("as in the tables", "score"), *((label(name), name) for name in CRITERIA)):
        both = pairs[[column, f"{column}_b"]].dropna()
        if len(both):
            rho, apart = spearman(both[column], both[f"{column}_b"]), both[f"{column}_b"] - both[column]
            correlation = [f"{rho.mean:.3f}", interval_text(rho)] if rho else ["undefined", ""]
            rows.append([title, str(len(both)), *correlation, f"{apart.mean():+.2f}", f"{apart.abs().mean():.2f}"])
    by_people = any(side["raters"].notna().any() for side in (a, b))
    cure = "People must rate {} recordings that the judge has scored" if by_people else "Judge {} alignments into both"
    if not rows:
        raise SetupError(f"No item is rated in both {names[0]}/ and {names[1]}/. {cure.format(f'about {ENOUGH}')}.")
    header = ["criterion", "items", "Spearman", "95% interval", "mean B - A", "mean distance"]
    notes = [f"A. {signature(a)}", f"B. {signature(b)}"]
    if (lacking := ENOUGH - len(pairs[["score", "score_b"]].dropna())) > 0:
        notes.insert(
            0, f"Too few items to trust. {cure.format(f'about {lacking} more')}, for an interval of 0.2 each way."
        )
    if any(row[2] == "undefined" for row in rows):
        notes.insert(0, "A correlation is undefined where one side gave every item the same score.")
    tables = [Table(f"Agreement of A = {names[0]} and B = {names[1]}", header, rows, notes)]
    tables += [
        _among_raters(side, name) for side, name in zip((a, b), names, strict=True) if side["raters"].notna().any()
    ]
    return [*tables, *_disagreements(pairs)]


def _disagreements(pairs: pd.DataFrame) -> list[Table]:
    gaps = pairs.assign(gap=(pairs["score_b"] - pairs["score"]).abs())
    apart = gaps[gaps["gap"] > 0].sort_values(["gap", "key", "model"], ascending=[False, True, True]).head(WORST_SHOWN)
    lines = [
        [
            r["model"],
            r["id"],
            f"A {r['score']:.3g}: {shortened(r['reason'])}\nB {r['score_b']:.3g}: {shortened(r['reason_b'])}",
        ]
        for _, r in apart.iterrows()
    ]
    return [Table("Largest disagreements", ["model", "item", "scores"], lines)] if lines else []


def _among_raters(items: pd.DataFrame, name: str) -> Table:
    rated, rows = items["raters"].dropna(), []
    for criterion in CRITERIA:
        by_rater = pd.DataFrame(
            [{key_of(who): as_number(object_at(raters, who).get(criterion)) for who in raters} for raters in rated],
            dtype=float,
        )
        shared = [row.dropna().tolist() for _, row in by_rater.iterrows() if row.count() > 1]
        both = (by_rater[list(two)].dropna() for two in combinations(by_rater.columns, 2))
        rhos = [rho.mean for two in both if (rho := spearman(two.iloc[:, 0], two.iloc[:, 1]))]
        figures = (alpha(shared) if shared else None, float(np.mean(rhos)) if rhos else None)
        texts = ["undefined" if figure is None else f"{figure:.3f}" for figure in figures]
        rows.append([label(criterion), str(by_rater.notna().any().sum()), str(len(shared)), *texts])
    header = ["criterion", "raters", "items with two or more", "Krippendorff's alpha", "mean Spearman of two"]
    lacking = ENOUGH - max(int(row[2]) for row in rows)
    notes = (
        [f"Too few to trust. Find a second rater for about {several(lacking, 'more recording')}."]
        if lacking > 0
        else []
    )
    return Table(f"The raters of {name}, with each other", header, rows, notes)
