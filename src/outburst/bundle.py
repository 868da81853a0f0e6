"""A trained model on disk: a readable recipe and safetensors, no pickle. See docs/formats.md."""

import json
from collections.abc import Mapping
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import safetensors.torch
import torch
from pydantic import BaseModel, Field, TypeAdapter

from outburst.audio.clips import ClipAudio
from outburst.corpora.corpus import Corpus, Target
from outburst.corpora.raters import Combine
from outburst.digest import digest_bytes
from outburst.errors import OutburstError, listing
from outburst.features.catalog import make_extractor
from outburst.features.extractor import Extractor
from outburst.files import write_whole
from outburst.heads.batch import Input
from outburst.heads.bursts_model import BurstsModel
from outburst.heads.clips_model import ClipsModel
from outburst.heads.settings import BurstsHead, ClipsHead
from outburst.labels.bursts import BurstRule
from outburst.labels.fitted import Cut
from outburst.plugins import is_plugin

FORMAT = 1
RECIPE, WEIGHTS = "model.json", "weights.safetensors"
_SEEN = "seen"


class _Recipe(BaseModel):
    format: int = FORMAT
    outburst: str = Field(default_factory=lambda: version("outburst"))
    targets: list[Target]
    features: dict[str, dict[str, Any]]
    """Each extractor's settings with its weights pinned, and its code's `revision`."""
    synthetic: bool
    """Whether it learnt from the generated demo corpus."""
    checksum: str = ""

    @cached_property
    def extractors(self) -> dict[str, Extractor]:
        extractors = {}
        for name, stored in self.features.items():
            extractor = make_extractor({k: v for k, v in stored.items() if k not in _CODE})
            if any(extractor.recipe().get(key) != stored.get(key) for key in _CODE):
                raise OutburstError(
                    f"The model was trained with other code for its `{name}` features. "
                    f"Use that code (Outburst {self.outburst}), or train again."
                )
            try:
                extractors[name] = extractor.pinned()
            except OutburstError as error:
                raise OutburstError(
                    f"{error}. Connect to the network, or set features.{name}.model in the "
                    f"model's {RECIPE} to where its encoder is now."
                ) from None
        return extractors

    def plugins(self) -> list[str]:
        return [stored["kind"] for stored in self.features.values() if is_plugin(stored["kind"])]


_CODE = ("revision", "code")


class ClipsRecipe(_Recipe):
    task: Literal["clips"] = "clips"
    audio: ClipAudio
    inputs: dict[str, Input]
    head: ClipsHead

    def build(self) -> ClipsModel:
        sizes = [target.size for target in self.targets]
        return ClipsModel(self.inputs, sizes, self.head, self.extractors)

    def plugins(self) -> list[str]:
        return super().plugins() + [self.head.network] * is_plugin(self.head.network)


class BurstsRecipe(_Recipe):
    task: Literal["bursts"] = "bursts"
    widths: dict[str, int]
    head: BurstsHead
    rule: BurstRule
    combine: Combine = "mean"
    cuts: dict[str, Cut]

    def build(self) -> BurstsModel:
        return BurstsModel(self.widths, len(self.targets), self.head)


Recipe = ClipsRecipe | BurstsRecipe
_RECIPES: TypeAdapter[Recipe] = TypeAdapter(Annotated[Recipe, Field(discriminator="task")])


def stored_features(extractors: Mapping[str, Extractor]) -> dict[str, dict[str, Any]]:
    return {name: each.model_dump(mode="json") | each.recipe() for name, each in extractors.items()}


def fingerprints(corpus: Corpus) -> np.ndarray:
    """A number for each item's audio, by which a model knows what it has learnt from."""
    return np.array([int(key[:15], 16) for key in corpus.items.sound], np.int64)


def save_model(folder: Path, recipe: Recipe, model: torch.nn.Module, seen: np.ndarray) -> None:
    tensors = {name: t.cpu().contiguous().clone() for name, t in model.state_dict().items()}
    weights = safetensors.torch.save({**tensors, _SEEN: torch.from_numpy(np.unique(seen))})
    write_whole(folder / WEIGHTS, weights)
    recipe = recipe.model_copy(update={"checksum": digest_bytes(weights)})
    write_whole(folder / RECIPE, f"{recipe.model_dump_json(indent=1)}\n".encode())


def load_model(folder: Path, *, trust_plugins: bool) -> tuple[Recipe, Any, np.ndarray]:
    """The recipe, the model in eval mode, and the fingerprints of the audio it learnt from."""
    if not all((folder / name).is_file() for name in (RECIPE, WEIGHTS)):
        raise OutburstError(
            f"{folder} is no model: it needs {RECIPE} and {WEIGHTS}. "
            "Name a folder such as models/clips, after `dvc repro` or `dvc pull`."
        )
    recipe = _read_recipe(folder / RECIPE)
    if recipe.plugins() and not trust_plugins:
        raise OutburstError(
            f"{folder} would import and run {listing(recipe.plugins())}. "
            "If you trust that code, pass --trust-plugins (trust_plugins=True in Python)."
        )
    weights = (folder / WEIGHTS).read_bytes()
    if digest_bytes(weights) != recipe.checksum:
        raise OutburstError(f"{folder / WEIGHTS} is damaged, or another model's. Copy it again.")
    tensors = safetensors.torch.load(weights)
    seen = tensors.pop(_SEEN).numpy()
    model = recipe.build()
    try:
        model.load_state_dict(tensors)
    except RuntimeError:
        raise OutburstError(f"{folder / RECIPE} does not fit its weights. Copy it again.") from None
    return recipe, model.eval(), seen


def _read_recipe(path: Path) -> Recipe:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise OutburstError(
                f"{path} has model format {stored['format']}, and this Outburst reads up to "
                f"{FORMAT}. Upgrade Outburst."
            )
        return _RECIPES.validate_python(stored)
    except (ValueError, KeyError, TypeError) as error:
        raise OutburstError(f"{path} is not a model's recipe. Copy it again.\n{error}") from None
