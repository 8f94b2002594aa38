"""Any number of models against the first, laid out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from gametime_common.console import several
from gametime_common.errors import SetupError
from gametime_common.files.scores import UNKNOWN
from gametime_common.tasks import FAMILIES
from gametime_results.tables.cautions import cautions, signature
from gametime_results.tables.formats import Table, shortened
from gametime_results.tables.ordering import family_order
from gametime_results.tables.outcomes import UNRATED
from gametime_results.tables.pairs import NEGLIGIBLE, Difference, adjusted, paired, prompts_of
from gametime_results.tables.results import Results, with_counted
from gametime_results.tables.seeds import pooled
from gametime_results.tables.statistics import LEVEL, detectable
from gametime_results.tables.summary import OVERALL, scored_of
from gametime_results.tables.views import interval_text

WORST_SHOWN = 10
_SMALLEST_P_SHOWN = 0.001
_HEADER = ("family", "pairs", "A", "B", "B - A", "95% interval", "pass A", "pass B", "detectable", "p", "verdict")


@dataclass(frozen=True)
class Side:
    name: str
    items: pd.DataFrame


@dataclass(frozen=True)
class Line:
    a: Side
    b: Side
    category: str
    family: str
    found: Difference

    def record(self) -> dict[str, object]:
        found, estimate = self.found, self.found.estimate
        return {
            "baseline": self.a.name,
            "model": self.b.name,
            "category": self.category,
            "family": self.family,
            "pairs": len(found.pairs),
            "baseline_mean": found.mean("score"),
            "mean": found.mean("score_b"),
            "difference": estimate.mean,
            "low": estimate.low,
            "high": estimate.high,
            "baseline_pass_rate": found.mean("passed"),
            "pass_rate": found.mean("passed_b"),
            "detectable": detectable(found.samples, found.tests),
            "p": found.p,
            "p_unadjusted": found.p_alone,
            "verdict": found.verdict,
        }

    def row(self, name: str) -> list[str]:
        found, least = self.found, detectable(self.found.samples, self.found.tests)
        return [
            name,
            str(len(found.pairs)),
            *(f"{found.mean(column):.2f}" for column in ("score", "score_b")),
            f"{found.estimate.mean:+z.2f}",
            interval_text(found.estimate, "+") or "-",
            *(f"{found.mean(column):.0%}" for column in ("passed", "passed_b")),
            "none" if least is None else f"{least:.2f}",
            f"<{_SMALLEST_P_SHOWN}" if found.p < _SMALLEST_P_SHOWN else f"{found.p:.3f}",
            found.verdict,
        ]


def sides_of(roots: Sequence[Path], loaded: Sequence[Results], pool_seeds: bool) -> list[Side]:
    """One model from each root. A prompt that could not be judged for one is left out for all."""
    loaded = [pooled(results, as_one=True) for results in loaded] if pool_seeds else loaded
    for root, results in zip(roots, loaded, strict=True):
        if results.items["model"].nunique() > 1:
            raise SetupError(
                f"{root} holds several models. Give one, such as {root / results.items['model'].iloc[0]}, or "
                "--pool-seeds if they are runs of one system."
            )
    frames = [results.items.assign(side=index, block="") for index, results in enumerate(loaded)]
    items = with_counted(pd.concat(frames, ignore_index=True))
    return [Side(str(root), items[items["side"] == index]) for index, root in enumerate(roots)]


def compared(a: Side, others: Sequence[Side], mixed_judges: bool) -> list[Line]:
    """All families of all models are adjusted together, and each table's Overall over the models."""
    lines = [line for b in others for line in _lines(a, b, mixed_judges)]
    groups = [line.family == OVERALL and line.category for line in lines]
    found = {
        key: adjusted([x.found for x, own in zip(lines, groups, strict=True) if own == key]) for key in set(groups)
    }
    return [replace(line, found=next(found[key])) for line, key in zip(lines, groups, strict=True)]


