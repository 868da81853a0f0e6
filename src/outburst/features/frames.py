"""Features of a long recording at 25 frames a second, in bounded memory."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from outburst.audio import FRAME_RATE, RATE
from outburst.base.parallel import CORES
from outburst.features.extractor import Encode, FrameExtractor

FRAME = RATE // FRAME_RATE
APART, LONGEST = 80, 400
"""A pause begins a piece if no frame within `APART` is quieter. No piece exceeds `LONGEST`."""
SMOOTHING = np.hanning(23)[1:-1] / np.hanning(23).sum()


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
    if extractor.cuts_at_pauses:
        pieces = _between_pauses(blocks, margin)
    else:
        pieces = _pieces(blocks, extractor.piece_frames, margin)
    while group := list(islice(pieces, 3 * CORES)):
        for features, (_, count) in zip(encode([piece for piece, _ in group]), group, strict=True):
            yield features[margin : margin + count]


def _between_pauses(blocks: Iterable[np.ndarray], margin: int) -> Iterator[tuple[np.ndarray, int]]:
    """Pieces that fall in the same places wherever a file starts, each without its offset.

    An encoder's frame depends on all of its piece, so fixed pieces would move with the cut.
    """
    reach = APART + len(SMOOTHING) // 2
    waiting, start = np.zeros(0, np.float32), 0  # the next piece begins at this frame of `waiting`
    for block in chain(blocks, [None]):
        waiting = waiting if block is None else np.concatenate([waiting, block])
        frames = frame_count(len(waiting))
        while start + (0 if block is None else LONGEST + reach + 1) < frames:
            near = waiting[: (start + LONGEST + reach + 1) * FRAME]
            stop = min([start + LONGEST, frames, *(at for at in _pauses(near) if at > start)])
            first, last = (start - margin) * FRAME, (stop + margin) * FRAME
            own = waiting[max(0, first) : last]
            yield (
                np.pad(own - own.mean(), (max(0, -first), max(0, last - len(waiting)))),
                stop - start,
            )
            dropped = max(0, stop - reach)
            waiting, start, frames = waiting[dropped * FRAME :], stop - dropped, frames - dropped


def _pauses(samples: np.ndarray) -> list[int]:
    frames = frame_count(len(samples))
    power = (
        np.pad(samples, (0, frames * FRAME - len(samples)), "edge").reshape(-1, FRAME).var(axis=1)
    )
    half = len(SMOOTHING) // 2
    level = np.convolve(np.pad(power + 1e-12, half, "edge"), SMOOTHING, "valid").astype(np.float32)
    least = sliding_window_view(np.pad(level, APART, constant_values=np.inf), APART).min(axis=1)
    # Of equal ones, as in digital silence, the first.
    return np.flatnonzero(
        (level * 1.001 < least[:frames]) & (level <= least[APART + 1 :] * 1.001)
    ).tolist()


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
