"""Long recordings' timelines: what their sounds express, and when the feeling changes fast."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.base.progress import progress, say
from outburst.exports.segments import read_segments
from outburst.exports.tables import SUFFIXES, check_table_path, write_table
from outburst.exports.timeline import Timeline, check_timeline_path, write_timeline
from outburst.inference.loading import chosen_models
from outburst.listening.sounds import Sound, gather
from outburst.listening.voices import Recording
from outburst.models.predictor import Predictor

COLUMNS = ["tier", "start", "end", "label", "voice", "channel"]
NAME = "{name}"
Place = str | os.PathLike[str]


def timeline(
    audio: Place | Sequence[Place],
    models: Predictor | Sequence[Predictor] = (),
    *,
    segments: Place | None = None,
    tiers: Sequence[str] = (),
    channel: str | None = None,
    out: Place | Sequence[Place] = (),
    summary: Place | None = None,
    curves: Place | None = None,
    force: bool = False,
    on_error: Callable[[OutburstError], None] | None = None,
) -> pd.DataFrame:
    """A row for each segment of `audio`: a file, a folder or a list, which adds the column `file`.

    `models` are by default the shipped ones. `segments` is an annotation file, whose `tiers` are
    scored. In it and in the files to write, `{name}` stands for each recording's stem. A recording
    that cannot be used raises, or with `on_error` is handed there, and the rest go on.
    """
    sounds = _recordings(audio, channel)
    several = not isinstance(audio, str | os.PathLike) or os.fspath(audio) != sounds[0].name
    outs = [os.fspath(each) for each in ([out] if isinstance(out, str | os.PathLike) else out)]
    extras = {n: os.fspath(p) for n, p in (("summary", summary), ("curves", curves)) if p}
    _check_places(sounds, outs, list(extras.values()), segments, force=force)
    models = chosen_models(models)
    if (segments or tiers) and not (segments and any(m.scores_segments for m in models)):
        raise OutburstError("Tiers are read from --segments, and scored by a clips model.")
    together = [each for each in outs if several and NAME not in each and _is_table(each)]
    found: dict[str, list[pd.DataFrame]] = {"rows": [], "summary": [], "curves": []}
    for sound in (bar := progress("Timelines", len(sounds), "file", sounds)):
        try:
            result, voices = _follow(sound, models, segments and _named(segments, sound), tiers)
            for each in (each for each in outs if each not in together):
                write_timeline(result, _named(each, sound), force=force)
        except OutburstError as error:
            if not on_error:
                raise
            on_error(error)
            found["summary"].append(pd.DataFrame({"file": [sound.name], "note": f"error: {error}"}))
            continue
        tables = {"rows": result.table, "summary": voices, "curves": _wide(result.curves)}
        for name, table in tables.items():
            table = pd.concat([pd.Series(sound.name, table.index, object, "file"), table], axis=1)
            if NAME in extras.get(name, ""):
                write_table(table, _named(extras[name], sound))
            elif name == "rows" or name in extras:
                found[name].append(table)
    bar.close()
    rows = pd.concat(found["rows"] or [pd.DataFrame(columns=["file", *COLUMNS])], ignore_index=True)
    for each in together:
        write_table(rows, Path(each))
    for name, place in extras.items():
        if NAME not in place and found[name]:
            table = pd.concat(found[name], ignore_index=True)
            write_table(table[sorted(table, key=lambda column: column == "note")], Path(place))
    return rows if several else rows.drop(columns="file")


def _recordings(audio: object, channel: str | None) -> list[Sound]:
    given: Any = audio if isinstance(audio, list | tuple) else [audio]
    if strays := [each for each in given if not isinstance(each, str | os.PathLike)]:
        kind = "None" if strays[0] is None else type(strays[0]).__name__
        raise OutburstError(
            f"`timeline` takes the paths of files or folders, and was given {kind}. For samples, "
            "use outburst.stream([array], rate=...)."
        )
    sounds = gather(given, rate=None, channel=channel)
    if not sounds or any(sound.part != Sound("", b"").part for sound in sounds):
        raise OutburstError("`timeline` follows whole recordings. Name their files or folders.")
    return sounds


def _follow(
    sound: Sound, models: Sequence[Predictor], segments: Place | None, tiers: Sequence[str]
) -> tuple[Timeline, pd.DataFrame]:
    path = Path(str(sound.source))
    given = read_segments(Path(segments), recording=path.stem, tiers=tiers) if segments else None
    recording = Recording.open(sound, path, given)
    if recording.silent:
        say(f"{sound.name} is silent.")
    taken = set() if given is None else set(given.tier)
    tables, curves = [pd.DataFrame(columns=COLUMNS)], []
    voices = pd.DataFrame({"seconds": recording.seconds}, recording.voices)
    # A model that was trained to find bursts has the first claim to its attributes' names.
    for model in sorted(models, key=lambda model: model.scores_segments):
        followed = model.follow(recording)
        if len(rows := followed.rows):
            ours = rows.attribute.notna() if "attribute" in rows else rows.tier.isna()
            clash = rows.tier.isin(taken) & (ours | (given is None))
            rows = rows.assign(tier=rows.tier.mask(clash, rows.tier + f" ({model.name})"))
            taken |= set(rows.tier)
        tables.insert(1 if model.scores_segments else len(tables), rows)
        curves.append(followed.curves)
        voices = voices.join(followed.summary, how="outer", suffixes=("", f" ({model.name})"))
    table = pd.concat(tables, ignore_index=True)
    table = table.astype({"start": float, "end": float, "channel": "Int64"})
    result = Timeline(
        table,
        path,
        recording.seconds,
        curves=pd.concat([pd.DataFrame(columns=["voice", "attribute", "time", "value"]), *curves]),
        channels=tuple(recording.powers),
        models=tuple(model.name for model in models),
        notes=tuple(caveat for model in models for caveat in model.caveats),
        silent=recording.silent,
    )
    voices = voices.assign(note="silent" if recording.silent else "")
    return result, voices.rename_axis("voice").reset_index()


def _wide(curves: pd.DataFrame) -> pd.DataFrame:
    points = curves.astype({"time": float, "value": float}).round({"time": 3})
    wide = points.groupby(["voice", "time", "attribute"]).value.first().unstack()
    return wide.rename_axis(columns=None).reset_index()


def _named(place: Place, sound: Sound) -> Path:
    return Path(os.fspath(place).replace(NAME, Path(str(sound.source)).stem))


def _is_table(place: str) -> bool:
    return Path(place).suffix.lower() in SUFFIXES


def _check_places(
    sounds: list[Sound], outs: list[str], extras: list[str], segments: Place | None, *, force: bool
) -> None:
    """All that could stop a write is found before the first recording is scored."""
    places = [*outs, *([os.fspath(segments)] if segments else [])]
    if len(sounds) > 1:
        shared = [p for p in places if NAME not in p and not (p in outs and _is_table(p))]
        if shared:
            raise OutburstError(
                f"{shared[0]} is one file, and there are {len(sounds)} recordings. Put {NAME} in "
                "it, for each recording's stem."
            )
        stems = Counter(_named(NAME, sound).name.casefold() for sound in sounds)
        if any(NAME in p for p in places + extras) and max(stems.values()) > 1:
            twice = listing(stem for stem, count in stems.items() if count > 1)
            raise OutburstError(f"Several recordings are named {twice}. Rename or run them apart.")
    if len({Path(place).resolve() for place in outs + extras}) < len(set(outs)) + len(extras):
        raise OutburstError("--out, --summary and --curves must name different files.")
    for sound in sounds:
        for place in outs + extras:
            file = _named(place, sound)
            if segments and file.resolve() == _named(segments, sound).resolve():
                raise OutburstError(f"{file} holds your segments. Write to another file.")
            check_table_path(file) if place in extras else check_timeline_path(file, force=force)
