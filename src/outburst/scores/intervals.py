"""95% intervals from resampling speakers, and from the seeds of repeated runs."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import special

from outburst.scores.formulas import CORRELATIONS

RESAMPLES = 2000
FEWEST_GROUPS, FEW_GROUPS, MOST_GROUPS = 3, 10, 500


@dataclass(frozen=True)
class Tally:
    """A score as a formula of sums (groups, ...) that add up across groups of speakers."""

    sums: np.ndarray
    formula: Callable[[np.ndarray], np.ndarray]

    @cached_property
    def present(self) -> np.ndarray:
        return self.sums.reshape(len(self.sums), -1).any(axis=1)

    def at(self, weights: np.ndarray) -> np.ndarray:
        """The score (draws,) when each group counts `weights` (draws, groups) times."""
        scores = self.formula(np.tensordot(weights, self.sums, axes=1))
        return np.where((weights @ self.present > 0) | ~self.present.any(), scores, np.nan)


Score = Sequence[Sequence[Tally]]
"""For each seed, the tallies whose mean is the score: one for each target and corpus."""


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
    with warnings.catch_warnings(action="ignore"):  # a draw may hold none of a score's speakers
        return np.array([np.nanmean([t.at(weights) for t in seed], axis=0) for seed in score])


def estimate(score: Score, *, minus: Score | None = None, comparisons: int = 1) -> Estimate:
    """The mean over seeds with its interval; with `minus`, that of the paired difference.

    The intervals of so many `comparisons` hold together at 95%, by Bonferroni's bound.
    """
    sides = [(1, score), *([(-1, minus)] if minus else [])]
    seeds = [sign * by_seed(side)[:, 0] for sign, side in sides]
    value = float(sum(each.mean() for each in seeds))
    groups = min(int(np.any([t.present for t in side[0]], axis=0).sum()) for _, side in sides)
    if groups < FEWEST_GROUPS:
        return Estimate(value, None, None)
    weights = _resamples(len(score[0][0].sums))
    draws = np.sum([sign * by_seed(side, weights).mean(axis=0) for sign, side in sides], axis=0)
    draws = draws[~np.isnan(draws)]

    # Each source of variance has its own degrees of freedom, which Satterthwaite's rule joins.
    sources = [(draws.var() * groups / (groups - 1), groups - 1)]
    sources += [(each.var(ddof=1) / len(each), len(each) - 1) for each in seeds if len(each) > 1]
    variance = sum(part for part, _ in sources)
    if variance < 1e-18:
        return Estimate(value, value, value)
    freedom = variance**2 / sum(part**2 / degrees for part, degrees in sources)
    t = -special.stdtrit(freedom, 0.025 / comparisons)
    low, high = value - t * variance**0.5, value + t * variance**0.5
    if sources[0][0] > 0.9 * variance:
        # Percentiles follow a lopsided score, and are widened as Student's t widens a normal
        # interval. For very few speakers, even the extremes are too narrow.
        reach = t * (variance / draws.var()) ** 0.5
        ends = np.quantile(draws, special.ndtr([-reach, reach]))
        enough = groups >= FEW_GROUPS and comparisons == 1
        low, high = ends if enough else (min(low, ends[0]), max(high, ends[1]))
    least = -1 if score[0][0].formula in CORRELATIONS else 0
    least, most = (least - 1, 1 - least) if minus else (least, 1)
    return Estimate(value, max(float(low), least), min(float(high), most))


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
