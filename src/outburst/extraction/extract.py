"""Filling the cache with each extractor's features."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from outburst.audio import RATE, decode
from outburst.audio.clips import window
from outburst.audio.decode import Part, stream_part
from outburst.base.digest import digest_json
from outburst.base.errors import OutburstError
from outburst.base.parallel import map_ahead
from outburst.corpora.checks.survey import parts_of
from outburst.extraction.prepared import WINDOWS, PreparedAudio, audio_settings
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

    seconds = dict(zip(table.window, table.seconds, strict=True))
    for name, extractor in extractors.items():
        _fill(store, out / name, name, extractor, {}, seconds, workers, compute)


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

    seconds = dict(zip(recordings.recording, recordings.seconds, strict=True))
    more = {"frames": True, "decoder": decode.REVISION}
    for name, extractor in extractors.items():
        _fill(store, out / name, f"{name} frames", extractor, more, seconds, workers, compute)


def _fill(
    store: Store,
    out: Path,
    label: str,
    extractor: Extractor,
    more: dict[str, Any],
    seconds: dict[str, float],
    workers: Workers,
    compute: Callable[[Extractor, list[list[str]]], Iterator[Features]],
) -> None:
    """`more` is what decides the features besides the extractor."""
    settings = workers.settings
    extractor = extractor.at(settings.precision)

    def derivation(stored: dict[str, object]) -> Callable[[str, np.ndarray], np.ndarray] | None:
        alike = all(stored.get(key) == more.get(key) for key in ("frames", "decoder"))
        if not (derive := alike and extractor.derivation(stored)):
            return None
        return lambda key, features: derive(features, round(seconds[key] * RATE))

    here = settings.cluster == "none"  # workers choose for their own hardware
    store.fill(
        out,
        label=label,
        signature=extractor.signature() | more,
        seconds=seconds,
        compute=partial(compute, extractor),
        precision=extractor.computes_in(settings.device) if here else settings.precision,
        derivation=derivation,
    )


def open_features(folder: Path, extractors: Mapping[str, Extractor]) -> dict[str, Arrays]:
    """The features under `folder`, which must be those of `extractors`."""
    features = {name: Arrays(folder / name) for name in extractors}
    for name, extractor in extractors.items():
        if not extractor.signature().items() <= features[name].signature.items():
            raise OutburstError(f"{folder / name} was made with other settings. Run `dvc repro`.")
    return features


_LOADED: dict[str, Encode] = {}


def _loaded(extractor: Extractor, device: str, *, frames: bool) -> Encode:
    """The last encoder is kept. Its key is text, as settings that hold a list have no hash."""
    key = digest_json([extractor.signature(), extractor.computes_in(device), device, frames])
    if key not in _LOADED:
        _LOADED.clear()
        if frames and isinstance(extractor, FrameExtractor):
            _LOADED[key] = extractor.load_frames(device)
        else:
            _LOADED[key] = extractor.load(device)
    return _LOADED[key]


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
