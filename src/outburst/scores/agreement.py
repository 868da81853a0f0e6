"""How well raters agree, which bounds what a model can be expected to reach."""

import numpy as np

FEWEST_FOR_AN_OFFSET = 10


def rater_agreement(ratings: np.ndarray) -> dict[str, float] | None:
    """Of `ratings` (items, raters), NaN where unrated; None without two raters on an item.

    `alpha` is Krippendorff's, for intervals. `ceiling` is the most that any model can score
    against the raters' mean: the square root of that mean's reliability.
    """
    all_counts = (~np.isnan(ratings)).sum(axis=1)
    shared = ratings[all_counts >= 2]
    if not len(shared) or not np.nanvar(shared):
        return None
    counts, rated = all_counts[all_counts >= 2], ~np.isnan(shared)
    within = np.average(np.nanvar(shared, axis=1, ddof=1), weights=counts)
    # Where all rate everything, a rater's constant offset moves every mean alike, and is no error.
    same_raters = rated[:, rated.any(axis=0)].all() and len(shared) >= FEWEST_FOR_AN_OFFSET
    offsets = np.nansum(shared, axis=0) / len(shared) if same_raters else 0
    noise = np.average(np.nanvar(shared - offsets, axis=1, ddof=1), weights=counts)
    means = np.nanmean(ratings[all_counts > 0], axis=1)
    error = noise * np.mean(1 / all_counts[all_counts > 0])
    return {
        "alpha": float(1 - within / np.nanvar(shared, ddof=1)),
        "ceiling": float(np.sqrt(np.clip(1 - error / (means.var() + 1e-12), 0, 1))),
    }
