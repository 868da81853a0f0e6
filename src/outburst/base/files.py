"""Files that are whole or absent."""

import os
import uuid
from pathlib import Path

PARTIAL = ".partial"


def write_whole(path: Path, content: bytes | memoryview) -> None:
    """Write `content` so that neither a kill nor a full disk leaves half a file at `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
