"""Hume-VB, as the A-VB 2022 challenge distributed it."""

from pathlib import Path, PurePosixPath

import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.corpora.corpus import COLUMN
from outburst.corpora.draft import Draft, make_rows
from outburst.corpora.findings import Findings
from outburst.corpora.source import Source
from outburst.corpora.tables.channels import MIX
from outburst.corpora.tables.paths import audio_files
from outburst.corpora.tables.spelling import canonical
from outburst.corpora.tables.table import Table, read_table
from outburst.corpora.tables.targets import read_target

LAYOUT = "Hume-VB"
_TASKS = ("high", "two", "culture", "type")
_NOT_TARGETS = ("file_id", "split", "country")


def is_hume(folder: Path) -> bool:
    return any((folder / _name(task)).is_file() for task in (*_TASKS, "data"))


def read_hume(folder: Path, source: Source, findings: Findings) -> Draft:
    asked = source.targets or ("high",)
    by_task = all(canonical(name) in _TASKS for name in asked)
    present = [task for task in _TASKS if (folder / _name(task)).is_file()]
    tables = {
        task: read_table(folder / _name(task), _name(task), ["file_id"], findings)
        for task in present
        if not by_task or task in map(canonical, asked)
    }
    targets: dict[str, tuple[str, str]] = {}
    for name in asked:
        targets |= _look_up(name, tables, present)
    used = {task: tables[task] for task in tables if task in {task for task, _ in targets.values()}}
    ids = {task: _ids(table, findings) for task, table in used.items()}
    rows = pd.concat([_rows(used[task], ids[task]) for task in used])
    rows = rows[~rows.index.duplicated()]
    labels = {
        name: _by_id(read_target(used[task], name, source, findings), ids[task])
        for task, name in targets.values()
    }
    rows = make_rows(
        _find_audio(folder, rows.index),
        split=rows.split,
        place=rows.place,
        channel=source.channel or MIX,
    )
    if (folder / _name("data")).is_file():
        info = read_table(folder / _name("data"), _name("data"), ["file_id"], findings)
        country = _by_id(info.text("country"), _ids(info, findings))
        rows[COLUMN + "country"] = country.reindex(rows.index, fill_value="")
    submissions = {
        task.title(): [targets[column][1] for column in _columns(table)]
        for task, table in used.items()
        if set(_columns(table)) <= set(targets)
    }
    aligned = pd.DataFrame(labels).reindex(rows.index).reset_index(drop=True)
    return Draft(LAYOUT, rows.reset_index(drop=True), aligned, submissions=submissions)


def _name(task: str) -> str:
    return f"labels/{task}_info.csv"


def _columns(table: Table) -> list[str]:
    return [column for column in table.headers if column not in _NOT_TARGETS]


def _look_up(name: str, tables: dict[str, Table], present: list[str]) -> dict[str, tuple[str, str]]:
    """The task and the spelling of each column that `name`, a task or a column, stands for."""
    key = canonical(name)
    if key in tables:
        return {column: (key, tables[key].headers[column]) for column in _columns(tables[key])}
    for task, table in tables.items():
        if key in _columns(table):
            return {key: (task, name)}
    lack = f"no {_name(key)}" if key in _TASKS else f"no task or column {name!r}"
    raise OutburstError(
        f"This copy of Hume-VB has {lack}. With --targets, name columns of its label files, or "
        f"any of the tasks that it has: {listing(present) or 'none'}."
    )


def _ids(table: Table, findings: Findings) -> pd.Series:
    ids = table.cells.file_id.str.strip("[] ").str.zfill(5)
    cells = table.quote("file_id", ids.duplicated())
    findings.each("Clips listed twice", (f"{cell} again. Remove the row." for cell in cells))
    return ids.drop_duplicates()


def _by_id(values: pd.Series, ids: pd.Series) -> pd.Series:
    return values.loc[ids.index].set_axis(ids)


def _rows(table: Table, ids: pd.Series) -> pd.DataFrame:
    places = f"{table.name} row " + ids.index.astype("str") + ": "
    return _by_id(table.text("split"), ids).to_frame("split").assign(place=places)


def _find_audio(folder: Path, ids: pd.Index) -> pd.Series:
    """WAV where there is one, else the original WebM."""
    found = {
        PurePosixPath(file).stem.strip("[]"): file
        for kind in ("webm", "wav")
        for file in audio_files(folder, f"audio/{kind}")
    }
    return pd.Series([found.get(name, f"audio/wav/{name}.wav") for name in ids.tolist()], ids)
