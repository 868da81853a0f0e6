"""Combining several raters into one rating."""

from typing import Literal

import numpy as np

Combine = Literal["mean", "agreement"]


def rater_weights(ratings: np.ndarray, method: Combine) -> np.ndarray:
    """A weight for each rater of `ratings` (n, raters), which is NaN where unrated. They sum to 1.

    By agreement, a weight is the rater's correlation with the mean of the others, or 0 where that
    is negative or undefined. Where none is positive, all are equal.

    >>> rater_weights(np.array([[1.0, 1, 1, 3], [2, 2, 2, 2], [3, 3, 3, 1]]), "agreement").round(2)
    array([0.33, 0.33, 0.33, 0.  ])
    """
    weights = np.zeros(ratings.shape[1])
    if method == "agreement":
        rated = ~np.isnan(ratings)
        total, count = np.nansum(ratings, axis=1, dtype=float), rated.sum(axis=1)
        for rater in range(len(weights)):
            shared = rated[:, rater] & (count > 1)
            own = ratings[shared, rater].astype(float)
            others = (total[shared] - own) / (count[shared] - 1)
            if _varies(own) and _varies(others):
                weights[rater] = max(0.0, np.corrcoef(own, others)[0, 1])
    if not weights.any():
        weights[:] = 1
    return weights / weights.sum()


def weighted_mean(ratings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean (n,) of `ratings` (n, raters) over those who rated; NaN where nobody did.

    Where only raters of no weight rated, they count equally, so that no rating is lost.

    >>> weighted_mean(np.array([[1, 3], [np.nan, 3], [np.nan, np.nan]]), np.array([1.0, 0.0]))
    array([ 1.,  3., nan])
    """
    rated = ~np.isnan(ratings)
    shares = rated * weights
    shares = np.where(shares.any(axis=1, keepdims=True), shares, rated)
    with np.errstate(invalid="ignore"):
        return np.nansum(ratings * shares, axis=1) / shares.sum(axis=1)


def _varies(values: np.ndarray) -> bool:
    # Taking one rater out of a sum leaves rounding noise, which must not pass for variation.
    return len(values) > 1 and bool(np.ptp(values) > 1e-9 * np.abs(values).max())
