"""Listening to a corpus's files, with a memo so that each is decoded only once."""

import json
import os
import stat
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from outburst.audio import decode
from outburst.audio.decode import AudioError, Part, digest_audio, stream
from outburst.audio.probe import Probe, probe
from outburst.base.digest import digest_json
from outburst.base.files import write_whole
from outburst.base.parallel import map_ahead
from outburst.base.progress import progress

REVISION = 2
"""To be raised when `probe` would give another result."""
_SETTLED_NS = 2 * 10**9
_SAVE_EVERY_SECONDS = 30


@dataclass(frozen=True)
class Heard:
    digest: str = ""
    probes: Sequence[Probe] = ()
    fault: str = ""
    """Why the file cannot be used, reading on from its name."""


class Survey:
    def __init__(self, folder: Path, memo: Path | None) -> None:
        self._folder = str(folder)
        self._file = memo / f"audio-{decode.REVISION}-{REVISION}.json" if memo else None
        self._digests, self._probes = self._load()
        self._unsaved = False

    def hear(self, wanted: Mapping[str, Sequence[Part]]) -> dict[str, Heard]:
        """The probes of the parts of each file, whose path is relative to the folder."""
        heard = {path: known for path in wanted if (known := self._recall(path, wanted[path]))}
        new = [path for path in wanted if path not in heard]
        results = map_ahead(lambda path: self._listen(path, wanted[path]), new)
        saved = time.monotonic()
        try:
            with progress("Checking audio", len(new), "file") as bar:
                for path, result in zip(new, results, strict=True):
                    heard[path] = result
                    bar.update()
                    if time.monotonic() > saved + _SAVE_EVERY_SECONDS:
                        self._save()
                        saved = time.monotonic()
        finally:
            self._save()
        return heard

    def _recall(self, path: str, parts: Sequence[Part]) -> Heard | None:
        digest = self._digests.get(_stamp(os.path.join(self._folder, path)))
        return self._known(digest, parts) if digest else None

    def _known(self, digest: str, parts: Sequence[Part]) -> Heard | None:
        try:
            return Heard(digest, [Probe(*self._probes[_key(digest, part)]) for part in parts])
        except KeyError:
            return None

    def _listen(self, path: str, parts: Sequence[Part]) -> Heard:
        file = Path(self._folder, path)
        try:
            stamp = _stamp(str(file))
            # What is no file has no digest, and the decoder has the words for it.
            digest = self._digests.get(stamp) or (digest_audio(file) if file.is_file() else "")
            heard = self._known(digest, parts) or Heard(digest, probe(stream(file), parts))
        except AudioError as error:
            return Heard(fault=error.reason)
        except OSError as error:
            return Heard(fault=f"cannot be read ({error.strerror}). Check the file.")
        if stamp:
            self._digests[stamp] = digest
        for part, result in zip(parts, heard.probes, strict=True):
            self._probes[_key(digest, part)] = list(vars(result).values())
        self._unsaved = True
        return heard

    def _load(self) -> tuple[dict[str, str], dict[str, list]]:
        try:
            digests, probes = json.loads(self._file.read_bytes()) if self._file else ({}, {})
        except OSError, ValueError, TypeError:
            return {}, {}  # a lost memo costs only time
        return digests, probes

    def _save(self) -> None:
        if self._file and self._unsaved:
            self._unsaved = False
            digests, probes = self._load()  # another run may have added its own
            merged = [digests | self._digests, probes | self._probes]
            write_whole(self._file, json.dumps(merged).encode())


def parts_of(rows: pd.DataFrame) -> list[Part]:
    columns = (rows.channel.tolist(), rows.start.fillna(0).tolist(), rows.end.tolist())
    return [
        Part(None if pd.isna(channel) else channel, start, None if pd.isna(end) else end)
        for channel, start, end in zip(*columns, strict=True)
    ]


def recording_key(digest: str, part: Part) -> str:
    return digest_json([digest, part.channel, part.start, part.end])


def _key(digest: str, part: Part) -> str:
    return f"{digest} {part.channel} {part.start} {part.end}"


def _stamp(path: str) -> str:
    """What stays equal while a file does; empty if it is so fresh that a change may not show."""
    try:
        info = os.stat(path)
    except OSError, ValueError:
        return ""
    age = time.time_ns() - max(info.st_mtime_ns, info.st_ctime_ns)
    if age < _SETTLED_NS or not stat.S_ISREG(info.st_mode):
        return ""
    # The path is part of it, because some network drives give every file the same inode.
    return f"{info.st_size} {info.st_mtime_ns} {info.st_ctime_ns} {info.st_ino} {path}"
