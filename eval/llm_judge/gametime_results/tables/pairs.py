"""Two models on the prompts that both have."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from gametime_results.tables.seeds import seeds_of
from gametime_results.tables.statistics import (
    DIFFERENCES,
    LEVEL,
    Estimate,
    Sample,
    estimate,
    fewest_pairs,
    holm,
    interval_p,
    p_value,
)
from gametime_results.tables.summary import by_prompt, clusters_of, scored_of

# Half a point: one item in eight going from the lowest score to the highest.
NEGLIGIBLE = 0.5
_MAX_ITEMS_SUGGESTED = 100_000


@dataclass(frozen=True)
class Difference:
    """B minus A in one family, or over several that weigh the same. `p` is adjusted for the number of `tests`."""

    pairs: pd.DataFrame
    samples: Sequence[Sample]
    p_alone: float
    p: float
    # The same, had the unrated replies all gone A's way, or all B's. There are none if every reply was rated.
    extremes: Sequence["Difference"] = ()
    tests: int = 1

    @classmethod
    def of(cls, pairs: pd.DataFrame, sides: Sequence[pd.DataFrame]) -> "Difference":
        """`sides` are the two models' items, for the spread of their seeds."""
        found = cls._as_scored(pairs, sides)
        bounds = pairs["score_b"] - pairs["at_best"], pairs["at_best_b"] - pairs["score"]
        if bounds[0].equals(bounds[1]):
            return found
        lowest, highest = extremes = [cls._as_scored(pairs.assign(difference=each), sides) for each in bounds]
        changes_sign = lowest.estimate.mean * highest.estimate.mean <= 0
        p = 1 if changes_sign else max(each.p for each in (found, *extremes))
        return replace(found, p_alone=p, p=p, extremes=extremes)

    @classmethod
    def _as_scored(cls, pairs: pd.DataFrame, sides: Sequence[pd.DataFrame]) -> "Difference":
        families, samples = pairs.groupby("family"), []
        for _, rows in families:
            runs = (scored_of(side[side["prompt"].isin(rows["prompt"])]) if "run" in side else side for side in sides)
            sample = Sample.of(rows["difference"].to_numpy(), clusters_of(rows))
            samples.append(replace(sample, seeds=tuple(seeds_of(each, "score") for each in runs)))
        weighted = (pairs["difference"] / families["difference"].transform("size")).to_numpy()
        p = p_value(weighted, samples)
        return cls(pairs, samples, p, p)

    @property
    def estimate(self) -> Estimate:
        return estimate(self.samples, DIFFERENCES)

    @property
    def is_shown(self) -> bool:
        return self.p <= 1 - LEVEL

    @property
    def verdict(self) -> str:
        if self.is_shown:
            return "B is better" if self.estimate.mean > 0 else "B is worse"
        if all(_is_negligible(each.samples) for each in (self, *self.extremes)):
            return "no difference"
        if any(each.is_shown for each in self.extremes) or _is_negligible(self.samples):
            return "too many unrated replies to say"
        needed = self._pairs_needed()
        return f"too few items to say; about {needed} would do" if needed else "too few seeds to say"

    def mean(self, column: str) -> float:
        return float(self.pairs.groupby("family")[column].mean().mean())

    def _pairs_needed(self) -> int | None:
        """For a verdict either way, if further prompts went as these did. None if no number would do."""
        most_p, count = (1 - LEVEL) / self.tests, len(self.pairs)
        differing = float((self.pairs["difference"] != 0).mean())
        while (count := max(count + 1, int(count * 1.1))) < _MAX_ITEMS_SUGGESTED:
            more = [sample.times(count / len(self.pairs)) for sample in self.samples]
            if _is_negligible(more) or (count * differing >= fewest_pairs(most_p) and interval_p(more) <= most_p):
                return count
        return None


def _is_negligible(samples: Sequence[Sample]) -> bool:
    found = estimate(samples, DIFFERENCES)
    return found.low is not None and found.high is not None and max(-found.low, found.high) < NEGLIGIBLE


def paired(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    """A row for each prompt that is scored for both. B's columns end in `_b`."""
    first, second = (prompts_of(side) for side in (a, b))
    pairs = first.merge(second, on=["category", "prompt"], suffixes=("", "_b"))
    return pairs.assign(difference=pairs["score_b"] - pairs["score"])


def prompts_of(items: pd.DataFrame) -> pd.DataFrame:
    scored = scored_of(items)
    means = scored.groupby(["category", "prompt"])[["passed", "at_best"]].transform("mean")
    return by_prompt(scored.assign(passed=means["passed"], at_best=means["at_best"]))


def adjusted(differences: Sequence[Difference]) -> Iterator[Difference]:
    for each, p in zip(differences, holm([each.p_alone for each in differences]), strict=True):
        yield replace(each, p=p, tests=len(differences))


def best_and_tied(rows: pd.DataFrame, means: Mapping[str, float]) -> tuple[list[str], list[str]]:
    """The models with the best mean, and those that `compare` could not tell from it, with Holm's adjustment."""
    if len(means) < 2:
        return [], []
    best = [model for model, mean in means.items() if round(mean, 2) == round(max(means.values()), 2)]
    items = {model: rows[rows["model"] == model] for model in means}
    pairs = {model: paired(items[best[0]], items[model]) for model in means if model not in best}
    tested = {model: Difference.of(each, (items[best[0]], items[model])) for model, each in pairs.items() if len(each)}
    shown = [model for model, each in zip(tested, adjusted(list(tested.values())), strict=True) if each.is_shown]
    return best, [model for model in pairs if model not in shown]
