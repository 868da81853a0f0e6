"""Weighing the network against the linear model on validation clips."""

import torch
from torch import Tensor
from torch.nn import functional

from outburst.tasks.clips.linear import best_scale

SHARES = torch.linspace(0, 1, 21)
DOUBT = 4  # one speaker's clips are far from independent, so their evidence is discounted


def blend_weights(network: Tensor, linear: Tensor, truth: Tensor, *, both: bool) -> Tensor:
    """The two models' weights (2,) for one target, from their raw outputs (clips, outputs).

    Every share is weighed by its likelihood, so a small validation set gives an even blend.
    """
    rated = ~truth.isnan()
    network, linear, truth = network[rated], linear[rated], truth[rated]
    numeric = network.shape[1] == 1
    if len(truth) < 2:
        return torch.tensor([0.5, 0.5] if both else [1.0, 0.0])
    # With few clips, all of them right, the best scale would be certainty.
    trust = len(truth) / (len(truth) + 20)
    scale = 1.0 if numeric else float(best_scale(network, truth.long())) ** trust
    if not both:
        return torch.tensor([scale, 0.0])

    mixes = [share * scale * network + (1 - share) * linear for share in SHARES]
    if numeric:
        losses = [((mix[:, 0] - truth).square().mean() + 1e-9).log() / 2 for mix in mixes]
    else:
        losses = [functional.cross_entropy(mix, truth.long()) for mix in mixes]
    share = float((-torch.stack(losses) * len(truth) / DOUBT).softmax(dim=0) @ SHARES)
    return torch.tensor([share * scale, 1 - share])
