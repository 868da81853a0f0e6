"""Sound for web pages, as MP3, which every browser plays."""

import base64
import io
from collections.abc import Iterable
from typing import IO

import av
import numpy as np

from outburst.audio import RATE

MEDIA_TYPE = "audio/mpeg"
# Below 32 kHz the encoder's delay spans two frames, and FFmpeg notes only the first one's share
# in the header, so that everything plays 33 ms late. The size is the same at either rate.
_MP3_RATE = 32_000
# A constant bit rate makes every frame the same size, so a player seeks exactly by arithmetic.
# With a bit reservoir a frame needs earlier ones, and 0.2 s after each seek would be silent.
_OPTIONS = {"cutoff": str(RATE // 2), "compression_level": "7", "reservoir": "0"}


def write_mp3(blocks: Iterable[np.ndarray], file: IO[bytes], channels: int = 1) -> None:
    """Encode 16 kHz `blocks` (channels, samples) into a seekable `file`: 4 kB a second each."""
    layout, options = ("mono", "stereo")[channels - 1], _OPTIONS | {"b": f"{32_000 * channels}"}
    with av.open(file, "w", format="mp3") as media:
        track = media.add_stream("libmp3lame", rate=_MP3_RATE, layout=layout, options=options)
        assert isinstance(track, av.AudioStream)
        for block in (block for block in blocks if block.size):
            samples = np.clip(np.nan_to_num(block), -1, 1).astype(np.float32, order="C")
            frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout=layout)
            frame.sample_rate = RATE
            media.mux(track.encode(frame))
        media.mux(track.encode(None))


def data_uri(samples: np.ndarray) -> str:
    """A 16 kHz clip (samples,) as the `src` of an `<audio>` element.

    >>> data_uri(np.zeros(RATE))[:23]
    'data:audio/mpeg;base64,'
    """
    content = io.BytesIO()
    # Without a few frames there is no file to play.
    write_mp3([np.pad(samples, (0, max(0, RATE // 10 - len(samples))))[None]], content)
    return f"data:{MEDIA_TYPE};base64,{base64.b64encode(content.getbuffer()).decode()}"
