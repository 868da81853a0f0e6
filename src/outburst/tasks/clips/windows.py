"""A corpus's windows in the cache. Their features are read as needed, never all at once."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from outburst.heads.batch import Batch, collate, less_centres, merged, pool
from outburst.heads.inputs import Input, pooled_columns
from outburst.store.reader import Arrays
from outburst.tasks.clips.model import mean_by_clip

CPU = torch.device("cpu")
MOST_HELD_BYTES = 600e6


class Windows:
    """A row is a window. A version is a clip as it was recorded, or one of its copies."""

    def __init__(
        self, items: pd.DataFrame, windows: pd.DataFrame, features: Mapping[str, Arrays]
    ) -> None:
        recordings = items[["recording"]].rename_axis("item").reset_index()
        table = recordings.merge(windows, on="recording").sort_values(["item", "copy", "start"])
        self.item = table["item"].to_numpy()
        self.copy = table["copy"].to_numpy(str)
        self.version = table.groupby(["item", "copy"]).ngroup().to_numpy()
        self.first_row = np.unique(self.version, return_index=True)[1]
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
        self._centres: tuple[Tensor, np.ndarray] | None = None
        self._uncentred: Windows | None = None
        self._held: dict[str, list[np.ndarray]] = {}

    def rows(self, items: np.ndarray, *, copies: bool = False) -> np.ndarray:
        """The windows of the items that `items` marks True, with their copies if asked for."""
        return np.flatnonzero(items[self.item] & (copies | (self.copy == "")))

    def versions(self, items: np.ndarray, *, copies: bool = False) -> np.ndarray:
        return np.unique(self.version[self.rows(items, copies=copies)])

    def batch(self, rows: np.ndarray, device: torch.device) -> Batch:
        batch = {
            name: collate([arrays.read(self.keys[row]) for row in rows], device)
            for name, arrays in self.features.items()
            if name not in self._held
        }
        for name, held in self._held.items():
            batch[name] = replace(collate([held[row] for row in rows], device), is_merged=True)
        if not self._centres:
            return batch
        centres, group = self._centres
        return less_centres(batch, self.inputs, centres[group[rows]].to(device))

    def in_batches(
        self, items: np.ndarray, size: int, device: torch.device
    ) -> tuple[Iterator[Batch], Tensor]:
        """The items' windows by length, and the number of each one's item among them."""
        rows = self.rows(items)
        rows = rows[np.argsort(self.samples[rows], kind="stable")]
        batches = (self.batch(rows[at : at + size], device) for at in range(0, len(rows), size))
        return batches, torch.from_numpy(np.unique(self.item[rows], return_inverse=True)[1])

    def shuffled(
        self, items: np.ndarray, size: int, random: np.random.Generator
    ) -> Iterator[np.ndarray]:
        """One epoch's batches: one window for each of `items`, of itself or of a copy."""

        def draw(owners: np.ndarray, wanted: np.ndarray) -> np.ndarray:
            return random.integers(
                owners.searchsorted(wanted), owners.searchsorted(wanted, "right")
            )

        rows = draw(self.version, draw(self.item[self.first_row], items))
        # Loosely sorted by length: little padding, yet batches differ from epoch to epoch.
        rows = rows[np.argsort(self.samples[rows] * np.exp(random.uniform(0, 1, len(rows))))]
        # Batches of near equal size, as batch norm and the CCC break on a last batch of one.
        batches = np.array_split(rows, max(1, len(rows) // size))
        return (batches[index] for index in random.permutation(len(batches)))

    def for_network(self, merge: int) -> Self:
        """With frames merged once and held in memory, if they fit: that is a quarter of a step."""
        windows, held, room = copy(self), {}, MOST_HELD_BYTES
        for name, arrays in self.features.items():
            shape = self.inputs[name]
            room -= 2 * shape.size * sum(-(-arrays.length(key) // merge) for key in self.keys)
            if merge > 1 and shape.sequence and room > 0:
                held[name] = [_merged(arrays.read(key), merge) for key in self.keys]
        windows._held = held
        return windows

    def centred(self, voices: np.ndarray) -> Self:
        """These windows, less the mean of the clips that share their item's voice."""
        names = np.char.add(voices.astype(str)[self.item], np.char.add("/", self.copy))
        group = np.unique(names, return_inverse=True)[1]
        centres = mean_by_clip(self.by_version, torch.from_numpy(group[self.first_row]))
        centred = copy(self)
        centred._centres, centred.pooled = (centres, group), self.pooled - centres[group]
        centred._uncentred = self
        del centred.by_version
        return centred

    def deviations(self, columns: slice) -> Callable[[Tensor], Tensor | float]:
        """From versions to the standard deviations over time in `columns`, before any centring."""
        if columns.start == columns.stop:
            return lambda versions: 0.0
        return lambda versions: (self._uncentred or self).by_version[versions, columns]

    @cached_property
    def pooled(self) -> Tensor:
        """Each window's means and standard deviations, (windows, columns)."""
        width = list(pooled_columns(self.inputs).values())[-1][1].stop
        pooled, order = torch.empty(len(self.keys), width), np.argsort(self.samples)
        # A few at a time, which stay in the processor's cache.
        for rows in np.array_split(order, -(-len(order) // 12)):
            pooled[torch.from_numpy(rows)] = pool(self.batch(rows, CPU), self.inputs)
        return pooled

    @cached_property
    def by_version(self) -> Tensor:
        """The mean of `pooled` for each version, so that a long clip counts once."""
        means = self.pooled[torch.from_numpy(self.first_row)]
        stops = np.append(self.first_row[1:], len(self.keys))
        for version in np.flatnonzero(stops - self.first_row > 1):
            means[version] = self.pooled[self.first_row[version] : stops[version]].mean(dim=0)
        return means


def _merged(features: np.ndarray, count: int) -> np.ndarray:
    frames = collate([features], CPU)
    return merged(frames, count).values[0, :, None].to(frames.values.dtype).numpy()
