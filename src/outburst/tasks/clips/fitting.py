"""Training a clips model on one split."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from outburst.corpora.splits.folds import Strata, deal_folds
from outburst.features.extractor import Extractor
from outburst.heads.inputs import pooled_columns
from outburst.tasks.clips.blend import blend_weights
from outburst.tasks.clips.linear import Linear, fit_linear, log_prior
from outburst.tasks.clips.model import ClipsModel, mean_by_clip
from outburst.tasks.clips.settings import ClipsHead
from outburst.tasks.clips.windows import CPU, Windows
from outburst.training.balance import corpus_weights, drawn_by_weight
from outburst.training.fit import Epoch, Validate, fit
from outburst.training.losses import ccc_loss, class_loss
from outburst.training.ridge import CHUNK, INNER_FOLDS
from outburst.training.settings import Train

FEWEST_STEPS = 16  # an epoch: a small corpus gets smaller batches
GATE = 0.2, 0.7
"""Where the gate begins and ends to open, from 0 for a clip as recorded to 1 for a degraded one."""
REJOINED = 0.3  # of the epochs up to the best one


@dataclass(frozen=True)
class ClipsData:
    windows: Windows
    truth: Tensor
    """(items, targets): ratings and class numbers, NaN where unrated."""
    sizes: list[int]
    groups: np.ndarray
    corpora: np.ndarray
    strata: Strata
    extractors: Mapping[str, Extractor]
    start: ClipsModel | None = None
    for_network: Windows | None = None
    """The same windows, as only the network can read them."""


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
        self.degraded = np.char.startswith(data.windows.copy[data.windows.first_row], "degraded")
        head = head.model_copy(update={"gate": head.gate and bool(self.degraded.any())})
        self.data, self.windows, self.head, self.device = data, data.windows, head, device
        self.settings, self.for_network = settings, data.for_network or data.windows
        self.training, self.validation = roles == "train", np.isin(roles, ["val", "dev"])
        # What was only set aside from the training speakers may rejoin them.
        self.learning = np.isin(roles, ["train", "dev"])
        torch.manual_seed(settings.seed)
        self.model = ClipsModel(self.windows.inputs, data.sizes, head, data.extractors)
        self.standard = self._learn_units()
        self._learn_scales()
        self.fitted = self.windows.versions(self.learning, copies=not head.gate)
        self.baseline, self.linear = self._fit_linears()
        self.history = self._fit_network() if self.model.network else []
        self._blend()
        self._validated: dict[str, np.ndarray] = {}
        if head.rejoin and self.history and "dev" in roles:
            self._validated = self.predict(self.validation)
            self._rejoin()

    @torch.no_grad()
    def predict(self, items: np.ndarray) -> dict[str, np.ndarray]:
        """Predictions (items, outputs) of the whole model, its network alone and the baseline."""
        if self._validated and (items == self.validation).all():
            return self._validated  # from before the network learnt from them
        model = self.model.to(self.device)
        held_out = self._held_out(self.linear, items).to(self.device)
        answers = model(*self.windows.in_batches(items, self.head.batch, self.device), held_out)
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
        batch = self.windows.batch(np.searchsorted(self.windows.item, [item]), CPU)
        weights = self.model.network.attention(self.model.prepare(batch))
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
        model, windows, pooled = self.model, self.windows, self.windows.by_version
        familiar = windows.versions(self.training, copies=True)
        chunks = torch.from_numpy(np.union1d(familiar, windows.versions(self.learning))).split(256)
        model.pooled_scale.learn(pooled[chunk] for chunk in chunks)
        columns = pooled_columns(model.inputs).values()
        for scale, (means, stds) in zip(model.scales, columns, strict=True):
            # Mean plus and minus deviation have the mean and variance of the frames themselves.
            deviations = windows.deviations(stds)
            scale.learn(
                pooled[chunk, means] + sign * deviations(chunk)
                for chunk in chunks
                for sign in (1, -1)
            )

        def novelty_columns(versions: np.ndarray) -> Tensor:
            rows = torch.from_numpy(windows.first_row[versions]).split(256)
            scaled = (model.pooled_scale(windows.pooled[chunk]) for chunk in rows)
            return torch.cat([each[:, model.novelty_columns].clone() for each in scaled])

        model.novelty.learn(*map(novelty_columns, (familiar, windows.versions(self.validation))))

    def _read(self, versions: Tensor) -> Tensor:
        return self.model.pooled_scale(self.windows.by_version[versions])

    def _weights(self, items: np.ndarray) -> np.ndarray:
        return corpus_weights(self.data.corpora[items], balance=self.settings.balance_corpora)

    def _fit_linears(self) -> tuple[Linear, Linear]:
        """The baseline and the linear model of `fitted`. With a gate, also one of all copies."""
        baseline, linear = self._fit_linear(self.fitted)
        if self.model.as_recorded is None:
            linear.put_into(self.model.linear)
            return baseline, linear
        versions = self.windows.versions(self.learning, copies=True)
        robust = self._fit_linear(versions, gate=True)[1]
        robust[:-1].put_into(self.model.linear)
        gate = robust[-1:].then(*self._opening(versions))
        self.model.as_recorded.weight.copy_(torch.cat([linear.weights, gate.weights], dim=1).T)
        self.model.as_recorded.bias.copy_(torch.cat([linear.bias, gate.bias]))
        return baseline, linear

    def _opening(self, versions: np.ndarray) -> tuple[Tensor, Tensor]:
        """From the standard score of being degraded to the gate's opening."""
        degraded, width = self.degraded[versions], GATE[1] - GATE[0]
        gain, bias = degraded.std() / width, (degraded.mean() - GATE[0]) / width
        return torch.full((1, 1), gain), torch.full((1,), bias)

    def _fit_linear(self, versions: np.ndarray, *, gate: bool = False) -> tuple[Linear, Linear]:
        """With `gate`, how degraded a clip sounds is one more output."""
        items, start = self.windows.item[self.windows.first_row[versions]], None
        if other := self.data.start:
            # The start's linear model, on this model's standardised columns.
            own = self.model.pooled_scale.gain
            factors = torch.where(own > 0, other.pooled_scale.gain / own, 0)
            start = factors[:, None] * other.linear.weight.T
        truth = self.standard[items]
        if gate:
            degraded = torch.from_numpy(self.degraded[versions]).float()[:, None]
            truth = torch.cat([truth, (degraded - degraded.mean()) / degraded.std()], dim=1)
        return fit_linear(
            self._read,
            torch.from_numpy(versions),
            truth,
            self._inner_folds(items),
            self.data.sizes + [1] * gate,
            torch.from_numpy(self._weights(items)).float(),
            start,
        )

    def _inner_folds(self, items: np.ndarray) -> Tensor:
        """By speaker, unless there are too few, or some target's ratings are all in one fold."""
        groups, rated = self.data.groups[items], ~self.standard[items].isnan().numpy()
        if (count := len(set(groups))) > 2:
            fold = deal_folds(groups.tolist(), self.data.strata[items], min(count, INNER_FOLDS), 0)
            if all(len(np.unique(fold[own])) > 1 for own in rated.T):
                return torch.from_numpy(fold)
        order = np.lexsort((items, *rated.T))
        return torch.from_numpy(pd.factorize(items[order])[0][np.argsort(order)] % INNER_FOLDS)

    def _by_linear(self, linear: Linear, items: np.ndarray) -> Tensor:
        chunks = torch.from_numpy(self.windows.versions(items)).split(CHUNK)
        raw = torch.cat([self._read(chunk) @ linear.weights + linear.bias for chunk in chunks])
        held_out = self._held_out(linear, items)
        return torch.where(held_out.isnan(), raw, held_out)

    def _held_out(self, linear: Linear, items: np.ndarray) -> Tensor:
        """A clip that the linear model was fitted on is judged by the fit that left it out."""
        versions = self.windows.versions(items)
        outputs = torch.full((len(versions), len(linear.bias)), torch.nan)
        fitted = np.isin(versions, self.fitted)
        places = np.searchsorted(self.fitted, versions[fitted])
        outputs[torch.from_numpy(fitted)] = linear.held_out[places]
        return outputs

    @torch.no_grad()
    def _by_network(self, items: np.ndarray) -> Tensor:
        batches, clip = self.for_network.in_batches(items, max(16, self.head.batch), self.device)
        home, model = self.model.shift.device, self.model.to(self.device)
        raw = torch.cat([model.by_network(batch) for batch in batches])
        model.to(home)
        return mean_by_clip(raw.cpu(), clip)

    def _loss_and_score(self, raw: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
        """The mean over the targets of the loss, and of the CCC or the accuracy."""
        numeric = [target for target, size in enumerate(self.data.sizes) if size == 1]
        losses = [ccc_loss(raw[:, self.model.numeric.to(raw.device)], truth[:, numeric])]
        scores = [1 - losses[0]]
        smoothing = self.head.smoothing if self.model.training else 0
        for target, columns in zip(truth.T, self.model.slices, strict=True):
            if (logits := raw[:, columns]).shape[1] > 1:
                even = torch.ones_like(logits[0])
                losses.append(class_loss(logits, target, even, smoothing)[None])
                hits = (logits.argmax(dim=1) == target).sum()
                scores.append((hits / (~target.isnan()).sum().clamp(min=1))[None])
        classes = [target for target in range(truth.shape[1]) if target not in numeric]
        counted = (~truth[:, numeric + classes].isnan()).sum(dim=0) > 1
        weights = counted / counted.sum().clamp(min=1)
        return (torch.cat(losses) * weights).sum(), (torch.cat(scores) * weights).sum()

    def _fit_network(self) -> list[Epoch]:
        if self.data.start:
            self._take_weights(self.data.start)

        def validate() -> tuple[float, float]:
            truth = self.standard[torch.from_numpy(self.validation)]
            loss, score = self._loss_and_score(self._by_network(self.validation), truth)
            return float(loss), float(score)

        return self._train(self.training, self.settings, validate)

    def _rejoin(self) -> None:
        """Once they have chosen the epoch and the blend, the speakers set aside train too."""
        best = min(self.history, key=lambda epoch: epoch.val_loss)
        changes = {"epochs": max(2, round(REJOINED * best.epoch)), "lr": self.settings.lr / 2}
        changes["seed"] = self.settings.seed + 1
        self._train(self.learning, self.settings.model_copy(update=changes), None)

    def _train(self, chosen: np.ndarray, settings: Train, validate: Validate | None) -> list[Epoch]:
        random, items = np.random.default_rng(settings.seed), np.flatnonzero(chosen)
        size = min(self.head.batch, max(8, len(items) // FEWEST_STEPS))

        def losses() -> Iterator[Tensor]:
            drawn = drawn_by_weight(items, self._weights(items), random)
            for batch in self.windows.shuffled(drawn, size, random):
                raw = self.model.by_network(self.for_network.batch(batch, self.device))
                truth = self.standard[self.windows.item[batch]].to(self.device)
                yield self._loss_and_score(raw, truth)[0]

        def rate_of(name: str) -> float:
            return self.head.fine_tune_rate if name.startswith("tuned.") else 1.0

        self.model.to(self.device)
        history = fit(self.model, settings, losses=losses, validate=validate, rate_of=rate_of)
        self.model.cpu()
        return history

    def _take_weights(self, start: ClipsModel) -> None:
        """Those below the towers, where the two networks have the same shape."""
        own, theirs = self.model.state_dict(), start.state_dict()
        names = [name for name in own if name.startswith("network.branches")]
        if all(name in theirs and theirs[name].shape == own[name].shape for name in names):
            self.model.load_state_dict({name: theirs[name] for name in names}, strict=False)

    def _blend(self) -> None:
        if not self.model.network:
            return
        network = self._by_network(self.validation)
        linear = self._by_linear(self.linear, self.validation)
        truths = self.standard[torch.from_numpy(self.validation)].T
        for truth, columns in zip(truths, self.model.slices, strict=True):
            self.model.blend[:, columns] = blend_weights(
                network[:, columns], linear[:, columns], truth, both=self.head.with_linear
            )[:, None]
