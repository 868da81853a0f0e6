"""Choosing the raters' delay on training recordings."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d

from outburst.audio import FRAME_RATE

STEP = 5  # frames between the delays tried
LONGEST = 6 * FRAME_RATE
MOST_COLUMNS = 128


def thin(features: Sequence[np.ndarray]) -> np.ndarray:
    """Few enough columns of each input (frames, ...), smoothed over 1 s, for a quick linear fit."""
    flats = [each.reshape(len(each), -1) for each in features]
    few = [flat[:, :: -(-flat.shape[1] // MOST_COLUMNS)] for flat in flats]
    columns = np.hstack(few, dtype=np.float32)
    return uniform_filter1d(columns, FRAME_RATE, axis=0)[::STEP]


def best_delay(features: Sequence[np.ndarray], contours: Sequence[np.ndarray]) -> int:
    """The delay, in frames, at which thinned `features` best explain the contours linearly."""
    delays = range(0, LONGEST + 1, STEP)
    padded = [np.append(contour, np.full(LONGEST, np.nan)) for contour in contours]
    delayed = np.vstack(
        [np.stack([c[d : len(c) - LONGEST + d : STEP] for d in delays], axis=1) for c in padded]
    )
    rated = ~np.isnan(delayed).any(axis=1)  # every delay is judged on the same frames
    if not rated.any():
        return 0
    sound, delayed = _standard(np.vstack(features)[rated]), _standard(delayed[rated])
    from sklearn.linear_model import Ridge  # slow to import

    fitted = Ridge(0.01 * len(sound)).fit(sound, delayed).predict(sound)
    return delays[int(((fitted - delayed) ** 2).mean(axis=0).argmin())]


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9)
