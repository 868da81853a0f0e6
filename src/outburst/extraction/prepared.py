"""Reading the clips that `preprocess` has prepared."""

from functools import cache
from pathlib import Path

import numpy as np

from outburst.audio.clips import ClipAudio
from outburst.store.reader import Arrays

WINDOWS, SETTINGS = "windows.parquet", "settings.json"


def audio_settings(folder: Path) -> ClipAudio:
    return ClipAudio.model_validate_json((folder / SETTINGS).read_bytes())


class PreparedAudio:
    def __init__(self, folder: Path) -> None:
        self._open = cache(lambda kind: Arrays(folder / kind))

    def clip(self, recording: str, copy: str = "") -> np.ndarray:
        if not copy:
            return self._open("clips").read(recording)
        kind, _, number = copy.rpartition("-")
        return self._open(kind).read(f"{recording}-{number}")
