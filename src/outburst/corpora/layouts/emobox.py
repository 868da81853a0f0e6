"""EmoBox's fold files: `fold_N/NAME_{train,valid,test}_fold_N.jsonl`, and `label_map.json`."""

import json
import re
from pathlib import Path

import pandas as pd

from outburst.base.errors import OutburstError
from outburst.corpora.findings import Findings
from outburst.corpora.layouts.known import recognise
from outburst.corpora.source import Reading, Source
from outburst.corpora.tables.patterns import fields_of
from outburst.corpora.tables.table import Table, read_table

_NAME = re.compile(r".+_(train|valid|test)_fold_(\d+)\.jsonl")


def read_emobox(
    folder: Path, source: Source, findings: Findings
) -> tuple[str, Table, Source] | None:
    tables = []
    for file in sorted(folder.glob("fold_*/*.jsonl")):
        if fit := _NAME.fullmatch(file.name):
            table = read_table(file, file.relative_to(folder).as_posix(), ["wav"], findings)
            # Its `channel` is a count of them.
            table = table.without(*set(table.headers) - {"wav", "emo", "start_time", "end_time"})
            tables.append(table.with_column("split", fit[1]).with_column("fold", fit[2]))
    if not tables:
        return None
    table = Table.stacked(f"EmoBox's {folder.name}", tables)
    table = table.without("fold") if table.cells.fold.nunique() == 1 else _tested_once(table)
    files = table.cells.wav
    # Its paths start at the top of its repository, two folders up.
    audio = "../.." if (folder / "../.." / files.iloc[0]).exists() else "."
    settings = {"audio": audio, "channel": "mix", "targets": ("emotion",)}
    own = Reading(**settings, columns={"emotion": "emo"}, map=_label_map(folder, table.cells.emo))
    # It names no speakers, so they come from the names of a corpus that is known.
    for known in recognise(files.tolist())[:1]:
        if known.pattern and not source.pattern:
            pattern = known.pattern.replace("{emotion", "{")
            derived = {k: v for k, v in known.columns.items() if k == "speaker"}
            fields = {k: v for k, v in known.map.items() if k in fields_of(pattern)}
            own = own.over(Reading(pattern=pattern, columns=derived, map=fields))
    if not (source := source.over(own)).pattern and not source.join:
        findings.note(
            "EmoBox's splits often share speakers. Give a `pattern` to have that checked."
        )
    return "EmoBox", table, source


def _tested_once(table: Table) -> Table:
    clip = table.cells.drop(columns=["split", "fold"]).astype("str").sum(axis=1)
    tested = table.cells.split == "test"
    if clip[tested].duplicated().any() or not clip.isin(clip[tested]).all():
        raise OutburstError(
            f"The folds of {table.name} do not test each clip once. Copy one `fold_N` folder into "
            "a folder of its own, and name that."
        )
    return table.keeping(tested).without("split")


def _label_map(folder: Path, labels: pd.Series) -> dict[str, dict[str, str | None]]:
    """Its leaderboard scores only the labels that this file names."""
    if not (file := folder / "label_map.json").is_file():
        return {}
    try:
        names = dict(json.loads(file.read_bytes()))
    except ValueError, TypeError:
        raise OutburstError(f"{file} is not a JSON object. Copy it again.") from None
    return {"emotion": {label: names.get(label) for label in labels.unique()}}
