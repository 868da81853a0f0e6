"""From a model's folder to its predictor."""

import os
from pathlib import Path

from outburst.bundle import ClipsRecipe, load_model
from outburst.features.compute import choose_device
from outburst.inference.bursts import BurstsPredictor
from outburst.inference.clips import ClipsPredictor
from outburst.progress import say

SHIPPED = Path(__file__).parent.parent / "emogator-model"

AnyPredictor = ClipsPredictor | BurstsPredictor


def load(
    folder: str | os.PathLike[str] | None = None,
    *,
    device: str = "auto",
    trust_plugins: bool = False,
) -> AnyPredictor:
    """The model in `folder`, such as `models/clips`; by default the one trained on EmoGator."""
    place = choose_device(device)
    path = SHIPPED if folder is None else Path(folder).expanduser()
    recipe, model, seen = load_model(path, trust_plugins=trust_plugins)
    if recipe.synthetic:
        say(f"{path} learnt from the synthetic demo, and knows nothing of real voices.")
    if isinstance(recipe, ClipsRecipe):
        return ClipsPredictor(recipe, model.to(place), seen, device)
    return BurstsPredictor(recipe, model.to(place), seen, device)
