"""Scoring audio with any number of models."""

from collections.abc import Callable, Sequence

import pandas as pd

from outburst.audio.decode import AudioError
from outburst.inference.loading import chosen_models
from outburst.listening.sounds import Audio
from outburst.models.predictor import Predictor


def predict(
    audio: Audio,
    models: Predictor | Sequence[Predictor] = (),
    *,
    rate: int | None = None,
    channel: str | None = None,
    on_error: Callable[[AudioError], None] | None = None,
) -> pd.DataFrame:
    """As a model's own `predict`; by default with all the shipped models.

    With several `models`, each has rows of its own, and the column `model` names it.
    """
    models = chosen_models(models)
    tables = [
        model.predict(audio, rate=rate, channel=channel, on_error=on_error) for model in models
    ]
    if len(tables) == 1:
        return tables[0]
    named = (table.assign(model=model.name) for model, table in zip(models, tables, strict=True))
    return pd.concat(named, ignore_index=True)
