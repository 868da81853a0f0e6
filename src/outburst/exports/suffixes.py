"""A file's format, chosen by the end of its name."""

from collections.abc import Collection
from pathlib import Path

from outburst.base.errors import OutburstError, listing


def choose_suffix(path: Path, valid: Collection[str], *, kind: str) -> str:
    """The one of `valid` that `path` ends in, whatever its letter case.

    >>> choose_suffix(Path("talk.textgrid"), [".csv", ".TextGrid"], kind="timeline")
    '.TextGrid'
    """
    if path.is_dir():
        raise OutburstError(f"{path} is a folder. Name a file ending in one of {listing(valid)}.")
    for suffix in valid:
        if path.suffix.lower() == suffix.lower():
            return suffix
    raise OutburstError(
        f"{path} is in no known {kind} format. Name a file ending in one of {listing(valid)}."
    )
