"""The papers' losses."""

import torch
from torch import Tensor
from torch.nn import functional


def ccc_loss(guess: Tensor, truth: Tensor) -> Tensor:
    """One minus Lin's CCC for each column of (cases, targets). NaN in `truth` is unrated.

    A column with fewer than two ratings has a loss of 0.
    """
    rated = ~truth.isnan()
    count = rated.sum(dim=0)
    weights = rated / count.clamp(min=1)
    truth = truth.nan_to_num()
    guess_mean, truth_mean = (weights * guess).sum(dim=0), (weights * truth).sum(dim=0)
    guess, truth = guess - guess_mean, truth - truth_mean
    apart = (weights * (guess**2 + truth**2)).sum(dim=0) + (guess_mean - truth_mean) ** 2
    return (1 - 2 * (weights * guess * truth).sum(dim=0) / (apart + 1e-8)) * (count > 1)


def class_loss(logits: Tensor, truth: Tensor, weights: Tensor, smoothing: float = 0) -> Tensor:
    """Cross-entropy of `logits` (cases, classes) under class `weights`. NaN is unrated."""
    rated = ~truth.isnan()
    classes = truth.nan_to_num().long()
    each = weights[classes] * rated
    losses = functional.cross_entropy(logits, classes, reduction="none", label_smoothing=smoothing)
    return (each * losses).sum() / each.sum().clamp(min=1e-8)


def inverse_frequencies(truth: Tensor, classes: int) -> Tensor:
    """Equation 5 of the KFDCNN paper. A class that never occurs has weight 0."""
    counts = torch.bincount(truth[~truth.isnan()].long(), minlength=classes).float()
    return torch.where(counts > 0, counts.sum() / counts, 0)
