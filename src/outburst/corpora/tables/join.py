"""A side table, such as one of speakers, joined on the columns that it shares."""

import os
from pathlib import Path, PureWindowsPath

import pandas as pd

from outburst.audio.decode import SUFFIXES
from outburst.base.errors import listing
from outburst.corpora.findings import Findings
from outburst.corpora.tables.cells import without_zeros
from outburst.corpora.tables.headers import FILE_HEADERS, meaning_of
from outburst.corpora.tables.table import Table, read_table


def join_side_table(table: Table, folder: Path, name: str, findings: Findings) -> Table:
    path = folder / os.path.expanduser(name.replace("\\", "/"))
    ours = {_meaning(column): column for column in table.headers}
    side = read_table(path, name, _Shared(ours), findings)
    shared = {column: ours[_meaning(column)] for column in side.headers if _meaning(column) in ours}
    by_file = "file" in shared.values()
    if by_file:
        shared = {theirs: own for theirs, own in shared.items() if own in ("file", "start", "end")}
    # Folders count only where the side table has them too.
    depth = min(
        (len(PureWindowsPath(file).parts) for theirs, own in shared.items() if own == "file"
         for file in side.cells[theirs] if file),
        default=1,
    )  # fmt: skip
    wanted = _keys(table, list(shared.values()), depth)
    added = [column for column in side.headers if column not in shared and column not in table]
    rows = side.cells[added].assign(**{"": _keys(side, list(shared), depth)}).drop_duplicates()
    first = next(iter(shared))
    again = rows[""].duplicated().reindex(side.cells.index, fill_value=False)
    findings.each(
        "Rows that disagree",
        (f"{cell} again, with other values. Keep one row." for cell in side.quote(first, again)),
    )
    rows = rows.drop_duplicates("").set_index("")
    lacking = ~wanted.isin(rows.index)
    # A table of labels may leave some files unlabelled. One of speakers must have them all.
    if lacking.all() or (lacking.any() and not by_file):
        own = table.cells.loc[lacking, list(shared.values())].drop_duplicates()
        findings.problem(
            "Rows that the side table lacks",
            f"{name} has no row whose {listing(side.headers[column] for column in shared)} is "
            f"{listing(map(' '.join, own.to_numpy()))}. Add them, or spell them alike.",
        )
    for column in added:
        table = table.with_column(column, wanted.map(rows[column]).fillna(""), side.headers[column])
    return table


class _Shared(list[str]):
    """The headers that are one of ours, or that mean the same."""

    def __contains__(self, header: object) -> bool:
        return super().__contains__(_meaning(str(header)))


def _meaning(column: str) -> str:
    return "file" if column in FILE_HEADERS else meaning_of(column) or column


def _keys(table: Table, columns: list[str], depth: int) -> pd.Series:
    def key(column: str, cell: str) -> str:
        if _meaning(column) == "file" and cell:
            path = PureWindowsPath(cell)
            path = path.with_suffix("") if path.suffix.lower() in SUFFIXES else path
            cell = "/".join(path.parts[-depth:])
        return without_zeros(cell)

    parts = [[key(column, cell) for cell in table.cells[column]] for column in columns]
    return pd.Series(map("\n".join, zip(*parts, strict=True)), table.cells.index, "str")
