"""Burst labels from rating traces: equations 1 to 3 of the KFDCNN paper."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from outburst.audio import FRAME_RATE
from outburst.base.settings import Settings
from outburst.corpora.tables.raters import Combine, rater_weights, weighted_mean


class BurstRule(Settings):
    delta_seconds: float = Field(0.8, ge=0.08, le=10)
    widen_seconds: float = Field(2.0, ge=0, le=20)
    coverage: float = Field(0.3, gt=0, lt=1)
    threshold_on: Literal["train", "corpus"] = "train"
    delay: Annotated[float, Field(ge=0, le=20)] | Literal["auto"] = 0.0

    @property
    def delta_reach(self) -> int:
        return round(self.delta_seconds * FRAME_RATE / 2)

    @property
    def widen_reach(self) -> int:
        return round(self.widen_seconds * FRAME_RATE / 2)


def slope_weights(reach: int) -> np.ndarray:
    """Each frame's weight in a regression slope over `reach` frames on each side."""
    lags = np.arange(-reach, reach + 1)
    return lags / (lags @ lags)


def delta(contour: np.ndarray, *, reach: int) -> np.ndarray:
    """Regression slope of `contour` (frames,) over `reach` frames each side, per frame.

    The ends are held. Within `reach` of a gap (NaN) the slope is unknown.

    >>> delta(np.arange(5.0), reach=1)[1:-1]
    array([1., 1., 1.])
    """
    lags, weights = np.arange(1, reach + 1), slope_weights(reach)[reach + 1 :]
    windows = sliding_window_view(np.pad(contour, reach, mode="edge"), 2 * reach + 1)
    return (windows[:, reach + lags] - windows[:, reach - lags]) @ weights


def steepest_nearby(slope: np.ndarray, *, reach: int) -> np.ndarray:
    """The largest |slope| within `reach` frames: a frame is a burst once this meets the threshold.

    >>> steepest_nearby(np.array([0.0, 0, -2, 0, 0]), reach=1)
    array([0., 2., 2., 2., 0.])
    """
    sizes = np.pad(np.nan_to_num(np.abs(slope)), reach)
    return np.where(np.isnan(slope), np.nan, sliding_window_view(sizes, 2 * reach + 1).max(axis=1))


def threshold_for(steepness: np.ndarray, coverage: float) -> float:
    """The threshold whose bursts come closest to `coverage` of the rated frames.

    A flat trace is never a burst, so the threshold is infinite where nothing moves.

    >>> threshold_for(np.arange(10.0), 0.3)
    7.0
    """
    rated = steepness[~np.isnan(steepness)]
    levels, counts = np.unique(rated[rated > 1e-9 * rated.max(initial=0)], return_counts=True)
    if not len(levels):
        return float("inf")
    covered = counts[::-1].cumsum()[::-1] / len(rated)
    return float(levels[np.abs(covered - coverage).argmin()])


def runs(flags: np.ndarray) -> np.ndarray:
    """The first frame and the frame after the last of each run of True, as (runs, 2).

    >>> runs(np.array([True, False, True, True])).tolist()
    [[0, 1], [2, 4]]
    """
    return np.flatnonzero(np.diff(flags.astype(np.int8), prepend=0, append=0)).reshape(-1, 2)


@dataclass(frozen=True)
class Contour:
    """One attribute of one recording, its raters combined. Each array is (frames,), NaN in gaps."""

    contour: np.ndarray
    slope: np.ndarray
    steepness: np.ndarray

    @classmethod
    def of(cls, ratings: np.ndarray, rule: BurstRule, combine: Combine) -> Self:
        """From `ratings` (frames, raters)."""
        weights = rater_weights(ratings, combine)
        # The mean of the raters' slopes is the slope of their mean, except that it does not
        # jump, and fake a burst, where one rater has a gap.
        slopes = np.stack([delta(rater, reach=rule.delta_reach) for rater in ratings.T], axis=1)
        slope = weighted_mean(slopes, weights)
        steepness = steepest_nearby(slope, reach=rule.widen_reach)
        return cls(weighted_mean(ratings, weights), slope, steepness)

    def earlier(self, frames: int) -> Self:
        """The trace moved back to the sound that the raters were answering."""
        arrays = (self.contour, self.slope, self.steepness)
        return type(self)(*(np.append(a, np.full(frames, np.nan))[frames:] for a in arrays))

    def bursts(self, threshold: float) -> np.ndarray:
        """1 in a burst, 0 when idle, NaN where unrated."""
        return np.where(np.isnan(self.steepness), np.nan, self.steepness >= threshold)


def is_rising(contour: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Whether `contour` is higher in the second half of each span (spans, 2) than in the first.

    >>> is_rising(np.array([0.0, 1, 2, 1]), np.array([[0, 2], [2, 4]]))
    array([ True, False])
    """
    sums = np.pad(np.nan_to_num(contour).cumsum(dtype=float), (1, 0))
    first, stop = spans.T
    half = (stop - first + 1) // 2
    return sums[stop] - sums[stop - half] > sums[first + half] - sums[first]
