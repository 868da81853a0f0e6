"""A long recording's timeline: what its sounds express, and when the feeling changes fast."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from outburst.audio import RATE
from outburst.audio.decode import AudioError, Part, read_parts, stream, to_mono
from outburst.audio.levels import HOP, SILENT_PEAK, carries_different_voices, power, swing
from outburst.audio.voiced import own_turns, sounding, stretches
from outburst.corpora.channels import channel_name
from outburst.corpora.survey import parts_of
from outburst.errors import OutburstError
from outburst.exports.segments import read_segments
from outburst.exports.timeline import check_timeline_path, write_timeline
from outburst.inference.bursts import BurstsPredictor, burst_segments
from outburst.inference.clips import Clip, ClipsPredictor
from outburst.inference.loading import AnyPredictor, load
from outburst.inference.predictor import SILENT
from outburst.inference.sounds import Sound
from outburst.progress import progress

COLUMNS = ["tier", "start", "end", "label", "voice", "channel"]
Place = str | os.PathLike[str]


@dataclass(frozen=True)
class _Voices:
    """The channels to follow, each with its power every 10 ms. None is the mean of all."""

    powers: dict[int | None, np.ndarray]
    seconds: float

    def name(self, channel: int | None) -> str:
        return "" if channel is None or len(self.powers) == 1 else channel_name(channel)


def timeline(
    audio: Place,
    models: Sequence[AnyPredictor] = (),
    *,
    segments: Place | None = None,
    tiers: Sequence[str] = (),
    channel: str | None = None,
    out: Sequence[Place] = (),
) -> pd.DataFrame:
    """A row for each segment of the file `audio`, which is also written to each file of `out`.

    `models` are a clips model, a bursts model or both; by default the shipped one. `segments` is
    a TextGrid, ELAN or RTTM file, whose `tiers` are scored in place of the voiced stretches.
    """
    path = Path(audio).expanduser()
    files = [Path(out)] if isinstance(out, str | os.PathLike) else [Path(file) for file in out]
    for file in files:
        check_timeline_path(file)
        if segments and file.resolve() == Path(segments).resolve():
            raise OutburstError(f"{file} holds your segments. Write the timeline to another file.")
    given = read_segments(Path(segments), recording=path.stem, tiers=tiers) if segments else None
    models = [models] if isinstance(models, AnyPredictor) else models or [load()]
    kinds = [type(model) for model in models]
    if len(set(kinds)) < len(kinds):
        raise OutburstError("A timeline takes one clips model, one bursts model, or one of each.")
    if (segments or tiers) and not (segments and ClipsPredictor in kinds):
        raise OutburstError("Tiers are read from --segments, and scored by a clips model.")

    sound = Sound(str(audio), path, channel=channel)
    voices = _listen(sound, path)
    tables: list[pd.DataFrame] = []
    for model in models:
        if isinstance(model, BurstsPredictor):
            tables += _bursts(model, sound, voices)
        elif given is None:
            tables.append(_scored(model, path, _voiced(voices, model.recipe.audio.seconds)))
        else:
            tables.append(_scored(model, path, _placed(given, sound, voices)))
    table = pd.concat([pd.DataFrame(columns=COLUMNS), *tables], ignore_index=True)
    table = table.astype({"start": float, "end": float, "channel": "Int64"})
    for file in files:
        write_timeline(table, file, audio=path, seconds=voices.seconds)
    return table


def _listen(sound: Sound, path: Path) -> _Voices:
    powers, samples, channel = [], 0, None
    rest: np.ndarray | None = None
    for block in stream(path):
        channel = sound.channel_among(len(block))
        samples += block.shape[1]
        # Hops run on across blocks, so where a block ends leaves no mark.
        block = np.vstack([to_mono(block, channel), block])
        block = block if rest is None else np.hstack([rest, block])
        whole, rest = np.hsplit(block, [block.shape[1] // HOP * HOP])
        powers += [power(whole)] if whole.size else []
    if not powers:
        return _Voices({channel: np.zeros(0)}, samples / RATE)
    chosen, *each = np.hstack(powers)
    apart = not sound.channel and carries_different_voices(np.array(each))
    return _Voices(dict(enumerate(each)) if apart else {channel: chosen}, samples / RATE)


def _voiced(voices: _Voices, longest: float) -> pd.DataFrame:
    powers = np.array(list(voices.powers.values()))
    turns = own_turns(powers) if len(powers) > 1 else [True]
    rows = [
        (f"{voices.name(channel)} sounds".strip(), start, end, voices.name(channel), channel)
        for (channel, own), turn in zip(voices.powers.items(), turns, strict=True)
        for start, end in stretches(own, sounding(own) & turn, longest)
    ]
    table = pd.DataFrame(rows, columns=["tier", "start", "end", "voice", "channel"])
    return table.assign(end=table.end.clip(upper=voices.seconds))


def _placed(given: pd.DataFrame, sound: Sound, voices: _Voices) -> pd.DataFrame:
    """The user's segments, each on its channel."""
    if given.end.max() > voices.seconds + 0.5 or given.start.max() >= voices.seconds:
        raise AudioError(
            sound.name,
            f"ends at {voices.seconds:.2f} s, but its segments run to {given.end.max():.2f} s. "
            "Check that the two belong together.",
        )
    if len(voices.powers) == 1:
        given = given.assign(channel=next(iter(voices.powers)))
    # Diarisers write one channel number for everyone, which says nothing.
    elif given.channel.nunique() < 2 or not given.channel.isin(list(voices.powers)).all():
        raise AudioError(
            sound.name,
            "carries different voices on its channels, and the segments do not say whose is "
            "where. Choose with --tier and --channel, or take their mean with --channel mix.",
        )
    return given.assign(voice=given.tier, end=given.end.clip(upper=voices.seconds))


def _scored(model: ClipsPredictor, path: Path, segments: pd.DataFrame) -> pd.DataFrame:
    if segments.empty:
        return pd.DataFrame(columns=COLUMNS)
    order: list[int] = []

    def clips(parts: list[Part]) -> Iterator[Clip]:
        with progress("Scoring", len(parts), "segment") as bar:
            for index, samples in read_parts(path, parts):
                order.append(index)
                yield SILENT if swing(samples) < SILENT_PEAK else model.clip(samples)
                bar.update()

    scored = pd.concat(map(model.table, model.score(clips(parts_of(segments)))))
    scored = scored.set_axis(order).sort_index()
    # Talk gets no label from a model that has only heard laughs and sighs.
    scored = scored.drop(columns="note").where(scored.note == "").assign(note=scored.note)
    labels = [
        w or note for w, note in zip(model.in_words(scored, most=1), scored.note, strict=True)
    ]
    return pd.concat([segments.reset_index(drop=True).assign(label=labels), scored], axis=1)


def _bursts(model: BurstsPredictor, sound: Sound, voices: _Voices) -> Iterator[pd.DataFrame]:
    for channel, own in voices.powers.items():
        if own.max(initial=0) < SILENT_PEAK**2:
            continue
        found, voice = burst_segments(model.frames(sound, channel)), voices.name(channel)
        tiers = [f"{voice} {attribute}".strip() for attribute in found.attribute]
        found = found.rename(columns={"direction": "label"})
        yield found.assign(tier=tiers, voice=voice, channel=channel)
