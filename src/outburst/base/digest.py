"""Content hashes, which name everything that is cached."""

import hashlib
import json
from pathlib import Path

import xxhash


def digest_bytes(content: bytes | memoryview) -> str:
    return xxhash.xxh3_128_hexdigest(content)


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()  # type: ignore[arg-type]


def digest_json(value: object) -> str:
    return digest_bytes(json.dumps(value, sort_keys=True).encode())
