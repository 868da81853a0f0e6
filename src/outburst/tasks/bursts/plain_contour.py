"""The delta rule on a linearly predicted contour: the baseline, and half of the `fast` recipe."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from outburst.audio import FRAME_RATE
from outburst.scores.delta_rule import BurstRule, slope_weights

SHARPNESS = 4


def smoothed(values: Tensor, size: int) -> Tensor:
    """The mean of `values` (frames, ...) over an odd `size`, mirrored at the ends."""
    frames = values.shape[0]
    places = (torch.arange(frames + size - 1, device=values.device) - size // 2) % (2 * frames)
    mirrored = values[torch.minimum(places, 2 * frames - 1 - places)]
    means = functional.avg_pool1d(
        mirrored.reshape(1, mirrored.shape[0], -1).transpose(1, 2), size, 1
    )
    return means[0].T.reshape(values.shape)


class PlainContour(nn.Module):
    smoothing: Tensor
    threshold: Tensor
    """The steepness at which a burst is as likely as not."""
    slope: Tensor

    def __init__(self, width: int, attributes: int, rule: BurstRule) -> None:
        super().__init__()
        self.linear = nn.Linear(width, attributes).requires_grad_(False)
        self.register_buffer("smoothing", torch.ones(attributes, dtype=torch.long))
        self.register_buffer("threshold", torch.ones(attributes))
        slope = torch.tensor(slope_weights(rule.delta_reach)).float()
        self.register_buffer("slope", slope, persistent=False)
        self.widen = rule.widen_reach

    def steepness(self, contour: Tensor, smoothing: int) -> Tensor:
        reach = len(self.slope) // 2
        held = functional.pad(smoothed(contour, smoothing)[None, None], (reach, reach), "replicate")
        slopes = functional.conv1d(held, self.slope[None, None]).abs()
        return functional.max_pool1d(slopes, 2 * self.widen + 1, 1, self.widen)[0, 0]

    def forward(self, levels: Tensor) -> tuple[Tensor, Tensor]:
        """From the linear layer's outputs (frames, attributes) to burst probability and contour."""
        contour = smoothed(levels, FRAME_RATE)
        sizes = enumerate(self.smoothing.tolist())
        steepness = torch.stack([self.steepness(contour[:, a], size) for a, size in sizes], dim=1)
        return 1 - 1 / (1 + (steepness / self.threshold) ** SHARPNESS), contour
