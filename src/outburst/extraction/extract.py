"""Filling the cache with each extractor's features."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from outburst.audio import RATE, decode
from outburst.audio.clips import window
from outburst.audio.decode import Part, stream_part
from outburst.base.errors import OutburstError
from outburst.base.parallel import map_ahead
from outburst.corpora.checks.survey import parts_of
from outburst.extraction.preprocess import WINDOWS, PreparedAudio, audio_settings
from outburst.extraction.recordings import check_unchanged
from outburst.extraction.workers import Workers
from outburst.features.extractor import Encode, Extractor, FrameExtractor
from outburst.features.frames import stream_frames
from outburst.store.cache import Store
from outburst.store.reader import Arrays

Features = dict[str, np.ndarray]


def extract_clips(
    extractors: Mapping[str, Extractor],
    prepared: Path,
    store: Store,
    workers: Workers,
    out: Path,
) -> None:
    audio = audio_settings(prepared)
    table = pd.read_parquet(prepared / WINDOWS).drop_duplicates("window")
    table["seconds"] = audio.seconds if audio.pad else (table.stop - table.start) / RATE
    # Longest first: a shard's batches hold almost no padding, and lack of memory shows at once.
    table = table.sort_values(["seconds", "window"], ascending=False)
    rows = {row.window: row for row in table.itertuples()}
    clips = PreparedAudio(prepared)

    def load(group: list[str]) -> dict[str, np.ndarray]:
        return {
            row.window: window(clips.clip(row.recording, row.copy), row.start, row.stop, audio)
            for row in map(rows.__getitem__, group)
        }

    def compute(extractor: Extractor, groups: list[list[str]]) -> Iterator[Features]:
        return workers.map(partial(_encode_windows, extractor), map_ahead(load, groups, threads=1))

    for name, extractor in extractors.items():
        store.fill(
            out / name,
            label=name,
            signature=extractor.signature(),
            seconds=dict(zip(table.window, table.seconds, strict=True)),
            compute=partial(compute, extractor),
        )


def extract_frames(
    extractors: Mapping[str, Extractor],
    recordings: pd.DataFrame,
    store: Store,
    workers: Workers,
    out: Path,
) -> None:
    paths = [Path(path) for path in recordings.path]
    places = zip(paths, parts_of(recordings), strict=True)
    sources = dict(zip(recordings.recording, places, strict=True))

    def compute(extractor: Extractor, groups: list[list[str]]) -> Iterator[Features]:
        assert isinstance(extractor, FrameExtractor)
        jobs = ({key: sources[key] for key in group} for group in groups)
        return workers.map(partial(_encode_recordings, extractor), jobs)

    for name, extractor in extractors.items():
        store.fill(
            out / name,
            label=f"{name} frames",
            signature=extractor.signature() | {"frames": True, "decoder": decode.REVISION},
            seconds=dict(zip(recordings.recording, recordings.seconds, strict=True)),
            compute=partial(compute, extractor),
        )


def open_features(folder: Path, extractors: Mapping[str, Extractor]) -> dict[str, Arrays]:
    """The features under `folder`, which must be those of `extractors`."""
    features = {name: Arrays(folder / name) for name in extractors}
    for name, extractor in extractors.items():
        if not extractor.signature().items() <= features[name].signature.items():
            raise OutburstError(f"{folder / name} was made with other settings. Run `dvc repro`.")
    return features


@lru_cache(maxsize=1)
def _loaded(extractor: Extractor, device: str, *, frames: bool) -> Encode:
    if frames and isinstance(extractor, FrameExtractor):
        return extractor.load_frames(device)
    return extractor.load(device)


def _encode_windows(extractor: Extractor, sounds: dict[str, np.ndarray], device: str) -> Features:
    encode = _loaded(extractor, device, frames=False)
    return dict(zip(sounds, encode(list(sounds.values())), strict=True))


def _encode_recordings(
    extractor: FrameExtractor, sources: dict[str, tuple[Path, Part]], device: str
) -> Features:
    encode = _loaded(extractor, device, frames=True)
    features = {}
    for key, (path, part) in sources.items():
        check_unchanged(path, [key], [part])
        features[key] = np.concatenate([*stream_frames(stream_part(path, part), extractor, encode)])
    return features
