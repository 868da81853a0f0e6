"""Choosing on the validation recordings how a model's outputs become bursts."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import special
from scipy.ndimage import uniform_filter1d
from torch import Tensor

from outburst.tasks.bursts.baseline import Baseline
from outburst.tasks.bursts.model import BurstsModel
from outburst.tasks.bursts.recording import Recording, frame_uaf1

SMOOTHINGS = (5, 15, 25, 45)
THRESHOLDS = np.linspace(0.2, 0.8, 25)
SHARES = np.linspace(0, 1, 5)
DOUBT = 0.02  # of UAF1: a few speakers cannot tell smaller differences


def held_out_outputs(model: BurstsModel, baseline: Baseline, recording: Recording) -> Tensor:
    """The plain contour may have been fitted on a recording that validates the network."""
    outputs = recording.outputs(model)
    outputs[..., 2] = baseline.levels(recording)
    return outputs


def tune_decision(model: BurstsModel, baseline: Baseline, validation: Sequence[Recording]) -> None:
    outputs = [held_out_outputs(model, baseline, recording) for recording in validation]
    truths = np.vstack([recording.burst for recording in validation]).T
    rated = torch.from_numpy(~np.isnan(truths).all(axis=1))

    def scores() -> np.ndarray:
        """(attributes, thresholds). A few speakers give a jagged curve, so it is smoothed."""
        found = torch.cat([model.decide(each)[0] for each in outputs]).numpy().T
        pairs = zip(truths, found, strict=True)
        each = [[frame_uaf1(truth, own >= level) for level in THRESHOLDS] for truth, own in pairs]
        return uniform_filter1d(np.array(each), 7, axis=1)

    def best_at(setting: Tensor, values: Sequence[float] | np.ndarray) -> np.ndarray:
        found = []
        for value in values:
            setting.fill_(value)
            found.append(scores().max(axis=1))
        return np.array(found)

    best = best_at(model.smoothing, SMOOTHINGS).argmax(axis=0)
    model.smoothing.copy_(torch.tensor(SMOOTHINGS)[best])
    if model.plain:
        likelihoods = special.softmax(best_at(model.plain_share, SHARES) / DOUBT, axis=0)
        model.plain_share.copy_(torch.from_numpy(SHARES @ likelihoods))
    model.threshold[rated] = torch.from_numpy(THRESHOLDS[scores().argmax(axis=1)]).float()[rated]
