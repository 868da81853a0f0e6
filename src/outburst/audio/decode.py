"""One decoder for every format. It goes by a file's content, never by its name."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.container import InputContainer

from outburst.audio import RATE
from outburst.base.digest import digest_file, digest_json
from outburst.base.errors import OutburstError

REVISION = 2
"""Raised whenever a change to the code changes the samples of some file."""
MAX_CHANNELS = 64
MAX_HOURS = 24
BLOCK_SECONDS = 10
SUFFIXES = tuple(
    ".wav .flac .aif .aiff .caf .sph .au .w64 .mp3 .ogg .oga .opus .webm .m4a .mp4 .mov .mkv .mka "
    ".avi .aac .wma .wmv .amr .3gp .flv .mpg .mpeg .mp2 .m4v .mts .ac3".split()
)
"""The lossless ones first."""
# Playlist formats (HLS, concat) are left out: they make FFmpeg open other files and addresses.
_CONTAINERS = (
    "wav,w64,flac,mp3,ogg,matroska,mov,avi,aac,aiff,caf,asf,au,nistsphere,amr,mpegts,mpeg,flv,ac3"
)
_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
# FFmpeg searches a WAV's samples for hidden DTS, which takes ten times as long as reading them.
_WAV_OPTIONS = _OPTIONS | {"max_probe_packets": "1"}
_ONE_TRACK = (b"RIFF", b"fLaC", b"ID3", b"\xff", b"FORM", b"NIST")
_POINTERS = {
    b"version https://git-lfs": "a Git LFS pointer, and not the audio. Run `git lfs pull` there",
    b"/annex/objects/": "a git-annex pointer, and not the audio. Run `git annex get` there",
}
_NO_STATED_LENGTH = 0x7FFF0000  # and above: what a recorder writes before it knows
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


def stream(source: Path | bytes) -> Iterator[np.ndarray]:
    """The sound of a file, or of its bytes, at 16 kHz, in blocks of (channels, samples).

    Several sound tracks are so many channels, each the mean of its own.
    """
    name = source if isinstance(source, Path) else "The audio"
    head = _check_head(source, name)
    try:
        with _open(source, head) as media:
            if not (tracks := len(media.streams.audio)):
                raise AudioError(name, "has no sound track. Leave it out.")
            if tracks == 1:
                yield from _track(media, 0, head, name)
                return
        yield from _side_by_side([_own_track(source, n, head, name) for n in range(tracks)])
    except (av.FFmpegError, ValueError) as error:
        raise _unreadable(name, error) from None


def stream_live(file: IO[bytes], rate: int | None, seconds: float) -> Iterator[np.ndarray]:
    """A pipe's sound in blocks of about `seconds`. With a `rate`, it is bare 16-bit mono."""
    # FFmpeg would otherwise wait for seconds of sound before it decodes any.
    options = _WAV_OPTIONS | {"probesize": "4096", "analyzeduration": "1", "ignore_length": "1"}
    if rate:
        options |= {"format_whitelist": "s16le", "sample_rate": str(rate)}
    try:
        kind = "s16le" if rate else None
        with av.open(_Pipe(file), "r", kind, container_options=options, buffer_size=4096) as media:
            yield from _resample(_join(_frames(media, 0), seconds), "The stream")
    except (av.FFmpegError, ValueError, IndexError) as error:
        raise AudioError(
            "The stream", f"is unreadable as audio ({error}). Send WAV, or give --rate."
        ) from None


def digest_audio(path: Path) -> str:
    """A hash of the file, and of how many tracks it has if they are several."""
    digest = digest_file(path)
    with path.open("rb") as file:
        head = file.read(12)
    # Features that are stored under the plain hash are those of the first track alone.
    if b"AVI " in head or not head.startswith(_ONE_TRACK):
        with suppress(av.FFmpegError, ValueError), _open(path, head) as media:
            if (tracks := len(media.streams.audio)) > 1:
                return digest_json([digest, tracks])
    return digest


def resample(samples: np.ndarray, rate: int, *, name: str = "The array") -> np.ndarray:
    """`samples` (channels, samples) at 16 kHz, by the very resampler that files go through."""
    rows = []
    for channel in samples.astype(np.float32):
        frame = av.AudioFrame.from_ndarray(channel[None].copy(), format="fltp", layout="mono")
        frame.sample_rate = rate
        rows.append(np.hstack([np.zeros((1, 0), np.float32), *_resample([frame], name)]))
    return np.vstack(rows)


def resample_blocks(blocks: Iterable[np.ndarray], rate: int) -> Iterator[np.ndarray]:
    """Blocks (channels, samples) of one sound at 16 kHz, with no seam between them."""

    def frames() -> Iterator[av.AudioFrame]:
        for block in blocks:
            samples = block.T.reshape(1, -1).astype(np.float32)
            frame = av.AudioFrame.from_ndarray(samples, format="flt", layout=f"{len(block)}c")
            frame.sample_rate = rate
            yield frame

    return _resample(frames(), "The stream")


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


class _Pipe:
    """Reads what has arrived, and does not wait for a buffer to fill."""

    def __init__(self, file: IO[bytes]) -> None:
        self.read = getattr(file, "read1", file.read)


