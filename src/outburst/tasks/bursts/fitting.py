"""Training a bursts model on one split."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from outburst.scores.delta_rule import BurstRule
from outburst.tasks.bursts.baseline import Baseline
from outburst.tasks.bursts.decision import tune_decision
from outburst.tasks.bursts.model import BurstsModel
from outburst.tasks.bursts.recording import Recording, frame_uaf1
from outburst.tasks.bursts.settings import BurstsHead
from outburst.training.balance import drawn_by_weight
from outburst.training.fit import Epoch, fit
from outburst.training.losses import ccc_loss, class_loss, inverse_frequencies
from outburst.training.settings import Train

CROP = 500  # frames of a training sequence


Crop = tuple[Recording, int]


def train_bursts(
    training: Sequence[Recording],
    validation: Sequence[Recording],
    baseline: Baseline,
    head: BurstsHead,
    rule: BurstRule,
    settings: Train,
    device: torch.device,
) -> tuple[BurstsModel, list[Epoch]]:
    torch.manual_seed(settings.seed)
    random = np.random.default_rng(settings.seed)
    widths = {name: int(np.prod(f.row_shape)) for name, f in training[0].features.items()}
    model = BurstsModel(widths, training[0].burst.shape[1], head, rule)
    if model.plain:
        model.plain.load_state_dict(baseline.plain.state_dict())
    _learn_scales(model, training)
    model.to(device)
    bursts = torch.from_numpy(np.vstack([recording.burst for recording in training]))
    by_class = [inverse_frequencies(burst, 2).to(device) for burst in bursts.T]

    def run(crops: Sequence[Crop]) -> tuple[Tensor, Tensor]:
        features, labels = _batch(crops, model)
        outputs = model({name: values.to(device) for name, values in features.items()})
        return outputs.flatten(0, 1), labels.to(device).flatten(0, 1)

    def burst_loss(outputs: Tensor, labels: Tensor) -> Tensor:
        each = [class_loss(outputs[:, a, :2], labels[:, a, 0], w) for a, w in enumerate(by_class)]
        return torch.stack(each).mean()

    def losses() -> Iterator[Tensor]:
        crops = [c for r in training for c in _crops(r, -int(random.integers(CROP)))]
        weights = np.array([recording.weight for recording, _ in crops])
        drawn = random.permutation(drawn_by_weight(np.arange(len(crops)), weights, random))
        for batch in np.array_split(drawn, -(-len(drawn) // head.batch)):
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
        score = np.mean([frame_uaf1(t, g) for t, g in zip(truths.T, guesses.T, strict=True)])
        return float(burst_loss(outputs, labels)), float(score)

    history = fit(model, settings, losses=losses, validate=validate)
    model.cpu()
    if head.tune_decision:
        tune_decision(model, baseline, validation)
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
        stretches = (r.stretch(start, _stop(r, start, taps.spacing))[name] for r, start in sample)
        taps.scale.learn(taps.thin(torch.from_numpy(stretch)[None])[0] for stretch in stretches)
    contours = np.vstack([recording.contour for recording in training])
    scale = [np.nanmean(contours, axis=0), np.nanstd(contours, axis=0) + 1e-9]
    model.contour_scale.copy_(torch.from_numpy(np.stack(scale, axis=1)))


def _stop(recording: Recording, start: int, spacing: int) -> int:
    """Where a crop from `start` stops, in whole steps, to hold no more than the recording."""
    return start + -(-min(CROP, len(recording.burst) - start) // spacing) * spacing
