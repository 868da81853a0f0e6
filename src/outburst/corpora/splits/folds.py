"""Dealing whole groups into folds and validation sets, by their names and sizes alone."""

import heapq

import numpy as np
import pandas as pd

from outburst.base.digest import digest_bytes


def deal_folds(groups: pd.Series, folds: int, seed: int) -> pd.Series:
    """Each row's fold, from 0. The largest groups go first, each to the lightest fold."""
    loads = [(0.0, fold) for fold in range(folds)]
    dealt = {}
    for name, size in sorted(_shuffled_sizes(groups, f"{seed}"), key=lambda group: -group[1]):
        load, dealt[name] = loads[0]
        heapq.heapreplace(loads, (load + size, dealt[name]))
    return groups.map(dealt)


def set_aside(groups: pd.Series, share: float, seed: str) -> pd.Series:
    """Which rows to validate on: whole groups near `share` of all, at least one and never all."""
    sizes = _shuffled_sizes(groups, seed)
    wanted = share * sum(size for _, size in sizes)
    chosen: list[str] = []
    for name, size in sizes:
        if size < 2 * wanted and len(chosen) < len(sizes) - 1:
            chosen.append(name)
            wanted -= size
    return groups.isin(chosen or [min(sizes, key=lambda group: group[1])[0]])


def _shuffled_sizes(groups: pd.Series, seed: str) -> list[tuple[str, float]]:
    counts = groups.value_counts()
    # Sizes are rounded to half octaves, so that one clip more seldom changes the deal.
    sizes = 2 ** (np.round(2 * np.log2(counts.to_numpy(float))) / 2)
    pairs = zip(counts.index.tolist(), sizes.tolist(), strict=True)
    return sorted(pairs, key=lambda group: digest_bytes(f"{seed} {group[0]}".encode()))
