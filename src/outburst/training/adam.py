"""AdamW by torch's own function. Its class imports the compiler, which adds 1.3 s to a process."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw


class Adam:
    def __init__(self, parameters: Sequence[nn.Parameter], weight_decay: float) -> None:
        self.weight_decay = weight_decay
        self.states = [
            (each, torch.zeros_like(each), torch.zeros_like(each), each.new_zeros(()))
            for each in parameters
        ]

    @torch.no_grad()
    def step(self, lr: float) -> None:
        """Apply the parameters' gradients, and clear them."""
        if not (used := [state for state in self.states if state[0].grad is not None]):
            return
        parameters, means, squares, steps = map(list, zip(*used, strict=True))
        gradients: list[Tensor] = [each.grad for each in parameters]
        adamw(
            *(parameters, gradients, means, squares, [], steps),
            fused=True,
            lr=lr,
            weight_decay=self.weight_decay,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )
        for each in parameters:
            each.grad = None
