"""A bursts model on new audio."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from outburst.audio import FRAME_RATE
from outburst.audio.decode import AudioError, cut_blocks, to_mono
from outburst.audio.levels import SILENT_PEAK
from outburst.corpora.corpus import FINAL, Corpus, Target
from outburst.features.extractor import Encode, FrameExtractor
from outburst.features.frames import stream_frames
from outburst.listening.sounds import Sound
from outburst.listening.voices import Recording
from outburst.models.predictor import CURVE_STEP, SILENT, Followed, Predictor
from outburst.scores.delta_rule import is_rising, runs
from outburst.tasks.bursts.labels import BurstLabels, combine_raters, cut_at
from outburst.tasks.bursts.model import frame_table
from outburst.tasks.bursts.spec import Spec


class BurstsPredictor(Predictor[Spec]):
    """Its table has a row for each `file`, `attribute` and `time`, at 25 frames a second."""

    def frames(self, sound: Sound, channel: int | None) -> pd.DataFrame:
        """The table of one sound's channel. Time counts from the file's start."""

        def samples() -> Iterator[np.ndarray]:
            return (to_mono(b, channel) for _, b in cut_blocks(sound.blocks(), [sound.part]))

        features = {n: stream_frames(samples(), *pair) for n, pair in self._encoders.items()}
        decided = self.model.decide(self.model.follow(features))
        table = frame_table([target.name for target in self.spec.targets], *decided)
        return table.assign(time=table.time + sound.part.start)

    def for_reading(self, table: pd.DataFrame) -> pd.DataFrame:
        names = [name for name in ("file", "channel", "start", "end") if name in table]
        parts = []
        for _, own in table.groupby(names, sort=False, dropna=False):
            found, first = burst_segments(own), own.iloc[0]
            if found.empty:
                found = pd.DataFrame({"note": [first.note or "no bursts"]})
            part = [f"{name} {first[name]}" for name in names[1:] if pd.notna(first[name])]
            parts.append(pd.DataFrame({"file": ", ".join([first.file, *part]), **found}))
        return pd.concat(parts)

    def follow(self, recording: Recording) -> Followed:
        rows, curves, summary = [], [], {}
        for channel, power in recording.powers.items():
            if power.max(initial=0) < SILENT_PEAK**2:
                continue
            frames, voice = self.frames(recording.sound, channel), recording.voice(channel)
            found = burst_segments(frames).rename(columns={"direction": "label"})
            tiers = [f"{voice} {attribute}".strip() for attribute in found.attribute]
            rows.append(found.assign(tier=tiers, voice=voice, channel=channel))
            points = frames[(frames.time * FRAME_RATE).round() % CURVE_STEP == 0]
            curves.append(
                points[["attribute", "time"]].assign(voice=voice, value=points.contour_pred)
            )
            summary[voice] = {
                f"{name}_bursts_a_minute": (found.attribute == name).sum() * 60 / recording.seconds
                for name in frames.attribute.unique()
            }
        tables = (pd.concat(each) if each else pd.DataFrame() for each in (rows, curves))
        return Followed(next(tables), next(tables), pd.DataFrame.from_dict(summary, "index"))

    def graph(self) -> Any:
        from outburst.tasks.bursts.export import bursts_graph

        return bursts_graph(self.stored)

    def against(
        self, corpus: Corpus, items: np.ndarray, sounds: list[Sound], chosen: list[Target]
    ) -> tuple[Corpus, pd.DataFrame]:
        rule = self.spec.rule
        traces = combine_raters(corpus, rule, self.spec.combine)
        # Rating scales differ, so the threshold is found again for the same coverage.
        cuts = {
            name: cut_at(name, each, self.spec.cuts[name].delay_frames, rule.coverage)
            for name, each in traces.items()
        }
        labels = BurstLabels(traces, {FINAL: cuts})
        tables = []
        for item, sound in zip(items.tolist(), sounds, strict=True):
            frames = self.frames(sound, sound.part.channel)
            frames = pd.concat([frames[frames.attribute == name] for name in traces])
            tables.append(frames.assign(item=item, model="model", **labels.columns(FINAL, item)))
        return corpus, pd.concat(tables, ignore_index=True)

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
            for name, extractor in self.spec.extractors.items()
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


PREDICTOR = BurstsPredictor