def _check_head(source: Path | bytes, name: object) -> bytes:
    if isinstance(source, bytes):
        head, size = source[:4096], len(source)
    elif source.is_file():
        with source.open("rb") as file:
            head, size = file.read(4096), source.stat().st_size
    else:
        raise AudioError(name, "does not exist. Check the path and its letter case.")
    if not size:
        raise AudioError(name, "is empty (0 bytes). Copy it again, or leave it out.")
    for start, what in _POINTERS.items():
        if head.startswith(start):
            raise AudioError(name, f"is {what}.")
    if head.startswith((b"RIFF", b"FORM")):
        stated = int.from_bytes(head[4:8], "little" if head.startswith(b"RIFF") else "big")
        # Writers disagree by a header's size on what the count includes.
        if size + 256 < stated < _NO_STATED_LENGTH:
            raise AudioError(name, f"is cut short ({size:,} of {stated:,} bytes). Copy it again.")
    return head


def _open(source: Path | bytes, head: bytes) -> InputContainer:
    file = io.BytesIO(source) if isinstance(source, bytes) else f"file:{source}"
    return av.open(file, "r", container_options=_WAV_OPTIONS if b"WAVE" in head[:12] else _OPTIONS)


def _unreadable(name: object, error: Exception) -> AudioError:
    cause = getattr(error, "strerror", None) or error
    return AudioError(name, f"is unreadable as audio ({cause}). Save it again as WAV or FLAC.")


def _track(media: InputContainer, number: int, head: bytes, name: object) -> Iterator[np.ndarray]:
    track, samples = media.streams.audio[number], 0
    for block in _resample(_join(_on_the_clock(media, number, name), BLOCK_SECONDS), name):
        samples += block.shape[1]
        yield block
    if not samples:
        raise AudioError(name, "is empty (no samples). Copy it again, or leave it out.")
    counted = media.format.name == "mp3" and (b"Xing" in head or b"Info\0" in head)
    # FFmpeg guesses the length of an MP3 that outruns its count, as joined files do.
    if counted and track.duration and (media.size or 0) > 1.05 * _counted_bytes(head):
        return
    if (counted or media.format.name.startswith(_STATE_THEIR_LENGTH)) and track.duration:
        stated = float(track.duration * (track.time_base or 0))
        if samples / RATE < stated - 0.25:
            found = f"{samples / RATE:.1f} s of {stated:.1f} s"
            raise AudioError(name, f"is cut short ({found}). Copy it again.")


def _counted_bytes(head: bytes) -> int:
    at = max(head.find(b"Xing"), head.find(b"Info\0"))
    return int.from_bytes(head[at + 12 : at + 16])


def _own_track(
    source: Path | bytes, number: int, head: bytes, name: object
) -> Iterator[np.ndarray]:
    with _open(source, head) as media:
        yield from (block.mean(axis=0) for block in _track(media, number, head, name))


def _side_by_side(tracks: list[Iterator[np.ndarray]]) -> Iterator[np.ndarray]:
    """Blocks (tracks, samples). A track that ends early goes on as silence."""
    size, waiting = round(BLOCK_SECONDS * RATE), [np.zeros(0, np.float32)] * len(tracks)
    while True:
        for number, track in enumerate(tracks):
            while len(waiting[number]) < size and (more := next(track, None)) is not None:
                waiting[number] = np.concatenate([waiting[number], more])
        if not (length := min(size, max(map(len, waiting)))):
            return
        yield np.stack([np.pad(each[:length], (0, max(0, length - len(each)))) for each in waiting])
        waiting = [each[length:] for each in waiting]


def _on_the_clock(media: InputContainer, number: int, path: object) -> Iterator[av.AudioFrame]:
    """The sound's frames, with silence where the file has none, as a player would give them."""
    origin = None if media.start_time is None else media.start_time / av.time_base
    clock = 0.0
    for frame in _frames(media, number):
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


def _frames(media: InputContainer, number: int) -> Iterator[av.AudioFrame]:
    # In MP3, a tag or padding after the first frame reaches the decoder as if it were sound.
    excuses = _MOST_MP3_TAGS if media.format.name == "mp3" else 0
    for packet in media.demux(media.streams.audio[number]):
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


def _kind(frame: av.AudioFrame) -> tuple[int, int, str]:
    """What may change midway, as in files that were joined end to end."""
    return frame.sample_rate, frame.layout.nb_channels, frame.format.name


def _join(frames: Iterable[av.AudioFrame], seconds: float) -> Iterator[av.AudioFrame]:
    # A codec's frames are a few milliseconds long: too small to be worth a call each.
    for (rate, *_), alike in groupby(frames, _kind):
        queue = av.AudioFifo()
        for frame in alike:
            frame.pts = None
            queue.write(frame)
            if queue.samples >= seconds * rate and (joined := queue.read()):
                yield joined
        if joined := queue.read():
            yield joined


def _resample(frames: Iterable[av.AudioFrame], name: object) -> Iterator[np.ndarray]:
    channels = 0
    for (_, count, _), alike in groupby(frames, _kind):
        if count > MAX_CHANNELS:
            raise AudioError(name, f"has more than {MAX_CHANNELS} channels. Export fewer.")
        # The layout is kept, because FFmpeg's own downmix is not the mean of the channels.
        resampler, channels = av.AudioResampler(format="flt", rate=RATE), channels or count
        for converted in (
            each for frame in chain(alike, [None]) for each in resampler.resample(frame)
        ):
            block = converted.to_ndarray().reshape(converted.samples, -1).T
            if not np.isfinite(block).all():
                raise AudioError(name, "holds samples that are NaN or infinite. Export it again.")
            if count != channels:
                block = block.mean(axis=0, keepdims=True).repeat(channels, axis=0)
            yield np.ascontiguousarray(block)
