"""What users hand to a model: files, folders, manifests, arrays, and lists of them."""

import io
import os
from collections.abc import Buffer, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from outburst.audio.decode import MAX_CHANNELS, SUFFIXES, AudioError, Part, resample, stream
from outburst.audio.probe import Probe, probe
from outburst.base.errors import OutburstError
from outburst.corpora import description
from outburst.corpora.checks.survey import parts_of
from outburst.corpora.listing import list_audio
from outburst.corpora.tables import table
from outburst.corpora.tables.channels import MIX, parse_channel
from outburst.corpora.tables.paths import audio_files

OneAudio = str | os.PathLike[str] | np.ndarray | bytes | IO[bytes]
Audio = OneAudio | Iterable[OneAudio]

LOWEST_RATE, HIGHEST_RATE = 1000, 768_000
CHOOSE_A_CHANNEL = "Choose one with --channel (left or right), or their mean with --channel mix."


@dataclass(frozen=True)
class Sound:
    name: str
    source: Path | bytes | tuple[np.ndarray, int]
    """A file, a file's bytes, or samples (channels, samples) with their rate."""
    part: Part = Part()  # noqa: RUF009 (it is frozen)
    channel: str | None = None
    """As the user typed it. It counts where `part` names none."""
    speaker: str = ""

    def blocks(self) -> Iterator[np.ndarray]:
        """All of the sound, with every channel, as the decoder gives it."""
        if not isinstance(self.source, tuple):
            yield from stream(self.source)
        else:
            yield resample(*self.source, name=self.name)

    def listen(self, blocks: Iterable[np.ndarray], part: Part) -> tuple[int | None, Probe]:
        """The channel that is meant, and the facts about `part` of it."""
        blocks = iter(blocks)
        first = next(blocks, np.zeros((1, 0), np.float32))
        channel = self.channel_among(len(first))
        [heard] = probe(chain([first], blocks), [Part(channel, part.start, part.end)])
        if not heard.seconds:
            raise AudioError(self.name, "has no sound in the stretch asked for. Check the times.")
        if heard.unmixable and not self.channel:
            raise AudioError(self.name, f"{heard.unmixable}. {CHOOSE_A_CHANNEL}")
        return channel, heard

    def channel_among(self, count: int) -> int | None:
        if self.part.channel is not None and self.part.channel >= count:
            raise AudioError(self.name, f"has only {count} channels. Correct its `channel`.")
        if self.part.channel is not None:
            return self.part.channel
        try:
            return parse_channel(self.channel, count)
        except OutburstError as error:
            raise AudioError(self.name, f"cannot be used: {error}") from None


def gather(audio: Audio, *, rate: int | None, channel: str | None) -> list[Sound]:
    if isinstance(audio, pd.DataFrame | dict):
        raise _no_audio(audio)
    samples = hasattr(audio, "__array__") and np.asarray(audio).dtype.kind not in "UO"
    one = samples or hasattr(audio, "read") or isinstance(audio, str | os.PathLike | Buffer)
    several: Any = [audio] if one or not isinstance(audio, Iterable) else list(audio)
    if several and isinstance(several[0], Real):  # a plain list of samples
        several = [np.asarray(several)]
    sounds: list[Sound] = []
    for number, each in enumerate(several):
        if isinstance(each, str | os.PathLike):
            sounds += _on_disk(os.fspath(each), channel)
        elif hasattr(each, "__array__") or isinstance(each, list):
            name = f"array {number}"
            array = as_samples(np.asarray(each), rate, name, channel)
            sounds.append(Sound(name, array, channel=channel))
        elif isinstance(content := _content(each), Buffer):
            name = str(getattr(each, "name", f"bytes {number}"))
            sounds.append(Sound(name, bytes(content), channel=channel))
        else:
            raise _no_audio(each)
    return sounds


def _content(given: Any) -> object:
    return (
        given.read() if hasattr(given, "read") and not isinstance(given, io.TextIOBase) else given
    )


def _no_audio(given: object) -> OutburstError:
    return OutburstError(
        f"The audio that was given is {'None' if given is None else type(given).__name__}. Give a "
        "path, an array with its rate, a file's bytes, a file opened with 'rb', or a list of them."
    )


def identify(sounds: list[Sound]) -> pd.DataFrame:
    """`file`, and the columns that tell apart the parts of a file, where any sound is a part."""
    rows = [(s.name, s.part.channel, s.part.start or None, s.part.end) for s in sounds]
    names = pd.DataFrame(rows, columns=["file", "channel", "start", "end"])
    names = names.astype({"file": object, "channel": "Int64", "start": float, "end": float})
    return names.drop(columns=[name for name in names.columns[1:] if names[name].isna().all()])


def _on_disk(name: str, channel: str | None) -> list[Sound]:
    path = Path(name).expanduser()
    if path.is_dir():
        if not (files := sorted(audio_files(path, ""))):
            raise OutburstError(f"{name} holds no audio ({', '.join(sorted(SUFFIXES))}).")
        return [Sound(str(Path(name, file)), path / file, channel=channel) for file in files]
    if path.suffix.lower() in table.SUFFIXES + description.SUFFIXES and path.is_file():
        rows = list_audio(path)
        return [
            Sound(row.file, Path(row.path), part, MIX if row.mix else channel, row.speaker)
            for row, part in zip(rows.itertuples(), parts_of(rows), strict=True)
        ]
    return [Sound(name, path, channel=channel)]


def as_samples(
    array: np.ndarray, rate: int | None, name: str, channel: str | None
) -> tuple[np.ndarray, int]:
    if rate is None or not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise OutburstError(f"An array needs its samples a second, such as rate=16000, not {rate}.")
    if array.ndim not in (1, 2) or array.dtype.kind not in "fiu" or not array.size:
        raise OutburstError(f"{name} must be samples, or channels by samples, not {array.shape}.")
    # Libraries disagree on the order of the axes; the channels are the shorter one.
    array = np.atleast_2d(array)
    array = array.T if array.shape[1] <= MAX_CHANNELS and len(array) > array.shape[1] else array
    if len(array) > MAX_CHANNELS:
        raise OutburstError(f"{name} has over {MAX_CHANNELS} channels. Give clips as a list.")
    if len(array) > 2 and not channel:
        raise OutburstError(
            f"{name} has {len(array)} rows, which may be clips or channels. Give clips as a list, "
            "as in list(array), or choose among channels, as with channel='mix'."
        )
    if array.dtype.kind != "f":
        # Wide integers often hold 16-bit samples.
        narrow = array.itemsize > 2 and np.abs(array.astype(float)).max() <= 2**15
        limits = np.iinfo(np.int16 if narrow else np.int32 if array.itemsize > 4 else array.dtype)
        half = (limits.max - limits.min + 1) / 2
        array = (array.astype(float) - limits.min) / half - 1
    return array, round(rate)
