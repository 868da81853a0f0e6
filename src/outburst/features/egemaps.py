"""The 88 eGeMAPS functionals of openSMILE, whose licence is for non-commercial use only."""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

import numpy as np

from outburst.audio import RATE
from outburst.base.parallel import map_ahead
from outburst.features.extractor import Encode, FrameExtractor

_SHORTEST = RATE // 10  # openSMILE gives NaN for less than its 60 ms pitch window
_HALF_WINDOW = RATE // 4


class Egemaps(FrameExtractor):
    piece_frames: ClassVar[int] = 750
    margin_frames: ClassVar[int] = 25

    kind: str = "egemaps"

    def column_names(self, width: int) -> list[str]:
        import opensmile

        return list(opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02).feature_names)

    def load(self, device: str) -> Encode:
        return _encoder({}, lambda sound: np.pad(sound, (max(0, _SHORTEST - len(sound)), 0)))

    def load_frames(self, device: str) -> Encode:
        # Windows slide over the running descriptors in one pass. The lead-in centres them.
        options = {"frameModeFunctionalsConf": str(Path(__file__).with_name("egemaps.conf"))}
        return _encoder(options, lambda piece: np.pad(piece, (_HALF_WINDOW, 0)))


def _encoder(options: dict[str, str], pad: Callable[[np.ndarray], np.ndarray]) -> Encode:
    import opensmile

    smile = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, options=options)

    def encode(sound: np.ndarray) -> np.ndarray:
        # openSMILE casts to 16 bits, where 1.0 and above would wrap around.
        sound = np.clip(pad(sound), -1, 32767 / 32768).astype(np.float32)
        return smile(sound[None], RATE)[0].T[:, None].astype(np.float32)

    return lambda sounds: list(map_ahead(encode, sounds))
