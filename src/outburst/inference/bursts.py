"""A bursts model on new audio."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from outburst.audio import FRAME_RATE
from outburst.audio.decode import AudioError, cut_blocks, to_mono
from outburst.bundle import BurstsRecipe
from outburst.features.extractor import Encode, FrameExtractor
from outburst.features.frames import stream_frames
from outburst.heads.bursts_model import BurstsModel, frame_table
from outburst.inference.predictor import SILENT, Predictor
from outburst.inference.sounds import Sound
from outburst.labels.bursts import is_rising, runs


class BurstsPredictor(Predictor[BurstsRecipe, BurstsModel]):
    """Its table has a row for each `file`, `attribute` and `time`, at 25 frames a second."""

    def frames(self, sound: Sound, channel: int | None) -> pd.DataFrame:
        """The table of one sound's channel. Time counts from the file's start."""

        def samples() -> Iterator[np.ndarray]:
            return (to_mono(b, channel) for _, b in cut_blocks(sound.blocks(), [sound.part]))

        features = {n: stream_frames(samples(), *pair) for n, pair in self._encoders.items()}
        decided = self.model.decide(self.model.follow(features))
        table = frame_table([target.name for target in self.recipe.targets], *decided)
        return table.assign(time=table.time + sound.part.start)

    def _tables(
        self, sounds: list[Sound], failed: Callable[[AudioError], str]
    ) -> Iterator[pd.DataFrame]:
        nothing = frame_table([""], *np.zeros((3, 1, 1))).mask(np.ones((1, 5), bool))
        for number, sound in enumerate(sounds):
            try:
                channel, heard = sound.listen(sound.blocks(), sound.part)
                note = SILENT if heard.silent else ""
                table = nothing if note else self.frames(sound, channel)
            except AudioError as error:
                table, note = nothing, failed(AudioError(sound.name, error.reason))
            yield table.assign(note=note).set_axis([number] * len(table))

    @cached_property
    def _encoders(self) -> dict[str, tuple[FrameExtractor, Encode]]:
        return {
            name: (extractor, extractor.load_frames(self.device))
            for name, extractor in self.recipe.extractors.items()
            if isinstance(extractor, FrameExtractor)
        }


def burst_segments(frames: pd.DataFrame) -> pd.DataFrame:
    """One recording's frames as `attribute`, `start`, `end`, `direction` and `probability`."""
    rows = []
    for attribute, own in frames.groupby("attribute", sort=False):
        spans = runs((own.burst_pred == 1).to_numpy())
        time, probability = own.time.to_numpy(), own.probability.to_numpy()
        rises = is_rising(own.contour_pred.to_numpy(), spans)
        for (first, stop), rising in zip(spans, rises, strict=True):
            start = max(time[0], time[first] - 0.5 / FRAME_RATE)
            end = min(time[-1], time[stop - 1] + 0.5 / FRAME_RATE)
            direction = "rising" if rising else "falling"
            rows.append((attribute, start, end, direction, probability[first:stop].mean()))
    segments = pd.DataFrame(rows, columns=["attribute", "start", "end", "direction", "probability"])
    return segments[segments.end > segments.start]
