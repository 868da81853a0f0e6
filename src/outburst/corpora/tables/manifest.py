"""Manifests: a table with a row for each clip, or for each rated recording."""

from pathlib import Path

import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.corpora.corpus import COLUMN
from outburst.corpora.draft import LINKS, PART, Draft, make_rows
from outburst.corpora.findings import Findings
from outburst.corpora.source import Source
from outburst.corpora.tables.cells import is_missing, names, numbers
from outburst.corpora.tables.paths import Finder
from outburst.corpora.tables.raw_ratings import combine_ratings
from outburst.corpora.tables.spelling import canonical
from outburst.corpora.tables.table import Table, read_table
from outburst.corpora.tables.targets import choose_targets, read_target
from outburst.corpora.tables.trace_sets import gather_traces

_RESERVED = {"file", "ratings", "rater", "channel", "start", "end", *LINKS}
FILE_HEADERS = ("file", "filename", "file_name", "file name", "path", "filepath", "file_path")


def read_manifest(path: Path, findings: Findings) -> tuple[Table, pd.DataFrame]:
    """A manifest and its rows, in its own order."""
    table = _with_file_column(read_table(path, path.name, FILE_HEADERS, findings))
    file = table.text("file")
    findings.each(
        "Rows with no audio",
        (f"{cell}. Name the audio, or remove the row." for cell in table.quote("file", file == "")),
    )
    table = Table(table.name, table.cells[file != ""], table.headers)
    file, finder = table.text("file"), Finder(path.parent)
    start, end = (numbers(table, column, findings, clock=True) for column in ("start", "end"))
    for column, wrong, fault in (
        ("start", start < 0, "below 0"),
        ("end", end <= start.fillna(0), "not after the start"),
    ):
        cells = table.quote(column, wrong)
        findings.each("Segments", (f"{cell}, which is {fault}. Correct it." for cell in cells))
    rows = make_rows(
        file,
        path=file.map({name: finder.find(name) for name in file.unique()}).astype("str"),
        place=f"{table.name} row " + file.index.astype("str") + ": ",
        start=start.mask(start < 0),
        end=end.mask(end <= start.fillna(0)),
        channel=table.text("channel").str.lower().mask(is_missing(table.text("channel")), ""),
        **{column: names(table.text(column)) for column in LINKS},
    )
    if hint := finder.hint(rows.path):
        findings.problem("Missing audio", f"{table.name} names no file that exists, but {hint}")
    return table, rows


def _with_file_column(table: Table) -> Table:
    found = [name for name in FILE_HEADERS if name in table]
    if "file" in found:
        return table
    if len(found) > 1:
        raise OutburstError(
            f"{table.name} has the columns {listing(found)}. Rename the audio's to `file`."
        )
    headers = {"file" if name in found else name: text for name, text in table.headers.items()}
    return Table(table.name, table.cells.rename(columns={found[0]: "file"}), headers)


def read_clips(path: Path, source: Source, findings: Findings) -> Draft:
    table, rows = read_manifest(path, findings)
    free = [column for column in table.headers if column not in _RESERVED]
    targets = choose_targets(table, free, source, findings)
    labels = pd.DataFrame({name: read_target(table, name, source, findings) for name in targets})
    further = [column for column in free if column not in map(canonical, targets)]
    item = _first_rows(rows)
    items = _merge(table, rows, item, further, findings)
    if "rater" not in table:
        findings.each(
            "Clips listed twice",
            (
                f"{cell}, as in row {first}. Remove one, or add a `rater` column for raw ratings."
                for cell, first in zip(
                    table.quote("file", item != item.index), item[item != item.index], strict=True
                )
            ),
        )
        return Draft("clips manifest", items, labels)
    rater = names(table.text("rater"))
    findings.each(
        "Raters", (f"{cell}. Name the rater." for cell in table.quote("rater", rater == ""))
    )
    labels, ratings = combine_ratings(labels, item, rater, source.combine, findings)
    return Draft("raw ratings", items, labels, ratings)


def read_bursts(path: Path, source: Source, findings: Findings) -> Draft:
    table, rows = read_manifest(path, findings)
    if "ratings" not in table:
        raise OutburstError(
            f"{table.name} needs a column `ratings` that names each recording's traces; it has "
            f"{listing(table.headers.values())}. If its rows are labelled clips, use --clips."
        )
    item = _first_rows(rows)
    further = [column for column in table.headers if column not in _RESERVED]
    wanted = rows.assign(item=item, pattern=table.text("ratings"), rater=names(table.text("rater")))
    traces = gather_traces(wanted, path.parent, source.targets, findings)
    return Draft("bursts manifest", _merge(table, rows, item, further, findings), traces=traces)


def _first_rows(rows: pd.DataFrame) -> pd.Series:
    """For each row, the number of the first that names the same audio."""
    numbered = rows.assign(row=rows.index)
    return numbered.groupby(PART, dropna=False, sort=False).row.transform("first")


def _merge(
    table: Table, rows: pd.DataFrame, item: pd.Series, further: list[str], findings: Findings
) -> pd.DataFrame:
    """A row for each item, with the further columns that describe items rather than raters."""

    def differs(text: pd.Series) -> pd.Series:
        return text != text.loc[item].set_axis(text.index)

    for column in LINKS:
        findings.each(
            "Rows that disagree",
            (
                f"{cell}, unlike an earlier row for the same audio. Make them agree."
                for cell in table.quote(column, differs(rows[column]))
            ),
        )
    kept = {
        COLUMN + c: table.cells[c] for c in sorted(further) if not differs(table.cells[c]).any()
    }
    # The least spelling of the file's name, so that the order of rows does not choose it.
    return rows.assign(**kept).assign(item=item).sort_values("file").groupby("item").first()
