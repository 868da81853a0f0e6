"""One shard: an HDF5 file of keyed arrays, named `SIGNATURE-CHECKSUM.h5`. See docs/formats.md."""

import io
import json
import math
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from outburst.base.digest import digest_bytes, digest_file, digest_json
from outburst.base.errors import OutburstError
from outburst.base.files import write_whole

FORMAT = 1


class DamagedShardError(OutburstError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is damaged: it does not match its checksum. "
            "Run `dvc repro --force`, which computes this shard again and no other."
        )


@dataclass(frozen=True)
class Shard:
    path: Path
    signature: dict[str, object]
    rows: dict[str, tuple[int, int]]
    """The first row and the number of rows of each key."""
    row_shape: tuple[int, ...]
    dtype: np.dtype
    byte_offset: int
    precision: str
    """The type of the encoder's products; empty where it is not known."""

    def read(self, key: str, start: int = 0, stop: int | None = None) -> np.ndarray:
        # A plain read needs no HDF5 handle, so it is safe in any thread or worker process,
        # and the system's page cache keeps as much in memory as fits.
        first, count = self.rows[key]
        stop = count if stop is None else min(stop, count)
        array = np.empty((stop - start, *self.row_shape), self.dtype)
        with open(self.path, "rb", buffering=0) as file:
            row_bytes = math.prod(self.row_shape) * self.dtype.itemsize
            file.seek(self.byte_offset + (first + start) * row_bytes)
            if io.BufferedReader(file).readinto(array.data) != array.nbytes:
                raise DamagedShardError(self.path)
        return array


def signature_name(signature: Mapping[str, object]) -> str:
    return digest_json(signature)[:16]


def write_shard(
    folder: Path,
    signature: Mapping[str, object],
    arrays: Mapping[str, np.ndarray],
    precision: str = "",
) -> Path:
    """Store `arrays`, which differ only in the length of their first axis."""
    values = np.concatenate(list(arrays.values()))
    if values.dtype.kind == "f" and not _all_finite(values):
        raise OutburstError(f"The extractor {json.dumps(signature)} gave NaN or infinite features.")
    image = io.BytesIO()
    with h5py.File(image, "w") as file:
        file.attrs["format"] = FORMAT
        file.attrs["recipe"] = json.dumps(signature, sort_keys=True)
        file.attrs["precision"] = precision
        # DVC's cache shares a damaged shard's bytes. Were its replacement to have the same
        # hash, DVC would link the damaged copy back in.
        file.attrs["nonce"] = uuid.uuid4().hex
        file["keys"] = np.array(list(arrays), dtype="S")
        file["lengths"] = np.array([len(array) for array in arrays.values()], np.int64)
        file["values"] = values
    path = folder / f"{signature_name(signature)}-{digest_bytes(image.getbuffer())}.h5"
    write_whole(path, image.getbuffer())
    return path


def _all_finite(values: np.ndarray) -> bool:
    if values.dtype != np.float16:
        return bool(np.isfinite(values).all())
    # By their bits, which is ten times as fast as NumPy's test of half floats.
    return bool((values.view(np.uint16) & 0x7FFF).max(initial=0) < 0x7C00)


def read_signature(path: Path) -> dict[str, object]:
    """Without the cost of the checksum. Empty for a file that cannot be read."""
    try:
        with h5py.File(path, "r", locking=False) as file:
            return json.loads(file.attrs["recipe"])
    except OSError, KeyError, ValueError:
        return {}


def is_intact(path: Path) -> bool:
    return path.stem.endswith(digest_file(path))


def open_shard(path: Path) -> Shard:
    if not is_intact(path):
        raise DamagedShardError(path)
    # Shards never change, so they need no locks, which NFS often lacks.
    with h5py.File(path, "r", locking=False) as file:
        if (version := int(file.attrs["format"])) > FORMAT:
            raise OutburstError(
                f"{path} has cache format {version}, and this Outburst reads up to {FORMAT}. "
                "Upgrade Outburst."
            )
        lengths = file["lengths"][:]
        spans = zip((np.cumsum(lengths) - lengths).tolist(), lengths.tolist(), strict=True)
        values = file["values"]
        return Shard(
            path=path,
            signature=json.loads(file.attrs["recipe"]),
            rows=dict(zip(file["keys"][:].astype(str).tolist(), spans, strict=True)),
            row_shape=values.shape[1:],
            dtype=values.dtype,
            byte_offset=values.id.get_offset(),
            precision=str(file.attrs.get("precision", "")),
        )
