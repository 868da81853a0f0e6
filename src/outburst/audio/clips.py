"""Preprocessing for the clips task: level, trim, augment, and cut into windows."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from outburst.audio import RATE
from outburst.audio.augment import shift_and_warp
from outburst.audio.decode import Part
from outburst.audio.detector import STEP, detect, detector_digest, is_voice
from outburst.audio.levels import HOP, power, swing
from outburst.base.settings import Settings

REVISION = 1
"""Raised whenever a change to the code changes the prepared audio."""
PEAK = 10 ** (-3 / 20)
FULL_SCALE = 32768
MAX_CLIP_SECONDS = 3600
SHORTEST_VOICE, VOICE_MARGIN = 4, 3  # steps of the detector


class ClipAudio(Settings):
    seconds: float = Field(3.5, ge=0.1, le=30)
    pad: bool = False
    trim_db: float = Field(40, ge=10, le=200)
    trim: Literal["level", "voice"] = "level"
    pauses: Literal["keep", "cut"] = "keep"

    def signature(self) -> dict[str, object]:
        """All that decides a prepared clip. Stored clips predate all but `trim_db`."""
        later = self.model_dump(include={"trim", "pauses"}, exclude_defaults=True)
        detector = {"detector": detector_digest()} if self.trim == "voice" else {}
        return {"trim_db": self.trim_db, **later, **detector}


class Augmentation(Settings):
    copies: int = Field(0, ge=0, le=20)
    degraded: int = Field(0, ge=0, le=20)
    noise: str | None = None
    """A folder of background sounds."""
    cents: float = Field(300, ge=0, le=600)
    tempo: float = Field(0.2, ge=0, le=0.25)
    seed: int = Field(0, ge=0)


def capped(part: Part) -> Part:
    """No more of a clip is decoded than it takes to see that it is too long."""
    limit = part.start + MAX_CLIP_SECONDS + 1
    return Part(part.channel, part.start, min(part.end or limit, limit))


def prepare(
    samples: np.ndarray, settings: ClipAudio, chances: np.ndarray | None = None
) -> np.ndarray:
    """A clip without the background at its ends, at a peak of -3 dB, as 16-bit samples.

    `chances` are the detector's, if they are at hand.
    """
    centred = samples - samples.mean()
    powers = power(centred)
    kept = powers >= powers.max() * 10 ** (-settings.trim_db / 10)
    if settings.trim == "voice":
        kept &= _around_the_voice(detect(samples) if chances is None else chances, powers)
    if settings.pauses == "cut":
        return levelled(centred[kept.repeat(HOP)[: len(centred)]])
    [hops] = kept.nonzero()
    return levelled(centred[hops[0] * HOP : (hops[-1] + 1) * HOP])


def _around_the_voice(chances: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """The hops near a voice, and always the loudest. All, if no voice is found."""
    voice = is_voice(chances)
    begins = np.convolve(voice, np.ones(SHORTEST_VOICE))[SHORTEST_VOICE - 1 :] == SHORTEST_VOICE
    near = np.convolve(begins, np.ones(SHORTEST_VOICE + 2 * VOICE_MARGIN))[VOICE_MARGIN:] > 0
    return near.repeat(STEP // HOP)[: len(powers)] | (powers > powers.max() / 4) | ~begins.any()


def levelled(samples: np.ndarray) -> np.ndarray:
    gain = PEAK * FULL_SCALE / max(float(np.abs(samples).max()), 1e-12)
    return np.rint(samples * gain).astype(np.int16)


def augmented_copy(
    clip: np.ndarray, settings: ClipAudio, augmentation: Augmentation, random: np.random.Generator
) -> np.ndarray:
    """A prepared clip at another pitch and tempo, cut at random to one window."""
    cents = random.uniform(-augmentation.cents, augmentation.cents)
    tempo = 1 + random.uniform(-augmentation.tempo, augmentation.tempo)
    spans = window_spans(clip, settings)
    start, stop = spans[random.integers(len(spans))]
    changed = shift_and_warp(clip[start:stop] / FULL_SCALE, cents=cents, tempo=tempo)
    changed = prepare(changed, settings)
    length = round(settings.seconds * RATE)
    start = int(random.integers(max(0, len(changed) - length) + 1))
    return changed[start : start + length]


def window_spans(clip: np.ndarray, settings: ClipAudio) -> list[tuple[int, int]]:
    """The fewest evenly spaced windows that cover a prepared clip, less those of pure silence.

    >>> window_spans(np.tile([9000, -9000], 40_000), ClipAudio())
    [(0, 56000), (24000, 80000)]
    """
    length = round(settings.seconds * RATE)
    if len(clip) <= length:
        return [(0, len(clip))]
    starts = np.linspace(0, len(clip) - length, math.ceil(len(clip) / length)).astype(int).tolist()
    swings = [swing(clip[start : start + length].astype(np.float32)) for start in starts]
    floor = max(swings) * 10 ** (-settings.trim_db / 20)
    return [(s, s + length) for s, size in zip(starts, swings, strict=True) if size >= floor]


def window(clip: np.ndarray, start: int, stop: int, settings: ClipAudio) -> np.ndarray:
    """What the encoders hear of one span: float samples, left-padded if the settings say so."""
    samples = clip[start:stop].astype(np.float32) / FULL_SCALE
    if settings.pad:
        return np.pad(samples, (round(settings.seconds * RATE) - len(samples), 0))
    return samples
