"""Several GRUs stepped together, with their gradient worked out by hand.

On a CPU, `nn.GRU` records dozens of small operations a step. GRU_FIGURE
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


def run_grus(grus: Sequence[Any], inputs: Sequence[Tensor]) -> list[Tensor]:
    """What each one-layer `nn.GRU` gives for its input (steps, clips, width)."""
    pairs = list(zip(grus, inputs, strict=True))
    if inputs[0].is_cuda or torch.jit.is_tracing():
        with torch.autocast("cuda", enabled=False):  # small gradients vanish in half precision
            return [gru(steps.float())[0] for gru, steps in pairs]
    gates = [functional.linear(steps, gru.weight_ih_l0, gru.bias_ih_l0) for gru, steps in pairs]
    weight = torch.stack([gru.weight_hh_l0 for gru in grus])
    bias = torch.stack([gru.bias_hh_l0 for gru in grus])[:, None]
    given = torch.stack(gates, dim=1)
    return list(_Recurrence.apply(given, weight.to(given.dtype), bias.to(given.dtype)).unbind(1))


class _Recurrence(torch.autograd.Function):
    """From the inputs' share of the gates (steps, grus, clips, 3 * hidden) to the states."""

    @staticmethod
    def forward(ctx: Any, given: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        size = weight.shape[2]
        states = given.new_zeros(len(given) + 1, *given.shape[1:3], size)
        recurrent, turned = torch.empty_like(given), weight.mT.contiguous()
        switches, news = (part.clone() for part in given.split(2 * size, dim=3))
        views = (recurrent, *recurrent.split(2 * size, 3), switches, *switches.chunk(2, 3), news)
        for state, after, own, own_switches, own_new, both, reset, update, new in zip(
            states[:-1], states[1:], *views, strict=True
        ):
            torch.baddbmm(bias, state, turned, out=own)
            both.add_(own_switches).sigmoid_()
            torch.lerp(new.addcmul_(reset, own_new).tanh_(), state, update, out=after)
        ctx.save_for_backward(weight, states, switches, news, recurrent[..., 2 * size :])
        return states[1:].clone()

    @staticmethod
    def backward(ctx: Any, from_above: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        weight, states, switches, news, own_new = ctx.saved_tensors
        reset, update = switches.chunk(2, dim=3)
        # How a state moves with each gate before its squashing; known for all steps at once.
        by_new = (1 - update) * (1 - news * news)
        by_own_new = by_new * reset
        by_update = (states[:-1] - news) * update * (1 - update)
        gates = torch.stack([by_own_new * own_new * (1 - reset), by_update, by_own_new], dim=3)
        total, flat = from_above.clone(memory_format=torch.contiguous_format), gates.flatten(3)
        carried = torch.zeros_like(total[0])
        steps = zip(total, total[:, :, :, None], gates, flat, update, strict=True)
        for state, by_gate, gate, joined, kept in reversed(list(steps)):
            state.add_(carried)
            gate.mul_(by_gate)
            carried = (state * kept).baddbmm_(joined, weight)
        rows, before = (each.transpose(0, 1).flatten(1, 2) for each in (flat, states[:-1]))
        to_weight, to_bias = rows.mT @ before, rows.sum(dim=1, keepdim=True)
        return torch.cat([flat[..., : -news.shape[3]], total * by_new], dim=3), to_weight, to_bias
