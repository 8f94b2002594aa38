"""Intervals and tests for a mean score. Items of one template are one cluster: they tend to fail together.

The constants were chosen with benchmarks/simulation.py.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from gametime_common.files.scores import HIGHEST, LOWEST

SEED = 0
LEVEL, POWER = 0.95, 0.8
SCORES, SHARES, DIFFERENCES = (LOWEST, HIGHEST), (0, 1), (LOWEST - HIGHEST, HIGHEST - LOWEST)
# With fewer templates than this, their spread says next to nothing, and each item stands alone.
MIN_CLUSTERS = 5
# Templates may agree by chance, so their spread counts as this share of the items' own at least.
_LEAST_SHARE = 0.4
# That floor and the scale's ends keep a spread steadier than Student's t assumes, by about so many degrees of freedom.
_MORE_FREEDOM = 3
# On a scale from 0 to 1, the square of one item that is half the scale off. Equal scores do not prove a spread of 0.
_UNSEEN_SQUARES = 0.25
_SIGN_FLIPS, _NORMAL_KURTOSIS = 9999, 3.0
Values = NDArray[np.float64]
Scale = tuple[int, int]


@dataclass(frozen=True)
class Seeds:
    """How far each run of one system lies from their mean. `noise` is the variance that chance alone gives."""

    deviations: Mapping[str, float]
    noise: float

    @classmethod
    def of(cls, scores: Values, runs: Sequence[str]) -> "Seeds":
        """`scores` has a row for each prompt and a column for each run, with NaN where a score is missing."""
        apart = scores - np.nanmean(scores, axis=1, keepdims=True)
        deviations, (prompts, count) = np.nanmean(apart, axis=0), scores.shape
        left = float(np.nansum(np.square(apart - deviations))) / max((prompts - 1) * (count - 1), 1)
        return cls(dict(zip(runs, deviations.tolist(), strict=True)), left / (prompts * count))


@dataclass(frozen=True)
class Sample:
    """`squares` is the sum of squared deviations, by cluster. `seeds` has an entry for each system compared."""

    mean: float
    items: int
    clusters: int
    squares: float
    kurtosis: float = _NORMAL_KURTOSIS
    seeds: tuple[Seeds | None, ...] = ()

    @classmethod
    def of(cls, values: Sequence[float] | Values, clusters: Sequence[str] | None = None) -> "Sample":
        deviations = np.asarray(values, float) - np.mean(values)
        sums = deviations
        if clusters is not None and len(set(clusters)) >= MIN_CLUSTERS:
            sums = np.bincount(np.unique(clusters, return_inverse=True)[1], deviations).astype(float)
        squares, variance = max(_squares(sums), _LEAST_SHARE * _squares(deviations)), float(np.mean(sums**2))
        heavy = len(sums) < len(deviations) and variance > 1e-12
        kurtosis = float(np.mean(sums**4)) / variance**2 if heavy else _NORMAL_KURTOSIS
        return cls(float(np.mean(values)), len(deviations), len(sums), squares, kurtosis)

    @property
    def freedom(self) -> float:
        """Where a few templates make most of the spread, that is known less well than their number says."""
        return (self.clusters - 1) / (1 + max(self.kurtosis - _NORMAL_KURTOSIS, 0))

    def times(self, factor: float) -> "Sample":
        """What so many times as many prompts of the same kind would give."""
        items, clusters = round(self.items * factor), round(self.clusters * factor)
        return replace(self, items=items, clusters=clusters, squares=self.squares * factor)


def _squares(deviations: Values) -> float:
    return float(np.square(deviations).sum()) * len(deviations) / max(len(deviations) - 1, 1)


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class _Spread:
    """On a scale from 0 to 1: a true mean `m` would give estimates with the variance `factor` * m * (1 - m)."""

    share: float
    factor: float
    freedom: float

    @classmethod
    def of(cls, samples: Sequence[Sample], scale: Scale) -> "_Spread | None":
        """For the mean of the samples' means. None where every sample is a single item."""
        freedom = sum(sample.freedom for sample in samples)
        if not freedom:
            return None
        freedom += _MORE_FREEDOM * any(sample.clusters < sample.items for sample in samples)
        count, width = len(samples), scale[1] - scale[0]
        share = (float(np.mean([sample.mean for sample in samples])) - scale[0]) / width
        items, unseen = count**2 / sum(1 / sample.items for sample in samples), _UNSEEN_SQUARES * count
        variance = sum(sample.squares / sample.items**2 for sample in samples) / count**2
        variance += unseen * (min(width, HIGHEST - LOWEST) / items) ** 2
        variance, freedom = _with_seeds(variance, freedom, samples)
        return cls(share, variance / width**2 / (share * (1 - share) + unseen / items), freedom)

    @property
    def error_at_the_middle(self) -> float:
        return math.sqrt(self.factor) / 2


