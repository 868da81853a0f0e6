"""The facts about a recording that checks need, from one pass in bounded memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import xxhash

from outburst.audio import RATE
from outburst.audio.decode import Part, cut_blocks, to_mono
from outburst.audio.levels import SILENT_PEAK, carries_different_voices, power, swing


@dataclass(frozen=True)
class Probe:
    seconds: float
    channels: int
    silent: bool
    different_voices: bool
    sound: str
    """A hash of the samples, equal for the same sound in another lossless format."""


@dataclass
class _Listener:
    channel: int | None
    samples: int = 0
    channels: int = 0
    peak: float = 0.0
    powers: list[np.ndarray] = field(default_factory=list)
    sound: xxhash.xxh3_128 = field(default_factory=xxhash.xxh3_128)

    def hear(self, block: np.ndarray) -> None:
        self.channels = len(block)
        self.samples += block.shape[1]
        if self.channel is not None and self.channel >= len(block):
            return
        mono = to_mono(block, self.channel)
        self.peak = max(self.peak, swing(mono))
        self.sound.update(mono.tobytes())
        if self.channel is None and len(block) > 1:
            self.powers.append(power(block))

    def probe(self) -> Probe:
        voices = bool(self.powers) and carries_different_voices(np.hstack(self.powers))
        silent = self.peak < SILENT_PEAK
        return Probe(self.samples / RATE, self.channels, silent, voices, self.sound.hexdigest())


def probe(blocks: Iterable[np.ndarray], parts: Sequence[Part]) -> list[Probe]:
    """A probe of each part of the recording that `blocks` (channels, samples) make up."""
    listeners = [_Listener(part.channel) for part in parts]
    for index, block in cut_blocks(blocks, parts):
        listeners[index].hear(block)
    return [listener.probe() for listener in listeners]
