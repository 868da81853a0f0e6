"""The table of recordings: all that preprocessing and extraction know of a corpus."""

from collections.abc import Sequence
from pathlib import Path

from outburst.audio.decode import AudioError, Part
from outburst.corpora.survey import recording_key
from outburst.digest import digest_file

COLUMNS = ["recording", "path", "channel", "start", "end", "seconds"]


def check_unchanged(path: Path, keys: Sequence[str], parts: Sequence[Part]) -> None:
    """New audio must never enter the cache under the key of the old."""
    digest = digest_file(path) if path.is_file() else ""
    if [recording_key(digest, part) for part in parts] != list(keys):
        raise AudioError(path, "has changed since the corpus was indexed. Run `dvc repro`.")
