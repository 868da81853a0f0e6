"""Telling when a sound is unlike the training data."""

import torch
from torch import Tensor, nn

MOST_DIRECTIONS = 256
USUAL_SHARE = 0.975


class OutOfDistribution(nn.Module):
    """How much of a vector lies outside the main directions of the training vectors.

    The unit is the share that 2.5% of the validation vectors exceed.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.directions: Tensor
        self.unit: Tensor
        self.register_buffer("directions", torch.zeros(width, min(MOST_DIRECTIONS, width // 2)))
        self.register_buffer("unit", torch.ones(()))

    def learn(self, training: Tensor, validation: Tensor) -> None:
        count = min(self.directions.shape[1], len(training) // 4)
        directions = torch.linalg.eigh((training.T @ training).double())[1].flip(1)
        self.directions[:, :count] = directions[:, :count]
        self.unit.copy_(self(validation).quantile(USUAL_SHARE, interpolation="higher") + 1e-6)

    def forward(self, vectors: Tensor) -> Tensor:
        outside = vectors - vectors @ self.directions @ self.directions.T
        return outside.norm(dim=1) / (vectors.norm(dim=1) + 1e-6) / self.unit
