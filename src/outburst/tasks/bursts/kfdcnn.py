"""KFDCNN and the paper's FFN, CNN and DCNN, run densely over a whole stretch of frames."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from outburst.heads.dropout import Dropout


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
        self.dropout = Dropout(dropout)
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
        # As an image one row high, which a CPU convolves with its channels last and no copy.
        hidden = taps[:, :, None].contiguous(memory_format=torch.channels_last)
        if self.shape.kernels:
            hidden = self.dropout(functional.conv2d(hidden, *self._fused()).relu())
            hidden = _convolve(self.second, hidden).relu()
            hidden = self.dropout(functional.max_pool2d(hidden, (1, 2), stride=1))
        hidden = _convolve(self.dense, hidden)[:, :, 0, :steps].mT
        for layer in (self.narrow, self.burst):
            hidden = functional.linear(hidden.relu(), layer.weight[:, :, 0], layer.bias)
        return hidden.mT

    def _fused(self) -> tuple[Tensor, Tensor]:
        """The parallel kernels as one, the shorter ones centred among zeros."""
        layers: list[Any] = list(self.fusion)
        cuts = [(max(self.shape.kernels) - size) // 2 for size in self.shape.kernels]
        parts = zip(layers, cuts, strict=True)
        weight = torch.cat([functional.pad(layer.weight, (cut, cut)) for layer, cut in parts])
        if torch.jit.is_tracing():  # a graph needs a kernel of known shape
            weight = torch.from_numpy(weight[:, :, None].numpy(force=True))
            return weight, torch.cat([layer.bias for layer in layers])
        return weight[:, :, None], torch.cat([layer.bias for layer in layers])


def _convolve(layer: nn.Conv1d, row: Tensor) -> Tensor:
    return functional.conv2d(
        row, layer.weight[:, :, None], layer.bias, dilation=(1, layer.dilation[0])
    )
