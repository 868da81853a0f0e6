"""Clips as the encoders hear them: prepared audio, its augmented copies, and their windows."""

from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

import numpy as np
import pandas as pd

from outburst.audio import RATE, decode
from outburst.audio.clips import (
    REVISION,
    Augmentation,
    ClipAudio,
    augmented_copy,
    prepare,
    window,
    window_spans,
)
from outburst.audio.decode import read_parts
from outburst.base.digest import digest_bytes
from outburst.base.parallel import map_ahead
from outburst.corpora.checks.survey import parts_of
from outburst.extraction.recordings import check_unchanged
from outburst.store.cache import Store
from outburst.store.reader import Arrays

_CODE = {"revision": REVISION, "decoder": decode.REVISION}
WINDOWS, _SETTINGS = "windows.parquet", "settings.json"


def preprocess(
    recordings: pd.DataFrame,
    audio: ClipAudio,
    augmentation: Augmentation,
    store: Store,
    out: Path,
) -> None:
    _prepare_clips(recordings, audio, store, out / "clips")
    if augmentation.copies:
        _augment(recordings, audio, augmentation, store, out)
    (out / _SETTINGS).write_text(audio.model_dump_json())
    prepared = PreparedAudio(out)
    rows = []
    for recording in sorted(recordings.recording):
        for copy in range(augmentation.copies + 1):
            clip = prepared.clip(recording, copy)
            for start, stop in window_spans(clip, audio):
                # Features are keyed by what the encoder hears, however that came about.
                key = digest_bytes(window(clip, start, stop, audio).data)
                rows.append((recording, copy, start, stop, key))
    table = pd.DataFrame(rows, columns=["recording", "copy", "start", "stop", "window"])
    table.to_parquet(out / WINDOWS)


def audio_settings(folder: Path) -> ClipAudio:
    return ClipAudio.model_validate_json((folder / _SETTINGS).read_bytes())


class PreparedAudio:
    def __init__(self, folder: Path) -> None:
        self._clips = Arrays(folder / "clips")
        self._copies = Arrays(folder / "copies") if (folder / "copies").exists() else self._clips

    def clip(self, recording: str, copy: int = 0) -> np.ndarray:
        return self._copies.read(f"{recording}-{copy}") if copy else self._clips.read(recording)


def _prepare_clips(recordings: pd.DataFrame, audio: ClipAudio, store: Store, out: Path) -> None:
    paths = dict(zip(recordings.recording, recordings.path, strict=True))
    parts = dict(zip(recordings.recording, parts_of(recordings), strict=True))

    def prepare_file(keys: list[str]) -> list[tuple[str, np.ndarray]]:
        path, wanted = Path(paths[keys[0]]), [parts[key] for key in keys]
        check_unchanged(path, keys, wanted)
        return [(keys[i], prepare(samples, audio)) for i, samples in read_parts(path, wanted)]

    def compute(groups: list[list[str]]) -> Iterator[dict[str, np.ndarray]]:
        for group in groups:
            files = [list(keys) for _, keys in groupby(group, paths.__getitem__)]
            yield dict(pair for pairs in map_ahead(prepare_file, files) for pair in pairs)

    store.fill(
        out,
        label="audio",
        signature={"kind": "audio", "trim_db": audio.trim_db, **_CODE},
        seconds=dict(zip(recordings.recording, recordings.seconds, strict=True)),
        compute=compute,
    )


def _augment(
    recordings: pd.DataFrame, audio: ClipAudio, settings: Augmentation, store: Store, out: Path
) -> None:
    clips = Arrays(out / "clips")

    def make(key: str) -> np.ndarray:
        recording, copy = key.split("-")
        clip = clips.read(recording)
        # Seeded by the sound, so a copy is the same whatever else is in the corpus.
        seed = [settings.seed, int(copy), int(digest_bytes(clip.data), 16)]
        return augmented_copy(clip, audio, settings, np.random.default_rng(seed))

    def compute(groups: list[list[str]]) -> Iterator[dict[str, np.ndarray]]:
        copies = map_ahead(make, (key for group in groups for key in group))
        return (dict(zip(group, islice(copies, len(group)), strict=True)) for group in groups)

    signature = settings.model_dump(include={"cents", "tempo", "seed"}) | audio.model_dump(
        include={"seconds", "trim_db"}
    )
    store.fill(
        out / "copies",
        label="augmented copies",
        signature={"kind": "copies", **signature, **_CODE},
        seconds={
            f"{recording}-{copy}": min(audio.seconds, clips.length(recording) / RATE)
            for copy in range(1, settings.copies + 1)
            for recording in recordings.recording
        },
        compute=compute,
    )
