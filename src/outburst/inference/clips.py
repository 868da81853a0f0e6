"""A clips model on new audio."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import torch

from outburst.audio import RATE
from outburst.audio.clips import MAX_CLIP_SECONDS, capped, prepare, window, window_spans
from outburst.audio.decode import AudioError, Part, cut_blocks, to_mono
from outburst.bundle import ClipsRecipe
from outburst.corpora.corpus import split_outputs
from outburst.evaluation.clips import best_guesses
from outburst.features.extractor import Encode
from outburst.heads.batch import collate, pool
from outburst.heads.clips_model import ClipsModel, mean_by_clip
from outburst.inference.predictor import SILENT, UNFAMILIAR, Predictor
from outburst.inference.sounds import Sound
from outburst.parallel import map_ahead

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


class ClipsPredictor(Predictor[ClipsRecipe, ClipsModel]):
    """Its table has a row for each clip: `file`, each `TARGET_pred`, `note` and probabilities."""

    def clip(self, samples: np.ndarray) -> np.ndarray:
        return prepare(samples, self.recipe.audio)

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
        targets, heard = self.recipe.targets, ~np.isnan(scored.outputs[:, 0])
        guesses = best_guesses(scored.outputs, targets)
        table = {f"{name}_pred": pd.Series(guess).where(heard) for name, guess in guesses.items()}
        table["note"] = pd.Series(scored.notes, dtype="str")
        for target, own in zip(targets, split_outputs(scored.outputs, targets), strict=True):
            table |= {f"{target.name}_p_{name}": own[:, n] for n, name in enumerate(target.classes)}
        return pd.DataFrame(table)

    def in_words(self, table: pd.DataFrame, *, most: int = 3) -> list[str]:
        """Each row of a `table` as its likeliest classes and highest ratings."""
        ratings = [target.name for target in self.recipe.targets if not target.classes]
        groups = [
            (table[[f"{t.name}_p_{name}" for name in t.classes]].to_numpy(), t.classes, most)
            for t in self.recipe.targets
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

    def _tables(
        self, sounds: list[Sound], failed: Callable[[AudioError], str]
    ) -> Iterator[pd.DataFrame]:
        done = 0
        for scored in self.score(self.read(sounds, failed)):
            yield self.table(scored).set_axis(range(done, done := done + len(scored.notes)))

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
        return {name: each.load(self.device) for name, each in self.recipe.extractors.items()}

    @torch.inference_mode()
    def _score(self, clips: list[Clip]) -> Scored:
        model, audio = self.model, self.recipe.audio
        outputs, linear = np.full((2, len(clips), len(model.shift)), np.nan, np.float32)
        notes = [clip if isinstance(clip, str) else "" for clip in clips]
        heard = {n: clip for n, clip in enumerate(clips) if not isinstance(clip, str)}
        spans = [(n, *span) for n, clip in heard.items() for span in window_spans(clip, audio)]
        if spans:
            spans.sort(key=lambda span: span[1] - span[2])
            batches = (spans[at : at + HEAD_BATCH] for at in range(0, len(spans), HEAD_BATCH))
            raw = [self._raw([window(heard[n], a, b, audio) for n, a, b in s]) for s in batches]
            means = mean_by_clip(torch.cat(raw), torch.tensor([span[0] for span in spans]))
            joined, alone = means[:, :-1].chunk(2, dim=1)
            outputs[list(heard)] = model.in_units(joined).cpu()
            linear[list(heard)] = model.in_units(alone).cpu()
            for number, strangeness in zip(heard, means[:, -1].tolist(), strict=True):
                notes[number] = UNFAMILIAR if strangeness > 1 else ""
        return Scored(outputs, linear, notes)

    def _raw(self, windows: list[np.ndarray]) -> torch.Tensor:
        """For each window, side by side: the model's outputs, its linear half's, strangeness."""
        model, device = self.model, self.model.shift.device
        features = {name: self._encoders[name](windows) for name in model.inputs}
        pools = [
            np.stack([pool(each, sequence=shape.sequence) for each in features[name]])
            for name, shape in model.inputs.items()
        ]
        pooled = torch.from_numpy(np.hstack(pools)).to(device)
        by_network = model.by_network(
            {name: collate(each, device) for name, each in features.items()}
        )
        by_linear = model.by_linear(pooled)
        parts = [model.join(by_network, by_linear), by_linear, model.strangeness(pooled)[:, None]]
        return torch.cat(parts, dim=1)


def _shown(values: np.ndarray, count: int) -> list[int]:
    """The `count` highest; with no count, all in order if they are few, else the three highest."""
    if np.isnan(values).any():
        return []
    if not count and len(values) <= 4:
        return list(range(len(values)))
    return np.argsort(-values)[: count or 3].tolist()
