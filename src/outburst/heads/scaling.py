"""Standardising features."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

LIMIT = 6  # stds: one wild eGeMAPS value must not decide a prediction


class Standardise(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean: Tensor
        self.gain: Tensor
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("gain", torch.ones(width))

    def learn(self, chunks: Iterable[Tensor]) -> None:
        """Take the mean and standard deviation from `chunks` (rows, width) of training data."""
        count, total, squares = 0, torch.zeros(()).double(), torch.zeros(()).double()
        for chunk in chunks:
            wide = chunk.double()
            count, total = count + len(wide), total + wide.sum(dim=0)
            squares = squares + wide.square().sum(dim=0)
        mean = total / count
        std = (squares / count - mean**2).clamp(min=0).sqrt()
        self.mean.copy_(mean)
        self.gain.copy_(torch.where(std > 1e-6 * (1 + mean.abs()), 1 / std, 0))

    def forward(self, values: Tensor) -> Tensor:
        shift = -self.mean * self.gain
        return torch.addcmul(shift, values.float(), self.gain).clamp_(-LIMIT, LIMIT)
