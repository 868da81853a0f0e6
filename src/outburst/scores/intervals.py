"""95% intervals from resampling speakers, and the seeds of repeated runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

RESAMPLES = 2000
FEWEST_GROUPS, FEW_GROUPS, MOST_GROUPS = 3, 10, 500


@dataclass(frozen=True)
class Tally:
    """A score as a formula of sums (groups, ...) that add up across groups of speakers."""

    sums: np.ndarray
    formula: Callable[[np.ndarray], np.ndarray]

    def at(self, weights: np.ndarray) -> np.ndarray:
        """The score (draws,) when each group counts `weights` (draws, groups) times."""
        return self.formula(np.tensordot(weights, self.sums, axes=1))


Score = Sequence[Sequence[Tally]]
"""For each seed, the tallies whose mean is the score: one, or one for each target."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None
    high: float | None

    def __format__(self, spec: str) -> str:
        interval = "" if self.low is None else f" [{self.low:{spec}}, {self.high:{spec}}]"
        return f"{self.value:{spec}}{interval}"


def by_seed(score: Score, weights: np.ndarray | None = None) -> np.ndarray:
    """The score of each seed, (seeds, draws); without `weights`, on the data as it is."""
    weights = np.ones((1, len(score[0][0].sums))) if weights is None else weights
    return np.array([np.mean([tally.at(weights) for tally in seed], axis=0) for seed in score])


def estimate(score: Score, *, minus: Score | None = None) -> Estimate:
    """The mean over seeds with its interval; with `minus`, that of the paired difference."""
    sides = [(1, score), *([(-1, minus)] if minus else [])]
    value = sum(sign * float(by_seed(side).mean()) for sign, side in sides)
    groups = len(score[0][0].sums)
    if groups < FEWEST_GROUPS:
        return Estimate(value, None, None)

    random = np.random.default_rng(1)
    draws = np.zeros(RESAMPLES)
    for sign, side in sides:
        seeds = random.integers(len(side), size=(len(side), RESAMPLES))
        resampled = by_seed(side, _resamples(groups))
        draws += sign * np.take_along_axis(resampled, seeds, axis=0).mean(axis=0)
    # Plain percentiles are too narrow for a few speakers, so they are widened as Student's t
    # widens a normal interval. For very few, even the extremes are too narrow.
    reach = -np.sqrt(groups / (groups - 1)) * special.stdtrit(groups - 1, 0.025)
    low, high = np.quantile(draws, special.ndtr([-reach, reach]))
    if groups < FEW_GROUPS:
        low, high = min(low, value - reach * draws.std()), max(high, value + reach * draws.std())
    return Estimate(value, max(float(low), -len(sides)), min(float(high), len(sides)))


def number_groups(names: np.ndarray) -> tuple[np.ndarray, int]:
    """Each case's group as a number, and how many there are.

    Thousands of groups are dealt into fewer, which are as independent and quicker to resample.

    >>> number_groups(np.array(["b", "a", "b"]))
    (array([1, 0, 1]), 2)
    """
    distinct, number = np.unique(names, return_inverse=True)
    if len(distinct) <= MOST_GROUPS:
        return number, len(distinct)
    return np.random.default_rng(0).permutation(len(distinct))[number] % MOST_GROUPS, MOST_GROUPS


@cache
def _resamples(groups: int) -> np.ndarray:
    return np.random.default_rng(0).multinomial(groups, np.ones(groups) / groups, RESAMPLES) * 1.0
