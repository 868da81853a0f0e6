"""What a clips head is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from outburst.features.batches import padded
from outburst.heads.inputs import Input, pooled_columns


@dataclass(frozen=True)
class Frames:
    values: Tensor
    """(windows, frames, layers * width), padded at the end."""
    mask: Tensor
    """(windows, frames), True for sound and False for padding."""
    centre: Tensor | None = None
    """What is to be taken out of each window's columns of `pool`."""
    is_merged: bool = False


Batch = Mapping[str, Frames]


def collate(features: Sequence[np.ndarray], device: torch.device) -> Frames:
    """One batch of the windows' features, each (frames, layers, width)."""
    values, lengths = padded(features, np.result_type(*{window.dtype for window in features}))
    mask = torch.from_numpy(np.arange(lengths.max()) < lengths[:, None])
    return Frames(torch.from_numpy(values).to(device).flatten(2), mask.to(device))


def merged(frames: Frames, count: int) -> Frames:
    """The mean of every `count` frames, with padding left out of it."""
    if frames.is_merged:
        return frames
    windows, rows = frames.mask.shape[0], (frames.mask.shape[1] + count - 1) // count

    def grouped(values: Tensor) -> Tensor:
        padded = functional.pad(values, (0, 0, 0, count - 1))[:, : rows * count]
        return padded.reshape(windows, rows, count, values.shape[2]).sum(dim=2, dtype=torch.float32)

    counts = grouped(frames.mask[..., None].float())
    means = grouped(frames.values) / counts.clamp(min=1)
    return Frames(means, counts[..., 0] > 0, frames.centre, is_merged=True)


def less_centres(batch: Batch, inputs: Mapping[str, Input], centres: Tensor) -> Batch:
    """`centres` (windows, columns) are laid out as `pool` lays its columns out."""
    return {
        name: replace(batch[name], centre=centres[:, means.start : stds.stop])
        for name, (means, stds) in pooled_columns(inputs).items()
    }


def pool(batch: Batch, inputs: Mapping[str, Input]) -> Tensor:
    """(windows, columns): the means over time and, for a sequence, the standard deviations."""
    parts = []
    for name, shape in inputs.items():
        values, mask = batch[name].values.float(), batch[name].mask[..., None]
        frames = mask.sum(dim=1)
        mean = values.sum(dim=1) / frames  # the padding is zeros
        own = mean
        if shape.sequence:
            deviations = (values - mean[:, None]).mul_(mask)
            own = torch.cat([mean, (deviations.mul_(deviations).sum(dim=1) / frames).sqrt()], dim=1)
        centre = batch[name].centre
        parts.append(own if centre is None else own - centre)
    return torch.cat(parts, dim=1)
