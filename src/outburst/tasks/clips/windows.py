"""A corpus's windows in the cache. Their features are read as needed, never all at once."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from outburst.heads.batch import Batch, collate, pool
from outburst.heads.inputs import Input
from outburst.store.reader import Arrays


class Windows:
    def __init__(
        self, items: pd.DataFrame, windows: pd.DataFrame, features: Mapping[str, Arrays]
    ) -> None:
        recordings = items[["recording"]].rename_axis("item").reset_index()
        table = recordings.merge(windows, on="recording").sort_values(["item", "copy", "start"])
        self.item = table["item"].to_numpy()
        self.augmented = table["copy"].to_numpy() > 0
        self.keys: list[str] = table["window"].tolist()
        self.samples = (table["stop"] - table["start"]).to_numpy()
        self.features = dict(features)
        self.inputs = {
            name: Input(
                layers=arrays.row_shape[0],
                width=arrays.row_shape[1],
                sequence=any(arrays.length(key) > 1 for key in self.keys),
            )
            for name, arrays in features.items()
        }

    def rows(self, items: np.ndarray, *, augmented: bool = False) -> np.ndarray:
        """The windows of the items that `items` marks True, with augmented copies if asked for."""
        return np.flatnonzero(items[self.item] & (augmented | ~self.augmented))

    def batch(self, rows: np.ndarray, device: torch.device) -> Batch:
        return {
            name: collate([arrays.read(self.keys[row]) for row in rows], device)
            for name, arrays in self.features.items()
        }

    def shuffled(
        self, rows: np.ndarray, size: int, random: np.random.Generator
    ) -> Iterator[np.ndarray]:
        """One epoch's batches. Each clip comes once, as itself or as one of its copies."""
        item = self.item[rows]
        copies = np.bincount(item, self.augmented[rows]).astype(int)
        # Copies follow their original, so the nth from the end is a copy's number.
        from_end = np.searchsorted(item, item, side="right") - np.arange(len(rows))
        version = np.where(self.augmented[rows], from_end, 0)
        rows = rows[version == random.integers(copies + 1)[item]]
        # Loosely sorted by length: little padding, yet batches differ from epoch to epoch.
        rows = rows[np.argsort(self.samples[rows] * np.exp(random.uniform(0, 1, len(rows))))]
        # Batches of near equal size, as batch norm and the CCC break on a last batch of one.
        batches = np.array_split(rows, max(1, len(rows) // size))
        return (batches[index] for index in random.permutation(len(batches)))

    @cached_property
    def pooled(self) -> Tensor:
        """Each window's means and standard deviations, (windows, columns)."""
        cpu = torch.device("cpu")
        # One at a time: a window stays in the processor's cache, and needs no padding.
        rows = np.arange(len(self.keys))[:, None]
        pools = (pool(self.batch(row, cpu), self.inputs)[0] for row in rows)
        first = next(pools)
        pooled = first.expand(len(rows), -1).clone()
        for row, each in enumerate(pools, start=1):
            pooled[row] = each
        return pooled
