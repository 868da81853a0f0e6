"""The bursts model: from features to each attribute's burst probability and contour."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.ndimage import uniform_filter1d
from torch import Tensor, nn
from torch.nn import functional

from outburst.audio import FRAME_RATE
from outburst.heads.scaling import Standardise
from outburst.tasks.bursts.kfdcnn import SHAPES, BurstNetwork
from outburst.tasks.bursts.settings import BurstsHead

WIDE = 128  # anything wider than eGeMAPS is an encoder's frames
LEVELS = 8
STRETCH = 2500  # frames scored at once


class _Taps(nn.Module):
    """From (sequences, steps * spacing, width) to one tap a step, for bursts and for contours."""

    def __init__(self, width: int, spacing: int, settings: BurstsHead) -> None:
        super().__init__()
        self.spacing = spacing
        self.scale = Standardise(width)
        self.level = nn.Linear(width, LEVELS)
        self.wide = width > WIDE
        self.width = settings.width if self.wide else width
        self.project: nn.Module = nn.Identity()
        if self.wide:
            self.project = nn.Linear(width, settings.width)

    def thin(self, frames: Tensor) -> Tensor:
        if not self.wide:
            return frames[:, self.spacing // 2 :: self.spacing]
        # An encoder's frame spans 40 ms, so those between taps are averaged in and not skipped.
        return functional.avg_pool2d(frames.mT[:, :, None], (1, self.spacing))[:, :, 0].mT

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        taps = self.scale(self.thin(frames))
        return self.project(taps), self.level(taps).tanh()


class BurstsModel(nn.Module):
    def __init__(self, widths: Mapping[str, int], attributes: int, settings: BurstsHead) -> None:
        super().__init__()
        self.shape = SHAPES[settings.network]
        self.widths = dict(widths)
        taps = [_Taps(width, self.shape.spacing, settings) for width in widths.values()]
        self.taps: Any = nn.ModuleList(taps)
        width = sum(each.width for each in taps)
        self.networks = nn.ModuleList(
            BurstNetwork(width, self.shape, channels=settings.channels, dropout=settings.dropout)
            for _ in range(attributes)
        )
        # The contour has weights of its own, because sharing them costs the bursts several points.
        self.contour = nn.Conv1d(LEVELS * len(widths), attributes, 2 * self.shape.reach + 1)
        self.contour_scale: Tensor
        self.smoothing: Tensor
        self.threshold: Tensor
        self.register_buffer("contour_scale", torch.tensor([[0.0, 1.0]] * attributes))
        self.register_buffer("smoothing", torch.ones(attributes, dtype=torch.long))
        self.register_buffer("threshold", torch.full((attributes,), 0.5))

    @property
    def context(self) -> int:
        """The frames on each side that a frame's outputs depend on."""
        return self.shape.reach * self.shape.spacing + self.shape.spacing // 2

    def forward(self, features: Mapping[str, Tensor]) -> Tensor:
        """From (sequences, frames, width) to (sequences, steps, attributes, 3).

        The three are the logits of idle and burst, and the contour. Step `k` is
        the frame `context + k * spacing`.
        """
        parts = [taps(features[name]) for name, taps in zip(self.widths, self.taps, strict=True)]
        joined, levels = (torch.cat(p, dim=2).transpose(1, 2) for p in zip(*parts, strict=True))
        logits = torch.stack([network(joined) for network in self.networks], dim=1)
        outputs = torch.cat([logits, self.contour(levels)[:, :, None]], dim=2)
        return outputs.permute(0, 3, 1, 2).float()

    def follow(self, features: Mapping[str, Iterable[np.ndarray]]) -> np.ndarray:
        """Burst probability and contour (frames, attributes, 2) of a recording, before smoothing.

        Each input's frames come in stretches of any size, so memory stays bounded.
        """
        streams = [_with_context(features[name], self.context) for name in self.widths]
        stretches = (dict(zip(self.widths, s, strict=True)) for s in zip(*streams, strict=True))
        return np.concatenate([self._every_frame(stretch) for stretch in stretches])

    @torch.no_grad()
    def _every_frame(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        spacing = self.shape.spacing
        frames = len(next(iter(features.values()))) - 2 * self.context
        tensors = {n: torch.from_numpy(f).to(self.threshold.device) for n, f in features.items()}
        outputs = self.threshold.new_empty(frames, len(self.networks), 3)
        for phase in range(min(spacing, frames)):
            length = (len(range(phase, frames, spacing)) + 2 * self.shape.reach) * spacing
            stretch = {name: f[None, phase : phase + length] for name, f in tensors.items()}
            outputs[phase::spacing] = self(stretch)[0]
        mean, std = self.contour_scale.T
        probability = outputs[..., :2].softmax(dim=2)[..., 1]
        return torch.stack([probability, outputs[..., 2] * std + mean], dim=2).cpu().numpy()

    def decide(self, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Probability, burst and contour, each (frames, attributes), of a whole recording."""
        sizes = enumerate(self.smoothing.tolist())
        smooth = np.stack([uniform_filter1d(outputs[:, a], size, axis=0) for a, size in sizes], 1)
        probability = smooth[..., 0].clip(0, 1)
        return probability, probability >= self.threshold.cpu().numpy(), smooth[..., 1]


def frame_table(
    attributes: Sequence[str], probability: np.ndarray, burst: np.ndarray, contour: np.ndarray
) -> pd.DataFrame:
    """What `decide` gives, as a row for each attribute and frame."""
    frames = len(burst)
    return pd.DataFrame(
        {
            "attribute": np.repeat(attributes, frames),
            "time": np.tile(np.arange(frames) / FRAME_RATE, len(attributes)),
            "probability": probability.T.ravel(),
            "burst_pred": burst.T.ravel().astype(np.int8),
            "contour_pred": contour.T.ravel(),
        }
    )


def _with_context(stretches: Iterable[np.ndarray], context: int) -> Iterator[np.ndarray]:
    """Frames as (context + STRETCH + context, width). Past either end the nearest frame is held."""
    waiting = None
    for stretch in stretches:
        flat = stretch.reshape(len(stretch), -1)
        waiting = np.vstack([flat[:1].repeat(context, 0) if waiting is None else waiting, flat])
        while len(waiting) > STRETCH + 2 * context:
            yield waiting[: STRETCH + 2 * context]
            waiting = waiting[STRETCH:]
    assert waiting is not None
    waiting = np.vstack([waiting, waiting[-1:].repeat(context, 0)])
    for start in range(0, len(waiting) - 2 * context, STRETCH):
        yield waiting[start : start + STRETCH + 2 * context]
