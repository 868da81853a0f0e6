"""Finding a pretrained model, on the Hugging Face hub or in a folder, and naming its weights."""

import json
from functools import cache
from pathlib import Path
from typing import Any, Self

from outburst.base.digest import digest_file, digest_json
from outburst.base.errors import OutburstError
from outburst.features.extractor import Extractor

_CONFIGS = ["config.json", "preprocessor_config.json"]
# The one file, or the index and its parts. A repository may also hold variants that are never read.
_WEIGHTS = [
    [f"{stem}.{suffix}", f"{stem}.{suffix}.index.json", f"{stem}-*-of-*.{suffix}"]
    for stem, suffix in (("model", "safetensors"), ("pytorch_model", "bin"))
]


class Pretrained(Extractor):
    model: str
    weights: str | None = None
    """The hub's commit, or a hash of the folder. Left out, it is whichever is found."""

    def pinned(self) -> Self:
        folder, weights = self._locate()
        model = str(folder) if Path(self.model).is_dir() else self.model
        return self.model_copy(update={"model": model, "weights": weights})

    def signature(self) -> dict[str, Any]:
        return {name: value for name, value in super().signature().items() if name != "model"}

    def folder(self) -> Path:
        return self._locate()[0]

    def _locate(self) -> tuple[Path, str]:
        if not Path(self.model).is_dir():
            folder = _snapshot(self.model, self.weights)
            return folder, folder.name
        folder = Path(self.model).resolve()
        if not _is_complete(folder):
            raise OutburstError(f"{folder} needs a config.json and all of model.safetensors")
        files = _matching(folder, _CONFIGS + _WEIGHTS[0] + _WEIGHTS[1])
        weights = digest_json([_digest(file, file.stat().st_ctime_ns) for file in files])
        if self.weights not in (None, weights):
            raise OutburstError(f"{folder} no longer holds the weights {self.weights}")
        return folder, weights


@cache
def _digest(file: Path, changed: int) -> str:
    return digest_file(file)


def _matching(folder: Path, patterns: list[str]) -> list[Path]:
    return sorted(file for pattern in patterns for file in folder.glob(pattern))


def _is_complete(folder: Path) -> bool:
    def has_parts(index: Path) -> bool:
        parts = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ()
        return bool(parts) and all((folder / part).exists() for part in parts)

    found = ((folder / whole).exists() or has_parts(folder / index) for whole, index, _ in _WEIGHTS)
    return (folder / "config.json").exists() and any(found)


def _snapshot(name: str, commit: str | None) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        # A model that is already here is used as it is: no network, and no change in mid-study.
        config = try_to_load_from_cache(name, "config.json", revision=commit)
        if isinstance(config, str) and _is_complete(Path(config).parent):
            return Path(config).parent
        for weights in _WEIGHTS:
            found = snapshot_download(name, revision=commit, allow_patterns=_CONFIGS + weights)
            if _is_complete(Path(found)):
                return Path(found)
        cause = "it has no PyTorch weights"
    except Exception as error:  # the hub's client raises its own, its HTTP library's and OS errors
        cause = _cause(error)
    raise OutburstError(f"The model {name!r} is no folder and cannot be downloaded ({cause})")


def _cause(error: BaseException) -> str:
    from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError

    if isinstance(error, GatedRepoError):
        return "it is gated: accept its terms on its hub page, and run `hf auth login`"
    if isinstance(error, RepositoryNotFoundError):
        return (
            "the hub has no such model, or it is private: check the spelling of owner/name, "
            "or run `hf auth login`"
        )
    return _cause(error.__cause__) if error.__cause__ else str(error).strip().partition("\n")[0]
