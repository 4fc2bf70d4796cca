"""Computes bootstrap intervals and permutation tests. The translations of a question are resampled together."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RESAMPLES, SEED = 2000, 0
CONFIDENCE = 95
MIN_BASES = 20
"""With fewer base questions, a percentile interval is far too narrow: three right answers would give 100 to 100."""
MAX_WEIGHTS = 8_000_000
"""Held at once: a set of many thousands of base questions is resampled in parts."""

Floats = NDArray[np.float64]


class Estimate(NamedTuple):
    """A score in percent, with its confidence interval. Too few base questions give no interval."""

    value: float
    low: float | None = None
    high: float | None = None


class Means(NamedTuple):
    """In percent, by group and column. NaN marks where a metric does not apply."""

    values: Floats
    resampled: Floats
    """By resample first."""
    bases: NDArray[np.intp]
    """How many base questions each rests on."""

    def estimate(self, group: int, column: int) -> Estimate:
        return estimate(self.values[group, column], self.resampled[:, group, column], self.bases[group, column])

    def estimates(self, group: int, names: Iterable[str]) -> dict[str, Estimate]:
        """Returns a group's scores by the names of the columns, without those that do not apply."""
        return {name: self.estimate(group, at) for at, name in enumerate(names) if not np.isnan(self.values[group, at])}


class Resampler:
    """A bootstrap over the base questions of some rows. Every figure is taken from the same draws."""

    def __init__(self, bases: Sequence[str]) -> None:
        self._base_of = np.unique(np.array(bases), return_inverse=True)[1]
        self._bases = int(self._base_of.max()) + 1

    def means(self, scores: Floats, groups: Sequence[NDArray[np.intp]]) -> Means:
        """Averages each column of `scores` over each group. NaN marks a score that does not apply."""
        applies = ~np.isnan(scores)
        parts = np.stack([np.where(applies, scores, 0), applies], axis=-1)
        totals = np.zeros((self._bases, len(groups), *parts.shape[1:]), np.float32)
        for at, rows in enumerate(groups):
            np.add.at(totals[:, at], self._base_of[rows], parts[rows])
        random, flat = np.random.default_rng(SEED), totals.reshape(self._bases, -1)
        draws = [
            random.multinomial(self._bases, np.full(self._bases, 1 / self._bases), count).astype(np.float32) @ flat
            for count in self._portions()
        ]
        drawn = np.concatenate(draws).reshape(RESAMPLES, *totals.shape[1:]).astype(np.float64)
        whole = np.stack([parts[rows].sum(axis=0) for rows in groups])
        with np.errstate(invalid="ignore"):
            means, resampled = (100 * each[..., 0] / each[..., 1] for each in (whole, drawn))
        return Means(means, resampled, (totals[..., 1] > 0).sum(axis=0))

    def p_value(self, differences: Floats, rows: NDArray[np.intp]) -> float:
        """Returns how often as large a gap, either way, comes of swapping two systems' results on random
        base questions.
        """
        sums = np.bincount(self._base_of[rows], np.nan_to_num(differences[rows]))
        sums, random = sums[sums != 0], np.random.default_rng(SEED)
        gaps = [np.abs(random.choice([-1.0, 1.0], (count, len(sums))) @ sums) for count in self._portions()]
        return float((1 + np.sum(np.concatenate(gaps) >= abs(sums.sum()) - 1e-9)) / (1 + RESAMPLES))

    def _portions(self) -> list[int]:
        step = max(1, MAX_WEIGHTS // self._bases)
        return [min(step, RESAMPLES - start) for start in range(0, RESAMPLES, step)]


def estimate(value: float, resampled: Floats, bases: int) -> Estimate:
    """Adds a percentile interval to a value, from the resamples in which the figure exists."""
    drawn = resampled[~np.isnan(resampled)]
    if bases < MIN_BASES or not len(drawn):
        return Estimate(round(float(value), 4))
    low, high = np.percentile(drawn, [50 - CONFIDENCE / 2, 50 + CONFIDENCE / 2])
    return Estimate(*(round(float(each), 4) for each in (value, low, high)))