def _lines(a: Side, b: Side, mixed_judges: bool) -> Iterator[Line]:
    if (pairs := paired(a.items, b.items)).empty:
        raise SetupError(
            f"{a.name} and {b.name} have no scored item in common. Record and judge both on the same prompts."
        )
    # Of every sample and seed.
    own, other = (side.items[["category", "prompt", "provenance"]].dropna().drop_duplicates() for side in (a, b))
    both = own.merge(other, on=["category", "prompt"])
    origins = set(zip(both["provenance_x"], both["provenance_y"], strict=True))
    for tool, cure in (("judge", "Judge both alike, choose a folder with --scores"), ("aligner", "Align both alike")):
        used = sorted({str(getattr(made, tool) or UNKNOWN) for pair in origins for made in pair})
        if len(used) > 1 and not mixed_judges:
            raise SetupError(
                f"The scores of {a.name} and {b.name} come from different {tool}s: {' and '.join(used)}. {cure}, "
                "or go on anyway with --mixed-judges."
            )
    if any(one.suite != other.suite for one, other in origins):
        raise SetupError(f"{a.name} and {b.name} heard different prompts under the same ids. Record both on one suite.")
    families = sorted(pairs.groupby(["category", "family"]), key=lambda group: family_order(str(group[0][1])))
    for (category, family), rows in families:
        yield Line(a, b, str(category), str(family), Difference.of(rows, (a.items, b.items)))
    for category in FAMILIES:
        if len(rows := pairs[pairs["category"] == category]):
            yield Line(a, b, category, OVERALL, Difference.of(rows, (a.items, b.items)))


def comparison_tables(every_line: Sequence[Line], others: Sequence[Side]) -> Iterator[Table]:
    for b in others:
        lines = [line for line in every_line if line.b is b]
        a, families = lines[0].a, [line for line in lines if line.family != OVERALL]
        several = len(lines) - len(families) > 1
        rows = [x.row(f"{OVERALL}, {x.category}" if x.family == OVERALL and several else x.family) for x in lines]
        pairs = pd.concat([line.found.pairs for line in families])
        yield Table(f"A = {a.name}, B = {b.name}", _HEADER, rows, list(_notes(families, len(pairs), len(others))))
        worst = pairs[pairs["difference"] < 0].sort_values(["difference", "key"]).head(WORST_SHOWN)
        if len(worst):
            rows = [
                [r["id"], f"{r['score']:.3g}", f"{r['score_b']:.3g}", shortened(r["reason_b"])]
                for _, r in worst.iterrows()
            ]
            yield Table("Items on which B lost the most", ["item", "A", "B", "why B got that"], rows)


def _notes(families: Sequence[Line], pairs: int, models: int) -> Iterator[str]:
    a, b = families[0].a.items, families[0].b.items
    also = f", and Overall's for the {models} models" if models > 1 else ""
    yield (
        f"The families' p is adjusted for {several(families[0].found.tests, 'test')}{also} (Holm); each interval "
        "stands alone."
    )
    if leaning := [line.family for line in families if line.found.p_alone <= 1 - LEVEL and not line.found.is_shown]:
        yield f"Without the adjustment these differ too, and are worth more items: {', '.join(leaning)}."
    yield (
        "Detectable is the true difference that this many items would show four times in five; a smaller one may be "
        "missed. Where scores are 1 or 5, a difference of 0.4 is 10 points of the pass rate."
    )
    yield f'"No difference" means that the interval lies within {NEGLIGIBLE:g} of 0. Overall weighs families alike.'
    unrated_a, unrated_b = (int((scored_of(side)["status"] == UNRATED).sum()) for side in (a, b))
    if unrated_a or unrated_b:
        yield (
            f"Unrated replies count as a 1: {unrated_a} of A, {unrated_b} of B. A verdict is given only if it holds "
            "however they would have been scored."
        )
    only_a, only_b = (len(prompts_of(side)) - pairs for side in (a, b))
    yield f"Left out: {several(only_a, 'item')} scored only for A, {only_b} only for B."
    both = pd.concat([a.assign(model=families[0].a.name), b.assign(model=families[0].b.name)], ignore_index=True)
    yield from (*cautions(both), signature(both))
