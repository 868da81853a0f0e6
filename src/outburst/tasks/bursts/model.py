"""The bursts model: from features to each attribute's burst probability and contour."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from outburst.audio import FRAME_RATE
from outburst.heads.dropout import Dropout
from outburst.heads.scaling import Standardise
from outburst.scores.delta_rule import BurstRule
from outburst.tasks.bursts.kfdcnn import SHAPES, BurstNetwork
from outburst.tasks.bursts.plain_contour import PlainContour, smoothed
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
        self.dropout = Dropout(settings.feature_dropout * self.wide)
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
        # A feature is dropped for a whole sequence, so that none seems to change.
        kept = taps * self.dropout(torch.ones_like(taps[:, :1])) if self.training else taps
        return self.project(kept), self.level(taps).tanh()


class BurstsModel(nn.Module):
    def __init__(
        self, widths: Mapping[str, int], attributes: int, settings: BurstsHead, rule: BurstRule
    ) -> None:
        super().__init__()
        self.settings = settings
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
        self.plain: PlainContour | None = None
        if settings.with_linear:
            self.plain = PlainContour(sum(widths.values()), attributes, rule)
            self.plain_share: Tensor
            self.register_buffer("plain_share", torch.full((attributes,), 0.5))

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
        joined, levels = (torch.cat(p, dim=2).mT for p in zip(*parts, strict=True))
        logits = torch.stack([network(joined) for network in self.networks], dim=1)
        outputs = torch.cat([logits, self.contour(levels)[:, :, None]], dim=2)
        return outputs.permute(0, 3, 1, 2).float()

    @torch.no_grad()
    def follow(self, features: Mapping[str, Iterable[np.ndarray]]) -> Tensor:
        """`every_frame` of a whole recording, whose frames come in stretches of any size."""
        streams = [_with_context(features[name], self.context) for name in self.widths]
        device = self.threshold.device
        stretches = (
            [torch.from_numpy(f).to(device) for f in s] for s in zip(*streams, strict=True)
        )
        return torch.cat([self.every_frame(stretch) for stretch in stretches])

    def every_frame(self, features: Sequence[Tensor]) -> Tensor:
        """From each input's frames, with `context` more on each side, to (frames, attributes, 3).

        The three are the network's burst probability and contour, and the plain contour's level.
        """
        spacing, context = self.shape.spacing, self.context
        frames = features[0].shape[0] - 2 * context
        length = ((frames + spacing - 1) // spacing + 2 * self.shape.reach) * spacing
        padded = [functional.pad(each.float(), (0, 0, 0, spacing)) for each in features]
        phases = [
            self({n: f[None, at : at + length] for n, f in zip(self.widths, padded, strict=True)})
            for at in range(spacing)
        ]
        outputs = torch.stack(phases, dim=2)[0].flatten(0, 1)[:frames]
        mean, std = self.contour_scale.T
        level = contour = outputs[..., 2] * std + mean
        if self.plain:
            level = self.plain.linear(torch.cat(padded, dim=1)[context : context + frames])
        return torch.stack([outputs[..., :2].softmax(dim=2)[..., 1], contour, level], dim=2)

    def decide(self, outputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Probability, burst and contour, each (frames, attributes), of a whole recording."""
        sizes = enumerate(self.smoothing.tolist())
        smooth = torch.stack([smoothed(outputs[:, a, :2], size) for a, size in sizes], dim=1)
        if self.plain:
            plain = torch.stack(self.plain(outputs[..., 2]), dim=2)
            smooth = smooth + self.plain_share[:, None] * (plain - smooth)
        probability = smooth[..., 0].clamp(0, 1)
        return probability, probability >= self.threshold, smooth[..., 1]


def frame_table(attributes: Sequence[str], *decided: Any) -> pd.DataFrame:
    """What `decide` gives, as a row for each attribute and frame."""
    probability, burst, contour = (torch.as_tensor(each).cpu().numpy() for each in decided)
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
