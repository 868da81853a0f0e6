"""Ridge regression with its penalty chosen by cross-validation over the training speakers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce
from operator import add

import torch
from scipy import linalg
from torch import Tensor

PENALTIES = (0.01, 0.1, 0.4, 1.5, 4.0, 12.0, 40.0)  # for each column, so that width does not matter
CHUNK = 4096
INNER_FOLDS = 4
ENOUGH_TO_JUDGE = 1000

Rows = Callable[[Tensor], Tensor]
"""From row numbers to their standardised features. The whole matrix is never copied."""
Predict = Callable[[float], Tensor]
"""From a penalty to the predictions for the rows that were left out."""


@dataclass(frozen=True)
class Ridge:
    weights: Tensor
    """(columns, outputs), fitted on all rows."""
    held_out: Tensor
    """(rows, outputs): each row's prediction by a fit that did not see its fold."""


def fit_ridge(
    read: Rows,
    rows: Tensor,
    truth: Tensor,
    fold: Tensor,
    sizes: list[int],
    row_weights: Tensor | None = None,
) -> Ridge:
    """Fit centred `truth` (rows, outputs). Each target, of `sizes` outputs, has its own penalty."""
    if row_weights is not None and (row_weights != 1).any():
        roots, numbers = row_weights.sqrt()[:, None], torch.arange(len(rows))
        ridge = fit_ridge(lambda n: read(rows[n]) * roots[n], numbers, truth * roots, fold, sizes)
        return Ridge(ridge.weights, ridge.held_out / roots)
    columns = read(rows[:1]).shape[1]
    solver = _Dual(read, rows, truth) if len(rows) < columns else _Primal(read, rows, truth, fold)
    outs = [fold == number for number in fold.unique()]
    folds = [cache(solver.leaving_out(out)) for out in outs]
    # One large fold tells the best penalty as well as all do.
    judges = 1 if outs[0].sum() >= ENOUGH_TO_JUDGE else len(outs)
    errors: dict[int, Tensor] = {}
    waiting = {len(PENALTIES) // 2 + (judges == 1)}
    # The error has one dip, so the search ends once each target's best has both neighbours tried.
    while waiting:
        for index in waiting:
            judged = zip(folds[:judges], outs, strict=False)
            misses = torch.cat([predict(PENALTIES[index]) - truth[out] for predict, out in judged])
            errors[index] = misses.square().sum(dim=0)
        tried = sorted(errors)
        by_target = torch.stack([errors[index] for index in tried]).split(sizes, dim=1)
        bests = [tried[int(own.sum(dim=1).argmin())] for own in by_target]
        beside = {best + step for best in bests for step in (-1, 1)}
        waiting = beside.intersection(range(len(PENALTIES))) - set(tried)
    best = torch.tensor(bests).repeat_interleave(torch.tensor(sizes))
    place = torch.argsort(torch.argsort(fold, stable=True))
    weights, held_out = torch.zeros(columns, truth.shape[1]), torch.zeros_like(truth)
    for index in set(bests):
        penalty, own = PENALTIES[index], best == index
        weights[:, own] = solver.weights(penalty)[:, own]
        held_out[:, own] = torch.cat([predict(penalty) for predict in folds])[place][:, own]
    return Ridge(weights, held_out)


def _gram(features: Tensor, columns: int) -> Tensor:
    # NumPy computes only one half of a symmetric product.
    array = features.numpy()
    return torch.from_numpy(array @ array.T).div_(columns)


def _solve(gram: Tensor, right: Tensor, penalty: float) -> Tensor:
    gram = gram.clone()
    gram.diagonal().add_(penalty)
    factor = linalg.cho_factor(gram.numpy().T, lower=True, overwrite_a=True, check_finite=False)
    return torch.from_numpy(linalg.cho_solve(factor, right.numpy(), check_finite=False))


class _Dual:
    """For fewer rows than columns."""

    def __init__(self, read: Rows, rows: Tensor, truth: Tensor) -> None:
        self.features, self.truth = read(rows), truth
        self.gram = _gram(self.features, self.features.shape[1])

    def leaving_out(self, out: Tensor) -> Predict:
        inner, across = self.gram[~out][:, ~out], self.gram[out][:, ~out]
        return lambda penalty: across @ _solve(inner, self.truth[~out], penalty)

    def weights(self, penalty: float) -> Tensor:
        return self.features.T @ _solve(self.gram, self.truth, penalty) / self.features.shape[1]


class _Primal:
    """For more rows than columns, in time that grows in proportion to the rows."""

    def __init__(self, read: Rows, rows: Tensor, truth: Tensor, fold: Tensor) -> None:
        self.read, self.rows, self.truth, self.fold = read, rows, truth, fold
        self.parts = {int(number): self._sums(fold == number) for number in fold.unique()}
        self.gram, self.right = (
            reduce(add, each) for each in zip(*self.parts.values(), strict=True)
        )

    def _sums(self, chosen: Tensor) -> tuple[Tensor, Tensor]:
        gram = right = torch.zeros(())
        for chunk in chosen.nonzero()[:, 0].split(CHUNK):
            features = self.read(self.rows[chunk])
            gram = gram + _gram(features.T, features.shape[1])
            right = right + features.T @ self.truth[chunk] / features.shape[1]
        return gram, right

    def leaving_out(self, out: Tensor) -> Predict:
        gram, right = self.parts.pop(int(self.fold[out][0]))
        gram, right = self.gram - gram, self.right - right

        def predict(penalty: float) -> Tensor:
            weights = _solve(gram, right, penalty)
            return torch.cat([self.read(rows) @ weights for rows in self.rows[out].split(CHUNK)])

        return predict

    def weights(self, penalty: float) -> Tensor:
        return _solve(self.gram, self.right, penalty)
