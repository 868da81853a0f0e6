"""Clips as the encoders hear them: prepared audio, its augmented copies, and their windows."""

from collections.abc import Callable, Iterator, Mapping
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
from outburst.audio.noises import Noises
from outburst.base.digest import digest_bytes
from outburst.base.parallel import map_ahead
from outburst.corpora.checks.survey import parts_of
from outburst.extraction.prepared import SETTINGS, WINDOWS, PreparedAudio
from outburst.extraction.recordings import check_unchanged
from outburst.store.cache import Store
from outburst.store.reader import Arrays

_CODE = {"revision": REVISION, "decoder": decode.REVISION}


Change = Callable[[np.ndarray, np.random.Generator], np.ndarray]
"""From a prepared clip to a changed one."""


def preprocess(
    recordings: pd.DataFrame,
    audio: ClipAudio,
    augmentation: Augmentation,
    store: Store,
    out: Path,
    noises: Noises | None = None,
) -> None:
    _prepare_clips(recordings, audio, store, out / "clips")
    clips, keys = Arrays(out / "clips"), sorted(recordings.recording)
    shared = {"seed": augmentation.seed, "seconds": audio.seconds, **audio.signature()}

    def shift(clip: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return augmented_copy(clip, audio, augmentation, random)

    if count := augmentation.copies:
        signature = {"kind": "copies", **augmentation.model_dump(include={"cents", "tempo"})}
        make_copies(clips, keys, count, shift, signature | shared, store, out)
    if count := augmentation.degraded:
        from outburst.audio.degrade import degraded_copy  # slow to import

        def degrade(clip: np.ndarray, random: np.random.Generator) -> np.ndarray:
            return degraded_copy(clip, audio, noises or (), random)

        signature = {"kind": "degraded", "noise": noises and noises.digest}
        make_copies(clips, keys, count, degrade, signature | shared, store, out)
    copies = {"clips": 1, "copies": augmentation.copies, "degraded": augmentation.degraded}
    write_windows(keys, copies, audio, out)


def make_copies(
    clips: Arrays,
    recordings: list[str],
    count: int,
    change: Change,
    signature: Mapping[str, object],
    store: Store,
    out: Path,
) -> None:
    """Cache `count` changed copies of each clip, in a folder named as the signature's `kind`."""

    def make(key: str) -> np.ndarray:
        recording, copy = key.split("-")
        clip = clips.read(recording)
        # Seeded by the sound, so a copy is the same whatever else is in the corpus.
        seed = [int(str(signature["seed"])), int(copy), int(digest_bytes(clip.data), 16)]
        return change(clip, np.random.default_rng(seed))

    def compute(groups: list[list[str]]) -> Iterator[dict[str, np.ndarray]]:
        copies = map_ahead(make, (key for group in groups for key in group))
        return (dict(zip(group, islice(copies, len(group)), strict=True)) for group in groups)

    store.fill(
        out / str(signature["kind"]),
        label=str(signature["kind"]),
        signature={**signature, **_CODE},
        seconds={
            f"{recording}-{copy}": min(30, clips.length(recording) / RATE)
            for copy in range(1, count + 1)
            for recording in recordings
        },
        compute=compute,
    )


def write_windows(
    recordings: list[str], counts: Mapping[str, int], audio: ClipAudio, out: Path
) -> None:
    """List the windows of each kind of copy. `copy` is empty for the clip itself."""
    (out / SETTINGS).write_text(audio.model_dump_json())
    prepared, rows = PreparedAudio(out), []
    copies = [f"{kind}-{n + 1}" for kind, count in counts.items() for n in range(count)]
    for recording in recordings:
        for copy in (name.replace("clips-1", "") for name in copies):
            clip = prepared.clip(recording, copy)
            for start, stop in window_spans(clip, audio):
                # Features are keyed by what the encoder hears, however that came about.
                key = digest_bytes(window(clip, start, stop, audio).data)
                rows.append((recording, copy, start, stop, key))
    table = pd.DataFrame(rows, columns=["recording", "copy", "start", "stop", "window"])
    table.to_parquet(out / WINDOWS)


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
        signature={"kind": "audio", **audio.signature(), **_CODE},
        seconds=dict(zip(recordings.recording, recordings.seconds, strict=True)),
        compute=compute,
    )
