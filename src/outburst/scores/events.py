"""Matching detected stretches with true ones."""

import numpy as np

LEAST_OVERLAP = 0.3
"""Of the time that either stretch covers, the share that both must cover."""


def match_events(true: np.ndarray, detected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Indices of one-to-one pairs among two lists of spans (n, 2), the closest pairs first.

    >>> match_events(np.array([[0, 10], [20, 30]]), np.array([[21, 25], [26, 31], [40, 50]]))
    (array([1]), array([0]))
    """
    candidates = []
    firsts = np.searchsorted(detected[:, 1], true[:, 0], side="right")
    stops = np.searchsorted(detected[:, 0], true[:, 1])
    for one, (first, stop) in enumerate(zip(firsts, stops, strict=True)):
        for other in range(first, stop):
            a, b, c, d = sorted([*true[one], *detected[other]])
            candidates.append(((c - b) / (d - a), one, other))
    pairs: dict[int, int] = {}
    taken = set()
    for overlap, one, other in sorted(candidates, reverse=True):
        if overlap >= LEAST_OVERLAP and one not in pairs and other not in taken:
            pairs[one] = other
            taken.add(other)
    return np.array(list(pairs), int), np.array(list(pairs.values()), int)
