"""Tells the annotation files that Outburst wrote from those that hold a person's work."""

from contextlib import suppress
from pathlib import Path

import platformdirs

from outburst.base.digest import digest_bytes, digest_file
from outburst.base.errors import OutburstError
from outburst.base.files import write_whole


def check_replaceable(path: Path) -> None:
    with suppress(OSError):
        if not path.exists() or not path.stat().st_size or _receipt(digest_file(path)).exists():
            return
    raise OutburstError(
        f"{path} exists, and may hold annotations made by hand: it is not a file that Outburst "
        "wrote here, or it was edited since. Write to another file, or replace it with --force."
    )


def write_remembered(path: Path, text: str) -> None:
    content = text.encode()
    # Without a receipt, the worst that follows is that the next run asks for --force.
    with suppress(OSError):
        receipt = _receipt(digest_bytes(content))
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()
    write_whole(path, content)


def _receipt(digest: str) -> Path:
    # A mark inside the file would survive an edit, and Audacity's format has no room for one.
    return platformdirs.user_cache_path("outburst") / "written" / digest
