"""Fitting the plain contour: a ridge on every feature, its penalty chosen across speakers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch

from outburst.heads.scaling import Standardise
from outburst.scores.delta_rule import BurstRule
from outburst.tasks.bursts.plain_contour import PlainContour
from outburst.tasks.bursts.recording import STEP, Recording, frame_uaf1
from outburst.training.ridge import CHUNK, INNER_FOLDS, fit_ridge

SMOOTHINGS = (1, 15, 25, 39, 51)


class Baseline:
    def __init__(self, recordings: Sequence[Recording], rule: BurstRule) -> None:
        rows = torch.cat([recording.seconds() for recording in recordings])
        truth = torch.tensor(np.vstack([r.contour[::STEP] for r in recordings])).float()
        counts = [len(recording.seconds()) for recording in recordings]
        groups = pd.factorize(np.repeat([recording.group for recording in recordings], counts))[0]
        fold = groups % INNER_FOLDS if groups.any() else np.arange(len(rows)) * 2 // len(rows)
        scale, mean = Standardise(rows.shape[1]), truth.nanmean(dim=0)
        scale.learn(rows.split(CHUNK))
        ridge = fit_ridge(
            lambda chosen: (rows[chosen] - scale.mean) * scale.gain,
            torch.arange(len(rows)),
            (truth - mean).nan_to_num(),
            torch.from_numpy(fold),
            [1] * len(mean),
            torch.from_numpy(np.repeat([r.weight for r in recordings], counts)).float(),
        )
        # The CCC is highest when the standard deviations are equal.
        gain = torch.tensor(np.nanstd(truth.numpy(), axis=0)) / (ridge.held_out.std(dim=0) + 1e-9)
        weights = ridge.weights * scale.gain[:, None] * gain
        self.plain = PlainContour(rows.shape[1], len(mean), rule)
        self.plain.linear.weight.copy_(weights.T)
        self.plain.linear.bias.copy_(mean - scale.mean @ weights)
        self._held_out = {
            recording.key: _every_frame(own.numpy(), len(recording.burst))
            for recording, own in zip(
                recordings, (ridge.held_out * gain + mean).split(counts), strict=True
            )
        }
        for attribute in range(len(mean)):
            self._choose_rule(recordings, attribute)

    def levels(self, recording: Recording) -> torch.Tensor:
        """A recording that it was fitted on is judged by the fit that left its speaker out."""
        if recording.key in self._held_out:
            return self._held_out[recording.key]
        return torch.cat([self.plain.linear(part) for part in recording.parts()])

    def decide(self, recording: Recording) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `BurstsModel.decide`."""
        probability, contour = (each.numpy() for each in self.plain(self.levels(recording)))
        return probability, probability >= 0.5, contour

    def _choose_rule(self, recordings: Sequence[Recording], attribute: int) -> None:
        truth = np.hstack([recording.burst[:, attribute] for recording in recordings])
        tried = []
        for size in SMOOTHINGS:
            contours = (self.levels(recording)[:, attribute] for recording in recordings)
            steepness = torch.cat([self.plain.steepness(c, size) for c in contours]).numpy()
            # It finds bursts as often as the training labels have them.
            threshold = np.quantile(steepness[~np.isnan(truth)], 1 - np.nanmean(truth)) + 1e-12
            tried.append((frame_uaf1(truth, steepness >= threshold), size, float(threshold)))
        _, self.plain.smoothing[attribute], self.plain.threshold[attribute] = max(tried)


def _every_frame(steps: np.ndarray, frames: int) -> torch.Tensor:
    at = np.arange(frames) / STEP
    return torch.tensor(np.array([np.interp(at, range(len(steps)), s) for s in steps.T]).T).float()
