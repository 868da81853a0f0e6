"""One decoder for every format. It goes by a file's content, never by its name."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from outburst.audio import RATE
from outburst.base.errors import OutburstError

REVISION = 2
"""Raised whenever a change to the code changes the samples of some file."""
MAX_CHANNELS = 64
MAX_HOURS = 24
BLOCK_SECONDS = 10
SUFFIXES = frozenset(
    ".wav .flac .mp3 .ogg .oga .opus .webm .m4a .mp4 .mov .mkv .avi .aac .aif .aiff .caf "
    ".wma .sph .amr .3gp".split()
)
# Playlist formats (HLS, concat) are left out: they make FFmpeg open other files and addresses.
_CONTAINERS = "wav,w64,flac,mp3,ogg,matroska,mov,avi,aac,aiff,caf,asf,au,nistsphere,amr,mpegts"
_OPTIONS = {
    "format_whitelist": _CONTAINERS,
    "protocol_whitelist": "file",
    # FFmpeg searches a WAV's samples for hidden DTS, which takes ten times as long as reading them.
    "max_probe_packets": "1",
}
_STATE_THEIR_LENGTH = ("flac", "mov")
_JITTER_SECONDS = 0.1  # recorders' time stamps wander, with no sound missing
_MOST_MP3_TAGS = 5


class AudioError(OutburstError):
    """Audio that cannot be used. `reason` reads on from the file's name."""

    def __init__(self, name: object, reason: str) -> None:
        super().__init__(name, reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.args[0]} {self.reason}"


@dataclass(frozen=True)
class Part:
    """A stretch of a recording, in seconds. `channel` counts from 0; None is the mean of all."""

    channel: int | None = None
    start: float = 0.0
    end: float | None = None

    @property
    def first_sample(self) -> int:
        return round(self.start * RATE)

    @property
    def stop_sample(self) -> int:
        return 2**62 if self.end is None else round(self.end * RATE)


