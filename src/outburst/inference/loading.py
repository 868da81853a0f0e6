"""From a model's folder or name to its predictor."""

import os
from collections.abc import Sequence
from typing import Any

from outburst.base.errors import OutburstError
from outburst.base.progress import say
from outburst.base.tasks import task_module
from outburst.features.hardware import is_cpu
from outburst.models.predictor import Predictor
from outburst.models.stored import SHIPPED, open_model
from outburst.tasks.clips.every_voice import EveryVoice
from outburst.tasks.clips.predictor import ClipsPredictor


def load(
    folder: str | os.PathLike[str] | None = None,
    *,
    device: str = "auto",
    trust_plugins: bool = False,
) -> Predictor:
    """The model in `folder`, or the shipped `speech` or `vocal-bursts`, which is the default."""
    is_cpu(device)  # a wrong name is told at once
    stored = open_model(os.fspath(folder or "vocal-bursts"), trust_plugins=trust_plugins)
    _ = stored.spec.extractors  # as is an encoder that is missing
    predictor = task_module(stored.spec.task, "predictor").PREDICTOR(stored, device)
    for caveat in predictor.caveats:
        say(caveat)
    return predictor


def load_shipped(device: str = "auto") -> Predictor:
    """All the shipped models as one."""
    speech, bursts = (
        open_model(SHIPPED / n, trust_plugins=False) for n in ("speech", "vocal-bursts")
    )
    return EveryVoice(speech, device, ClipsPredictor(bursts, device))


def chosen_models(models: Predictor | Sequence[Predictor]) -> list[Predictor]:
    several: list[Any] = list(models) if isinstance(models, list | tuple) else [models]
    if not all(isinstance(model, Predictor) for model in several):
        raise OutburstError("Give models as `outburst.load` returns them, and not their folders.")
    return several or [load_shipped()]
