"""Telling a channel's own voice from what leaks into it from the others."""

from itertools import permutations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

ABOVE_THE_LEAK = 3
_SMOOTHING = np.ones(5) / 5
_ECHO = 10 ** (-np.arange(15, -1, -1) / 12)  # a leak comes late, and fades over 0.3 s


def own_turns(powers: np.ndarray) -> np.ndarray:
    """Of `powers` (channels, steps), where a channel holds more than the others leak into it."""
    smooth = np.array([np.convolve(power, _SMOOTHING)[2:-2] for power in powers]) + 1e-12
    own = np.ones(powers.shape, bool)
    for source, target in permutations(range(len(powers)), 2):
        # While the source's voice alone is loud, the ratio of the two is at its lowest.
        loud = smooth[source] >= 0.1 * np.quantile(smooth[source], 0.995)
        ratios = smooth[target, loud] / smooth[source, loud]
        leak = np.median(ratios[ratios <= 4 * np.quantile(ratios, 0.1)])
        recent = sliding_window_view(np.pad(smooth[source], (len(_ECHO) - 1, 0)), len(_ECHO))
        own[target] &= smooth[target] > ABOVE_THE_LEAK * leak * (recent * _ECHO).max(axis=1)
    return own
