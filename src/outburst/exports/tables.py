"""Tables as CSV, TSV or JSON, in which text stays text."""

import io
import json
import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from outburst.base.files import write_whole
from outburst.exports.suffixes import choose_suffix

SUFFIXES = (".csv", ".tsv", ".json")
_TIMES = ("start", "end", "time")
_ROWS_AT_ONCE = 50_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)

_Spell = Callable[[object], str]


def check_table_path(path: Path) -> None:
    """Refuse a name that `write_table` would refuse, before the work that fills the table."""
    choose_suffix(path, SUFFIXES, kind="table")


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write `table`, without its index, in the format that the suffix of `path` names."""
    suffix = choose_suffix(path, SUFFIXES, kind="table")
    separator = "\t" if suffix == ".tsv" else ","
    content = io.BytesIO()
    for text in _records(table) if suffix == ".json" else _lines(table, separator):
        content.write(encode(text))
    write_whole(path, content.getbuffer())


def as_text(value: object) -> str:
    """A cell for people to read."""
    return "" if pd.isna(value) else f"{value:.3f}" if isinstance(value, float) else str(value)


def encode(text: str) -> bytes:
    """UTF-8, with an escape for each byte of a file name that was not text."""
    return text.encode(errors="backslashreplace")


def _lines(table: pd.DataFrame, separator: str) -> Iterator[str]:
    # Not the csv module: some Pythons leave a carriage return unquoted when lines end in \n.
    needs_quotes = re.compile(f'[{separator}"\r\n]').search

    def spell(value: object) -> str:
        text = str(value)
        if text.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(text):
            text = f"'{text}"
        return '"' + text.replace('"', '""') + '"' if needs_quotes(text) else text

    yield separator.join(map(spell, table.columns)) + "\n"
    for rows in _rows(table, spell, missing=""):
        # Readers skip a blank line, so a lone empty cell is quoted.
        yield "\n".join([separator.join(row) or '""' for row in rows]) + "\n"


def _records(table: pd.DataFrame) -> Iterator[str]:
    spell = partial(json.dumps, ensure_ascii=False, default=str)
    record = ", ".join(spell(str(name)).replace("%", "%%") + ": %s" for name in table.columns)
    template = "\n  {" + record + "}"
    # JSON has no infinity.
    finite = table.replace([np.inf, -np.inf], np.nan)
    yield "["
    for index, rows in enumerate(_rows(finite, spell, missing="null")):
        yield ("," if index else "") + ",".join([template % row for row in rows])
    yield "\n]\n"


def _rows(table: pd.DataFrame, spell: _Spell, missing: str) -> Iterator[Iterator[tuple[str, ...]]]:
    for first in range(0, len(table), _ROWS_AT_ONCE):
        block = table.iloc[first : first + _ROWS_AT_ONCE]
        yield zip(*(_cells(column, spell, missing) for _, column in block.items()), strict=True)


def _cells(column: pd.Series, spell: _Spell, missing: str) -> list[str]:
    number = "%.3f" if column.name in _TIMES else "%.6g"

    def cell(value: object) -> str:
        if isinstance(value, float | np.floating):
            return number % value
        return spell(value.item() if isinstance(value, np.generic) else value)

    if column.dtype.kind == "f":
        values = column.to_numpy(float, na_value=np.nan).tolist()
        return [missing if math.isnan(value) else number % value for value in values]
    if column.dtype == object:
        pairs = zip(column, column.isna(), strict=True)
        return [missing if absent else cell(value) for value, absent in pairs]
    # Each distinct value is spelled once. A missing one has code -1, which picks the last.
    codes, distinct = column.factorize()
    return np.array([*map(cell, distinct.tolist()), missing], object)[codes].tolist()
