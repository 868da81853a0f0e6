"""A long recording's timeline: what its sounds express, and when the feeling changes fast."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from outburst.base.errors import OutburstError
from outburst.exports.segments import read_segments
from outburst.exports.timeline import Timeline, check_timeline_path, write_timeline
from outburst.inference.loading import load
from outburst.listening.sounds import Sound
from outburst.listening.voices import Recording, listen
from outburst.models.predictor import Predictor

COLUMNS = ["tier", "start", "end", "label", "voice", "channel"]
Place = str | os.PathLike[str]


def timeline(
    audio: Place,
    models: Sequence[Predictor] = (),
    *,
    segments: Place | None = None,
    tiers: Sequence[str] = (),
    channel: str | None = None,
    out: Sequence[Place] = (),
) -> pd.DataFrame:
    """A row for each segment of the file `audio`, which is also written to each file of `out`.

    `models` are any number of models; by default the shipped one. `segments` is
    a TextGrid, ELAN or RTTM file, whose `tiers` are scored in place of the voiced stretches.
    """
    path = Path(audio).expanduser()
    files = [Path(out)] if isinstance(out, str | os.PathLike) else [Path(file) for file in out]
    for file in files:
        check_timeline_path(file)
        if segments and file.resolve() == Path(segments).resolve():
            raise OutburstError(f"{file} holds your segments. Write the timeline to another file.")
    given = read_segments(Path(segments), recording=path.stem, tiers=tiers) if segments else None
    models = [models] if isinstance(models, Predictor) else models or [load()]
    if (segments or tiers) and not (segments and any(m.scores_segments for m in models)):
        raise OutburstError("Tiers are read from --segments, and scored by a clips model.")

    sound = Sound(str(audio), path, channel=channel)
    voices = listen(sound, path)
    recording = Recording(sound, path, voices, given)
    tables = [table for model in models for table in model.follow(recording)]
    table = pd.concat([pd.DataFrame(columns=COLUMNS), *tables], ignore_index=True)
    table = table.astype({"start": float, "end": float, "channel": "Int64"})
    for file in files:
        write_timeline(Timeline(table, path, voices.seconds), file)
    return table
