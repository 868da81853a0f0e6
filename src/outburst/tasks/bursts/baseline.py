"""The linear baseline for bursts: ridge regression on the features and how fast they change."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d

from outburst.audio import FRAME_RATE
from outburst.tasks.bursts.delay import STEP
from outburst.tasks.bursts.fitting import Recording

SECOND = FRAME_RATE // STEP
PENALTY = 0.1


class LinearBursts:
    def __init__(self, thinned: Sequence[np.ndarray], recordings: Sequence[Recording]) -> None:
        columns = np.vstack([_with_change(features) for features in thinned])
        self.mean, self.std = columns.mean(axis=0), columns.std(axis=0) + 1e-9
        columns = (columns - self.mean) / self.std
        truth = np.vstack([np.hstack([r.burst, r.contour])[::STEP] for r in recordings])
        self.bias = np.nanmean(truth, axis=0)
        gram = columns.T @ columns + PENALTY * len(columns) * np.eye(columns.shape[1])
        self.weights = np.linalg.solve(gram, columns.T @ np.nan_to_num(truth - self.bias))
        fitted, shares = columns @ self.weights + self.bias, np.split(self.bias, 2)[0]
        # It finds bursts as often as the training labels have them.
        self.threshold = [np.quantile(fitted[:, a], 1 - share) for a, share in enumerate(shares)]

    def decide(self, thinned: np.ndarray, frames: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `BurstsModel.decide`."""
        fitted = (_with_change(thinned) - self.mean) / self.std @ self.weights + self.bias
        nearest = ((np.arange(frames) + STEP // 2) // STEP).clip(max=len(fitted) - 1)
        score, contour = np.split(fitted[nearest], 2, axis=1)
        return score.clip(0, 1), score >= self.threshold, contour


def _with_change(thinned: np.ndarray) -> np.ndarray:
    padded = np.pad(thinned, ((SECOND, SECOND), (0, 0)), mode="edge")
    change = np.abs(padded[2 * SECOND :] - padded[: -2 * SECOND])
    return np.hstack([thinned, uniform_filter1d(change, SECOND, axis=0)])
