"""The voices of a long recording, and the segments in which each is heard."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from outburst.audio import RATE
from outburst.audio.decode import AudioError, stream, to_mono
from outburst.audio.levels import HOP, carries_different_voices, power
from outburst.audio.voiced import own_turns, sounding, stretches
from outburst.corpora.tables.channels import channel_name
from outburst.listening.sounds import Sound


@dataclass(frozen=True)
class Voices:
    """The channels to follow, each with its power every 10 ms. None is the mean of all."""

    powers: dict[int | None, np.ndarray]
    seconds: float

    def name(self, channel: int | None) -> str:
        return "" if channel is None or len(self.powers) == 1 else channel_name(channel)


@dataclass(frozen=True)
class Recording:
    sound: Sound
    path: Path
    voices: Voices
    given: pd.DataFrame | None
    """The user's own segments."""

    def segments(self, longest: float) -> pd.DataFrame:
        """The user's segments, or else the voiced stretches, cut to the `longest` seconds."""
        if self.given is None:
            return _voiced(self.voices, longest)
        return _placed(self.given, self.sound, self.voices)


def listen(sound: Sound, path: Path) -> Voices:
    powers, samples, channel = [], 0, None
    rest: np.ndarray | None = None
    for block in stream(path):
        channel = sound.channel_among(len(block))
        samples += block.shape[1]
        # Hops run on across blocks, so where a block ends leaves no mark.
        block = np.vstack([to_mono(block, channel), block])
        block = block if rest is None else np.hstack([rest, block])
        whole, rest = np.hsplit(block, [block.shape[1] // HOP * HOP])
        powers += [power(whole)] if whole.size else []
    if not powers:
        return Voices({channel: np.zeros(0)}, samples / RATE)
    chosen, *each = np.hstack(powers)
    apart = not sound.channel and carries_different_voices(np.array(each))
    return Voices(dict(enumerate(each)) if apart else {channel: chosen}, samples / RATE)


def _voiced(voices: Voices, longest: float) -> pd.DataFrame:
    powers = np.array(list(voices.powers.values()))
    turns = own_turns(powers) if len(powers) > 1 else [True]
    rows = [
        (f"{voices.name(channel)} sounds".strip(), start, end, voices.name(channel), channel)
        for (channel, own), turn in zip(voices.powers.items(), turns, strict=True)
        for start, end in stretches(own, sounding(own) & turn, longest)
    ]
    table = pd.DataFrame(rows, columns=["tier", "start", "end", "voice", "channel"])
    return table.assign(end=table.end.clip(upper=voices.seconds))


def _placed(given: pd.DataFrame, sound: Sound, voices: Voices) -> pd.DataFrame:
    """The user's segments, each on its channel."""
    if given.end.max() > voices.seconds + 0.5 or given.start.max() >= voices.seconds:
        raise AudioError(
            sound.name,
            f"ends at {voices.seconds:.2f} s, but its segments run to {given.end.max():.2f} s. "
            "Check that the two belong together.",
        )
    if len(voices.powers) == 1:
        given = given.assign(channel=next(iter(voices.powers)))
    # Diarisers write one channel number for everyone, which says nothing.
    elif given.channel.nunique() < 2 or not given.channel.isin(list(voices.powers)).all():
        raise AudioError(
            sound.name,
            "carries different voices on its channels, and the segments do not say whose is "
            "where. Choose with --tier and --channel, or take their mean with --channel mix.",
        )
    return given.assign(voice=given.tier, end=given.end.clip(upper=voices.seconds))
