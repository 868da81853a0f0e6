"""Finding the stretches of a recording that hold sound, from its power alone."""

import numpy as np

from outburst.audio import RATE
from outburst.audio.levels import HOP, SILENT_PEAK

HOPS = RATE // HOP  # a second
LONGEST_PAUSE = 0.3  # seconds: the gaps within a laugh or a phrase
SHORTEST = 0.12  # seconds: less is a click
MARGIN = 0.05
ABOVE_NOISE_DB, BELOW_LOUDEST_DB = 10, 50
CROSSTALK = 0.1


def sounding(power: np.ndarray) -> np.ndarray:
    """Which hops of `power` (hops,) stand out from the background."""
    audible = power[power > (SILENT_PEAK / 10) ** 2]
    if not len(audible):
        return np.zeros(len(power), bool)
    # Digital silence tells nothing of the noise in the rest of the recording.
    noise, loud = np.quantile(audible, [0.05, 0.995])
    above_noise = noise * 10 ** (ABOVE_NOISE_DB / 10)
    if len(audible) < 0.9 * len(power):
        # Where the sounds were cut out of silence, their quietest part may be sound too.
        above_noise = min(above_noise, loud * 1e-3)
    return power > max(above_noise, loud * 10 ** (-BELOW_LOUDEST_DB / 10), SILENT_PEAK**2)


def own_turns(powers: np.ndarray) -> np.ndarray:
    """Of `powers` (channels, hops), where a channel holds more than the others' crosstalk."""
    levelled = powers / np.quantile(powers, 0.995, axis=1, keepdims=True).clip(min=1e-6)
    return levelled >= CROSSTALK * levelled.max(axis=0)


def stretches(power: np.ndarray, sound: np.ndarray, longest: float) -> list[tuple[float, float]]:
    """The runs of `sound` in seconds. One over `longest` is cut where it is quietest.

    >>> power = np.repeat([0.0, 1, 0, 1, 0], [100, 50, 10, 40, 100])
    >>> stretches(power, power > 0, 3.5)
    [(0.95, 2.05)]
    """
    hops = np.flatnonzero(sound)
    margin, most = round(MARGIN * HOPS), max(2, int(longest * HOPS))
    found = []
    for run in np.split(hops, np.flatnonzero(np.diff(hops) > LONGEST_PAUSE * HOPS) + 1):
        if len(run) < SHORTEST * HOPS:
            continue
        first, stop = max(0, int(run[0]) - margin), min(len(power), int(run[-1]) + 1 + margin)
        while stop - first > most:
            earliest, latest = first + most // 2, min(first + most, stop - most // 4)
            cut = earliest + int(power[earliest:latest].argmin())
            found.append((first / HOPS, cut / HOPS))
            first = cut
        found.append((first / HOPS, stop / HOPS))
    return found
