"""The one training loop: Adam, the rate halved on a plateau, and early stopping."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from outburst.base.errors import OutburstError
from outburst.features.hardware import has_bfloat16
from outburst.training.adam import Adam
from outburst.training.settings import Train

Validate = Callable[[], tuple[float, float]]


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
    validate: Validate | None,
    rate_of: Callable[[str], float] = lambda name: 1.0,
) -> list[Epoch]:
    """Train `network`, and leave it in eval mode with the weights of its best epoch.

    `losses` yields each batch's loss for one epoch; `validate` gives the validation loss and
    score, and without it the last epoch is kept. `rate_of` scales a parameter's rate, by its name.
    """
    by_rate: dict[float, list[nn.Parameter]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            by_rate.setdefault(rate_of(name), []).append(parameter)
    optimisers = {rate: Adam(group, settings.weight_decay) for rate, group in by_rate.items()}
    # The parameters themselves and no aliases, as cuDNN moves a GRU's weights to new memory.
    live = [t for t in network.state_dict(keep_vars=True).values() if t.is_floating_point()]
    average = [tensor.detach().clone() for tensor in live]

    history: list[Epoch] = []
    best, best_loss, waited, steps, lr = {}, math.inf, 0, 0, settings.lr
    for epoch in range(1, settings.epochs + 1):
        network.train()
        seen = []
        for loss in _under_autocast(iter(losses()), live[0].device):
            loss.backward()
            for rate, optimiser in optimisers.items():
                optimiser.step(lr * rate)
            seen.append(loss.detach())
            steps += 1
            if settings.average_weights:
                # The average spans about the last fifth of training, however long that is.
                with torch.no_grad():
                    torch._foreach_lerp_(average, live, 5 / (steps + 4))

        network.eval()
        trained = copy.deepcopy(network.state_dict())
        with torch.no_grad(), _autocast(live[0].device):
            if settings.average_weights:
                torch._foreach_copy_(live, average)
            val_loss, val_score = validate() if validate else (1 / epoch, math.nan)
        train_loss = float(torch.stack(seen).mean())
        if not math.isfinite(train_loss + val_loss):
            raise OutburstError(
                f"The loss became NaN or infinite in epoch {epoch}, so no model was kept. "
                f"Lower train.lr, which is {settings.lr:g}."
            )
        history.append(Epoch(epoch, train_loss, val_loss, val_score, lr))

        waited = 0 if val_loss < best_loss * (1 - 1e-3) else waited + 1
        if val_loss < best_loss:
            best, best_loss = copy.deepcopy(network.state_dict()), val_loss
        if waited >= settings.patience:
            break
        if waited and waited % 2 == 0:
            lr /= 2
        network.load_state_dict(trained)
    network.load_state_dict(best)
    return history


def _under_autocast(losses: Iterator[Tensor], device: torch.device) -> Iterator[Tensor]:
    # Entered anew for each batch, because autocast keeps its copies of the weights until it exits.
    while True:
        with _autocast(device):
            loss = next(losses, None)
        if loss is None:
            return
        yield loss


def _autocast(device: torch.device) -> torch.autocast:
    """Gradients need few digits, so products use bfloat16 where the hardware has it."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))
