"""What every extractor offers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import PrivateAttr

from outburst.base.plugins import is_plugin, plugin_digest
from outburst.base.settings import Settings
from outburst.features.hardware import Precision

Encode = Callable[[Sequence[np.ndarray]], list[np.ndarray]]
"""From sounds (samples,) at 16 kHz to their features (frames, layers, width).

A sound's features must not depend on the other sounds in the call.
"""


Derive = Callable[[np.ndarray, int], np.ndarray]
"""From stored features, and the samples that they were made of, to the features that are wanted."""


class Extractor(Settings):
    """An extractor's settings, which are also its cache key."""

    revision: ClassVar[int] = 1
    """Raised whenever a change to the code changes the features."""

    later_settings: ClassVar[tuple[str, ...]] = ()
    """Settings that are no part of the key at their default, which stored features predate."""

    kind: str
    _precision: Precision = PrivateAttr("float32")

    def at(self, precision: Precision) -> Self:
        """These settings, to be computed in that precision."""
        copy = self.model_copy()
        copy._precision = precision
        return copy

    def computes_in(self, device: str) -> str:
        """The type of its products, where that depends on the hardware."""
        return ""

    def derivation(self, stored: Mapping[str, Any]) -> Derive | None:
        """How to make its features from those with the signature `stored`, if that can be done."""
        return None

    def column_names(self, width: int) -> list[str]:
        """A name for each of a frame's values, layer after layer. A layer has `width`."""
        return [str(column) for column in range(width)]

    def pinned(self) -> Self:
        """These settings with the exact weights named, downloading them if need be."""
        return self

    def signature(self) -> dict[str, Any]:
        """All that decides the features. Where and in what batches they are computed does not."""
        own = {"code": plugin_digest(self.kind)} if is_plugin(self.kind) else {}
        fields = type(self).model_fields
        unset = {n for n in self.later_settings if getattr(self, n) == fields[n].default}
        return {**self.model_dump(mode="json", exclude=unset), "revision": self.revision, **own}

    def load(self, device: str) -> Encode:
        """The encoder for clips."""
        raise NotImplementedError


class FrameExtractor(Extractor):
    """An extractor that can also follow a long recording at 25 frames a second."""

    piece_frames: ClassVar[int]
    """A recording is encoded in pieces of this many frames."""
    margin_frames: ClassVar[int]
    """Each piece is heard with this many frames more on both sides, so that no seam shows."""

    @property
    def cuts_at_pauses(self) -> bool:
        """Whether the sound itself says where pieces begin, in place of `piece_frames`."""
        return False

    def for_frames(self) -> Self:
        """These settings as they apply to long recordings."""
        return self

    def load_frames(self, device: str) -> Encode:
        """The encoder for pieces of recordings: frame `n` is centred on sample `640 * n`."""
        raise NotImplementedError
