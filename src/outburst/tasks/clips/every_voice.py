"""The shipped models as one: each sound goes to the model of its kind, and is encoded once."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from outburst.audio.clips import prepare
from outburst.audio.detector import OTHER, SPEECH, VOCAL_BURST, detect
from outburst.audio.levels import SILENT_PEAK, swing
from outburst.corpora.corpus import Target
from outburst.listening.segmenter import kind_of
from outburst.tasks.clips.predictor import Clip, ClipsPredictor

CAVEATS = [
    "Valence is weak: it follows listeners only loosely, so read arousal first.",
    "A vocal burst's likeliest emotion, one of 30, is wrong about two times in three.",
]


@dataclass
class EveryVoice(ClipsPredictor):
    """Its own model is that of speech."""

    vocal_bursts: ClipsPredictor

    @property
    def name(self) -> str:
        return "the shipped models (speech, vocal-bursts)"

    @property
    def caveats(self) -> list[str]:
        return CAVEATS

    @property
    def targets(self) -> list[Target]:
        return self.spec.targets + self.vocal_bursts.targets

    def clip(self, samples: np.ndarray, voice: str = "", kind: str = "") -> Clip:
        if kind or swing(samples) < SILENT_PEAK:
            return super().clip(samples, voice, kind)
        chances = detect(samples)
        if (kind := kind_of(chances)) == OTHER:
            return Clip(None, "no voice", voice, OTHER)
        return Clip(prepare(samples, self.spec.audio, chances), "", voice, kind)

    def table(self, clips: list[Clip]) -> pd.DataFrame:
        def only(kind: str) -> list[Clip]:
            return [clip if clip.kind == kind else replace(clip, samples=None) for clip in clips]

        # Ten actors do not span what is familiar speech, so that model's note would be on all.
        ratings = super().table(only(SPEECH)).drop(columns="note")
        kinds = [None if clip.note.startswith("error") else clip.kind or OTHER for clip in clips]
        kind = pd.Series(kinds, name="kind", dtype="str")
        return pd.concat([kind, ratings, self.vocal_bursts.table(only(VOCAL_BURST))], axis=1)
