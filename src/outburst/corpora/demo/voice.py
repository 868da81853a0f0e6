"""A toy voice for the demo: a harmonic source and breath, through three formants."""

import wave
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.signal import lfilter

from outburst.audio import RATE

_DARK, _BRIGHT = np.array([420, 900, 2400]), np.array([680, 1900, 2900])


@dataclass(frozen=True)
class Voice:
    pitch: float
    tract: float
    """The factor on the formants' frequencies."""

    @classmethod
    def draw(cls, random: np.random.Generator) -> Self:
        return cls(random.uniform(120, 200), random.uniform(0.93, 1.07))

    def sound(
        self,
        arousal: np.ndarray,
        valence: np.ndarray,
        *,
        glide: np.ndarray,
        breath: float,
        random: np.random.Generator,
    ) -> np.ndarray:
        """Samples of unit power. Arousal raises pitch and effort; valence brightens the vowel.

        All arrays are (samples,). The two ratings run from -1 to 1, and `glide` is in octaves.
        """
        phase = np.cumsum(self.pitch * 2 ** (0.7 * arousal + glide)) / RATE
        pulses = 2 * (phase % 1) - 1
        effort = (arousal + 1) / 2
        source = effort * pulses + (1 - effort) * lfilter([0.15], [1, -0.85], pulses)
        source += breath * random.normal(0, 0.3, len(source))
        brightness = (valence + 1) / 2
        samples = (1 - brightness) * self._vowel(source, _DARK)
        samples += brightness * self._vowel(source, _BRIGHT)
        return samples / samples.std()

    def _vowel(self, source: np.ndarray, formants: np.ndarray) -> np.ndarray:
        radius = np.exp(-np.pi * 130 / RATE)
        for angle in 2 * np.pi * formants * self.tract / RATE:
            source = lfilter([1], [1, -2 * radius * np.cos(angle), radius**2], source)
        return source / source.std()


def write_wav(path: Path, samples: np.ndarray) -> None:
    """Write `samples`, (samples,) or (channels, samples) from -1 to 1, at 16 kHz and 16 bits."""
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = np.atleast_2d(samples)
    with wave.open(str(path), "wb") as file:
        file.setparams((len(samples), 2, RATE, 0, "NONE", ""))
        file.writeframes(np.rint(samples.T.clip(-1, 1) * 32767).astype("<i2").tobytes())
