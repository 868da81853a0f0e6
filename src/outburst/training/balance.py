"""Giving each corpus the same say, whatever its size."""

import numpy as np


def corpus_weights(
    corpora: np.ndarray, *, balance: bool, sizes: np.ndarray | None = None
) -> np.ndarray:
    """A weight for each item, which counts once or by its size. Their mean is 1.

    >>> corpus_weights(np.array(["a", "b", "b", "b"]), balance=True).round(2)
    array([2.  , 0.67, 0.67, 0.67])
    """
    corpus = np.unique(corpora, return_inverse=True)[1]
    totals = np.bincount(corpus, sizes)
    return totals.mean() / totals[corpus] if balance else np.ones(len(corpora))


def drawn_by_weight(
    items: np.ndarray, weights: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Each item as often as its weight says, rounded up or down at random."""
    return items.repeat((weights + random.random(len(items))).astype(int))
