"""What a signal's loudness tells: silence, and channels that carry different voices."""

import numpy as np

from outburst.audio import RATE

HOP = RATE // 100
SILENT_PEAK = 2e-4  # -74 dBFS: a few steps of a 16-bit file


def power(samples: np.ndarray) -> np.ndarray:
    """Variance of every 10 ms of `samples` (..., samples). A constant offset has none."""
    padding = [(0, 0)] * (samples.ndim - 1) + [(0, -samples.shape[-1] % HOP)]
    hops = np.pad(samples, padding, mode="edge").reshape(*samples.shape[:-1], -1, HOP)
    return hops.var(axis=-1)


def swing(samples: np.ndarray) -> float:
    """The peak about the signal's own centre."""
    return float(np.ptp(samples)) / 2 if len(samples) else 0.0


def cancel_out(mixed: np.ndarray, powers: np.ndarray) -> bool:
    """Whether the mean of channels has far less power than that of unrelated ones would have."""
    unrelated = powers.mean(axis=0) / len(powers)
    return bool(unrelated.max() > SILENT_PEAK**2 and mixed.sum() < 0.2 * unrelated.sum())


def carries_different_voices(powers: np.ndarray, times: float = 10) -> bool:
    """Whether two channels of `powers` (channels, hops) take turns at being `times` the louder."""
    usable = powers.shape[1] // 5 * 5
    if len(powers) < 2 or not usable:
        return False
    powers = powers[:, :usable].reshape(len(powers), -1, 5).mean(axis=2)
    loud = np.quantile(powers, 0.995, axis=1)  # high, as one of the two may seldom speak
    # A dead channel is no voice. The others are levelled, as microphones differ in gain.
    alive = loud > max(loud.max() * 1e-3, SILENT_PEAK**2)
    if alive.sum() < 2:
        return False
    levelled = powers[alive] / loud[alive, None]
    second, first = np.sort(levelled, axis=0)[-2:]
    sounding = first > 0.03
    alone = sounding & (first > times * second)
    turns = np.bincount(levelled.argmax(axis=0)[alone], minlength=2)
    return bool(np.sort(turns)[-2] >= max(4, 0.08 * sounding.sum()))
