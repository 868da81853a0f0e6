"""The network that reads a window's features: SRA-TA, or a user's own."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from outburst.heads.batch import Batch, Frames, Input
from outburst.heads.dropout import Dropout
from outburst.heads.settings import ClipsHead
from outburst.heads.sra_ta import SelfRelationAttention, TemporalAwareness, Towers, masked_mean

MOST_HIDDEN = 256


class ClipsNetwork(nn.Module):
    """The base of a clips network, from standardised features to (windows, sum(outputs)).

    A numeric target has one output, in standard deviations; a class target has a logit a class.
    """

    def __init__(
        self, inputs: Mapping[str, Input], outputs: Sequence[int], settings: ClipsHead
    ) -> None:
        super().__init__()

    def forward(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def attention(self, batch: Batch) -> Tensor | None:
        """The weight (windows, frames) given to each frame, for the report."""
        return None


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
