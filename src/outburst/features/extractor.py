"""What every extractor offers."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from outburst.base.plugins import is_plugin, plugin_digest
from outburst.base.settings import Settings

DEVICES = r"^(auto|cpu|cuda(:\d+)?)$"

Encode = Callable[[Sequence[np.ndarray]], list[np.ndarray]]
"""From sounds (samples,) at 16 kHz to their features (frames, layers, width).

A sound's features must not depend on the other sounds in the call.
"""


class Extractor(Settings):
    """An extractor's settings, which are also its cache key."""

    revision: ClassVar[int] = 1
    """Raised whenever a change to the code changes the features."""

    kind: str

    def pinned(self) -> Self:
        """These settings with the exact weights named, downloading them if need be."""
        return self

    def signature(self) -> dict[str, Any]:
        """All that decides the features. Where and in what batches they are computed does not."""
        own = {"code": plugin_digest(self.kind)} if is_plugin(self.kind) else {}
        return {**self.model_dump(mode="json"), "revision": self.revision, **own}

    def load(self, device: str) -> Encode:
        """The encoder for clips."""
        raise NotImplementedError


class FrameExtractor(Extractor):
    """An extractor that can also follow a long recording at 25 frames a second."""

    piece_frames: ClassVar[int]
    """A recording is encoded in pieces of this many frames."""
    margin_frames: ClassVar[int]
    """Each piece is heard with this many frames more on both sides, so that no seam shows."""

    def for_frames(self) -> Self:
        """These settings as they apply to long recordings."""
        return self

    def load_frames(self, device: str) -> Encode:
        """The encoder for pieces of recordings: frame `n` is centred on sample `640 * n`."""
        raise NotImplementedError
