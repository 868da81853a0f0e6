"""Training a clips model on one split."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from outburst.features.extractor import Extractor
from outburst.heads.batch import Batch
from outburst.heads.inputs import pooled_columns
from outburst.tasks.clips.blend import blend_weights
from outburst.tasks.clips.linear import Linear, fit_linear, log_prior
from outburst.tasks.clips.model import ClipsModel, mean_by_clip
from outburst.tasks.clips.settings import ClipsHead
from outburst.tasks.clips.windows import Windows
from outburst.training.fit import Epoch, fit
from outburst.training.losses import ccc_loss, class_loss
from outburst.training.ridge import CHUNK
from outburst.training.settings import Train

INNER_FOLDS = 4
SMOOTHING = 0.1  # of class labels in training, as emotion labels are noisy
FEWEST_STEPS = 16  # an epoch: a small corpus gets smaller batches


@dataclass(frozen=True)
class ClipsData:
    windows: Windows
    truth: Tensor
    """(items, targets): ratings and class numbers, NaN where unrated."""
    sizes: list[int]
    groups: np.ndarray
    extractors: Mapping[str, Extractor]


class ClipsFit:
    """Fits a model to the items whose role is `train`, and validates it on `val` and `dev`."""

    def __init__(
        self,
        data: ClipsData,
        roles: np.ndarray,
        head: ClipsHead,
        settings: Train,
        device: torch.device,
    ) -> None:
        self.data, self.windows, self.head, self.device = data, data.windows, head, device
        self.training, self.validation = roles == "train", np.isin(roles, ["val", "dev"])
        # What was only set aside from the training speakers may rejoin them in the linear model.
        self.learning = np.isin(roles, ["train", "dev"])
        torch.manual_seed(settings.seed)
        self.model = ClipsModel(self.windows.inputs, data.sizes, head, data.extractors)
        self.standard = self._learn_units()
        self._learn_scales()
        self.baseline, self.linear, self.linear_rows = self._fit_linear()
        self.history = self._fit_network(settings) if self.model.network else []
        self._blend()

    @torch.no_grad()
    def predict(self, items: np.ndarray) -> dict[str, np.ndarray]:
        """Predictions (items, outputs) of the whole model, its network alone and the baseline."""
        rows, model = self._by_length(items), self.model.to(self.device)
        clip = torch.from_numpy(self.windows.item[rows])
        answers = model(
            self._batches(rows), clip, self._held_out(self.linear, rows).to(self.device)
        )
        model.cpu()
        found = {
            "model": answers.outputs,
            "linear": model.in_units(self._by_linear(self.baseline, items)),
        }
        if model.network and self.head.with_linear:
            found["network"] = answers.network
        return {name: outputs.cpu().numpy() for name, outputs in found.items()}

    @torch.no_grad()
    def attention(self, item: int) -> list[float]:
        """The network's weight on each frame of a clip's first window, if it has attention."""
        if not self.model.network:
            return []
        first = np.searchsorted(self.windows.item, [item])
        batch = self.model.prepare(self.windows.batch(first, torch.device("cpu")))
        weights = self.model.network.attention(batch)
        return [] if weights is None else weights[0].tolist()

    def _learn_units(self) -> Tensor:
        """Note each target's scale in the model, and return the truth in standard scores."""
        standard = self.data.truth.clone()
        self.model.units[1] = 1
        for target, columns in zip(standard.T, self.model.slices, strict=True):
            known = target[self.learning & ~target.isnan().numpy()]
            if (size := columns.stop - columns.start) == 1:
                mean, std = known.mean(), known.std(correction=0)
                units = torch.stack([mean, std, known.min(), known.max()])
                self.model.units[:, columns] = units[:, None]
                target.sub_(mean).div_(std)
            elif self.head.balance_classes:
                prior = log_prior(known.long(), size)
                self.model.shift[columns] = torch.where(prior.exp() * len(known) > 0.5, -prior, 0)
        return standard

    def _learn_scales(self) -> None:
        model, pooled = self.model, self.windows.pooled
        rows = torch.from_numpy(self.windows.rows(self.learning))
        model.pooled_scale.learn(pooled[chunk] for chunk in rows.split(256))
        for scale, (means, stds) in zip(
            model.scales, pooled_columns(model.inputs).values(), strict=True
        ):
            # Mean plus and minus deviation have the mean and variance of the frames themselves.
            sequence = stds.stop > stds.start
            scale.learn(
                pooled[chunk, means] + (sign * pooled[chunk, stds] if sequence else 0)
                for chunk in rows.split(256)
                for sign in (1, -1)
            )
        familiar, unseen = (
            torch.cat([self._read(chunk)[:, model.novelty_columns].clone() for chunk in chunks])
            for items in (self.training, self.validation)
            for chunks in [torch.from_numpy(self.windows.rows(items)).split(256)]
        )
        model.novelty.learn(familiar, unseen)

    def _read(self, rows: Tensor) -> Tensor:
        return self.model.pooled_scale(self.windows.pooled[rows])

    def _fit_linear(self) -> tuple[Linear, Linear, np.ndarray]:
        rows = self.windows.rows(self.learning, augmented=True)
        items = self.windows.item[rows]
        fold = self._inner_folds(items)
        baseline, linear = fit_linear(
            self._read, torch.from_numpy(rows), self.standard[items], fold, self.data.sizes
        )
        self.model.linear.weight.copy_(linear.weights.T)
        self.model.linear.bias.copy_(linear.bias)
        return baseline, linear, rows

    def _inner_folds(self, items: np.ndarray) -> Tensor:
        """By speaker, unless that leaves some target's ratings all in one fold."""
        by_speaker = pd.factorize(self.data.groups[items], sort=True)[0] % INNER_FOLDS
        rated = ~self.standard[items].isnan().numpy()
        if all(len(np.unique(by_speaker[own])) > 1 for own in rated.T):
            return torch.from_numpy(by_speaker)
        order = np.lexsort((items, *rated.T))
        return torch.from_numpy(pd.factorize(items[order])[0][np.argsort(order)] % INNER_FOLDS)

    def _by_linear(self, linear: Linear, items: np.ndarray) -> Tensor:
        rows = self.windows.rows(items)
        chunks = torch.from_numpy(rows).split(CHUNK)
        raw = torch.cat([self._read(chunk) @ linear.weights + linear.bias for chunk in chunks])
        held_out = self._held_out(linear, rows)
        raw = torch.where(held_out.isnan(), raw, held_out)
        return mean_by_clip(raw, torch.from_numpy(self.windows.item[rows]))

    def _held_out(self, linear: Linear, rows: np.ndarray) -> Tensor:
        """A row that the linear model was fitted on is judged by the fit that left it out."""
        outputs = torch.full((len(rows), len(linear.bias)), torch.nan)
        fitted = np.isin(rows, self.linear_rows)
        places = np.searchsorted(self.linear_rows, rows[fitted])
        outputs[torch.from_numpy(fitted)] = linear.held_out[places]
        return outputs

    def _by_length(self, items: np.ndarray) -> np.ndarray:
        rows = self.windows.rows(items)
        return rows[np.argsort(self.windows.samples[rows], kind="stable")]

    def _batches(self, rows: np.ndarray) -> Iterator[Batch]:
        for batch in np.array_split(rows, math.ceil(len(rows) / self.head.batch)):
            yield self.windows.batch(batch, self.device)

    @torch.no_grad()
    def _by_network(self, items: np.ndarray) -> Tensor:
        rows = self._by_length(items)
        home, model = self.model.shift.device, self.model.to(self.device)
        raw = torch.cat([model.by_network(batch) for batch in self._batches(rows)])
        model.to(home)
        return mean_by_clip(raw.cpu(), torch.from_numpy(self.windows.item[rows]))

    def _loss_and_score(self, raw: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
        """The mean over the targets of the loss, and of the CCC or the accuracy."""
        numeric = [target for target, size in enumerate(self.data.sizes) if size == 1]
        losses = [ccc_loss(raw[:, self.model.numeric.to(raw.device)], truth[:, numeric])]
        scores = [1 - losses[0]]
        for target, columns in zip(truth.T, self.model.slices, strict=True):
            if (logits := raw[:, columns]).shape[1] > 1:
                even, smoothing = torch.ones_like(logits[0]), SMOOTHING * self.model.training
                losses.append(class_loss(logits, target, even, smoothing)[None])
                hits = (logits.argmax(dim=1) == target).sum()
                scores.append((hits / (~target.isnan()).sum().clamp(min=1))[None])
        classes = [target for target in range(truth.shape[1]) if target not in numeric]
        counted = (~truth[:, numeric + classes].isnan()).sum(dim=0) > 1
        weights = counted / counted.sum().clamp(min=1)
        return (torch.cat(losses) * weights).sum(), (torch.cat(scores) * weights).sum()

    def _fit_network(self, settings: Train) -> list[Epoch]:
        random = np.random.default_rng(settings.seed)
        rows = self.windows.rows(self.training, augmented=True)
        size = min(self.head.batch, max(8, int(self.training.sum()) // FEWEST_STEPS))

        def losses() -> Iterator[Tensor]:
            for batch in self.windows.shuffled(rows, size, random):
                raw = self.model.by_network(self.windows.batch(batch, self.device))
                truth = self.standard[self.windows.item[batch]].to(self.device)
                yield self._loss_and_score(raw, truth)[0]

        def validate() -> tuple[float, float]:
            raw = self._by_network(self.validation)
            loss, score = self._loss_and_score(
                raw, self.standard[torch.from_numpy(self.validation)]
            )
            return float(loss), float(score)

        def rate_of(name: str) -> float:
            return self.head.fine_tune_rate if name.startswith("tuned.") else 1.0

        self.model.to(self.device)
        history = fit(self.model, settings, losses=losses, validate=validate, rate_of=rate_of)
        self.model.cpu()
        return history

    def _blend(self) -> None:
        if not self.model.network:
            return
        network = self._by_network(self.validation)
        linear = self._by_linear(self.linear, self.validation)
        for truth, columns in zip(
            self.standard[torch.from_numpy(self.validation)].T, self.model.slices, strict=True
        ):
            self.model.blend[:, columns] = blend_weights(
                network[:, columns], linear[:, columns], truth, both=self.head.with_linear
            )[:, None]
