"""Dealing whole groups into folds and validation sets, each with its share of every label."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from outburst.base.digest import digest_bytes

BINS = 4
MOST_RATINGS = 3
MOST_GROUPS = 500


@dataclass(frozen=True)
class Strata:
    """Which rows belong to each class, and to each quarter of a rating's values."""

    members: np.ndarray
    """(rows, strata), True or False."""
    needed: np.ndarray
    """(strata,): whether a model can neither be trained nor validated without it."""

    @classmethod
    def of(cls, labels: pd.DataFrame) -> Self:
        classes = [c for _, c in labels.items() if c.dtype != float]
        ratings = [c for _, c in labels.items() if c.dtype == float]
        needed = [pd.get_dummies(column).to_numpy(bool) for column in classes]
        rated = {column.notna().to_numpy().tobytes(): column for column in ratings}
        needed += [c.notna().to_numpy()[:, None] for c in rated.values() if c.hasnans]
        quarters = [np.ceil(c.rank(pct=True) * BINS) for c in ratings[:MOST_RATINGS]]
        wanted = [pd.get_dummies(column).to_numpy(bool) for column in quarters]
        members = np.hstack([np.zeros((len(labels), 0), bool), *needed, *wanted])
        return cls(members, np.arange(members.shape[1]) < sum(part.shape[1] for part in needed))

    def __getitem__(self, rows: np.ndarray) -> Strata:
        return Strata(self.members[rows], self.needed)


def strata_of(rows: pd.DataFrame, labels: pd.DataFrame) -> Strata:
    several = {"": rows.corpus} if rows.corpus.nunique() > 1 else {}
    return Strata.of(labels.reindex(rows.index).assign(**several))


def deal_folds(groups: Sequence[str], strata: Strata, folds: int, seed: int) -> np.ndarray:
    """Each row's fold, from 0."""
    from sklearn.model_selection import StratifiedGroupKFold  # slow to import

    group, counts, sizes = _count(groups, strata, f"{seed}")
    # It deals first the groups whose strata differ most, which with no labels are then the largest.
    counts = counts[:, counts.any(axis=0)] if counts.any() else np.outer(sizes, [1, 2])
    # It takes one label a row, so a row is listed once for each stratum that it is in.
    counts = counts * -(-folds // counts.sum(axis=0).min())
    owner, stratum = (np.repeat(axis.ravel(), counts.ravel()) for axis in np.indices(counts.shape))
    fold = np.arange(len(sizes)) % folds
    for number, (_, held) in enumerate(StratifiedGroupKFold(folds).split(owner, stratum, owner)):
        fold[owner[held]] = number
    return fold[group]


def set_aside(groups: Sequence[str], strata: Strata, share: float, seed: str) -> np.ndarray:
    """Which rows to validate on: whole groups near `share` of all, at least one and never all.

    They hold every class that two groups have, and leave every class something to train on.
    """
    group, counts, sizes = _count(groups, strata, seed)
    counts, needed = np.c_[counts, sizes], np.append(strata.needed, True)
    shares = counts / counts.sum(axis=0).clip(min=1)
    weights = np.append(np.ones(len(strata.needed)), max(1, len(strata.needed)))
    chosen = np.zeros(len(sizes), bool)

    def misfits() -> np.ndarray:
        """How far from `share` the set would be with each group, and then with none more."""
        taken = shares[chosen].sum(axis=0) + np.vstack([shares, np.zeros(len(needed))])
        last = ((counts > 0) & (counts == counts[~chosen].sum(axis=0)))[:, needed].any(axis=1)
        return np.where(np.append(chosen | last, False), np.inf, (taken - share) ** 2 @ weights)

    while len(better := np.flatnonzero((misfit := misfits()) < misfit[-1])):
        chosen[better[0]] = True
    for stratum in np.flatnonzero(needed)[::-1]:
        misfit = np.where(counts[:, stratum] > 0, misfits()[:-1], np.inf)
        lacking = not counts[chosen, stratum].any() and sizes[chosen].sum() < sizes.sum() / 2
        if lacking and np.isfinite(misfit.min()):
            chosen[misfit.argmin()] = True
    chosen[sizes.argmin()] |= not chosen.any()
    return chosen[group]


def _count(groups: Sequence[str], strata: Strata, seed: str) -> tuple[np.ndarray, ...]:
    """Each row's group, numbered in the seed's order, and each group's strata and size."""
    codes, names = pd.factorize(np.asarray(groups, object))
    order = np.argsort([digest_bytes(f"{seed} {name}".encode()) for name in names])
    # Thousands of groups are dealt in bundles, which is as even and far quicker.
    group = np.argsort(order)[codes] % MOST_GROUPS
    sizes = np.bincount(group)
    counts = np.zeros((len(sizes), len(strata.needed)), int)
    rows, columns = strata.members.nonzero()
    np.add.at(counts, (group[rows], columns), 1)
    return group, counts, sizes
