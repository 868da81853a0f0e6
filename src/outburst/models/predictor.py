"""What the predictors of both tasks share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from outburst.audio.decode import AudioError
from outburst.base.progress import progress
from outburst.corpora.corpus import Corpus, Target
from outburst.corpora.tables.channels import channel_name
from outburst.listening.sounds import Audio, Sound, gather, identify
from outburst.listening.voices import Recording
from outburst.models.spec import ModelSpec

SILENT, UNFAMILIAR = "silent", "unfamiliar"


@dataclass
class Predictor[Spec: ModelSpec, Model]:
    """A model on new audio. `predict`, `timeline` and `evaluate` need no more of it than this."""

    scores_segments: ClassVar[bool] = False
    """Whether a timeline's segments, the user's or those found, are what it answers on."""

    spec: Spec
    model: Model
    seen: np.ndarray
    """Fingerprints of the audio that the model learnt from."""
    device: str

    def predict(
        self,
        audio: Audio,
        *,
        rate: int | None = None,
        channel: str | None = None,
        on_error: Callable[[AudioError], None] | None = None,
    ) -> pd.DataFrame:
        """Score a file, folder, manifest or array (with its `rate`), or a list of them.

        Audio that cannot be used raises. With `on_error` it is handed there instead, and its row
        has no prediction and the reason as its `note`.
        """
        sounds = gather(audio, rate=rate, channel=channel)

        def failed(error: AudioError) -> str:
            if not on_error:
                raise error
            on_error(error)
            return f"error: {error.reason}"

        with progress("Predicting", len(sounds), "file") as bar:
            tables = []
            for table in self._tables(sounds, failed):
                tables.append(table)
                bar.update(table.index.nunique())
        scored = pd.concat(tables) if tables else pd.DataFrame({"note": []})
        names = identify(sounds).loc[scored.index]
        if "channel" in names:
            names["channel"] = names.channel.map(channel_name, na_action="ignore")
        columns = [names[["file"]], scored, names.drop(columns="file")]
        return pd.concat([part.reset_index(drop=True) for part in columns], axis=1)

    def for_reading(self, table: pd.DataFrame) -> pd.DataFrame:
        """The gist of `predict`'s table, for a terminal."""
        raise NotImplementedError

    def follow(self, recording: Recording) -> Iterator[pd.DataFrame]:
        """Its rows of a timeline: `tier`, `start`, `end`, `label`, `voice`, `channel` and more."""
        raise NotImplementedError

    def against(
        self, corpus: Corpus, items: np.ndarray, sounds: list[Sound], chosen: list[Target]
    ) -> tuple[Corpus, pd.DataFrame]:
        """The corpus in the model's terms, and outputs for its `items` as its task scores them."""
        raise NotImplementedError

    def _tables(
        self, sounds: list[Sound], failed: Callable[[AudioError], str]
    ) -> Iterator[pd.DataFrame]:
        """The rows of all sounds in order, each indexed by its sound's place in the list."""
        raise NotImplementedError
