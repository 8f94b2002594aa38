"""Intervals and tests for a mean score. Items of one template are one cluster: they tend to fail together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, stdtr, stdtrit

RESAMPLES = 2000
SEED = 0
LEVEL = 0.95
# With fewer templates than this, resampling them says next to nothing, and items are resampled.
MIN_CLUSTERS = 5
_SIGN_FLIPS = 9999
_CHUNK_CELLS = 2**21
Values = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Sample:
    """The total and the size of each cluster."""

    totals: Values
    sizes: Values

    @classmethod
    def of(cls, values: Sequence[float] | Values, clusters: Sequence[str] | None = None) -> "Sample":
        """Equal clusters are interchangeable, so sorting makes the result independent of the items' order."""
        numbers = np.asarray(values, float)
        index = np.unique(clusters, return_inverse=True)[1] if clusters is not None else np.arange(len(numbers))
        if len(numbers) and index.max() + 1 < MIN_CLUSTERS:
            index = np.arange(len(numbers))
        totals, sizes = np.bincount(index, numbers).astype(float), np.bincount(index).astype(float)
        order = np.lexsort((totals, sizes))
        return cls(totals[order], sizes[order])

    @property
    def mean(self) -> float:
        return float(self.totals.sum() / self.sizes.sum())


@dataclass(frozen=True, slots=True)
class Estimate:
    mean: float
    low: float | None
    high: float | None


def estimate(samples: Sequence[Sample]) -> Estimate:
    """The mean of the samples' means, with a 95% expanded percentile interval; none from a single item.

    A plain percentile interval covers about 93% at n = 25, so its tails are narrowed as a t interval's would be.
    """
    mean = float(np.mean([sample.mean for sample in samples]))
    counts = [len(sample.totals) for sample in samples]
    if min(counts) < 2:
        return Estimate(mean, None, None)
    rng = np.random.default_rng(SEED)
    means = np.mean([_resampled_means(sample, rng) for sample in samples], axis=0)
    freedom = sum(counts) - len(counts)
    tail = float(ndtr(np.sqrt(sum(counts) / freedom) * stdtrit(freedom, (1 - LEVEL) / 2)))
    low, high = np.quantile(means, [tail, 1 - tail])
    return Estimate(mean, float(low), float(high))


def _resampled_means(sample: Sample, rng: np.random.Generator) -> Values:
    count = len(sample.totals)
    rows = max(_CHUNK_CELLS // count, 1)
    picks = (rng.integers(count, size=(min(rows, RESAMPLES - at), count)) for at in range(0, RESAMPLES, rows))
    return np.concatenate([sample.totals[pick].sum(axis=1) / sample.sizes[pick].sum(axis=1) for pick in picks])


def p_value(differences: Sequence[float] | Values, clusters: Sequence[str] | None = None) -> float:
    """Two-sided, and the larger of two tests.

    Flipping each item's sign is exact for few items. The t test on clusters allows for templates that fail together.
    """
    values = np.asarray(differences, float)
    sizes, counts = np.unique(np.abs(values), return_counts=True)
    positive = np.random.default_rng(SEED).binomial(counts, 0.5, (_SIGN_FLIPS, len(counts)))
    flipped = np.abs((2 * positive - counts) @ sizes)
    by_item = float((1 + np.count_nonzero(flipped >= abs(values.sum()) - 1e-9)) / (1 + _SIGN_FLIPS))
    sample = Sample.of(values, clusters)
    count, spread = len(sample.totals), np.square(sample.totals - sample.mean * sample.sizes).sum()
    if count < 2 or not spread:
        return by_item
    return max(by_item, float(2 * stdtr(count - 1, -abs(values.sum()) / np.sqrt(spread * count / (count - 1)))))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false alarm among them is at most the level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(float(value), 1.0) for value in adjusted]
