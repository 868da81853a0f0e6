"""A folder of the user's background sounds."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from outburst.audio.decode import SUFFIXES, AudioError, Part, digest_audio, read_parts
from outburst.audio.levels import SILENT_PEAK, swing
from outburst.base.digest import digest_json
from outburst.base.errors import OutburstError
from outburst.base.parallel import map_ahead

LONGEST_SECONDS = 120


class Noises(Sequence[np.ndarray]):
    """Its sounds in the order of their content, so that no file's name matters."""

    def __init__(self, folder: Path) -> None:
        files = [file for file in folder.rglob("[!.]*") if file.suffix.lower() in SUFFIXES]
        if not files:
            raise OutburstError(
                f"clips.augment.noise is {folder}, which holds no audio. Name a folder of "
                "background sounds, or leave it empty to have noise made."
            )
        by_content = dict(zip(map_ahead(digest_audio, files), files, strict=True))
        self.files = [by_content[digest] for digest in sorted(by_content)]
        self.digest = digest_json(sorted(by_content))

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, number: int) -> np.ndarray:  # type: ignore[override]
        return _read(self.files[number], self.digest)


@lru_cache(maxsize=128)
def _read(file: Path, digest: str) -> np.ndarray:
    [(_, samples)] = read_parts(file, [Part(end=LONGEST_SECONDS)])
    if swing(samples) < SILENT_PEAK:
        raise AudioError(file, "is silent, so it is no noise. Move it out of the noise folder.")
    return samples - samples.mean()
