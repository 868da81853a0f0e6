"""Giving each corpus the same say, whatever its size."""

import numpy as np


def corpus_weights(corpora: np.ndarray, *, balance: bool) -> np.ndarray:
    """A weight for each item. Their mean is 1.

    >>> corpus_weights(np.array(["a", "b", "b", "b"]), balance=True).round(2)
    array([2.  , 0.67, 0.67, 0.67])
    """
    _, corpus, sizes = np.unique(corpora, return_inverse=True, return_counts=True)
    return len(corpora) / len(sizes) / sizes[corpus] if balance else np.ones(len(corpora))


def drawn_by_weight(
    items: np.ndarray, weights: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Each item as often as its weight says, rounded up or down at random."""
    return items.repeat((weights + random.random(len(items))).astype(int))
