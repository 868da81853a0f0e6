"""What the predictors of both tasks share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from outburst.audio.decode import AudioError
from outburst.base.errors import OutburstError
from outburst.base.progress import progress
from outburst.corpora.corpus import Corpus, Target
from outburst.corpora.tables.channel_names import channel_name
from outburst.features.hardware import choose_device
from outburst.listening.segmenter import Steps
from outburst.listening.sounds import Audio, Sound, gather, identify
from outburst.listening.voices import Recording
from outburst.models.spec import ModelSpec
from outburst.models.stored import Stored

SILENT, UNFAMILIAR = "silent", "unfamiliar"
CURVE_STEP = 5  # frames between the points of a curve


Hear = Callable[[Steps | None], pd.DataFrame]
"""Given a live stream's next steps, or None at its end, the rows that are now complete."""


@dataclass(frozen=True)
class Followed:
    """What one model finds in a recording."""

    rows: pd.DataFrame
    """`tier`, `start`, `end`, `label`, `voice`, `channel` and more."""
    curves: pd.DataFrame
    """`voice`, `attribute`, `time` and `value`, with no rows in pauses."""
    summary: pd.DataFrame
    """A row for each voice, indexed by its name."""


@dataclass
class Predictor[Spec: ModelSpec]:
    """A model on new audio. `predict`, `timeline` and `export` need no more of it than this."""

    scores_segments: ClassVar[bool] = False
    """Whether a timeline's segments, the user's or those found, are what it answers on."""

    stored: Stored[Spec]
    device: str

    @property
    def spec(self) -> Spec:
        return self.stored.spec

    @property
    def name(self) -> str:
        return self.stored.name

    @property
    def caveats(self) -> list[str]:
        """What a reader of its answers must know."""
        synthetic = "learnt from the synthetic demo, and knows nothing of real voices."
        return [f"{self.name} {synthetic}"] if self.spec.synthetic else []

    @cached_property
    def model(self) -> Any:
        """The `torch.nn.Module`."""
        return self.stored.build().to(choose_device(self.device))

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

    def follow(self, recording: Recording) -> Followed:
        raise NotImplementedError

    def live(self) -> Hear:
        raise OutburstError(f"{self.name} needs a whole recording, so it cannot follow a stream.")

    def graph(self) -> Any:
        """An `onnx.ModelProto` from the samples `audio` to `predict`'s columns."""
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
