"""How well raters agree, which bounds what a model can be expected to reach."""

import numpy as np

from outburst.scores.formulas import ccc, moments


def rater_agreement(ratings: np.ndarray) -> dict[str, float] | None:
    """Krippendorff's interval alpha of `ratings` (items, raters), NaN where unrated, and the
    mean CCC of one rater against the mean of the others. None without two raters on an item.
    """
    ratings = ratings[(~np.isnan(ratings)).sum(axis=1) >= 2]
    if not len(ratings) or not np.nanvar(ratings):
        return None
    counts = (~np.isnan(ratings)).sum(axis=1)
    within = np.average(np.nanvar(ratings, axis=1, ddof=1), weights=counts)
    others = (np.nansum(ratings, axis=1, keepdims=True) - ratings) / (counts[:, None] - 1)
    rated = ~np.isnan(ratings)
    rater = np.broadcast_to(np.arange(ratings.shape[1]), ratings.shape)
    sums = moments(others[rated], ratings[rated], rater[rated], ratings.shape[1])
    enough = sums[:, 0] >= 2
    if not enough.any():  # a crowd in which nobody rated twice counts as one rater
        sums, enough = sums.sum(axis=0, keepdims=True), np.array([True])
    return {
        "alpha": float(1 - within / np.nanvar(ratings, ddof=1)),
        "one_against_the_rest": float(np.average(ccc(sums[enough]), weights=sums[enough, 0])),
    }
