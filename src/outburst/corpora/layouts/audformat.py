"""An audformat database, as audb and Nkululeko keep them: `db.yaml`, and a file for each table."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from ruamel.yaml import YAML, YAMLError

from outburst.base.errors import OutburstError
from outburst.corpora.findings import Findings
from outburst.corpora.source import Reading, Source
from outburst.corpora.tables.cells import numbers
from outburst.corpora.tables.spelling import canonical
from outburst.corpora.tables.table import Table, read_table

_INDEX = ["file", "start", "end"]
_USUAL = ("emotion", "arousal", "valence", "dominance")


def read_audformat(
    folder: Path, source: Source, findings: Findings
) -> tuple[str, Table, Source] | None:
    if not (folder / "db.yaml").is_file():
        return None
    try:
        header = YAML(typ="safe").load(folder / "db.yaml")
        tables = [_read(folder, name, header, findings) for name in header["tables"]]
        coded = {
            canonical(name)
            for table in header["tables"].values()
            for name, column in (table.get("columns") or {}).items()
            if "labels" in header.get("schemes", {}).get((column or {}).get("scheme_id"), {})
        }
    except YAMLError, KeyError, TypeError, AttributeError:
        raise OutburstError(
            f"{folder / 'db.yaml'} is no audformat header. Copy it again."
        ) from None
    table = Table.stacked("The database", tables)
    wanted = {*map(canonical, source.targets or _USUAL), "speaker", "session", "split"}
    cells = _a_row_each(table, wanted & set(table.headers), findings)
    table = replace(table, cells=cells, coded=frozenset(coded))
    usual = tuple(name for name in _USUAL if name in table)
    return "audformat", table, source.over(Reading(targets=usual))


def _read(folder: Path, name: str, header: dict[str, Any], findings: Findings) -> Table:
    files = [folder / f"db.{name}.{suffix}" for suffix in ("parquet", "csv")]
    file = next((file for file in files if file.is_file()), files[-1])
    table = read_table(file, file.name, ["file"], findings)
    for column in ("start", "end"):
        seconds = numbers(table, column, findings, clock=True)
        table = table.with_column(column, seconds.where(seconds > 0).astype("str").fillna(""))
    if split := header["tables"][name].get("split_id"):
        kind = (header.get("splits", {}).get(split) or {}).get("type", "other")
        table = table.with_column("split", split if kind == "other" else kind)
    return table


def _a_row_each(table: Table, wanted: set[str], findings: Findings) -> pd.DataFrame:
    """All that the tables say of each file or segment. A file's values hold for its parts."""
    cells = table.cells.replace("", None).fillna({"start": "", "end": ""})
    by_clip = cells.groupby(_INDEX, sort=False)
    for column in sorted(wanted):
        differs = cells[column].notna() & (cells[column] != by_clip[column].transform("first"))
        findings.each(
            "Rows that disagree",
            (
                f"{cell}, unlike in another table. Name the table to use as the manifest, with "
                "the speakers' table as its `join`."
                for cell in table.quote(column, differs)
            ),
        )
    rows = by_clip.first().reset_index().set_axis(by_clip.head(1).index)
    whole = (rows.start == "") & (rows.end == "")
    of_file = rows[whole].set_index("file").drop(columns=["start", "end"])
    rows = rows.fillna(of_file.reindex(rows.file).set_axis(rows.index))
    return rows[~(whole & rows.file.isin(rows.file[~whole]))].fillna("").astype("str")
