"""The facts about a recording that checks need, from one pass in bounded memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import xxhash

from outburst.audio import RATE
from outburst.audio.decode import Part, cut_blocks, to_mono
from outburst.audio.levels import SILENT_PEAK, cancel_out, carries_different_voices, power, swing

CANCELLING = "has channels of opposite sign, which cancel out in their mean"


@dataclass(frozen=True)
class Probe:
    seconds: float
    channels: int
    silent: bool
    unmixable: str
    """Why the mean of its channels would be wrong, reading on from its name; or empty."""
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
            self.powers.append(power(np.vstack([mono, block])))

    def probe(self) -> Probe:
        unmixable = ""
        if self.powers:
            mixed, *each = np.hstack(self.powers)
            if cancel_out(mixed, np.array(each)):
                unmixable = CANCELLING
            elif carries_different_voices(np.array(each)):
                unmixable = "carries different voices on its channels"
        silent = self.peak < SILENT_PEAK and not unmixable
        return Probe(self.samples / RATE, self.channels, silent, unmixable, self.sound.hexdigest())


def probe(blocks: Iterable[np.ndarray], parts: Sequence[Part]) -> list[Probe]:
    """A probe of each part of the recording that `blocks` (channels, samples) make up."""
    listeners = [_Listener(part.channel) for part in parts]
    for index, block in cut_blocks(blocks, parts):
        listeners[index].hear(block)
    return [listener.probe() for listener in listeners]
