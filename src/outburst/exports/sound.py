"""Sound for web pages, as MP3, which every browser plays."""

import base64
import io
from collections.abc import Iterable

import av
import numpy as np

from outburst.audio import RATE

MEDIA_TYPE = "audio/mpeg"
# A constant rate makes every frame the same size, so a player seeks exactly by arithmetic.
_BITS_A_SECOND = 32_000
_EFFORT = {"compression_level": "7"}  # LAME's quick setting


def to_mp3(blocks: Iterable[np.ndarray]) -> memoryview:
    """16 kHz `blocks` (samples,) as one MP3 file of 4 kB a second. One block is held at a time."""
    content = io.BytesIO()
    with av.open(content, "w", format="mp3") as media:
        track = media.add_stream("libmp3lame", rate=RATE, layout="mono", options=_EFFORT)
        assert isinstance(track, av.AudioStream)
        track.format = "fltp"
        track.bit_rate = _BITS_A_SECOND
        position = 0
        for block in filter(len, blocks):
            samples = np.clip(np.nan_to_num(block), -1, 1).astype(np.float32)
            frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
            frame.sample_rate = RATE
            # From the first time stamp the file learns the encoder's delay, which players skip.
            frame.pts = position
            position += len(samples)
            media.mux(track.encode(frame))
        media.mux(track.encode(None))
    return content.getbuffer()


def data_uri(samples: np.ndarray) -> str:
    """A 16 kHz clip (samples,) as the `src` of an `<audio>` element.

    >>> data_uri(np.zeros(RATE))[:23]
    'data:audio/mpeg;base64,'
    """
    # Browsers refuse a file of only a frame or two.
    padded = np.pad(samples, (0, max(0, RATE // 10 - len(samples))))
    return f"data:{MEDIA_TYPE};base64,{base64.b64encode(to_mp3([padded])).decode()}"
