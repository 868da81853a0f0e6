"""A trained model on disk: a readable spec and safetensors, no pickle. See docs/formats.md."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from outburst.base.digest import digest_bytes
from outburst.base.errors import OutburstError, listing
from outburst.base.files import write_whole
from outburst.models.seen import Seen
from outburst.models.spec import SPEC, WEIGHTS, ModelSpec, read_spec

SHIPPED = Path(__file__).with_name("shipped")
SHIPPED_NAMES = ("vocal-bursts", "speech")


@dataclass(frozen=True)
class Stored[Spec: ModelSpec]:
    """A model as its folder holds it. Only `build` needs torch."""

    name: str
    spec: Spec
    weights: dict[str, np.ndarray]
    seen: Seen

    def build(self) -> Any:
        import torch

        model = self.spec.build()
        try:
            model.load_state_dict({n: torch.tensor(each) for n, each in self.weights.items()})
        except RuntimeError:
            raise OutburstError(
                f"{self.name}/{SPEC} does not fit its weights. Copy it again."
            ) from None
        return model.eval()


def save_model(folder: Path, spec: ModelSpec, weights: Mapping[str, Any], seen: Seen) -> None:
    arrays = {name: np.array(np.asarray(each), order="C") for name, each in weights.items()}
    arrays |= {"seen": np.unique(seen.clips), "speakers": np.unique(seen.speakers)}
    write_whole(folder / WEIGHTS, content := safetensors.numpy.save(arrays))
    spec = spec.model_copy(update={"checksum": digest_bytes(content)})
    write_whole(folder / SPEC, f"{spec.model_dump_json(indent=1)}\n".encode())


def open_model(name: str | Path, *, trust_plugins: bool) -> Stored:
    """The model in a folder or, where there is no such folder, the shipped one of that name."""
    folder = Path(name).expanduser()
    if str(name) in SHIPPED_NAMES and not (folder / SPEC).exists():
        folder = SHIPPED / name
    if not all((folder / file).is_file() for file in (SPEC, WEIGHTS)):
        raise OutburstError(
            f"{folder} is no model: it needs {SPEC} and {WEIGHTS}. Name {listing(SHIPPED_NAMES)}, "
            "or a folder such as models/clips, after `dvc repro` or `dvc pull`."
        )
    spec = read_spec(folder / SPEC)
    if spec.plugins() and not trust_plugins:
        raise OutburstError(
            f"{folder} would import and run {listing(spec.plugins())}. "
            "If you trust that code, pass --trust-plugins (trust_plugins=True in Python)."
        )
    content = (folder / WEIGHTS).read_bytes()
    if digest_bytes(content) != spec.checksum:
        raise OutburstError(f"{folder / WEIGHTS} is damaged, or another model's. Copy it again.")
    weights = safetensors.numpy.load(content)
    seen = Seen(weights.pop("seen"), weights.pop("speakers", np.zeros(0, np.int64)))
    return Stored(str(name), spec, weights, seen)
