"""Reading a stage's folder of shards."""

from pathlib import Path

import numpy as np

from outburst.base.errors import OutburstError
from outburst.base.parallel import map_ahead
from outburst.store.shard import open_shard


class Arrays:
    """The arrays in a folder of shards, by key. Opening it verifies every checksum."""

    def __init__(self, folder: Path) -> None:
        shards = list(map_ahead(open_shard, sorted(folder.glob("*.h5"))))
        if not shards:
            raise OutburstError(f"{folder} holds no shards. Run `dvc repro` or `dvc pull`.")
        self.folder = folder
        self.signature = shards[0].signature
        self.row_shape = shards[0].row_shape
        self._shards = {key: shard for shard in shards for key in shard.rows}

    def length(self, key: str) -> int:
        return self._shards[key].rows[key][1]

    def read(self, key: str, start: int = 0, stop: int | None = None) -> np.ndarray:
        if key not in self._shards:
            raise OutburstError(f"A shard is missing from {self.folder}. Run `dvc repro`.")
        return self._shards[key].read(key, start, stop)
