"""What `model.json` says of a model. It loads without torch. See docs/formats.md."""

import json
from collections.abc import Mapping
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter

from outburst.base.errors import OutburstError
from outburst.base.plugins import is_plugin
from outburst.base.tasks import Task, task_module
from outburst.corpora.corpus import Target
from outburst.corpora.tables.raters import Combine
from outburst.features.catalog import make_extractor
from outburst.features.extractor import Extractor

FORMAT = 2
SPEC, WEIGHTS = "model.json", "weights.safetensors"


class ModelSpec(BaseModel):
    format: int = FORMAT
    task: Task
    outburst: str = Field(default_factory=lambda: version("outburst"))
    targets: list[Target]
    features: dict[str, dict[str, Any]]
    """Each extractor's settings with its weights pinned, and its code's `revision`."""
    synthetic: bool
    """Whether it learnt from the generated demo corpus."""
    combine: Combine = "mean"
    """How several raters became one rating."""
    licence: str = ""
    """Empty where it is not stated. That of the training data then applies."""
    checksum: str = ""

    @cached_property
    def extractors(self) -> dict[str, Extractor]:
        extractors = {}
        for name, stored in self.features.items():
            extractor = make_extractor({k: v for k, v in stored.items() if k not in _CODE})
            if any(extractor.signature().get(key) != stored.get(key) for key in _CODE):
                raise OutburstError(
                    f"The model was trained with other code for its `{name}` features. "
                    f"Use that code (Outburst {self.outburst}), or train again."
                )
            try:
                extractors[name] = extractor.pinned()
            except OutburstError as error:
                raise OutburstError(
                    f"{error}. Connect to the network, or set features.{name}.model in the "
                    f"model's {SPEC} to where its encoder is now."
                ) from None
        return extractors

    def build(self) -> Any:
        """The untrained model, a `torch.nn.Module`."""
        raise NotImplementedError

    def plugins(self) -> list[str]:
        return [stored["kind"] for stored in self.features.values() if is_plugin(stored["kind"])]


_CODE = ("revision", "code")


def stored_features(extractors: Mapping[str, Extractor]) -> dict[str, dict[str, Any]]:
    return {
        name: each.model_dump(mode="json") | each.signature() for name, each in extractors.items()
    }


def read_spec(path: Path) -> ModelSpec:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise OutburstError(
                f"{path} has model format {stored['format']}, and this Outburst reads up to "
                f"{FORMAT}. Upgrade Outburst."
            )
        return task_module(TypeAdapter(Task).validate_python(stored["task"]), "spec").Spec(**stored)
    except (ValueError, KeyError, TypeError) as error:
        raise OutburstError(f"{path} does not describe a model. Copy it again.\n{error}") from None
