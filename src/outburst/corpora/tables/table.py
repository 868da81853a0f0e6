"""The one reader of tables: CSV, TSV, xlsx, ARFF, JSON Lines and Parquet. Cells stay text."""

import csv
import io
import json
import math
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import charset_normalizer
import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.corpora.findings import Findings
from outburst.corpora.tables.spelling import canonical

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".jsonl", ".parquet")
MAX_MEGABYTES = 200
MAX_CELLS = 20_000_000
MAX_COLUMNS = 2000
_HEADER_WITHIN = 50
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

Rows = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    cells: pd.DataFrame
    """Stripped text, under folded headers, indexed by the row's number in the file."""
    headers: dict[str, str]
    """Each folded header as the file spells it."""
    origins: pd.Series | None = None
    """Each row's place, where the rows are not those of the file `name`."""
    coded: frozenset[str] = frozenset()
    """Columns that are known to hold names, even if those look like numbers."""

    @classmethod
    def of_files(cls, name: str, files: Sequence[str]) -> Table:
        cells = pd.DataFrame({"file": files}, dtype="str")
        return cls(name, cells, {"file": "file"}, pd.Series("", cells.index, "str"))

    @classmethod
    def stacked(cls, name: str, tables: Sequence[Table]) -> Table:
        cells = pd.concat([table.cells for table in tables], ignore_index=True).fillna("")
        headers = {key: text for table in tables for key, text in table.headers.items()}
        return cls(name, cells, headers, pd.concat([t.places for t in tables], ignore_index=True))

    @property
    def places(self) -> pd.Series:
        """The words with which a message about each row begins."""
        if self.origins is not None:
            return self.origins[self.cells.index]
        return f"{self.name} row " + self.cells.index.to_series().astype("str") + ": "

    def keeping(self, rows: pd.Series) -> Table:
        return replace(self, cells=self.cells[rows])

    def with_column(self, column: str, text: pd.Series | str, header: str = "") -> Table:
        cells = self.cells.copy(deep=False)
        cells[canonical(column)] = pd.Series(text, cells.index, "str")
        headers = self.headers | {canonical(column): header or column}
        return replace(self, cells=cells, headers=headers)

    def without(self, *columns: str) -> Table:
        headers = {key: text for key, text in self.headers.items() if key not in columns}
        return replace(self, cells=self.cells[list(headers)], headers=headers)

    def __contains__(self, column: str) -> bool:
        return column in self.headers

    def text(self, column: str) -> pd.Series:
        """A column, which is blank where the table lacks it."""
        if column in self:
            return self.cells[column]
        return pd.Series("", self.cells.index, dtype="str")

    def quote(self, column: str, chosen: pd.Series) -> Iterator[str]:
        """The chosen cells of a column with their places, to begin messages."""
        if not chosen.any():
            return
        places = self.places[chosen]
        places = places.mask(places == "", self.text("file")[chosen] + ": ")
        for place, value in zip(places, self.text(column)[chosen], strict=True):
            yield f"{place}{self.headers.get(column, column)} is {value[:80]!r}"