def stream(path: Path) -> Iterator[np.ndarray]:
    """The sound of `path` at 16 kHz, in blocks of (channels, samples)."""
    if not path.is_file():
        raise AudioError(path, "does not exist. Check the path and its letter case.")
    if not path.stat().st_size:
        raise AudioError(path, "is empty (0 bytes). Copy it again, or leave it out.")
    try:
        with av.open(f"file:{path}", container_options=_OPTIONS) as media:
            if not media.streams.audio:
                raise AudioError(path, "has no sound track. Leave it out.")
            track = media.streams.audio[0]
            samples = 0
            for block in _resample(_join(_on_the_clock(media, path)), path):
                samples += block.shape[1]
                yield block
            if not samples:
                raise AudioError(path, "is empty (no samples). Copy it again, or leave it out.")
            if media.format.name.startswith(_STATE_THEIR_LENGTH) and track.duration:
                stated = float(track.duration * (track.time_base or 0))
                if samples / RATE < stated - 0.25:
                    found = f"{samples / RATE:.1f} s of {stated:.1f} s"
                    raise AudioError(path, f"is cut short ({found}). Copy it again.")
    except (av.FFmpegError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise AudioError(
            path, f"is unreadable as audio ({cause}). Save it again as WAV or FLAC."
        ) from None


def resample(samples: np.ndarray, rate: int, *, name: str = "The array") -> np.ndarray:
    """`samples` (channels, samples) at 16 kHz, by the very resampler that files go through."""
    rows = []
    for channel in samples.astype(np.float32):
        frame = av.AudioFrame.from_ndarray(channel[None].copy(), format="fltp", layout="mono")
        frame.sample_rate = rate
        rows.append(np.hstack([np.zeros((1, 0), np.float32), *_resample([frame], name)]))
    return np.vstack(rows)


def cut_blocks(
    blocks: Iterable[np.ndarray], parts: Sequence[Part]
) -> Iterator[tuple[int, np.ndarray]]:
    """Pieces (channels, samples) of each part, with its index, from one pass over `blocks`."""
    starts = np.array([part.first_sample for part in parts])
    ends = np.array([part.stop_sample for part in parts])
    position = 0
    for block in blocks if parts else ():
        for index in np.flatnonzero((starts < position + block.shape[1]) & (ends > position)):
            yield int(index), block[:, max(0, starts[index] - position) : ends[index] - position]
        position += block.shape[1]
        if position >= ends.max():
            return


def to_mono(block: np.ndarray, channel: int | None) -> np.ndarray:
    return block.mean(axis=0) if channel is None else block[channel]


def stream_part(path: Path, part: Part) -> Iterator[np.ndarray]:
    """One part of a file, in blocks of (samples,)."""
    return (to_mono(block, part.channel) for _, block in cut_blocks(stream(path), [part]))


def read_parts(path: Path, parts: Sequence[Part]) -> Iterator[tuple[int, np.ndarray]]:
    """Each part's index and samples, as soon as it is whole. The file is decoded once."""
    pieces = {index: [np.zeros(0, np.float32)] for index in range(len(parts))}
    left = [part.stop_sample - part.first_sample for part in parts]
    for index, block in cut_blocks(stream(path), parts):
        pieces[index].append(to_mono(block, parts[index].channel))
        left[index] -= block.shape[1]
        if not left[index]:
            yield index, np.concatenate(pieces.pop(index))
    yield from ((index, np.concatenate(piece)) for index, piece in pieces.items())


def _on_the_clock(media: InputContainer, path: Path) -> Iterator[av.AudioFrame]:
    """The sound's frames, with silence where the file has none, as a player would give them."""
    origin = None if media.start_time is None else media.start_time / av.time_base
    clock = 0.0
    for frame in _frames(media):
        gap = 0.0
        if (time := frame.time) is not None:
            origin = time if origin is None else origin
            gap = time - origin - clock
        gap = gap if gap > _JITTER_SECONDS else 0.0
        clock += gap + frame.samples / frame.sample_rate
        if clock > MAX_HOURS * 3600:
            raise AudioError(path, f"is longer than {MAX_HOURS} hours. Split it.")
        if gap:
            yield from _silence(frame, round(gap * frame.sample_rate))
        yield frame


def _frames(media: InputContainer) -> Iterator[av.AudioFrame]:
    # In MP3, a tag or padding after the first frame reaches the decoder as if it were sound.
    excuses = _MOST_MP3_TAGS if media.format.name == "mp3" else 0
    for packet in media.demux(media.streams.audio[0]):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            if (excuses := excuses - 1) < 0:
                raise


def _silence(like: av.AudioFrame, samples: int) -> Iterator[av.AudioFrame]:
    zero = b"\x80" if like.format.name.startswith("u8") else b"\0"
    for start in range(0, samples, like.sample_rate):
        frame = av.AudioFrame(like.format, like.layout, min(like.sample_rate, samples - start))
        frame.sample_rate, frame.time_base = like.sample_rate, like.time_base
        for plane in frame.planes:
            plane.update(zero * plane.buffer_size)
        yield frame


def _join(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    # A codec's frames are a few milliseconds long: too small to be worth a call each.
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        queue.write(frame)
        if queue.samples >= BLOCK_SECONDS * frame.sample_rate and (joined := queue.read()):
            yield joined
    if joined := queue.read():
        yield joined


def _resample(frames: Iterable[av.AudioFrame], name: object) -> Iterator[np.ndarray]:
    # The layout is kept, because FFmpeg's own downmix is not the mean of the channels.
    resampler = av.AudioResampler(format="flt", rate=RATE)

    def convert(frame: av.AudioFrame | None) -> Iterator[np.ndarray]:
        for converted in resampler.resample(frame):
            block = converted.to_ndarray().reshape(converted.samples, -1).T
            if not np.isfinite(block).all():
                raise AudioError(name, "holds samples that are NaN or infinite. Export it again.")
            yield np.ascontiguousarray(block)

    for frame in frames:
        if frame.layout.nb_channels > MAX_CHANNELS:
            raise AudioError(name, f"has more than {MAX_CHANNELS} channels. Export fewer.")
        yield from convert(frame)
    yield from convert(None)
