"""A trained model on disk: a readable spec and safetensors, no pickle. See docs/formats.md."""

from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch

from outburst.base.digest import digest_bytes
from outburst.base.errors import OutburstError, listing
from outburst.base.files import write_whole
from outburst.corpora.corpus import Corpus
from outburst.models.spec import SPEC, WEIGHTS, ModelSpec, read_spec

_SEEN = "seen"


def fingerprints(corpus: Corpus) -> np.ndarray:
    """A number for each item's audio, by which a model knows what it has learnt from."""
    return np.array([int(key[:15], 16) for key in corpus.items.sound], np.int64)


def save_model(folder: Path, spec: ModelSpec, model: torch.nn.Module, seen: np.ndarray) -> None:
    tensors = {name: t.cpu().contiguous().clone() for name, t in model.state_dict().items()}
    weights = safetensors.torch.save({**tensors, _SEEN: torch.from_numpy(np.unique(seen))})
    write_whole(folder / WEIGHTS, weights)
    spec = spec.model_copy(update={"checksum": digest_bytes(weights)})
    write_whole(folder / SPEC, f"{spec.model_dump_json(indent=1)}\n".encode())


def load_model(folder: Path, *, trust_plugins: bool) -> tuple[ModelSpec, Any, np.ndarray]:
    """The spec, the model in eval mode, and the fingerprints of the audio it learnt from."""
    if not all((folder / name).is_file() for name in (SPEC, WEIGHTS)):
        raise OutburstError(
            f"{folder} is no model: it needs {SPEC} and {WEIGHTS}. "
            "Name a folder such as models/clips, after `dvc repro` or `dvc pull`."
        )
    spec = read_spec(folder / SPEC)
    if spec.plugins() and not trust_plugins:
        raise OutburstError(
            f"{folder} would import and run {listing(spec.plugins())}. "
            "If you trust that code, pass --trust-plugins (trust_plugins=True in Python)."
        )
    weights = (folder / WEIGHTS).read_bytes()
    if digest_bytes(weights) != spec.checksum:
        raise OutburstError(f"{folder / WEIGHTS} is damaged, or another model's. Copy it again.")
    tensors = safetensors.torch.load(weights)
    seen = tensors.pop(_SEEN).numpy()
    model = spec.build()
    try:
        model.load_state_dict(tensors)
    except RuntimeError:
        raise OutburstError(f"{folder / SPEC} does not fit its weights. Copy it again.") from None
    return spec, model.eval(), seen
