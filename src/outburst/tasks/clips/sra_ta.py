"""The SRA-TA network: self-relation attention, temporal awareness and the towers."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from outburst.heads.batch import Batch, Frames
from outburst.heads.clips_network import ClipsNetwork
from outburst.heads.dropout import Dropout
from outburst.heads.inputs import Input
from outburst.tasks.clips.settings import ClipsHead

MOST_HIDDEN = 256


def masked_mean(frames: Tensor, weights: Tensor) -> Tensor:
    """The mean of `frames` (clips, frames, width) under `weights` (clips, frames)."""
    weights = weights.to(frames.dtype)
    return (weights[:, None] @ frames)[:, 0] / weights.sum(dim=1, keepdim=True).clamp(min=1e-20)


class SelfRelationAttention(nn.Module):
    """Equations 1 to 4 of the paper: (clips, frames, width) to (clips, 2 * width)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.salience = nn.Linear(width, 1, bias=False)
        self.relation = nn.Linear(2 * width, 1, bias=False)

    def attend(self, frames: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Each frame's weight, alpha times beta, and the global feature."""
        # Padding gets no weight, so a clip scores the same in any batch.
        alpha = self.salience(frames)[..., 0].sigmoid() * mask
        whole = masked_mean(frames, alpha)
        # The product with [frame : whole] in two halves, so that the pair is never built.
        own, shared = self.relation.weight[0].chunk(2)
        beta = (frames @ own + (whole @ shared)[:, None]).sigmoid()
        return alpha * beta, whole

    def forward(self, frames: Tensor, mask: Tensor) -> Tensor:
        weights, whole = self.attend(frames, mask)
        return torch.cat([masked_mean(frames, weights), whole], dim=1)


class TemporalAwareness(nn.Module):
    """A bidirectional GRU and its mean over time: (clips, frames, width) to (clips, 2 * hidden)."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.onward = nn.GRU(width, hidden)
        self.backward = nn.GRU(width, hidden)

    def forward(self, frames: Tensor, mask: Tensor) -> Tensor:
        # Each clip is turned round within its own length, so neither GRU meets padding before
        # sound. That equals a packed sequence, and is several times faster to train on a CPU.
        steps = torch.arange(frames.shape[1], device=frames.device)
        turned = (mask.sum(dim=1, keepdim=True) - 1 - steps).clamp(min=0)
        reverse = frames.gather(1, turned[..., None].expand_as(frames))
        # Small gradients vanish in half precision.
        with torch.autocast(frames.device.type, enabled=False):
            each = ((self.onward, frames), (self.backward, reverse))
            states = [gru(inputs.transpose(0, 1).float())[0] for gru, inputs in each]
        return masked_mean(torch.cat(states, dim=2).transpose(0, 1), mask)


class Towers(nn.Module):
    """A tower for each target, all run as one batched product.

    A block is batch norm, leaky ReLU and a linear layer; the first has no ReLU.
    """

    def __init__(
        self, inputs: int, widths: Sequence[int], outputs: Sequence[int], dropout: float
    ) -> None:
        super().__init__()
        self.count = len(outputs)
        sizes = [*widths, max(outputs)]
        # The towers share their input, so they share its statistics too.
        self.first = nn.Sequential(
            nn.BatchNorm1d(inputs), Dropout(dropout), nn.Linear(inputs, self.count * sizes[0])
        )
        self.norms = nn.ModuleList(nn.BatchNorm1d(self.count * size) for size in widths)
        self.weights = nn.ParameterList(
            torch.empty(self.count, before, after).uniform_(-(before**-0.5), before**-0.5)
            for before, after in zip(widths, sizes[1:], strict=True)
        )
        self.biases = nn.ParameterList(torch.zeros(self.count, 1, size) for size in sizes[1:])
        used = torch.arange(max(outputs)) < torch.tensor(outputs)[:, None]
        self.used: Tensor
        self.register_buffer("used", used.flatten().nonzero()[:, 0], persistent=False)

    def forward(self, vectors: Tensor) -> Tensor:
        hidden = self.first(vectors)  # (clips, towers * width)
        for norm, weight, bias in zip(self.norms, self.weights, self.biases, strict=True):
            hidden = functional.leaky_relu(norm(hidden))
            by_tower = hidden.unflatten(1, (self.count, -1)).transpose(0, 1)
            hidden = torch.baddbmm(bias, by_tower, weight).transpose(0, 1).flatten(1)
        return hidden[:, self.used]


class _Branch(nn.Module):
    """From one extractor's frames to a vector."""

    def __init__(self, shape: Input, settings: ClipsHead) -> None:
        super().__init__()
        width = settings.width or shape.size
        hidden = min(width // 2, MOST_HIDDEN)
        self.dropout = Dropout(settings.dropout)
        self.project: nn.Module = nn.Identity()
        if settings.width:
            self.project = nn.Sequential(nn.Linear(shape.size, width), nn.GELU())
        attends, follows = (shape.sequence and on for on in (settings.attention, settings.temporal))
        self.attention = SelfRelationAttention(width) if attends else None
        self.temporal = TemporalAwareness(width, hidden) if follows else None
        self.size = (2 * width * attends + 2 * hidden * follows) or width

    def forward(self, frames: Frames) -> Tensor:
        values = frames.values
        if self.training and self.dropout.dropped:
            # A feature is dropped for a whole window: frames are too alike to drop one by one.
            values = values * self.dropout(torch.ones_like(values[:, :1]))
        values = self.project(values)
        parts = [part(values, frames.mask) for part in (self.attention, self.temporal) if part]
        return torch.cat(parts, dim=1) if parts else masked_mean(values, frames.mask)


class SraTa(ClipsNetwork):
    def __init__(
        self, inputs: Mapping[str, Input], outputs: Sequence[int], settings: ClipsHead
    ) -> None:
        super().__init__(inputs, outputs, settings)
        self.names = list(inputs)
        branches = [_Branch(shape, settings) for shape in inputs.values()]
        self.branches: Any = nn.ModuleList(branches)
        joined = sum(branch.size for branch in branches)
        self.towers = Towers(joined, settings.towers, outputs, settings.dropout)

    def forward(self, batch: Batch) -> Tensor:
        branches = zip(self.names, self.branches, strict=True)
        return self.towers(torch.cat([branch(batch[name]) for name, branch in branches], dim=1))

    def attention(self, batch: Batch) -> Tensor | None:
        for name, branch in zip(self.names, self.branches, strict=True):
            if branch.attention:
                frames = batch[name]
                return branch.attention.attend(branch.project(frames.values), frames.mask)[0]
        return None
