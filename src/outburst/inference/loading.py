"""From a model's folder to its predictor."""

import os
from pathlib import Path

from outburst.base.progress import say
from outburst.base.tasks import task_module
from outburst.features.hardware import choose_device
from outburst.models.predictor import Predictor
from outburst.models.stored import load_model

SHIPPED = Path(__file__).parent.parent / "models/shipped/vocal-bursts"


def load(
    folder: str | os.PathLike[str] | None = None,
    *,
    device: str = "auto",
    trust_plugins: bool = False,
) -> Predictor:
    """The model in `folder`, such as `models/clips`; by default the one trained on EmoGator."""
    place = choose_device(device)
    path = SHIPPED if folder is None else Path(folder).expanduser()
    spec, model, seen = load_model(path, trust_plugins=trust_plugins)
    if spec.synthetic:
        say(f"{path} learnt from the synthetic demo, and knows nothing of real voices.")
    return task_module(spec.task, "predictor").PREDICTOR(spec, model.to(place), seen, device)
