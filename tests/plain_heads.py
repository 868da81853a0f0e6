"""The papers' networks written as the papers describe them, to test and time ours against."""

import torch
from torch.nn import functional


def windowed_logits(network, windows):
    """A `BurstNetwork`'s weights on windows (frames, width, taps), each on its own."""
    hidden = windows
    if kernels := network.shape.kernels:
        length = windows.shape[2] - max(kernels) + 1
        fused = []
        for layer in network.fusion:
            full = layer(windows)
            fused.append(full.narrow(2, (full.shape[2] - length) // 2, length))
        hidden = network.second(network.dropout(torch.cat(fused, dim=1).relu())).relu()
        hidden = network.dropout(functional.max_pool1d(hidden, 2))
    hidden = hidden.flatten(1)
    for layer in (network.dense, network.narrow):
        hidden = functional.linear(hidden, layer.weight.flatten(1), layer.bias).relu()
    return functional.linear(hidden, network.burst.weight.flatten(1), network.burst.bias)


def self_relation(attention, frames):
    """Equations 1 to 4 of the SRA-TA paper, for one clip's frames (frames, width)."""
    alpha = attention.salience(frames).sigmoid()
    whole = (alpha * frames).sum(dim=0) / alpha.sum()
    pairs = torch.cat([frames, whole.expand_as(frames)], dim=1)
    weights = alpha * attention.relation(pairs).sigmoid()
    return (weights * pairs).sum(dim=0) / weights.sum()
