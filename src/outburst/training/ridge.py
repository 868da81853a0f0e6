"""Ridge regression with its penalty chosen by cross-validation over the training speakers."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

PENALTIES = (0.01, 0.1, 0.4, 1.5, 4.0, 12.0, 40.0)  # for each column, so that width does not matter
CHUNK = 4096

Rows = Callable[[Tensor], Tensor]
"""From row numbers to their standardised features. The whole matrix is never copied."""


@dataclass(frozen=True)
class Ridge:
    weights: Tensor
    """(columns, outputs), fitted on all rows."""
    held_out: Tensor
    """(rows, outputs): each row's prediction by a fit that did not see its fold."""


def fit_ridge(read: Rows, rows: Tensor, truth: Tensor, fold: Tensor, sizes: list[int]) -> Ridge:
    """Fit centred `truth` (rows, outputs). Each target, of `sizes` outputs, has its own penalty."""
    columns = read(rows[:1]).shape[1]
    solver = (_Dual if len(rows) < columns else _Primal)(read, rows, truth)
    held_out = torch.zeros(len(PENALTIES), *truth.shape)
    for number in fold.unique():
        held_out[:, fold == number] = solver.predict(fold == number)
    errors = (held_out - truth).square().sum(dim=1).split(sizes, dim=1)
    best = torch.stack([error.sum(dim=1).argmin() for error in errors])
    best = best.repeat_interleave(torch.tensor(sizes))
    weights = torch.zeros(columns, truth.shape[1])
    for index in best.unique():
        weights[:, best == index] = solver.weights(PENALTIES[index])[:, best == index]
    return Ridge(weights, held_out[best, :, torch.arange(len(best))].T)


def _solve(gram: Tensor, right: Tensor, penalty: float) -> Tensor:
    gram = gram.clone()
    gram.diagonal().add_(penalty)
    return torch.cholesky_solve(right, torch.linalg.cholesky(gram))


class _Dual:
    """For fewer rows than columns."""

    def __init__(self, read: Rows, rows: Tensor, truth: Tensor) -> None:
        self.features, self.truth = read(rows), truth
        self.gram = self.features @ self.features.T / self.features.shape[1]

    def predict(self, out: Tensor) -> Tensor:
        inner, across = self.gram[~out][:, ~out], self.gram[out][:, ~out]
        return torch.stack([across @ _solve(inner, self.truth[~out], p) for p in PENALTIES])

    def weights(self, penalty: float) -> Tensor:
        return self.features.T @ _solve(self.gram, self.truth, penalty) / self.features.shape[1]


class _Primal:
    """For more rows than columns, in time that grows in proportion to the rows."""

    def __init__(self, read: Rows, rows: Tensor, truth: Tensor) -> None:
        self.read, self.rows, self.truth = read, rows, truth
        self.gram, self.right = self._sums(torch.ones(len(rows), dtype=torch.bool))

    def _sums(self, chosen: Tensor) -> tuple[Tensor, Tensor]:
        gram = right = torch.zeros(())
        for chunk in chosen.nonzero()[:, 0].split(CHUNK):
            features = self.read(self.rows[chunk])
            scaled = features.T / features.shape[1]
            gram, right = gram + scaled @ features, right + scaled @ self.truth[chunk]
        return gram, right

    def predict(self, out: Tensor) -> Tensor:
        gram, right = self._sums(out)
        gram, right = self.gram - gram, self.right - right
        weights = torch.stack([_solve(gram, right, penalty) for penalty in PENALTIES])
        return torch.cat([self.read(c) @ weights for c in self.rows[out].split(CHUNK)], dim=1)

    def weights(self, penalty: float) -> Tensor:
        return _solve(self.gram, self.right, penalty)
