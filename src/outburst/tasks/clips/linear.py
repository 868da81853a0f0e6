"""The linear model on pooled features: the baseline, and one half of the `fast` recipe."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from outburst.training.ridge import CHUNK, Ridge, Rows, fit_ridge

SHRINKAGE = 0.3
MOST_RIDGES = 4
START_WEIGHT = 4  # the answers of a model to start from count as all features do, so many times


@dataclass(frozen=True)
class Linear:
    weights: Tensor
    bias: Tensor
    held_out: Tensor
    """Raw outputs of the fitted rows, each from a fit that did not see its speaker."""

    def __getitem__(self, outputs: slice) -> Linear:
        return Linear(self.weights[:, outputs], self.bias[outputs], self.held_out[:, outputs])

    def put_into(self, layer: torch.nn.Linear) -> None:
        layer.weight.copy_(self.weights.T)
        layer.bias.copy_(self.bias)

    def then(self, matrix: Tensor, bias: Tensor) -> Linear:
        return Linear(
            self.weights @ matrix, self.bias @ matrix + bias, self.held_out @ matrix + bias
        )


def fit_linear(
    read: Rows,
    rows: Tensor,
    truth: Tensor,
    fold: Tensor,
    sizes: list[int],
    weights: Tensor,
    start: Tensor | None = None,
) -> tuple[Linear, Linear]:
    """The baseline, and the same with the relations between classes taken into account.

    `truth` (rows, targets) holds standard scores and class numbers, and NaN where unrated.
    `start` (columns, answers) is another model, whose answers then cost little to use.
    """
    rated = ~truth.isnan()
    coded = []
    for target, known, size in zip(truth.T, rated.T, sizes, strict=True):
        values = target.nan_to_num()
        wide = values[:, None] if size == 1 else functional.one_hot(values.long(), size).float()
        coded.append((wide - wide[known].mean(dim=0)) * known[:, None])
    if start is None:
        ridge = _by_rated_rows(read, rows, coded, rated, fold, weights)
        raw = Linear(ridge.weights, torch.zeros(sum(sizes)), ridge.held_out)
    else:
        answers = torch.cat([read(chunk) @ start for chunk in rows.split(CHUNK)])
        gain = (START_WEIGHT * len(start) / start.shape[1]) ** 0.5
        scaled = start * gain / answers.std(dim=0).clamp(min=1e-6)

        def with_answers(chosen: Tensor) -> Tensor:
            return torch.cat([features := read(chosen), features @ scaled], dim=1)

        ridge = _by_rated_rows(with_answers, rows, coded, rated, fold, weights)
        own, through_start = ridge.weights.split([len(start), start.shape[1]])
        raw = Linear(own + scaled @ through_start, torch.zeros(sum(sizes)), ridge.held_out)

    plain, related = [], []
    for guess, target, known in zip(raw.held_out.split(sizes, 1), truth.T, rated.T, strict=True):
        guess, target = guess[known], target[known]
        if guess.shape[1] == 1:
            plain.append(_match_std(guess, target))
            related.append(plain[-1])
        else:
            plain.append(_as_logits(guess, target.long()))
            related.append(_with_relations(guess, target.long(), plain[-1]))
    return _apply(raw, plain), _apply(raw, related)


def _by_rated_rows(
    read: Rows, rows: Tensor, coded: list[Tensor], rated: Tensor, fold: Tensor, weights: Tensor
) -> Ridge:
    """Targets that many rows lack get a ridge of their own, in which those rows weigh nothing.

    Where few are missing, or in too many ways, they stand at the target's mean.
    """
    masks = rated | (rated.float().mean(dim=0) > 0.8)
    distinct, which = masks.unique(dim=1, return_inverse=True)
    if distinct.shape[1] > MOST_RIDGES:
        distinct, which = torch.ones_like(masks[:, :1]), 0 * which
    found: dict[int, tuple[Tensor, Tensor]] = {}
    for number, mask in enumerate(distinct.T):
        own = [target for target in range(len(coded)) if which[target] == number]
        truth, sizes = torch.cat([coded[t] for t in own], dim=1), [coded[t].shape[1] for t in own]
        ridge = fit_ridge(read, rows, truth, fold, sizes, weights * mask.float().clamp(min=1e-6))
        parts = zip(ridge.weights.split(sizes, 1), ridge.held_out.split(sizes, 1), strict=True)
        found |= zip(own, parts, strict=True)
    in_order = zip(*(found[target] for target in range(len(coded))), strict=True)
    return Ridge(*(torch.cat(parts, dim=1) for parts in in_order))


def best_scale(logits: Tensor, truth: Tensor, bias: Tensor | float = 0.0) -> Tensor:
    """The factor on `logits` (cases, classes) that gives the best calibrated probabilities."""
    scales = 2 ** torch.linspace(-5, 4, 55) / logits.std(dim=1).mean().clamp(min=1e-6)
    losses = [functional.cross_entropy(scale * logits + bias, truth) for scale in scales]
    return scales[torch.stack(losses).argmin()]


def log_prior(truth: Tensor, classes: int) -> Tensor:
    counts = torch.bincount(truth, minlength=classes) + 1e-3
    return (counts / counts.sum()).log()


Map = tuple[Tensor, Tensor]


def _apply(linear: Linear, maps: list[Map]) -> Linear:
    matrices, biases = zip(*maps, strict=True)
    return linear.then(torch.block_diag(*matrices), torch.cat(biases))


def _match_std(guess: Tensor, truth: Tensor) -> Map:
    # Ridge shrinks towards the mean, and the CCC is highest when the standard deviations are equal.
    gain = truth.std(correction=0) / guess.std(correction=0).clamp(min=1e-6)
    return gain.view(1, 1), truth.mean().view(1)


def _as_logits(guess: Tensor, truth: Tensor) -> Map:
    classes = guess.shape[1]
    prior = log_prior(truth, classes)
    return best_scale(guess, truth, prior) * torch.eye(classes), prior


def _with_relations(guess: Tensor, truth: Tensor, plain: Map) -> Map:
    """Half `plain`, half a discriminant on the ridge scores.

    A sigh of relief also scores high on contentment, and the discriminant counts that as evidence.
    """
    classes = guess.shape[1]
    members = functional.one_hot(truth, classes).float()
    centres = members.T @ guess / members.sum(dim=0).clamp(min=1)[:, None]
    within = (guess - centres[truth]).T.cov(correction=0)
    within += (SHRINKAGE * within.diag().mean() + 1e-9) * torch.eye(classes)
    matrix = torch.linalg.solve(within, centres.T)
    bias = -0.5 * (centres * matrix.T).sum(dim=1)
    matrix, prior = matrix + plain[0], plain[1]
    scale = best_scale(guess @ matrix + bias, truth, prior)
    return scale * matrix, scale * bias + prior
