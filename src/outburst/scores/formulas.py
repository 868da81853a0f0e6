"""CCC, Pearson's r, accuracy, UAR and UAF1, from sums that add up across speakers."""

import numpy as np


def moments(truth: np.ndarray, guess: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    """For each group, (groups, 6): the count and the sums of t, g, t*t, g*g and t*g."""
    centre = truth.mean() if len(truth) else 0  # keeps precision on scales far from zero
    truth, guess = truth.astype(float) - centre, guess.astype(float) - centre
    terms = (None, truth, guess, truth * truth, guess * guess, truth * guess)
    return np.stack([np.bincount(group, term, groups) for term in terms], axis=1).astype(float)


def tallies(
    truth: np.ndarray, guess: np.ndarray, group: np.ndarray, groups: int, classes: int
) -> np.ndarray:
    """For each group, (groups, 3, classes): each class's hits, true cases and guesses."""
    first = group * classes
    cells = ((first + truth)[truth == guess], first + truth, first + guess)
    counts = [np.bincount(cell, minlength=groups * classes) for cell in cells]
    return np.stack([count.reshape(groups, classes) for count in counts], axis=1).astype(float)


def hits_and_cases(hits: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    """For each group, (groups, 2)."""
    return np.stack([np.bincount(group, hits, groups), np.bincount(group, None, groups)], axis=1)


def _variances(sums: np.ndarray) -> tuple[np.ndarray, ...]:
    t, g, tt, gg, tg = np.moveaxis(ratio(sums[..., 1:], sums[..., :1]), -1, 0)
    return (tt - t * t).clip(min=0), (gg - g * g).clip(min=0), tg - t * g, t - g


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """`above / below`, and 0 where there is nothing to divide by."""
    return np.where(below > 0, above / np.where(below > 0, below, 1), 0.0)


def ccc(sums: np.ndarray) -> np.ndarray:
    """Lin's concordance, from `moments` (..., 6).

    >>> ramp = np.arange(4.0)
    >>> ccc(moments(ramp, ramp, np.zeros(4, int), 1))
    array([1.])
    """
    truth, guess, shared, bias = _variances(sums)
    return ratio(2 * shared, truth + guess + bias**2)


def pearson(sums: np.ndarray) -> np.ndarray:
    truth, guess, shared, _ = _variances(sums)
    return ratio(shared, np.sqrt(truth * guess)).clip(-1, 1)


CORRELATIONS = (ccc, pearson)
"""The scores that can be negative."""


def accuracy(counts: np.ndarray) -> np.ndarray:
    """From `tallies` (..., 3, classes), as are `uar` and `uaf1`."""
    return ratio(counts[..., 0, :].sum(axis=-1), counts[..., 1, :].sum(axis=-1))


def uar(counts: np.ndarray) -> np.ndarray:
    """Mean recall of the classes that occur."""
    hits, true = counts[..., 0, :], counts[..., 1, :]
    return ratio(ratio(hits, true).sum(axis=-1), (true > 0).sum(axis=-1))


def uaf1(counts: np.ndarray) -> np.ndarray:
    """Mean F1 of the classes that occur or are guessed."""
    hits, both = counts[..., 0, :], counts[..., 1, :] + counts[..., 2, :]
    return ratio(ratio(2 * hits, both).sum(axis=-1), (both > 0).sum(axis=-1))


def share(counts: np.ndarray) -> np.ndarray:
    """From `hits_and_cases` (..., 2)."""
    return ratio(counts[..., 0], counts[..., 1])
