"""What happens to a voice on its way to a recording: a room, noise, a telephone or a codec."""

import io
from collections.abc import Callable, Sequence
from functools import cache

import av
import numpy as np
import pyroomacoustics
from scipy import fft, signal

from outburst.audio import RATE
from outburst.audio.clips import FULL_SCALE, ClipAudio, levelled, window_spans
from outburst.audio.decode import stream

ROOMS = 64
Random = np.random.Generator


def degraded_copy(
    clip: np.ndarray, settings: ClipAudio, noises: Sequence[np.ndarray], random: Random
) -> np.ndarray:
    """One window of a prepared clip, in a room, in noise, or over a telephone or codec."""
    spans = window_spans(clip, settings)
    start, stop = spans[random.integers(len(spans))]
    changed = degraded(clip[start:stop] / np.float32(FULL_SCALE), random, noises)
    start = max(0, len(changed) - round(settings.seconds * RATE)) // 2
    return levelled(changed[start : start + round(settings.seconds * RATE)])


def degraded(samples: np.ndarray, random: Random, noises: Sequence[np.ndarray] = ()) -> np.ndarray:
    """`samples` under conditions drawn at random. Without `noises`, the noise is made."""
    if random.random() < 0.3:
        samples = in_room(samples, int(random.integers(ROOMS)))
    line = random.random()
    if line > 0.3 or random.random() < 0.4:
        # An end that is found in noise is never exact.
        before, after = random.integers(RATE // 8, size=2)
        power, samples = samples.var(), np.pad(samples, (before, after))
        if noises:
            noise = stretch_of(noises[int(random.integers(len(noises)))], len(samples), random)
        else:
            noise = made_noise(len(samples), random)
        samples = with_noise(samples, noise, random.uniform(3, 25), power)
    if line < 0.35:
        return over_telephone(samples, random.uniform(200, 400), random.uniform(3000, 3600))
    return through_codec(samples, int(random.integers(8, 20))) if line > 0.92 else samples


def with_noise(
    samples: np.ndarray, noise: np.ndarray, below_db: float, power: float | None = None
) -> np.ndarray:
    """`noise` is set so many dB below the `power`, which by default is that of `samples`."""
    ratio = (samples.var() if power is None else power) / max(float(noise.var()), 1e-20)
    return (samples + noise * np.sqrt(ratio) * 10 ** (-below_db / 20)).astype(np.float32)


def stretch_of(sound: np.ndarray, length: int, random: Random) -> np.ndarray:
    start = random.integers(len(sound))
    return sound.take(np.arange(start, start + length), mode="wrap").astype(np.float32)


def coloured_noise(length: int, slope: float, random: Random) -> np.ndarray:
    """Its power falls as the frequency to the `slope`: 0 is white, 1 pink and 2 brown."""
    return filtered(
        random.standard_normal(length, np.float32), lambda hertz: hertz.clip(60) ** (-slope / 2)
    )


def made_noise(length: int, random: Random) -> np.ndarray:
    """Noise of any colour, as fans and traffic have it, whose bands may swell and fade."""
    noise = np.zeros(length, np.float32)
    for _ in range(parts := random.integers(1, 4)):
        part = equalised(coloured_noise(length, random.uniform(0, 2), random), random, 9)
        knots = random.normal(0, 0.5 * (parts > 1), 2 + int(length / RATE * random.uniform(1, 8)))
        swell = np.interp(np.linspace(0, len(knots) - 1, length), np.arange(len(knots)), knots)
        noise += part / (part.std() + 1e-20) * np.exp(swell, dtype=np.float32)
    return noise


def equalised(samples: np.ndarray, random: Random, std_db: float) -> np.ndarray:
    """As through a microphone whose response is drawn at random."""
    knots = np.geomspace(80, RATE / 2, 9)
    gains = 10 ** (random.normal(0, std_db, len(knots)) / 20)
    return filtered(samples, lambda hertz: np.interp(hertz, knots, gains))


def filtered(samples: np.ndarray, gain: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    size = fft.next_fast_len(len(samples) + 256, real=True)
    spectrum = fft.rfft(samples, size) * gain(fft.rfftfreq(size, 1 / RATE)).astype(np.float32)
    return fft.irfft(spectrum, size)[: len(samples)]


def over_telephone(samples: np.ndarray, low: float = 300, high: float = 3400) -> np.ndarray:
    """A telephone's band, in the 8 bits of G.711's mu-law."""
    band = signal.butter(6, [low, high], "bandpass", fs=RATE, output="sos")
    narrow = signal.sosfilt(band, samples)[::2]
    peak = np.abs(narrow).max() + 1e-20
    steps = np.rint(np.log1p(255 * np.abs(narrow) / peak) / np.log(256) * 127)
    narrow = np.sign(narrow) * (256 ** (steps / 127) - 1) / 255 * peak
    return signal.resample_poly(narrow, 2, 1)[: len(samples)].astype(np.float32)


def through_codec(samples: np.ndarray, kilobits: int) -> np.ndarray:
    """Through Opus, as in a video call."""
    peak = np.float32(2 * np.abs(samples).max() + 1e-20)
    frame = av.AudioFrame.from_ndarray((samples / peak).astype("f")[None], "flt", "mono")
    frame.sample_rate, frame.pts = RATE, 0
    with av.open(content := io.BytesIO(), "w", format="ogg") as media:
        options = {"b": f"{kilobits}000", "compression_level": "0", "application": "voip"}
        track = media.add_stream("libopus", rate=RATE, layout="mono", options=options)
        assert isinstance(track, av.AudioStream)
        media.mux(track.encode(frame) + track.encode(None))
    coded = np.hstack([*stream(content.getvalue())])[0, : len(samples)]
    return np.pad(coded, (0, len(samples) - len(coded))) * peak


def in_room(samples: np.ndarray, number: int, reverberation: float | None = None) -> np.ndarray:
    return signal.fftconvolve(samples, _room(number, reverberation))[: len(samples)]


@cache
def _room(number: int, reverberation: float | None) -> np.ndarray:
    """A room's impulse response from its direct sound on. Simulating one takes a while."""
    random = np.random.default_rng(number)
    size = random.uniform([4, 3, 2.5], [9, 7, 3.5])
    seconds = reverberation or random.uniform(0.2, 0.7)
    absorption, order = pyroomacoustics.inverse_sabine(seconds, size)
    walls = pyroomacoustics.Material(absorption)
    room = pyroomacoustics.ShoeBox(size, RATE, materials=walls, max_order=min(order, 30))
    mouth, microphone = random.uniform(0.25, 0.75, (2, 3)) * size
    room.add_source(mouth).add_microphone(microphone).compute_rir()
    response = room.rir[0][0]
    direct = int(np.argmax(np.abs(response) > 0.5 * np.abs(response).max()))
    return (response[max(0, direct - 8) :] / np.linalg.norm(response)).astype(np.float32)
