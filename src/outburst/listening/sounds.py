"""What users hand to a model: files, folders, manifests, arrays, and lists of them."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from outburst.audio.decode import MAX_CHANNELS, SUFFIXES, AudioError, Part, resample, stream
from outburst.audio.probe import Probe, probe
from outburst.base.errors import OutburstError
from outburst.corpora.checks.survey import parts_of
from outburst.corpora.listing import list_audio
from outburst.corpora.tables import table
from outburst.corpora.tables.channels import MIX, parse_channel
from outburst.corpora.tables.paths import audio_files

OneAudio = str | os.PathLike[str] | np.ndarray
Audio = OneAudio | Iterable[OneAudio]

LOWEST_RATE, HIGHEST_RATE = 1000, 768_000


@dataclass(frozen=True)
class Sound:
    name: str
    source: Path | tuple[np.ndarray, int]
    """A file, or samples (channels, samples) with their rate."""
    part: Part = Part()  # noqa: RUF009 (it is frozen)
    channel: str | None = None
    """As the user typed it. It counts where `part` names none."""

    def blocks(self) -> Iterator[np.ndarray]:
        """All of the sound, with every channel, as the decoder gives it."""
        if isinstance(self.source, Path):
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
        if heard.different_voices and not self.channel:
            raise AudioError(
                self.name,
                "carries different voices on its channels. Choose one with --channel (left or "
                "right), or their mean with --channel mix.",
            )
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
    samples = hasattr(audio, "__array__") and np.asarray(audio).dtype.kind not in "UO"
    several: Any = [audio] if samples or isinstance(audio, str | os.PathLike) else audio
    sounds: list[Sound] = []
    for number, each in enumerate(several):
        if isinstance(each, str | os.PathLike):
            sounds += _on_disk(os.fspath(each), channel)
        else:
            name = f"array {number}"
            sounds.append(Sound(name, _samples(np.asarray(each), rate, name), channel=channel))
    return sounds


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
    if path.suffix.lower() in table.SUFFIXES and path.is_file():
        rows = list_audio(path)
        return [
            Sound(row.file, Path(row.path), part, MIX if row.mix else channel)
            for row, part in zip(rows.itertuples(), parts_of(rows), strict=True)
        ]
    return [Sound(name, path, channel=channel)]


def _samples(array: np.ndarray, rate: int | None, name: str) -> tuple[np.ndarray, int]:
    if rate is None or not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise OutburstError(f"An array needs its samples a second, such as rate=16000, not {rate}.")
    if array.ndim not in (1, 2) or array.dtype.kind not in "fiu" or not array.size:
        raise OutburstError(f"{name} must be samples, or channels by samples, not {array.shape}.")
    # Libraries disagree on the order of the axes; the channels are the shorter one.
    array = np.atleast_2d(array)
    array = array.T if array.shape[1] <= MAX_CHANNELS and len(array) > array.shape[1] else array
    if len(array) > MAX_CHANNELS:
        raise OutburstError(f"{name} has over {MAX_CHANNELS} channels. Give clips as a list.")
    if array.dtype.kind != "f":
        limits = np.iinfo(array.dtype if array.itemsize < 8 else np.int16)
        half = (limits.max - limits.min + 1) / 2
        array = (array.astype(float) - limits.min) / half - 1
    return array, round(rate)
