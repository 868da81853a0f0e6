"""The voices of a long recording, and the segments in which each is heard."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from outburst.audio import RATE
from outburst.audio.decode import AudioError, Part, stream, stream_part, to_mono
from outburst.audio.detector import STEP
from outburst.audio.levels import SILENT_PEAK, cancel_out, carries_different_voices
from outburst.audio.probe import CANCELLING
from outburst.base.parallel import map_ahead
from outburst.corpora.tables.channel_names import channel_name
from outburst.listening.crosstalk import own_turns
from outburst.listening.segmenter import Segmenter, detected, step_power
from outburst.listening.sounds import CHOOSE_A_CHANNEL, Sound
from outburst.scores.delta_rule import runs

TIMES_LOUDER = 4  # a voice on its own microphone, against the same on another's
OVERRUN_SECONDS = 2  # diarisers round their last turn up
_COLUMNS = ["start", "end", "kind", "voice", "channel"]


@dataclass
class Recording:
    sound: Sound
    path: Path
    powers: dict[int | None, np.ndarray]
    """The channels to follow, each with its power every 20 ms. None is the mean of all."""
    seconds: float
    given: pd.DataFrame | None
    """The user's own segments, each with its `voice` and `channel`."""

    @classmethod
    def open(cls, sound: Sound, path: Path, given: pd.DataFrame | None) -> Self:
        powers, samples, blocks = [], 0, stream(path)
        first = next(blocks)
        channel, rest = sound.channel_among(len(first)), first[:, :0]
        for block in chain([first], blocks, [None]):
            # Steps run on across blocks, so where a block ends leaves no mark.
            joined = rest if block is None else np.hstack([rest, block])
            stop = joined.shape[1] if block is None else joined.shape[1] // STEP * STEP
            whole, rest = np.hsplit(joined, [stop])
            samples += whole.shape[1]
            if whole.size:
                several = [whole] if len(whole) > 1 and not sound.channel else []
                powers.append(step_power(np.vstack([to_mono(whole, channel), *several])))
        chosen, *each = np.hstack(powers)
        if each and cancel_out(chosen, np.array(each)):
            raise AudioError(sound.name, f"{CANCELLING}. {CHOOSE_A_CHANNEL}")
        apart = carries_different_voices(np.array(each), TIMES_LOUDER) if each else False
        recording = cls(
            sound, path, dict(enumerate(each)) if apart else {channel: chosen}, samples / RATE, None
        )
        recording.given = None if given is None else recording._placed(given)
        return recording

    @property
    def silent(self) -> bool:
        return all(power.max() < SILENT_PEAK**2 for power in self.powers.values())

    @property
    def voices(self) -> list[str]:
        names = map(self.voice, self.powers) if self.given is None else self.given.voice
        return list(dict.fromkeys(names))

    def voice(self, channel: int | None) -> str:
        return "" if channel is None or len(self.powers) == 1 else channel_name(channel)

    def found(self, longest: float) -> pd.DataFrame:
        """The stretches of speech and vocal bursts, within the user's segments if there are any."""
        rows = []
        for voice, channel, first, stop in self._turns():
            segmenter = Segmenter(longest, first)
            power = self.powers[channel][first:stop]
            stretches = segmenter.push(self._chances[channel][first:stop], power)
            rows += [(*each, voice, channel) for each in stretches + segmenter.finish()]
        table = pd.DataFrame(rows, columns=_COLUMNS).astype({"end": float, "channel": "Int64"})
        return table.assign(end=table.end.clip(upper=self.seconds))

    def _turns(self) -> list[tuple[str, int | None, int, int]]:
        steps = len(next(iter(self.powers.values())))
        if self.given is None:
            return [(self.voice(channel), channel, 0, steps) for channel in self.powers]
        turns = []
        for (voice, channel), own in self.given.groupby(
            ["voice", "channel"], sort=False, dropna=False
        ):
            inside = np.zeros(steps, bool)
            for first, stop in (own[["start", "end"]].to_numpy() * RATE / STEP).round().astype(int):
                inside[first:stop] = True
            channel = None if pd.isna(channel) else int(channel)
            turns += [(voice, channel, first, stop) for first, stop in runs(inside).tolist()]
        return turns

    @cached_property
    def _chances(self) -> dict[int | None, np.ndarray]:
        found = {}
        for channel in self.powers:
            answers = detected(stream_part(self.path, Part(channel)), map_ahead)
            found[channel] = np.vstack([steps.chances for steps in answers])
        if len(found) > 1:
            turns = own_turns(np.array(list(self.powers.values())))
            for chances, own in zip(found.values(), turns, strict=True):
                chances[~own] = 0, 0, 1
        return found

    def _placed(self, given: pd.DataFrame) -> pd.DataFrame:
        if given.end.max() > self.seconds + OVERRUN_SECONDS or given.start.max() >= self.seconds:
            raise AudioError(
                self.sound.name,
                f"ends at {self.seconds:.2f} s, but its segments run to {given.end.max():.2f} s. "
                "Check that the two belong together.",
            )
        if len(self.powers) == 1:
            given = given.assign(channel=next(iter(self.powers))).astype({"channel": "Int64"})
        # Diarisers write one channel number for everyone, which says nothing.
        elif given.channel.nunique() < 2 or not given.channel.isin(list(self.powers)).all():
            raise AudioError(
                self.sound.name,
                "carries different voices on its channels, and the segments do not say whose is "
                "where. Choose with --tier and --channel, or take their mean with --channel mix.",
            )
        return given.assign(voice=given.tier, end=given.end.clip(upper=self.seconds))
