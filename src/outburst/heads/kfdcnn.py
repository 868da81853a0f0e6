"""KFDCNN and the paper's FFN, CNN and DCNN, run densely over a whole stretch of frames."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True)
class Shape:
    kernels: tuple[int, ...]
    """The parallel convolutions of the first layer; none for the FFN."""
    reach: int
    """The paper's T / s: the taps on each side of a frame."""
    spacing: int
    """The paper's s: the frames from one tap to the next."""


SHAPES = {
    "ffn": Shape((), reach=0, spacing=1),
    "cnn": Shape((3,), reach=20, spacing=1),
    "dcnn": Shape((3,), reach=20, spacing=5),
    "kfdcnn": Shape((3, 5, 7), reach=20, spacing=5),
}


class BurstNetwork(nn.Module):
    """From taps (sequences, width, steps) to logits (sequences, 2, steps - 2 * reach).

    Each step's logits, of idle and burst, equal those of the paper's network on the window around
    it, but the work that windows share is done once.
    """

    def __init__(self, width: int, shape: Shape, *, channels: int, dropout: float) -> None:
        super().__init__()
        self.shape = shape
        self.dropout = nn.Dropout(dropout)
        self.fusion = nn.ModuleList(nn.Conv1d(width, channels, size) for size in shape.kernels)
        if shape.kernels:
            self.second = nn.Conv1d(channels * len(shape.kernels), channels, 3)
            convolved = 2 * shape.reach + 1 - (max(shape.kernels) - 1) - 2
            # The pool halves a window, so the dense layer reads every second pooled step.
            self.dense = nn.Conv1d(channels, 40, convolved // 2, dilation=2)
        else:
            self.dense = nn.Conv1d(width, 40, 1)
        self.narrow = nn.Conv1d(40, 20, 1)
        self.burst = nn.Conv1d(20, 2, 1)

    def forward(self, taps: Tensor) -> Tensor:
        steps = taps.shape[2] - 2 * self.shape.reach
        hidden = taps
        if self.shape.kernels:
            # Unpadded kernels of different sizes line up once the shorter see less at the ends.
            cuts = [(max(self.shape.kernels) - size) // 2 for size in self.shape.kernels]
            parts = zip(self.fusion, cuts, strict=True)
            fused = [layer(taps[..., cut : taps.shape[2] - cut]) for layer, cut in parts]
            hidden = self.second(self.dropout(torch.cat(fused, dim=1).relu())).relu()
            hidden = self.dropout(functional.max_pool1d(hidden, 2, stride=1))
        return self.burst(self.narrow(self.dense(hidden)[..., :steps].relu()).relu())
