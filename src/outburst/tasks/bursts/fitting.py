"""Training a bursts model on one split."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d
from torch import Tensor

from outburst.scores.formulas import tallies, uaf1
from outburst.store.reader import Arrays
from outburst.tasks.bursts.model import BurstsModel
from outburst.tasks.bursts.settings import BurstsHead
from outburst.training.fit import Epoch, fit
from outburst.training.losses import ccc_loss, class_loss, inverse_frequencies
from outburst.training.settings import Train

CROP = 500  # frames of a training sequence
SMOOTHINGS = (5, 15, 25, 45)


@dataclass(frozen=True)
class Recording:
    """A recording's cached features, and its labels (frames, attributes), NaN where unrated."""

    key: str
    features: Mapping[str, Arrays]
    burst: np.ndarray
    contour: np.ndarray

    def stretch(self, start: int, stop: int) -> dict[str, np.ndarray]:
        """Features (stop - start, width). Past either end the nearest frame is held."""
        frames = len(self.burst)
        first, last = min(max(start, 0), frames - 1), max(min(stop, frames), 1)
        found = {name: f.read(self.key, first, last) for name, f in self.features.items()}
        if (first, last) != (start, stop):
            rows = np.arange(start, stop).clip(first, last - 1) - first
            found = {name: values[rows] for name, values in found.items()}
        return {name: values.reshape(len(values), -1) for name, values in found.items()}

    def whole_steps(self, start: int, spacing: int) -> int:
        """Where a crop from `start` stops if it is to hold no more than the recording."""
        return start + -(-min(CROP, len(self.burst) - start) // spacing) * spacing

    def outputs(self, model: BurstsModel) -> np.ndarray:
        return model.follow({name: [f.read(self.key)] for name, f in self.features.items()})


Crop = tuple[Recording, int]


def train_bursts(
    training: Sequence[Recording],
    validation: Sequence[Recording],
    head: BurstsHead,
    settings: Train,
    device: torch.device,
) -> tuple[BurstsModel, list[Epoch]]:
    torch.manual_seed(settings.seed)
    random = np.random.default_rng(settings.seed)
    widths = {name: int(np.prod(f.row_shape)) for name, f in training[0].features.items()}
    model = BurstsModel(widths, training[0].burst.shape[1], head)
    _learn_scales(model, training)
    model.to(device)
    bursts = torch.from_numpy(np.vstack([recording.burst for recording in training]))
    weights = [inverse_frequencies(burst, 2).to(device) for burst in bursts.T]

    def run(crops: Sequence[Crop]) -> tuple[Tensor, Tensor]:
        features, labels = _batch(crops, model)
        outputs = model({name: values.to(device) for name, values in features.items()})
        return outputs.flatten(0, 1), labels.to(device).flatten(0, 1)

    def burst_loss(outputs: Tensor, labels: Tensor) -> Tensor:
        each = [class_loss(outputs[:, a, :2], labels[:, a, 0], w) for a, w in enumerate(weights)]
        return torch.stack(each).mean()

    def losses() -> Iterator[Tensor]:
        crops = [c for r in training for c in _crops(r, -int(random.integers(CROP)))]
        for batch in np.array_split(random.permutation(len(crops)), -(-len(crops) // head.batch)):
            outputs, labels = run([crops[index] for index in batch])
            mean, std = model.contour_scale.T
            contour = ccc_loss(outputs[..., 2], (labels[..., 1] - mean) / std).mean()
            # The contour trains alongside, but the curves and the stopping follow bursts alone.
            yield burst_loss(outputs, labels) + (contour - contour.detach())

    def validate() -> tuple[float, float]:
        crops = [crop for recording in validation for crop in _crops(recording, 0)]
        results = [run(crops[start : start + 8]) for start in range(0, len(crops), 8)]
        outputs, labels = (torch.cat(part) for part in zip(*results, strict=True))
        guesses, truths = outputs[..., :2].argmax(dim=2).cpu().numpy(), labels[..., 0].cpu().numpy()
        score = np.mean([_uaf1(t, g) for t, g in zip(truths.T, guesses.T, strict=True)])
        return float(burst_loss(outputs, labels)), float(score)

    history = fit(model, settings, losses=losses, validate=validate)
    if head.tune_decision:
        _tune_decision(model, validation)
    return model, history


def _crops(recording: Recording, first: int) -> list[Crop]:
    starts = range(first, len(recording.burst), CROP)
    rated = ~np.isnan(recording.burst).all(axis=1)
    return [(recording, start) for start in starts if rated[max(start, 0) : start + CROP].any()]


def _batch(crops: Sequence[Crop], model: BurstsModel) -> tuple[dict[str, Tensor], Tensor]:
    """Features of each crop, and burst and contour (crops, steps, attributes, 2) at its taps."""
    spacing = model.shape.spacing
    length = CROP + 2 * model.shape.reach * spacing
    stretches, labels = [], []
    for recording, start in crops:
        stretches.append(recording.stretch(start - model.context, start - model.context + length))
        frames = np.arange(start, start + CROP, spacing)
        inside = frames.clip(0, len(recording.burst) - 1)
        both = np.stack([recording.burst[inside], recording.contour[inside]], axis=2)
        labels.append(np.where((frames == inside)[:, None, None], both, np.nan))
    features = {n: torch.from_numpy(np.stack([s[n] for s in stretches])) for n in model.widths}
    return features, torch.from_numpy(np.stack(labels)).float()


def _learn_scales(model: BurstsModel, training: Sequence[Recording]) -> None:
    crops = [crop for recording in training for crop in _crops(recording, 0)]
    sample = crops[:: 1 + len(crops) // 100]
    for name, taps in zip(model.widths, model.taps, strict=True):
        stretches = (
            r.stretch(start, r.whole_steps(start, taps.spacing))[name] for r, start in sample
        )
        taps.scale.learn(taps.thin(torch.from_numpy(stretch)[None])[0] for stretch in stretches)
    contours = np.vstack([recording.contour for recording in training])
    scale = [np.nanmean(contours, axis=0), np.nanstd(contours, axis=0) + 1e-9]
    model.contour_scale.copy_(torch.from_numpy(np.stack(scale, axis=1)))


def _uaf1(truth: np.ndarray, guess: np.ndarray) -> float:
    rated = ~np.isnan(truth)
    group = np.zeros(rated.sum(), int)
    return float(uaf1(tallies(truth[rated].astype(int), guess[rated].astype(int), group, 1, 2))[0])


def _tune_decision(model: BurstsModel, validation: Sequence[Recording]) -> None:
    """Choose each attribute's smoothing and threshold on the validation recordings."""
    probabilities = [recording.outputs(model)[..., 0] for recording in validation]
    truths = np.vstack([recording.burst for recording in validation])
    thresholds = np.linspace(0.2, 0.8, 25)
    for attribute, truth in enumerate(truths.T):
        if np.isnan(truth).all():
            continue
        scores = []
        for size in SMOOTHINGS:
            smooth = np.hstack([uniform_filter1d(p[:, attribute], size) for p in probabilities])
            scores.append([_uaf1(truth, smooth >= threshold) for threshold in thresholds])
        # A few speakers give a jagged curve, so its broad top is sought and not its peak.
        broad = uniform_filter1d(np.array(scores), 7, axis=1)
        size, threshold = np.unravel_index(broad.argmax(), broad.shape)
        model.smoothing[attribute] = SMOOTHINGS[size]
        model.threshold[attribute] = float(thresholds[threshold])
