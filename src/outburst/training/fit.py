"""The one training loop: Adam, the rate halved on a plateau, and early stopping."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from outburst.errors import OutburstError
from outburst.training.settings import Train


@dataclass(frozen=True)
class Epoch:
    epoch: int
    train_loss: float
    val_loss: float
    val_score: float
    lr: float


def fit(
    network: nn.Module,
    settings: Train,
    *,
    losses: Callable[[], Iterable[Tensor]],
    validate: Callable[[], tuple[float, float]],
    rate_of: Callable[[str], float] = lambda name: 1.0,
) -> list[Epoch]:
    """Train `network`, and leave it in eval mode with the weights of its best epoch.

    `losses` yields each batch's loss for one epoch; `validate` gives the validation loss and
    score. `rate_of` scales the learning rate of a parameter, by its name.
    """
    by_rate: dict[float, list[nn.Parameter]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            by_rate.setdefault(rate_of(name), []).append(parameter)
    groups = [{"params": group, "lr": settings.lr * rate} for rate, group in by_rate.items()]
    optimiser = torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=True)
    live = [t for t in network.state_dict().values() if t.is_floating_point()]
    average = [tensor.clone() for tensor in live]

    history: list[Epoch] = []
    best, best_loss, waited, steps, halvings = {}, math.inf, 0, 0, 0
    for epoch in range(1, settings.epochs + 1):
        network.train()
        seen = []
        with _coarse_products():
            for loss in losses():
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                seen.append(loss.detach())
                steps += 1
                if settings.average_weights:
                    # The average spans about the last fifth of training, however long that is.
                    torch._foreach_lerp_(average, live, 5 / (steps + 4))

        network.eval()
        trained = copy.deepcopy(network.state_dict())
        if settings.average_weights:
            torch._foreach_copy_(live, average)
        with torch.no_grad():
            val_loss, val_score = validate()
        train_loss = float(torch.stack(seen).mean())
        if not math.isfinite(train_loss + val_loss):
            raise OutburstError(
                f"The loss became NaN or infinite in epoch {epoch}, so no model was kept. "
                f"Lower train.lr, which is {settings.lr:g}."
            )
        history.append(Epoch(epoch, train_loss, val_loss, val_score, settings.lr / 2**halvings))

        waited = 0 if val_loss < best_loss * (1 - 1e-3) else waited + 1
        if val_loss < best_loss:
            best, best_loss = copy.deepcopy(network.state_dict()), val_loss
        if waited >= settings.patience:
            break
        if waited and waited % 2 == 0:
            halvings += 1
            for group in optimiser.param_groups:
                group["lr"] /= 2
        network.load_state_dict(trained)
    network.load_state_dict(best)
    return history


@contextmanager
def _coarse_products() -> Iterator[None]:
    """Gradients need few digits, so products may use bfloat16 or TF32 where the hardware can."""
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)
