"""Pitch shift and time warp."""

from fractions import Fraction

import av
import av.filter
import numpy as np

from outburst.audio import RATE
from outburst.audio.decode import resample

_TAIL = RATE // 8  # the tempo filter holds back its last window unless silence follows


def shift_and_warp(samples: np.ndarray, *, cents: float, tempo: float) -> np.ndarray:
    """`samples` raised by `cents` and played `tempo` times as fast.

    >>> len(shift_and_warp(np.zeros(16_000, np.float32), cents=300, tempo=0.8))
    20000
    """
    # Resampling moves pitch and tempo together; overlap-add then sets the tempo alone.
    # A rate on a 50 Hz grid (5 cents) keeps the resampler's filter bank small.
    rate = round(RATE * 2 ** (cents / 1200) / 50) * 50
    shifted = resample(np.pad(samples, (0, _TAIL))[None], rate)
    frame = av.AudioFrame.from_ndarray(shifted, format="flt", layout="mono")
    frame.sample_rate, frame.pts, frame.time_base = RATE, 0, Fraction(1, RATE)

    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(sample_rate=RATE, format="flt", layout="mono", time_base=frame.time_base),
        graph.add("atempo", f"{tempo * RATE / rate:.6f}"),
        graph.add("abuffersink"),
    ).configure()
    graph.push(frame)
    graph.push(None)
    pieces = []
    try:
        while True:
            pieces.append(graph.pull().to_ndarray()[0])
    except av.EOFError:
        return np.concatenate(pieces)[: max(1, round(len(samples) / tempo))]
