"""Manifests: a table with a row for each clip, or for each rated recording."""

from pathlib import Path

import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.corpora.corpus import COLUMN
from outburst.corpora.draft import LINKS, PART, Draft, make_rows
from outburst.corpora.findings import Findings
from outburst.corpora.source import Source
from outburst.corpora.tables.cells import is_missing, names, numbers, without_zeros
from outburst.corpora.tables.described import FOUND
from outburst.corpora.tables.raw_ratings import combine_ratings
from outburst.corpora.tables.spelling import canonical
from outburst.corpora.tables.table import Table
from outburst.corpora.tables.targets import choose_targets, read_target
from outburst.corpora.tables.trace_sets import gather_traces

_RESERVED = {"file", FOUND, "ratings", "rater", "channel", "start", "end", *LINKS}
_NOBODY = r"unknown( speaker)?|unk|unidentified|none|undefined|-+|-1"


def free_columns(table: Table) -> list[str]:
    """Those with no meaning of their own."""
    return [column for column in table.headers if column not in _RESERVED]


def manifest_rows(table: Table, findings: Findings) -> pd.DataFrame:
    """The rows of a described table, in its own order."""
    start, end = (numbers(table, column, findings, clock=True) for column in ("start", "end"))
    for column, wrong, fault in (
        ("start", start < 0, "below 0"),
        ("end", end <= start.fillna(0), "not after the start"),
    ):
        cells = table.quote(column, wrong)
        findings.each("Segments", (f"{cell}, which is {fault}. Correct it." for cell in cells))
    return make_rows(
        table.cells.file,
        path=table.cells[FOUND],
        place=table.places,
        start=start.mask(start < 0),
        end=end.mask(end <= start.fillna(0)),
        channel=table.text("channel").str.lower().mask(is_missing(table.text("channel")), ""),
        **{column: _links(table, column, findings) for column in LINKS},
    )


def _links(table: Table, column: str, findings: Findings) -> pd.Series:
    text = table.text(column)
    nobody = is_missing(text) | text.str.lower().str.fullmatch(_NOBODY)
    if column in ("split", "fold") or column not in table:
        return names(text)
    text, spellings = names(text.mask(nobody, "")), dict[str, str]()
    for name in sorted(text.unique()):
        if (other := spellings.setdefault(without_zeros(name), name)) != name:
            findings.problem(
                "Names that differ only in zeros",
                f"{table.name} has the {column}s {other!r} and {name!r}, which may be one. Spell "
                f'them alike, as by `map: {{{column}: {{"{other}": "{name}"}}}}`, or unlike.',
            )
    return text


def read_clips(layout: str, table: Table, source: Source, findings: Findings) -> Draft:
    rows, free = manifest_rows(table, findings), free_columns(table)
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
        return Draft(layout or "clips manifest", items, labels)
    rater = names(table.text("rater"))
    findings.each(
        "Raters", (f"{cell}. Name the rater." for cell in table.quote("rater", rater == ""))
    )
    labels, ratings = combine_ratings(labels, item, rater, source.combine, findings)
    return Draft(layout or "raw ratings", items, labels, ratings)


def read_bursts(table: Table, folder: Path, source: Source, findings: Findings) -> Draft:
    rows = manifest_rows(table, findings)
    if "ratings" not in table:
        raise OutburstError(
            f"{table.name} needs a column `ratings` that names each recording's traces; it has "
            f"{listing(table.without(FOUND).headers.values())}. If its rows are labelled clips, "
            "use --clips."
        )
    item = _first_rows(rows)
    wanted = rows.assign(item=item, pattern=table.text("ratings"), rater=names(table.text("rater")))
    traces = gather_traces(wanted, folder, source.targets, findings)
    items = _merge(table, rows, item, free_columns(table), findings)
    return Draft("bursts manifest", items, traces=traces, by_session=True)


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
