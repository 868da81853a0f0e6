"""The outline of a recording, small enough to draw in a page."""

from collections.abc import Iterable, Iterator

import numpy as np

from outburst.audio import RATE

PEAKS_A_SECOND = 100
_HOP = RATE // PEAKS_A_SECOND
_QUIETEST_FULL_HEIGHT = 0.01


class Waveform:
    """Notes the peaks of blocks on their way elsewhere, so that the file is decoded once."""

    def __init__(self, channels: int) -> None:
        self._peaks = [np.zeros((channels, 0), np.float32)]

    def follow(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        rest = self._peaks[0]
        for block in blocks:
            sizes = np.hstack([rest, np.abs(block)])
            hops = sizes.shape[1] // _HOP
            self._peaks.append(sizes[:, : hops * _HOP].reshape(len(sizes), hops, _HOP).max(axis=2))
            rest = sizes[:, hops * _HOP :]
            yield block

    def heights(self) -> list[bytes]:
        """For each channel, a byte a peak. The square root keeps quiet talk visible."""
        peaks = np.hstack(self._peaks)
        shares = peaks / peaks.max(initial=_QUIETEST_FULL_HEIGHT)
        return [row.tobytes() for row in np.round(255 * np.sqrt(shares)).astype(np.uint8)]
