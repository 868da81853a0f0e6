"""What a clips head is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from outburst.heads.inputs import Input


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


def pool(batch: Batch, inputs: Mapping[str, Input]) -> Tensor:
    """(windows, columns): the means over time and, for a sequence, the standard deviations."""
    parts = []
    for name, shape in inputs.items():
        values, mask = batch[name].values.float(), batch[name].mask[..., None]
        frames = mask.sum(dim=1)
        mean = values.sum(dim=1) / frames  # the padding is zeros
        parts.append(mean)
        if shape.sequence:
            deviations = (values - mean[:, None]).mul_(mask)
            parts.append((deviations.square_().sum(dim=1) / frames).sqrt())
    return torch.cat(parts, dim=1)
