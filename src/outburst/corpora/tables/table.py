"""The one reader of tables: CSV, TSV, xlsx and ARFF, as people save them. Cells stay text."""

import csv
import io
import math
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import charset_normalizer
import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.corpora.findings import Findings
from outburst.corpora.tables.spelling import canonical

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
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

    def __contains__(self, column: str) -> bool:
        return column in self.headers

    def text(self, column: str) -> pd.Series:
        """A column, which is blank where the table lacks it."""
        if column in self:
            return self.cells[column]
        return pd.Series("", self.cells.index, dtype="str")

    def quote(self, column: str, chosen: pd.Series) -> Iterator[str]:
        """The chosen cells of a column with their places, to begin messages."""
        for row, value in self.text(column)[chosen].items():
            yield f"{self.name} row {row}: {self.headers.get(column, column)} is {value[:80]!r}"


def read_table(path: Path, name: str, keys: Collection[str], findings: Findings) -> Table:
    """The table whose header is the first row that holds one of `keys`. Messages call it `name`."""
    try:
        _refuse_large(path.stat().st_size, name)
        content = path.read_bytes()
    except OSError as error:
        raise OutburstError(f"{name} cannot be read ({error.strerror}). Check the path.") from None
    if content.startswith(b"PK\x03\x04"):
        readings = _sheets(content, name)
    else:
        text = _decode(content, name, findings)
        text = _arff_as_csv(text) if path.suffix.lower() == ".arff" else text
        readings = [_split(text, delimiter, name) for delimiter in ",;\t|"]
    header, rows = _find_header(readings, keys, name)
    return _tabulate(header, rows, name, findings)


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


def _split(text: str, delimiter: str, name: str) -> Rows:
    lines = (line.group() for line in re.finditer(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+", text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    row = 0
    try:
        for row, cells in enumerate(reader, 1):
            yield row, cells
    except csv.Error as error:
        raise OutburstError(
            f"{name} row {row + 1} cannot be read ({error}). Look there for a stray quote."
        ) from None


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
                if any(canonical(cell) in keys for cell in cells):
                    return cells, rows
                seen = max(seen, [cell[:40] for cell in cells if cell.strip()], key=len)
        except OutburstError:
            continue  # quotes make no sense under the wrong delimiter
    found = f"Its top holds {listing(map(repr, seen))}." if seen else "It is empty."
    raise OutburstError(f"{name} needs a header with a column named {next(iter(keys))!r}. {found}")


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
