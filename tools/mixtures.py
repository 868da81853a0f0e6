"""Constructed recordings in which it is known what sounds when."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_closing, binary_dilation

from outburst.audio import RATE, degrade
from outburst.audio.augment import shift_and_warp
from outburst.audio.degrade import Random
from outburst.audio.detector import STEP
from outburst.corpora.demo import demo
from outburst.corpora.demo.voice import Voice

SPEECH, BURST, OTHER, UNSURE = 0, 1, 2, -100
SECONDS = 12


@dataclass(frozen=True)
class Sounds:
    acted: Sequence[np.ndarray]
    synthetic: Sequence[np.ndarray]
    bursts: Sequence[np.ndarray]
    everyday: Sequence[np.ndarray]


def sounding(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A clean clip without the quiet at its ends, at unit power, and which of its steps sound."""
    steps = samples[: len(samples) // STEP * STEP].reshape(-1, STEP)
    power = steps.var(axis=1) + 1e-12
    floor = min(10 * np.quantile(power, 0.05), power.max() / 30)
    loud = power > max(power.max() / 1000, floor)
    loud |= binary_closing(loud, np.ones(11))
    [found] = loud.nonzero()
    kept = slice(max(0, found[0] - 3), found[-1] + 4)
    return steps[kept].ravel() / np.sqrt(power[loud].mean()), loud[kept]


def mixture(sounds: Sounds, random: Random) -> tuple[np.ndarray, np.ndarray]:
    """Samples, and the kind of each step."""
    length = SECONDS * RATE
    samples, kinds = np.zeros(length, np.float32), np.full(length // STEP, OTHER)
    at, kind = int(random.integers(40)), OTHER
    while at < len(kinds):
        if random.random() < 0.7:
            kind = random.choice([SPEECH, BURST, OTHER], p=[0.46, 0.34, 0.2])
        sound, loud = sounding(degrade.equalised(_draw(sounds, kind, random), random, 4))
        loud = loud[: len(kinds) - at]
        gain = 10 ** (random.uniform(-12, 0) / 20)
        samples[at * STEP :][: len(loud) * STEP] += gain * sound[: len(loud) * STEP]
        kinds[at : at + len(loud)][loud] = kind
        at += len(loud) + int(random.choice([3, 25, 70, 150]) * random.random())
    if random.random() < 0.4:
        samples = degrade.in_room(samples, int(random.integers(degrade.ROOMS)))
    for _ in range(random.choice([0, 1, 1, 1, 2, 2])):
        noise = _background(sounds, length, random)
        if random.random() < 0.3:  # it comes on, or goes off
            noise = noise * np.roll(np.arange(length) < length // 2, random.integers(length))
        samples = degrade.with_noise(samples, noise, random.triangular(8, 16, 55), 1)
    if (line := random.random()) < 0.2:
        samples = degrade.over_telephone(samples, *random.uniform([150, 3000], [400, 3800]))
    elif line < 0.27:
        samples = degrade.through_codec(samples, int(random.integers(8, 24)))
    if random.random() < 0.15:  # a muted microphone
        first, stop = np.sort(random.integers(len(kinds), size=2))
        samples[first * STEP : stop * STEP], kinds[first:stop] = 0, OTHER
    kinds[binary_dilation(kinds != OTHER, np.ones(7)) & (kinds == OTHER)] = UNSURE
    return samples, kinds


def varied(speech: np.ndarray, random: Random) -> np.ndarray:
    """As if by another speaker."""
    cents, tempo = random.triangular(-550, 0, 650), random.uniform(0.75, 1.25)
    return shift_and_warp(speech, cents=cents, tempo=tempo)


def _pick(sounds: Sequence[np.ndarray], random: Random) -> np.ndarray:
    return sounds[random.integers(len(sounds))]


def _draw(sounds: Sounds, kind: int, random: Random) -> np.ndarray:
    generated = random.random() < 0.03  # so that the demo corpus has voices too
    if kind == SPEECH and generated:
        return demo.monologue(Voice.draw(random), 4, random)[0].astype(np.float32)
    if kind == SPEECH:
        speech = _pick(sounds.acted if random.random() < 0.65 else sounds.synthetic, random)
        return varied(speech, random)
    if kind == BURST and generated:
        manner = (str(random.choice(demo.KINDS)), *random.uniform([-1, -1, 0.4], [1, 1, 1.5]))
        return demo.vocalise(Voice.draw(random), *manner, random).astype(np.float32)
    if kind == BURST:
        burst = _pick(sounds.bursts, random)
        # Else the traces of the shift would tell speech from bursts.
        return varied(burst, random) if random.random() < 0.6 else burst
    length = int(random.uniform(0.2, 3) * RATE)
    if (which := random.random()) < 0.7:
        sound = varied(degrade.stretch_of(_pick(sounds.everyday, random), length, random), random)
        return sound + 1e-5 * degrade.made_noise(len(sound), random)
    return _music(length, random) if which < 0.88 else degrade.made_noise(length, random)


def _background(sounds: Sounds, length: int, random: Random) -> np.ndarray:
    if (which := random.random()) < 0.5:
        return degrade.made_noise(length, random)
    if which < 0.62:
        return degrade.coloured_noise(length, random.uniform(0, 2), random)
    if which < 0.85:
        return degrade.stretch_of(_pick(sounds.everyday, random), length, random)
    if which < 0.9:
        return _music(length, random)
    crowd = [_pick(sounds.acted, random) for _ in range(random.integers(8, 16))]
    return np.sum([degrade.stretch_of(each / each.std(), length, random) for each in crowd], 0)


def _music(length: int, random: Random) -> np.ndarray:
    """Notes, chords and beeps."""
    sound = np.zeros(length, np.float32)
    timbre = random.random(random.integers(1, 9)) ** 2 + 0.01
    decay, beat = random.choice([0, 2, 8]), int(random.uniform(0.15, 1.5) * RATE)
    for start in range(0, length, beat):
        time = np.arange(min(beat, length - start), dtype=np.float32) / RATE
        for pitch in 55 * 2 ** (random.integers(60, size=random.integers(1, 4)) / 12):
            turns = np.float32(2 * np.pi * pitch) * time
            note = sum(
                size * np.sin(n * turns) for n, size in enumerate(timbre[: int(7900 / pitch)], 1)
            )
            sound[start : start + len(time)] += note * np.exp(-decay * time)
    return sound
