"""What a clips head is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor


class Input(BaseModel, frozen=True):
    """The shape of one extractor's features."""

    layers: int
    width: int
    sequence: bool
    """Whether there are frames over time, and not one vector a window."""

    @property
    def size(self) -> int:
        return self.layers * self.width


@dataclass(frozen=True)
class Frames:
    values: Tensor
    """(windows, frames, layers * width), padded at the end."""
    mask: Tensor
    """(windows, frames), True for sound and False for padding."""


Batch = Mapping[str, Frames]


def collate(features: Sequence[np.ndarray], device: torch.device) -> Frames:
    """One batch of the windows' features, each (frames, layers, width)."""
    lengths = np.array([len(window) for window in features])
    dtype = np.result_type(*{window.dtype for window in features})
    values = np.zeros((len(features), lengths.max(), *features[0].shape[1:]), dtype)
    for row, window in zip(values, features, strict=True):
        row[: len(window)] = window
    mask = torch.from_numpy(np.arange(lengths.max()) < lengths[:, None])
    return Frames(torch.from_numpy(values).to(device).flatten(2), mask.to(device))


def pool(features: np.ndarray, *, sequence: bool) -> np.ndarray:
    """A window's mean over time and, for a sequence, its spread after it: one float32 vector."""
    frames = torch.from_numpy(features).flatten(1).float()
    mean = frames.mean(dim=0)
    if not sequence:
        return mean.numpy()
    return torch.cat([mean, (frames - mean).square_().mean(dim=0).sqrt_()]).numpy()


def pooled_columns(inputs: Mapping[str, Input]) -> dict[str, tuple[slice, slice]]:
    """Where each input's means and spreads lie, once its `pool` is joined with the others'."""
    columns, start = {}, 0
    for name, shape in inputs.items():
        middle = start + shape.size
        stop = middle + shape.size * shape.sequence
        columns[name], start = (slice(start, middle), slice(middle, stop)), stop
    return columns
