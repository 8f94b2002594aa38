"""Two models on the items that both have; and two judges on the items that both rated."""

import math
from dataclasses import dataclass

import pandas as pd

from gametime_common.errors import SetupError
from gametime_common.scores import CRITERIA
from gametime_judge.tables.cautions import cautions, signature
from gametime_judge.tables.formats import Table
from gametime_judge.tables.results import SCORED
from gametime_judge.tables.statistics import LEVEL, Estimate, estimate, holm, p_value
from gametime_judge.tables.summary import clusters_of, family_order, sample_of
from gametime_judge.tables.views import interval_text, label

WORST_SHOWN = 10
_REASON_CHARACTERS = 110


@dataclass(frozen=True, slots=True)
class Difference:
    """B minus A in one family. `p` is adjusted for the number of families."""

    family: str
    pairs: int
    mean_a: float
    mean_b: float
    estimate: Estimate
    p: float
    # The fewest pairs with which any difference could be told from noise.
    pairs_needed: int

    @property
    def verdict(self) -> str:
        if self.p > 1 - LEVEL and self.pairs < self.pairs_needed:
            return f"too few items; {self.pairs_needed} are needed"
        if self.p > 1 - LEVEL:
            return "within noise"
        return "B is better" if self.estimate.mean > 0 else "B is worse"


def paired(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    pairs = a[a["status"] == SCORED].merge(b[b["status"] == SCORED], on=["category", "key"], suffixes=("", "_b"))
    if pairs.empty:
        raise SetupError("The two models have no scored item in common. Record and judge both on the same prompts.")
    return pairs.assign(difference=pairs["score_b"] - pairs["score"])


def differences(pairs: pd.DataFrame) -> list[Difference]:
    groups = sorted(
        ((str(name), rows) for (_, name), rows in pairs.groupby(["category", "family"])),
        key=lambda g: family_order(g[0]),
    )
    samples = [sample_of(rows, "difference") for _, rows in groups]
    p_values = holm([p_value(rows["difference"].to_numpy(), clusters_of(rows)) for _, rows in groups])
    # If all of n pairs go one way, the sign test gives 2 / 2**n, and Holm multiplies that by the number of families.
    needed = math.ceil(math.log2(2 * len(groups) / (1 - LEVEL)))
    return [
        Difference(family, len(rows), rows["score"].mean(), rows["score_b"].mean(), estimate([sample]), p, needed)
        for (family, rows), sample, p in zip(groups, samples, p_values, strict=True)
    ]


def comparison_tables(a: pd.DataFrame, b: pd.DataFrame, names: tuple[str, str], mixed_judges: bool) -> list[Table]:
    pairs = paired(a, b)
    origins = set(zip(pairs["provenance"], pairs["provenance_b"], strict=True))
    judges = sorted(map(str, {made.judge for pair in origins for made in pair}))
    if len(judges) > 1 and not mixed_judges:
        raise SetupError(
            f"The scores come from different judges: {' and '.join(judges)}. Judge both models alike, "
            "choose a folder with --scores, or go on anyway with --mixed-judges."
        )
    if any(one.suite != other.suite for one, other in origins):
        raise SetupError("The two models heard different prompts under the same ids. Record both on one suite.")
    found, both = differences(pairs), pd.concat([a, b])
    rows = [
        [
            d.family,
            str(d.pairs),
            f"{d.mean_a:.2f}",
            f"{d.mean_b:.2f}",
            f"{d.estimate.mean:+.2f}",
            interval_text(d.estimate, "+"),
            f"{d.p:.3f}",
            d.verdict,
        ]
        for d in found
    ]
    unpaired = [int((side["status"] == SCORED).sum()) - len(pairs) for side in (a, b)]
    notes = [
        f"p is adjusted for {len(found)} families (Holm); each interval stands alone.",
        f"Left out: {unpaired[0]} item(s) scored only for A, {unpaired[1]} only for B.",
        *cautions(both),
        signature(both),
    ]
    header = ["family", "pairs", "A", "B", "B - A", "95% interval", "p", "verdict"]
    worst = pairs[pairs["difference"] < 0].sort_values(["difference", "key"]).head(WORST_SHOWN)
    lines = [[r["id"], f"{r['score']:g}", f"{r['score_b']:g}", _short(r["reason_b"])] for _, r in worst.iterrows()]
    tables = [Table(f"A = {names[0]}, B = {names[1]}", header, rows, notes)]
    if lines:
        tables.append(Table("Items that got most worse", ["item", "A", "B", "why B got that"], lines))
    return tables


def agreement_tables(a: pd.DataFrame, b: pd.DataFrame, names: tuple[str, str]) -> list[Table]:
    pairs = a.merge(b, on=["model", "category", "key"], suffixes=("", "_b"))
    rows = []
    for title, column in (("as in the tables", "score"), *((label(name), name) for name in CRITERIA)):
        both = pairs[[column, f"{column}_b"]].dropna()
        if len(both):
            first, second = both[column], both[f"{column}_b"]
            varies = first.nunique() > 1 and second.nunique() > 1
            spearman = f"{first.rank().corr(second.rank()):.3f}" if varies else "undefined"
            rows.append(
                [
                    title,
                    str(len(both)),
                    spearman,
                    f"{(second - first).mean():+.2f}",
                    f"{(second - first).abs().mean():.2f}",
                ]
            )
    if not rows:
        raise SetupError(f"No item is rated in both {names[0]}/ and {names[1]}/. Judge the same alignments into both.")
    apart = pairs.assign(gap=(pairs["score_b"] - pairs["score"]).abs())
    apart = (
        apart[apart["gap"] > 0].sort_values(["gap", "key", "model"], ascending=[False, True, True]).head(WORST_SHOWN)
    )
    lines = [
        [
            r["model"],
            r["id"],
            f"A {r['score']:g}: {_short(r['reason'])}\nB {r['score_b']:g}: {_short(r['reason_b'])}",
        ]
        for _, r in apart.iterrows()
    ]
    header = ["criterion", "items", "Spearman", "mean B - A", "mean distance"]
    tables = [
        Table(
            f"Agreement of A = {names[0]} and B = {names[1]}",
            header,
            rows,
            [f"A. {signature(a)}", f"B. {signature(b)}"],
        )
    ]
    if lines:
        tables.append(Table("Largest disagreements", ["model", "item", "scores"], lines))
    return tables


def _short(reason: str) -> str:
    reason = " ".join(reason.split())
    return reason if len(reason) <= _REASON_CHARACTERS else reason[: _REASON_CHARACTERS - 3] + "..."