def read_table(path: Path, name: str, keys: Collection[str], findings: Findings) -> Table:
    """The table whose header is the first row that holds one of `keys`. Messages call it `name`.

    With no `keys`, it is the first row of several cells.
    """
    content, suffix = _content(path, name), path.suffix.lower()
    if content.startswith(b"PK\x03\x04"):
        readings = _sheets(content, name)
    elif content.startswith(b"PAR1"):
        readings = [_parquet(content, name)]
    elif suffix == ".jsonl":
        readings = [_json_lines(_decode(content, name, findings), name)]
    else:
        text = _decode(content, name, findings)
        text = _arff_as_csv(text) if suffix == ".arff" else text
        lines = re.findall(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+", text)
        readings = [_split(lines, delimiter, name) for delimiter in ",;\t|"]
    header, rows = _find_header(readings, keys, name)
    return _tabulate(header, rows, name, findings)


def read_text(path: Path, name: str, findings: Findings) -> str:
    return _decode(_content(path, name), name, findings)


def _content(path: Path, name: str) -> bytes:
    try:
        _refuse_large(path.stat().st_size, name)
        return path.read_bytes()
    except OSError as error:
        raise OutburstError(f"{name} cannot be read ({error.strerror}). Check the path.") from None


def _refuse_large(size: int, name: str) -> None:
    if size > MAX_MEGABYTES * 1e6:
        raise OutburstError(f"{name} holds over {MAX_MEGABYTES} MB, the limit. Split the table.")


def _decode(content: bytes, name: str, findings: Findings) -> str:
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
    # The library ranks by how much the text is like prose, which garbles UTF-8 with rare names.
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise OutburstError(f"{name} is not a table. Save it as CSV in UTF-8, or as xlsx.")
    if match.encoding != "utf_8" and not match.bom:
        findings.note(
            f"{name} is not UTF-8 and is read as {match.encoding}. "
            "If its accents look wrong, save it as UTF-8."
        )
    return str(match)


def _arff_as_csv(text: str) -> str:
    names = re.findall(r"(?im)^@attribute\s+['\"]?([^\s'\"]+)", text)
    return re.sub(r"(?im)^@data\b", lambda _: ",".join(names), text)


def _split(lines: list[str], delimiter: str, name: str) -> Rows:
    """Many programs never quote, so a quote that would swallow whole rows is only a character."""
    at = row = width = 0
    while at < len(lines):
        rest = (lines[number] for number in range(at, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        whole = width > 1 and lines[at].count(delimiter) + 1 == width
        try:
            cells, used = next(reader), reader.line_num
        except csv.Error as error:
            if not (whole and delimiter == "\t"):
                raise OutburstError(
                    f"{name} row {row + 1} cannot be read ({error}). Look there for a stray quote."
                ) from None
            cells, used = lines[at].split(delimiter), 1
        if used > 1 and whole and lines[at + used - 1].count(delimiter) + 1 == width:
            cells, used = lines[at].split(delimiter), 1
        at, row, width = at + used, row + 1, max(width, len(cells))
        yield row, cells


def _json_lines(text: str, name: str) -> Rows:
    records = {}
    for row, line in enumerate(text.split("\n"), 1):
        try:
            # Numbers stay as they are written, so that an id keeps its digits.
            if line.strip():
                records[row] = dict(json.loads(line, parse_float=str, parse_int=str).items())
        except ValueError, AttributeError:
            raise OutburstError(f"{name} line {row} is no JSON object. Correct it.") from None
    header = list(dict.fromkeys(key for record in records.values() for key in record))
    rows = ((row, [_cell(record.get(key)) for key in header]) for row, record in records.items())
    return chain([(0, header)], rows)


def _parquet(content: bytes, name: str) -> Rows:
    from pyarrow import ArrowException, parquet

    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        if file.metadata.num_rows * file.metadata.num_columns > MAX_CELLS:
            raise OutburstError(f"{name} has over {MAX_CELLS:,} cells, the limit. Split it.")
        frame = file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True)
    except ArrowException, OSError:
        raise OutburstError(f"{name} is not a readable Parquet file. Save it again.") from None
    frame = frame.drop(columns="__index_level_0__", errors="ignore")
    cells = frame.astype("str").fillna("").to_numpy().tolist()
    return chain([(0, list(frame.columns))], enumerate(cells, 1))


def _cell(value: object) -> str:
    if isinstance(value, list):
        return ";".join(map(_cell, value))
    return "" if value is None else str(value)


def _sheets(content: bytes, name: str) -> list[Rows]:
    import openpyxl  # slow to import, and most corpora need none of it

    def rows(sheet: openpyxl.worksheet.worksheet.Worksheet) -> Rows:
        sheet.reset_dimensions()  # some writers state a wrong size
        with _as_xlsx(name):
            for row, values in enumerate(sheet.iter_rows(values_only=True), 1):
                yield row, ["" if value is None else str(value) for value in values]

    with _as_xlsx(name):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _refuse_large(sum(entry.file_size for entry in archive.infolist()), name)
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    return [rows(sheet) for sheet in book.worksheets]


@contextmanager
def _as_xlsx(name: str) -> Iterator[None]:
    try:
        yield
    except zipfile.BadZipFile, zlib.error, LookupError, OSError, ValueError, SyntaxError:
        raise OutburstError(f"{name} is not a readable xlsx file. Save it again.") from None


def _find_header(readings: list[Rows], keys: Collection[str], name: str) -> tuple[list[str], Rows]:
    """The header and the rows below it, from the first delimiter or sheet that shows a key."""
    seen: list[str] = []
    for rows in readings:
        try:
            for _, cells in islice(rows, _HEADER_WITHIN):
                filled = [canonical(cell) for cell in cells if cell.strip()]
                if any(cell in keys for cell in filled) if keys else len(filled) > 1:
                    return cells, rows
                seen = max(seen, [cell[:40] for cell in cells if cell.strip()], key=len)
        except OutburstError:
            continue  # quotes make no sense under the wrong delimiter
    found = f"Its top holds {listing(map(repr, seen))}." if seen else "It is empty."
    wanted = f" with a column named {next(iter(keys))!r}" if keys else ""
    raise OutburstError(f"{name} needs a header{wanted}. {found}")


def _tabulate(header: list[str], rows: Rows, name: str, findings: Findings) -> Table:
    if len(header) > MAX_COLUMNS:
        raise OutburstError(f"{name} has over {MAX_COLUMNS} columns, the limit. Remove some.")
    # A column with no name is a spreadsheet's margin, or the row numbers of R or pandas.
    named = [index for index, cell in enumerate(header) if canonical(cell)]
    folded = [canonical(header[index]) for index in named]
    if twice := sorted({column for column in folded if folded.count(column) > 1}):
        raise OutburstError(f"{name} has two columns named {listing(twice)}. Rename one.")
    width, body = named[-1] + 1, {}
    for row, cells in rows:
        if len(cells) > width and "".join(cells[width:]).strip():
            findings.problem(
                "Rows that do not fit the header",
                f"{name} row {row} has more cells than the header: {listing(cells)}. "
                "Put quotes around a value that holds the delimiter, such as a decimal comma.",
            )
        if cells != header and "".join(cells).strip():
            body[row] = list(islice(chain(cells, [""] * width), width))
        if len(body) * width > MAX_CELLS:
            raise OutburstError(f"{name} has over {MAX_CELLS:,} cells, the limit. Split it.")
    if not body:
        raise OutburstError(f"{name} has a header but no rows. Check that it was saved whole.")
    columns = list(zip(*body.values(), strict=True))
    texts = {
        key: [cell.strip() for cell in columns[i]] for key, i in zip(folded, named, strict=True)
    }
    headers = {key: " ".join(header[i].split()) for key, i in zip(folded, named, strict=True)}
    return Table(name, pd.DataFrame(texts, index=list(body), dtype="str"), headers)
