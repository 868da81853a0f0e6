"""A clips model on new audio."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np
import pandas as pd
import torch

from outburst.audio import RATE
from outburst.audio.clips import MAX_CLIP_SECONDS, capped, prepare, window, window_spans
from outburst.audio.decode import AudioError, Part, cut_blocks, read_parts, to_mono
from outburst.audio.levels import SILENT_PEAK, swing
from outburst.base.errors import OutburstError, listing
from outburst.base.parallel import map_ahead
from outburst.base.progress import progress
from outburst.corpora.checks.survey import parts_of
from outburst.corpora.corpus import Corpus, Target, split_outputs
from outburst.features.extractor import Encode
from outburst.heads.batch import Batch, collate
from outburst.listening.sounds import Sound
from outburst.listening.voices import Recording
from outburst.models.predictor import SILENT, UNFAMILIAR, Predictor
from outburst.tasks.clips.answers import best_guesses
from outburst.tasks.clips.model import ClipsModel
from outburst.tasks.clips.spec import Spec

CHUNK_SECONDS = 240  # of audio held at once: enough to sort into batches with little padding
HEAD_BATCH = 64

Clip = np.ndarray | str
"""Prepared samples, or the reason that there are none."""


@dataclass(frozen=True)
class Scored:
    outputs: np.ndarray
    """(clips, outputs), as is `linear`; NaN for a clip with no sound."""
    linear: np.ndarray
    notes: list[str]


class ClipsPredictor(Predictor[Spec, ClipsModel]):
    """Its table has a row for each clip: `file`, each `TARGET_pred`, `note` and probabilities."""

    scores_segments = True

    def clip(self, samples: np.ndarray) -> np.ndarray:
        return prepare(samples, self.spec.audio)

    def read(self, sounds: Iterable[Sound], failed: Callable[[AudioError], str]) -> Iterator[Clip]:
        for clip in map_ahead(self._read, sounds):
            yield failed(clip) if isinstance(clip, AudioError) else clip

    def score(self, clips: Iterable[Clip]) -> Iterator[Scored]:
        """The clips' scores in order, a chunk at a time."""
        chunk: list[Clip] = []
        size = 0
        for clip in clips:
            chunk.append(clip)
            if (size := size + len(clip)) >= CHUNK_SECONDS * RATE:
                yield self._score(chunk)
                chunk, size = [], 0
        if chunk:
            yield self._score(chunk)

    def table(self, scored: Scored) -> pd.DataFrame:
        targets, heard = self.spec.targets, ~np.isnan(scored.outputs[:, 0])
        guesses = best_guesses(scored.outputs, targets)
        table = {f"{name}_pred": pd.Series(guess).where(heard) for name, guess in guesses.items()}
        table["note"] = pd.Series(scored.notes, dtype="str")
        for target, own in zip(targets, split_outputs(scored.outputs, targets), strict=True):
            table |= {f"{target.name}_p_{name}": own[:, n] for n, name in enumerate(target.classes)}
        return pd.DataFrame(table)

    def in_words(self, table: pd.DataFrame, *, most: int = 3) -> list[str]:
        """Each row of a `table` as its likeliest classes and highest ratings."""
        ratings = [target.name for target in self.spec.targets if not target.classes]
        groups = [
            (table[[f"{t.name}_p_{name}" for name in t.classes]].to_numpy(), t.classes, most)
            for t in self.spec.targets
            if t.classes
        ]
        groups.append((table[[f"{name}_pred" for name in ratings]].to_numpy(), tuple(ratings), 0))
        return [
            ", ".join(
                f"{names[n]} {values[row, n]:.2f}"
                for values, names, count in groups
                for n in _shown(values[row], count)
            )
            for row in range(len(table))
        ]

    def for_reading(self, table: pd.DataFrame) -> pd.DataFrame:
        names = [name for name in ("file", "channel", "start", "end") if name in table]
        notes = table.note.replace(UNFAMILIAR, "unfamiliar: unlike the model's training data")
        return table[names].assign(prediction=notes.where(notes != "", self.in_words(table)))

    def follow(self, recording: Recording) -> Iterator[pd.DataFrame]:
        path, segments = recording.path, recording.segments(self.spec.audio.seconds)
        if segments.empty:
            return
        order: list[int] = []

        def clips(parts: list[Part]) -> Iterator[Clip]:
            with progress("Scoring", len(parts), "segment") as bar:
                for index, samples in read_parts(path, parts):
                    order.append(index)
                    yield SILENT if swing(samples) < SILENT_PEAK else self.clip(samples)
                    bar.update()

        scored = pd.concat(map(self.table, self.score(clips(parts_of(segments)))))
        scored = scored.set_axis(order).sort_index()
        # Talk gets no label from a model that has only heard laughs and sighs.
        scored = scored.drop(columns="note").where(scored.note == "").assign(note=scored.note)
        labels = [
            w or note for w, note in zip(self.in_words(scored, most=1), scored.note, strict=True)
        ]
        yield pd.concat([segments.reset_index(drop=True).assign(label=labels), scored], axis=1)

    def against(
        self, corpus: Corpus, items: np.ndarray, sounds: list[Sound], chosen: list[Target]
    ) -> tuple[Corpus, pd.DataFrame]:
        def stop(error: Exception) -> NoReturn:
            raise error

        scored, targets = list(self.score(self.read(sounds, stop))), self.spec.targets
        tables = []
        for name, field in (("model", "outputs"), ("linear", "linear")):
            outputs = split_outputs(np.vstack([getattr(chunk, field) for chunk in scored]), targets)
            kept = np.hstack([own for t, own in zip(targets, outputs, strict=True) if t in chosen])
            tables.append(pd.DataFrame({"item": items, "model": name, "outputs": list(kept)}))
        return _in_the_models_terms(corpus, chosen), pd.concat(tables, ignore_index=True)

    def _tables(
        self, sounds: list[Sound], failed: Callable[[AudioError], str]
    ) -> Iterator[pd.DataFrame]:
        done = 0
        for scored in self.score(self.read(sounds, failed)):
            table = self.table(scored)
            yield table.set_axis(table.index + done)
            done += len(table)

    def _read(self, sound: Sound) -> Clip | AudioError:
        try:
            blocks = [block for _, block in cut_blocks(sound.blocks(), [capped(sound.part)])]
            channel, heard = sound.listen(blocks, Part())
        except AudioError as error:
            return AudioError(sound.name, error.reason)
        if heard.seconds > MAX_CLIP_SECONDS:
            return AudioError(sound.name, "is over an hour long. Use `outburst timeline`.")
        if heard.silent:
            return SILENT
        return self.clip(np.concatenate([to_mono(block, channel) for block in blocks]))

    @cached_property
    def _encoders(self) -> dict[str, Encode]:
        return {name: each.load(self.device) for name, each in self.spec.extractors.items()}

    @torch.inference_mode()
    def _score(self, clips: list[Clip]) -> Scored:
        model, audio = self.model, self.spec.audio
        outputs, linear = np.full((2, len(clips), len(model.shift)), np.nan, np.float32)
        notes = [clip if isinstance(clip, str) else "" for clip in clips]
        heard = {n: clip for n, clip in enumerate(clips) if not isinstance(clip, str)}
        spans = [(n, *span) for n, clip in heard.items() for span in window_spans(clip, audio)]
        if spans:
            spans.sort(key=lambda span: span[1] - span[2])
            batches = (spans[at : at + HEAD_BATCH] for at in range(0, len(spans), HEAD_BATCH))
            windows = ([window(heard[n], a, b, audio) for n, a, b in each] for each in batches)
            answers = model(map(self._encode, windows), torch.tensor([n for n, *_ in spans]))
            outputs[list(heard)] = answers.outputs.cpu()
            linear[list(heard)] = answers.linear.cpu()
            for number, score in zip(heard, answers.out_of_distribution.tolist(), strict=True):
                notes[number] = UNFAMILIAR if score > 1 else ""
        return Scored(outputs, linear, notes)

    def _encode(self, windows: list[np.ndarray]) -> Batch:
        device = self.model.shift.device
        return {name: collate(self._encoders[name](windows), device) for name in self.model.inputs}


def _in_the_models_terms(corpus: Corpus, targets: list[Target]) -> Corpus:
    labels = corpus.labels.copy()
    for target in targets:
        column = labels[target.name]
        if target.classes:
            spellings = {name.casefold(): name for name in target.classes}
            labels[target.name] = column.str.casefold().map(spellings)
        unknown = labels[target.name].isna() if target.classes else column.dtype != float
        if strays := sorted(set(column[column.notna() & unknown])):
            raise OutburstError(
                f"{target.name} holds {listing(strays)}, but the model knows only "
                f"{listing(target.classes, most=50) or 'numbers'}. Rename or remove those rows."
            )
    summary = corpus.summary.model_copy(update={"targets": targets})
    return replace(corpus, labels=labels, summary=summary)


def _shown(values: np.ndarray, count: int) -> list[int]:
    """The `count` highest; with no count, all in order if they are few, else the three highest."""
    if np.isnan(values).any():
        return []
    if not count and len(values) <= 4:
        return list(range(len(values)))
    return np.argsort(-values)[: count or 3].tolist()


PREDICTOR = ClipsPredictor
