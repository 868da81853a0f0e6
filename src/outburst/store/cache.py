"""The store that experiments share, and the one loop that fills it."""

import errno
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from outburst.base.errors import OutburstError, listing
from outburst.base.files import PARTIAL, write_whole
from outburst.base.progress import progress, say
from outburst.store.shard import (
    DamagedShardError,
    Shard,
    is_intact,
    open_shard,
    read_signature,
    signature_name,
    write_shard,
)

SHARD_SECONDS = 600  # of audio: little to lose in a kill, and few files for DVC to track
SHARD_ITEMS = 512
UNFINISHED = ".unfinished"

Compute = Callable[[list[list[str]]], Iterable[dict[str, np.ndarray]]]
"""Given groups of keys, yields each group's arrays, in any order."""
Derivation = Callable[[dict[str, object]], Callable[[str, np.ndarray], np.ndarray] | None]
"""Given another signature, how to make a key's array from the one stored under that, if at all."""


@dataclass(frozen=True)
class Store:
    folder: Path

    def fill(
        self,
        out: Path,
        *,
        label: str,
        signature: Mapping[str, object],
        seconds: Mapping[str, float],
        compute: Compute,
        precision: str = "",
        derivation: Derivation | None = None,
    ) -> None:
        """Make `out` hold an array for just the keys of `seconds`, computing only what is new.

        `seconds` is the length of audio behind each key, in the order to compute them.
        """
        name = signature_name(signature)
        self.folder.mkdir(parents=True, exist_ok=True)
        if self._is_busy(name):
            say(f"{label}: waiting for another run that is computing the same")
        with self._lock(name):
            # By label, so that an extraction which was given up for another is forgotten.
            unfinished = self.folder / f"{label}{UNFINISHED}"
            unfinished.write_text(name)
            for leftover in self.folder.glob(f"{name}-*{PARTIAL}"):
                leftover.unlink()
            missing = set(seconds)
            shards = self._reuse(signature, missing)
            if derivation and missing:
                shards += self._derive(signature, missing, derivation)
            paths = [shard.path for shard in shards]
            if precision and (other := {s.precision or "float32" for s in shards} - {precision}):
                say(
                    f"{label}: the stored features were computed in {listing(sorted(other))}, and "
                    f"stay in use. New ones are computed in {precision}."
                )
            todo = {key: length for key, length in seconds.items() if key in missing}
            say(f"{label}: {len(todo)} to compute, {len(seconds) - len(todo)} cached")
            groups = list(_plan_shards(todo))
            if len(groups) > 2:
                self._check_space(label, todo, compute)
            with progress(label, len(todo), "item") as bar:
                for arrays in compute(groups) if groups else ():
                    paths.append(write_shard(self.folder, signature, arrays, precision))
                    bar.update(len(arrays))
            out.mkdir(parents=True, exist_ok=True)
            for stale in out.glob("*.h5"):
                stale.unlink()
            for path in paths:
                _link(path, out / path.name)
            unfinished.unlink(missing_ok=True)

    def adopt(self, outs: Path) -> None:
        """Take in the shards under `outs`, as after `dvc pull`, before DVC deletes them."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for path in outs.rglob("*.h5"):
            if not (self.folder / path.name).exists() and is_intact(path):
                _link(path, self.folder / path.name)

    def size(self) -> int:
        return sum(path.stat().st_size for path in self.folder.glob("*.h5"))

    def free(self, outs: Path, *, dry: bool) -> int:
        """Remove the shards that are neither under `outs` nor part of an extraction that is
        running or was interrupted, and return their bytes."""
        used = {path.name for path in outs.rglob("*.h5")}
        unfinished = {marker.read_text() for marker in self.folder.glob(f"*{UNFINISHED}")}
        freed = 0
        for path in sorted(self.folder.glob("*.h5")):
            signature = path.name.split("-")[0]
            if not (path.name in used or signature in unfinished or self._is_busy(signature)):
                freed += path.stat().st_size
                if not dry:
                    path.unlink()
        return freed

    def _lock(self, name: str) -> FileLock:
        return FileLock(self.folder / f"{name}.lock")

    def _is_busy(self, name: str) -> bool:
        try:
            with self._lock(name).acquire(blocking=False):
                return False
        except Timeout:
            return True

    def _shards(self, name: str) -> Iterator[Shard]:
        for path in sorted(self.folder.glob(f"{name}-*.h5")):
            try:
                yield open_shard(path)
            except DamagedShardError:
                say(f"{path} is damaged, and is dropped from the store.")
                path.unlink()

    def _reuse(self, signature: Mapping[str, object], missing: set[str]) -> list[Shard]:
        """Shards that hold keys of `missing` and no others. Those keys are taken out of it."""

        def whole_and_large_first(shard: Shard) -> tuple[bool, int]:
            return not missing.issuperset(shard.rows), -len(shard.rows)

        found = []
        for shard in sorted(self._shards(signature_name(signature)), key=whole_and_large_first):
            useful = [key for key in shard.rows if key in missing]
            if len(useful) == len(shard.rows):
                found.append(shard)
            elif useful:
                # Repacked, so that a clip which left the corpus is not pushed with the rest.
                found.append(self._like(shard, signature, {k: shard.read(k) for k in useful}))
            missing.difference_update(useful)
        return found

    def _derive(
        self, signature: Mapping[str, object], missing: set[str], derivation: Derivation
    ) -> list[Shard]:
        """New shards for keys of `missing`, made from finer features that are stored."""
        found = []
        others = {path.name.split("-")[0]: path for path in sorted(self.folder.glob("*.h5"))}
        for name, path in others.items():
            if not (missing and (derive := derivation(read_signature(path)))):
                continue
            for shard in self._shards(name):
                if arrays := {k: derive(k, shard.read(k)) for k in shard.rows if k in missing}:
                    found.append(self._like(shard, signature, arrays))
                    missing.difference_update(arrays)
        return found

    def _like(
        self, shard: Shard, signature: Mapping[str, object], arrays: dict[str, np.ndarray]
    ) -> Shard:
        return open_shard(write_shard(self.folder, signature, arrays, shard.precision))

    def _check_space(self, label: str, todo: Mapping[str, float], compute: Compute) -> None:
        key = sorted(todo, key=todo.__getitem__)[len(todo) // 2]
        [arrays] = compute([[key]])
        one_row_each = len(arrays[key]) == 1
        scale = len(todo) if one_row_each else sum(todo.values()) / todo[key]
        needed, free = arrays[key].nbytes * scale / 1e9, shutil.disk_usage(self.folder).free / 1e9
        estimate = f"{label}: needs about {needed:.2f} GB in {self.folder}, {free:.2f} GB is free"
        if needed > free:
            raise OutburstError(f"{estimate}. Make room, or see `outburst store --free`.")
        say(estimate)


def _plan_shards(seconds: Mapping[str, float]) -> Iterator[list[str]]:
    # Greedy cuts fall in the same places after a kill, so a resumed run has the same batches.
    group: list[str] = []
    total = 0.0
    for key, length in seconds.items():
        group.append(key)
        total += length
        if total >= SHARD_SECONDS or len(group) == SHARD_ITEMS:
            yield group
            group, total = [], 0.0
    if group:
        yield group


def _link(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except FileExistsError:
        pass  # the name is the content, so another run has just put the same shard there
    except OSError as error:
        if error.errno not in (errno.EXDEV, errno.EPERM, errno.ENOTSUP):
            raise
        write_whole(target, source.read_bytes())
