"""Features of a long recording at 25 frames a second, in bounded memory."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from outburst.audio import FRAME_RATE, RATE
from outburst.base.parallel import CORES
from outburst.features.extractor import Encode, FrameExtractor

FRAME = RATE // FRAME_RATE


def frame_count(samples: int) -> int:
    """Frames at 0 s, 0.04 s and so on, up to and with the recording's end.

    >>> frame_count(300 * 16_000)
    7501
    """
    return samples // FRAME + 1


def stream_frames(
    blocks: Iterable[np.ndarray], extractor: FrameExtractor, encode: Encode
) -> Iterator[np.ndarray]:
    """Stretches (frames, layers, width) of the features of the sound that `blocks` make up."""
    margin = extractor.margin_frames
    pieces = _pieces(blocks, extractor.piece_frames, margin)
    while group := list(islice(pieces, 3 * CORES)):
        for features, (_, count) in zip(encode([piece for piece, _ in group]), group, strict=True):
            yield features[margin : margin + count]


def _pieces(
    blocks: Iterable[np.ndarray], frames: int, margin: int
) -> Iterator[tuple[np.ndarray, int]]:
    """Each piece with its margins, and its frames. Where pieces fall never depends on `blocks`."""
    size = (frames + 2 * margin) * FRAME
    waiting = np.zeros(margin * FRAME, np.float32)
    for block in blocks:
        waiting = np.concatenate([waiting, block])
        while len(waiting) >= size:
            yield waiting[:size], frames
            waiting = waiting[frames * FRAME :]
    left = frame_count(len(waiting) - margin * FRAME)
    waiting = np.pad(waiting, (0, (left + 2 * margin) * FRAME - len(waiting)))
    for first in range(0, left, frames):
        yield waiting[first * FRAME : first * FRAME + size], min(frames, left - first)
