"""The outline of a recording, small enough to draw in a page."""

from collections.abc import Iterable, Iterator

import numpy as np

from outburst.audio import RATE

PEAKS_A_SECOND = 100
_HOP = RATE // PEAKS_A_SECOND
_QUIETEST_FULL_HEIGHT = 0.01


class Waveform:
    """Notes the peaks of blocks on their way elsewhere, so that the file is decoded once."""

    def __init__(self) -> None:
        self._peaks = [np.zeros(0, np.float32)]

    def follow(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        rest = np.zeros(0, np.float32)
        for block in blocks:
            sizes = np.concatenate([rest, np.abs(block)])
            whole = len(sizes) // _HOP * _HOP
            self._peaks.append(sizes[:whole].reshape(-1, _HOP).max(axis=1))
            rest = sizes[whole:]
            yield block

    def heights(self) -> bytes:
        """A byte a peak. The square root keeps quiet talk visible beside a shout."""
        peaks = np.concatenate(self._peaks)
        shares = peaks / peaks.max(initial=_QUIETEST_FULL_HEIGHT)
        return np.round(255 * np.sqrt(shares)).astype(np.uint8).tobytes()
