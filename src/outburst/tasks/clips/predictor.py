"""A clips model on new audio."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from outburst.audio import RATE
from outburst.audio.clips import MAX_CLIP_SECONDS, capped, prepare, window, window_spans
from outburst.audio.decode import AudioError, Part, cut_blocks, to_mono
from outburst.audio.detector import STEP
from outburst.audio.levels import SILENT_PEAK, swing
from outburst.base.errors import OutburstError
from outburst.base.parallel import map_ahead
from outburst.base.progress import say
from outburst.corpora.corpus import Corpus, Target, split_outputs
from outburst.listening.sounds import Sound
from outburst.listening.voices import Recording
from outburst.models.predictor import SILENT, UNFAMILIAR, Followed, Hear, Predictor
from outburst.tasks.clips import following
from outburst.tasks.clips.answers import among_own_classes, best_guesses, in_words, probabilities
from outburst.tasks.clips.centring import FEWEST_CLIPS, centring_marks, check_centring, voices_of
from outburst.tasks.clips.engine import Engine, Scores
from outburst.tasks.clips.other_corpus import in_the_models_terms
from outburst.tasks.clips.spec import Spec

CHUNK_SECONDS = 240  # of audio held at once: enough to sort into batches with little padding


@dataclass(frozen=True)
class Clip:
    samples: np.ndarray | None
    """As prepared. Where there are none, `note` says why."""
    note: str = ""
    voice: str = ""
    kind: str = ""


class ClipsPredictor(Predictor[Spec]):
    """Its table has a row for each clip: `file`, each `TARGET_pred`, `note` and probabilities."""

    scores_segments = True

    @property
    def targets(self) -> list[Target]:
        return self.spec.targets

    @property
    def units(self) -> dict[str, np.ndarray]:
        """Each rating's mean, standard deviation, least and most in training."""
        each = zip(
            self.spec.targets,
            split_outputs(self.stored.weights["units"], self.spec.targets),
            strict=True,
        )
        return {target.name: own[:, 0] for target, own in each if not target.classes}

    @property
    def steps(self) -> dict[str, float]:
        return {name: float(own[1]) for name, own in self.units.items()} | self.spec.steps

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.stored, self.device)

    def clip(self, samples: np.ndarray, voice: str = "", kind: str = "") -> Clip:
        """With a `kind`, the detector has already found the sound's ends."""
        if swing(samples) < SILENT_PEAK:
            return Clip(None, SILENT, voice)
        all_voice = np.zeros((len(samples) // STEP + 1, 3)) if kind else None
        return Clip(prepare(samples, self.spec.audio, all_voice), "", voice, kind)

    def rows(self, clips: Iterable[Clip]) -> Iterator[pd.DataFrame]:
        """The clips' rows in order. One chunk is scored while the next is read."""
        return map_ahead(self.table, self._chunks(clips), threads=1)

    def table(self, clips: list[Clip]) -> pd.DataFrame:
        scores, targets = self._score(clips), self.spec.targets
        heard = ~np.isnan(scores.outputs[:, 0])
        guesses = best_guesses(scores.outputs, targets)
        table = {f"{name}_pred": pd.Series(guess).where(heard) for name, guess in guesses.items()}
        notes = np.where(scores.out_of_distribution > 1, UNFAMILIAR, [clip.note for clip in clips])
        table["note"] = pd.Series(notes, dtype="str")
        return pd.DataFrame(table | probabilities(scores.outputs, targets))

    def for_reading(self, table: pd.DataFrame) -> pd.DataFrame:
        names = [name for name in ("file", "channel", "start", "end", "kind") if name in table]
        notes = table.note.replace(UNFAMILIAR, "unfamiliar: unlike the model's training data")
        return table[names].assign(
            prediction=notes.where(notes != "", in_words(table, self.targets))
        )

    def follow(self, recording: Recording) -> Followed:
        return following.follow(self, recording)

    def live(self) -> Hear:
        return following.Live(self) if self.spec.head.centre == "none" else super().live()

    def graph(self) -> Any:
        from outburst.tasks.clips.export import clips_graph

        return clips_graph(self.stored)

    def against(
        self, corpus: Corpus, items: np.ndarray, sounds: list[Sound], chosen: list[Target]
    ) -> tuple[Corpus, pd.DataFrame]:
        def stop(error: Exception) -> NoReturn:
            raise error

        corpus, targets = in_the_models_terms(corpus, chosen, self.units), self.spec.targets
        if (centre := self.spec.head.centre) != "none":
            check_centring(corpus, centre)
            voices = voices_of(corpus.items.loc[items], centre)
            sounds = [replace(s, speaker=voice) for s, voice in zip(sounds, voices, strict=True)]
        scored, tables = list(map(self._score, self._chunks(self._read_all(sounds, stop)))), []
        for name, field in (("model", "outputs"), ("linear", "linear")):
            outputs = split_outputs(np.vstack([getattr(chunk, field) for chunk in scored]), targets)
            kept = np.hstack([own for t, own in zip(targets, outputs, strict=True) if t in chosen])
            kept = among_own_classes(corpus, items, kept)
            tables.append(pd.DataFrame({"item": items, "model": name, "outputs": list(kept)}))
        return corpus.marked(*centring_marks(centre)), pd.concat(tables, ignore_index=True)

    def _tables(
        self, sounds: list[Sound], failed: Callable[[AudioError], str]
    ) -> Iterator[pd.DataFrame]:
        if self.spec.head.centre == "speaker" and not any(sound.speaker for sound in sounds):
            say("The model is centred by speaker, so these clips are taken as one person's.")
        done = 0
        for table in self.rows(self._read_all(sounds, failed)):
            yield table.set_axis(table.index + done)
            done += len(table)

    def _read_all(self, sounds: list[Sound], failed: Callable[[AudioError], str]) -> Iterator[Clip]:
        for clip in map_ahead(self._read, sounds):
            yield Clip(None, failed(clip)) if isinstance(clip, AudioError) else clip

    def _read(self, sound: Sound) -> Clip | AudioError:
        try:
            blocks = [block for _, block in cut_blocks(sound.blocks(), [capped(sound.part)])]
            channel, heard = sound.listen(blocks, Part())
        except AudioError as error:
            return AudioError(sound.name, error.reason)
        if heard.seconds > MAX_CLIP_SECONDS:
            return AudioError(sound.name, "is over an hour long. Use `outburst timeline`.")
        return self.clip(np.concatenate([to_mono(b, channel) for b in blocks]), sound.speaker)

    def _chunks(self, clips: Iterable[Clip]) -> Iterator[list[Clip]]:
        """A centred model needs all clips at once."""
        chunk, size = [], 0
        for clip in clips:
            chunk.append(clip)
            size += 0 if clip.samples is None else len(clip.samples)
            if size >= CHUNK_SECONDS * RATE and self.spec.head.centre == "none":
                yield chunk
                chunk, size = [], 0
        if chunk:
            yield chunk

    def _score(self, clips: list[Clip]) -> Scores:
        """NaN for a clip with no samples."""
        audio, width = self.spec.audio, sum(target.size for target in self.spec.targets)
        outputs, linear = np.full((2, len(clips), width), np.nan, np.float32)
        scores = Scores(outputs, linear, np.full(len(clips), np.nan))
        heard = {n: clip.samples for n, clip in enumerate(clips) if clip.samples is not None}
        if heard:
            voices = self._voices([clips[number] for number in heard])
            windows = [
                [window(s, *span, audio) for span in window_spans(s, audio)] for s in heard.values()
            ]
            features = iter(self.engine.encode([each for own in windows for each in own]))
            found = self.engine.score([list(islice(features, len(own))) for own in windows], voices)
            for column, values in zip(scores, found, strict=True):
                column[list(heard)] = values
        return scores

    def _voices(self, clips: list[Clip]) -> list[str]:
        centre = self.spec.head.centre
        voices = [clip.voice if centre == "speaker" else "" for clip in clips]
        voice, count = Counter(voices).most_common()[-1]
        if centre != "none" and count < FEWEST_CLIPS:
            raise OutburstError(
                f"{self.name} takes out each {centre}'s own mean, so it needs several clips of a "
                f"voice at once: at least {FEWEST_CLIPS}, and {voice or 'this one'} has {count}. "
                "For several voices, give a manifest with a `speaker` column."
            )
        return voices


PREDICTOR = ClipsPredictor