def _with_seeds(variance: float, freedom: float, samples: Sequence[Sample]) -> tuple[float, float]:
    """Prompts and runs are crossed, and both are random. The degrees of freedom are Satterthwaite's."""
    unsteadiness = variance**2 / freedom
    for side in zip(*(sample.seeds for sample in samples), strict=True):
        found = [seeds for seeds in side if seeds]
        if len(runs := {run for seeds in found for run in seeds.deviations}) > 1:
            means = [sum(seeds.deviations.get(run, 0) for seeds in found) / len(samples) for run in sorted(runs)]
            between = float(np.var(means, ddof=1)) / len(runs)
            beyond = max(between - sum(seeds.noise for seeds in found) / len(samples) ** 2, 0)
            variance, unsteadiness = variance + beyond, unsteadiness + beyond * between / (len(runs) - 1)
    return variance, variance**2 / unsteadiness


def estimate(samples: Sequence[Sample], scale: Scale = SCORES) -> Estimate:
    """The mean of the samples' means, with its interval; none where every sample is a single item.

    It is Wilson's interval for the mean as a share of the scale, at the number of passes and fails that would vary
    as much as the scores do, and with Student's t for the number of clusters. So it stays on the scale, leans away
    from the nearer end, and has a width when all scores are equal.
    """
    mean = float(np.mean([sample.mean for sample in samples]))
    if not (spread := _Spread.of(samples, scale)):
        return Estimate(mean, None, None)
    share, pull = spread.share, float(stdtrit(spread.freedom, (1 + LEVEL) / 2)) ** 2 * spread.factor
    half = math.sqrt(max(pull * share * (1 - share), 0) + pull**2 / 4)
    low, high = (scale[0] + (scale[1] - scale[0]) * (share + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return Estimate(mean, min(round(low, 12), mean), max(round(high, 12), mean))


def interval_p(differences: Sequence[Sample]) -> float:
    """Two-sided. It is under 0.05 just where the interval leaves out 0."""
    if not (spread := _Spread.of(differences, DIFFERENCES)):
        return 1
    return float(2 * stdtr(spread.freedom, -abs(spread.share - 0.5) / spread.error_at_the_middle))


def sign_flip_p(differences: Sequence[float] | Values) -> float:
    """Two-sided, and exact however few the items are."""
    values = np.asarray(differences, float)
    sizes, counts = np.unique(np.abs(values), return_counts=True)
    positive = np.random.default_rng(SEED).binomial(counts, 0.5, (_SIGN_FLIPS, len(counts)))
    flipped = np.abs((2 * positive - counts) @ sizes)
    return float((1 + np.count_nonzero(flipped >= abs(values.sum()) - 1e-9)) / (1 + _SIGN_FLIPS))


def fewest_pairs(p: float) -> float:
    """If n pairs all go one way, the signs give 2 / 2**n."""
    return math.log2(2 / p)


def p_value(differences: Sequence[float] | Values, samples: Sequence[Sample]) -> float:
    """The larger of the two tests. `samples` has the differences of each family."""
    return max(sign_flip_p(differences), interval_p(samples))


def detectable(differences: Sequence[Sample], tests: int) -> float | None:
    """The least true difference, if any, that these items would show four times in five, as one of so many tests."""
    spread, most_p = _Spread.of(differences, DIFFERENCES), (1 - LEVEL) / tests
    if not spread or sum(sample.items for sample in differences) < fewest_pairs(most_p):
        return None
    errors = float(stdtrit(spread.freedom, 1 - most_p / 2) + stdtrit(spread.freedom, POWER))
    size = errors * spread.error_at_the_middle * (DIFFERENCES[1] - DIFFERENCES[0])
    return min(size, DIFFERENCES[1])


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false alarm among them is at most the level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(float(value), 1.0) for value in adjusted]
