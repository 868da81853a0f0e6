"""The features that analyses need beyond the model's own. Each fills `audio` and `features`."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from outburst.audio import degrade
from outburst.audio.clips import FULL_SCALE, Augmentation, prepare
from outburst.base.digest import digest_bytes, digest_json
from outburst.base.progress import say
from outburst.base.workspace import Project
from outburst.corpora.checks.sounds import check_sounds
from outburst.corpora.checks.survey import Survey
from outburst.corpora.corpus import Corpus
from outburst.corpora.findings import Findings
from outburst.extraction.chosen import chosen_extractors
from outburst.extraction.extract import extract_clips
from outburst.extraction.prepared import audio_settings
from outburst.extraction.preprocess import make_copies, preprocess, write_windows
from outburst.extraction.recordings import corpus_folders, read_recordings
from outburst.extraction.workers import Compute, Workers
from outburst.features.egemaps import Egemaps
from outburst.features.extractor import Extractor
from outburst.features.speech import Speech
from outburst.store.cache import Store
from outburst.store.reader import Arrays

MOST_DEGRADED, TALKERS = 800, 6
ITEMS = "items.parquet"
Condition = Callable[[np.ndarray, np.random.Generator, Callable[[], np.ndarray]], np.ndarray]
"""From samples, and a way to draw another clip, to degraded samples."""


def _pink(below_db: float) -> Condition:
    return lambda sound, random, _: degrade.with_noise(
        sound, degrade.coloured_noise(len(sound), 1, random), below_db
    )


def _babble(sound: np.ndarray, random: np.random.Generator, draw: Callable) -> np.ndarray:
    talkers = [degrade.stretch_of(draw(), len(sound), random) for _ in range(TALKERS)]
    return degrade.with_noise(sound, np.sum([t / (t.std() + 1e-9) for t in talkers], axis=0), 10)


CONDITIONS: dict[str, Condition] = {
    **{f"pink noise at {below} dB": _pink(below) for below in (20, 10, 0)},
    "babble at 10 dB": _babble,
    "telephone": lambda sound, *_: degrade.over_telephone(sound),
    # Rooms that no degraded copy was in.
    "small room": lambda sound, random, _: degrade.in_room(
        sound, 100 + int(random.integers(4)), 0.3
    ),
    "reverberant room": lambda sound, random, _: degrade.in_room(
        sound, 100 + int(random.integers(4)), 0.8
    ),
}


def every_layer(project: Project, out: Path) -> None:
    extractors = chosen_extractors(project, "clips")
    for name, speech in extractors.items():
        if isinstance(speech, Speech):
            layers = tuple(range(speech.depth() + 1))
            extractors[name] = speech.model_copy(update={"layers": layers})
    _extract(project, read_recordings(project, "clips"), extractors, out)


def egemaps(project: Project, out: Path) -> None:
    _extract(project, read_recordings(project, "clips"), {"egemaps": Egemaps()}, out)


def unlabelled(project: Project, out: Path) -> None:
    rows = Corpus.read(project.data("clips", "corpus")).unlabelled.assign(place="")
    findings, found = Findings(), []
    for corpus, folder in corpus_folders(project, "clips").items():
        if len(own := rows[rows.corpus == corpus]):
            own = check_sounds(own, Survey(folder, project.memo), findings, short=True)
            own = own[(own.recording != "") & ~own.silent]
            found.append(own.assign(channel=own.track, path=[str(folder / p) for p in own.path]))
    if unusable := len(rows) - sum(map(len, found)):
        say(f"{unusable} unlabelled clips are silent or unreadable, and are left out.")
    if sum(map(len, found)):
        (items := pd.concat(found, ignore_index=True)).to_parquet(out / ITEMS)
        extractors = chosen_extractors(project, "clips")
        _extract(project, items.drop_duplicates("recording"), extractors, out)


def degraded(project: Project, out: Path) -> None:
    """At most `MOST_DEGRADED` held-out clips in each condition, prepared as `predict` would."""
    corpus, audio = Corpus.read(project.data("clips", "corpus")), project.data("clips", "audio")
    settings, clips = audio_settings(audio), Arrays(audio / "clips")
    roles = corpus.splits[corpus.scored_fits]
    labelled = corpus.labels.notna().any(axis=1)
    tested = (roles == "test").any(axis=1) & labelled
    chosen = tested if tested.any() else roles.isin(["val", "dev"]).any(axis=1) & labelled
    items = corpus.items[chosen].sort_values("recording")[:MOST_DEGRADED].sort_index()
    items.to_parquet(out / ITEMS)
    keys = sorted(set(items.recording))
    for name, condition in CONDITIONS.items():

        def change(
            clip: np.ndarray, random: np.random.Generator, condition: Condition = condition
        ) -> np.ndarray:
            def draw() -> np.ndarray:
                others = (clips.read(keys[n]) for n in random.permutation(len(keys)))
                return next(
                    (o for o in others if digest_bytes(o.data) != digest_bytes(clip.data)), clip
                )

            return prepare(condition(clip / np.float32(FULL_SCALE), random, draw), settings)

        crowd = {"crowd": digest_json(keys)} if condition is _babble else {}
        signature = {"kind": name, "seed": 1000, **settings.signature(), **crowd}
        make_copies(clips, keys, 1, change, signature, Store(project.store), out / "audio")
    write_windows(keys, dict.fromkeys(CONDITIONS, 1), settings, out / "audio")
    _encode(project, chosen_extractors(project, "clips"), out)


EXTRACTIONS = {"layers": every_layer, "cues": egemaps, "labels": unlabelled, "noise": degraded}


def _extract(
    project: Project, recordings: pd.DataFrame, extractors: Mapping[str, Extractor], out: Path
) -> None:
    settings = audio_settings(project.data("clips", "audio"))
    preprocess(recordings, settings, Augmentation(), Store(project.store), out / "audio")
    _encode(project, extractors, out)


def _encode(project: Project, extractors: Mapping[str, Extractor], out: Path) -> None:
    store = Store(project.store)
    with Workers(project.section("compute", Compute), keys=store.folder) as workers:
        extract_clips(extractors, out / "audio", store, workers, out / "features")
