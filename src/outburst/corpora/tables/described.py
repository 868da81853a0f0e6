"""A description applied to a table: `pattern`, `join`, `columns` and `map`, in that order."""

import posixpath
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.corpora.findings import Findings
from outburst.corpora.source import Source
from outburst.corpora.tables.cells import without_zeros
from outburst.corpora.tables.headers import (
    FILE_HEADERS,
    OTHER_FILE_HEADERS,
    with_file_column,
    with_usual_names,
)
from outburst.corpora.tables.join import join_side_table
from outburst.corpora.tables.paths import Finder
from outburst.corpora.tables.patterns import fields_of, match_path
from outburst.corpora.tables.spelling import canonical
from outburst.corpora.tables.table import Table
from outburst.corpora.tables.targets import sounds_like_classes

FOUND = " path"
"""The column of each row's audio as the disk spells it. No header can have this name."""
_FIELD = re.compile(r"\{([^{}]+?)(?::(\d\d?))?\}")


def header_keys(source: Source) -> tuple[str, ...]:
    """The headers by which a manifest's header row is known."""
    if theirs := _columns(source).get("file"):
        return tuple(map(canonical, _FIELD.split(theirs)[1::3] or [theirs]))
    return (*FILE_HEADERS, *OTHER_FILE_HEADERS)


def describe_table(table: Table, folder: Path, source: Source, findings: Findings) -> Table:
    """The table in our own columns and values, with `FOUND`."""
    columns = _columns(source)
    if theirs := columns.pop("file", None):
        table = _take_columns(table, {"file": theirs})
    table = _locate(with_file_column(table), folder, source, findings)
    if source.pattern:
        table = _from_paths(table, source.pattern, folder, findings)
    if source.join:
        table = join_side_table(table, folder, source.join, findings)
    spelt = {canonical(name): name for name in source.columns}
    table = _take_columns(table, {spelt[name]: theirs for name, theirs in columns.items()})
    return _mapped(with_usual_names(table, findings), source, findings)


def _columns(source: Source) -> dict[str, str | None]:
    return {canonical(ours): theirs for ours, theirs in source.columns.items()}


def _locate(table: Table, folder: Path, source: Source, findings: Findings) -> Table:
    file = table.cells.file
    findings.each(
        "Rows with no audio",
        (f"{cell}. Name the audio, or remove the row." for cell in table.quote("file", file == "")),
    )
    table, finder = table.keeping(file != ""), Finder(folder)
    found = {name: finder.find_audio(name, source.audio) for name in table.cells.file.unique()}
    if hint := finder.hint(list(found.values())):
        findings.problem("Missing audio", f"{table.name} names no file that exists, but {hint}")
    cells = table.cells.assign(**{FOUND: table.cells.file.map(found).astype("str")})
    return replace(table, cells=cells, headers=table.headers | {FOUND: FOUND})


def _from_paths(table: Table, pattern: str, folder: Path, findings: Findings) -> Table:
    paths, fields = table.cells[FOUND], fields_of(pattern)
    found = {
        path: match_path(pattern, posixpath.normpath(posixpath.join(folder.as_posix(), path)))
        for path in paths.unique()
    }
    findings.each(
        "Names that do not fit the pattern",
        (
            f"{path} does not match {pattern}. Correct the pattern, or move the file away."
            for path, values in found.items()
            if not values
        ),
    )
    table = table.keeping(paths.map(found).notna())
    for number, name in enumerate(fields):
        values = [(found[path] or [])[number] for path in table.cells[FOUND]]
        table = table.with_column(name, pd.Series(values, table.cells.index, "str"))
    coded = {canonical(name) for name in fields if sounds_like_classes(name)}
    return replace(table, coded=table.coded | coded)


def _take_columns(table: Table, columns: dict[str, str | None]) -> Table:
    taken, by_rater, used = {}, {}, set()
    for ours, theirs in columns.items():
        if theirs is None:
            used.add(canonical(ours))
        elif canonical(theirs) in table:
            taken[ours] = table.cells[canonical(theirs)]
            used.add(canonical(theirs))
        elif "{rater}" in theirs and "rater" not in table:
            by_rater[ours] = _rater_columns(table, theirs)
            used |= set(by_rater[ours].values())
        else:
            taken[ours] = _filled_in(table, ours, theirs)
    result = table.without(*used)
    for ours, text in taken.items():
        result = result.with_column(ours, text)
    if not by_rater:
        return result
    each = []
    for rater in sorted({rater for found in by_rater.values() for rater in found}):
        own = result.with_column("rater", rater)
        for ours, found in by_rater.items():
            own = own.with_column(ours, table.text(found.get(rater, "")))
        each.append(own)
    return replace(Table.stacked(table.name, each), coded=table.coded)


def _rater_columns(table: Table, template: str) -> dict[str, str]:
    form = re.compile("(.+)".join(map(re.escape, canonical(template).split("{rater}", 1))))
    if found := {fit[1]: column for column in table.headers if (fit := form.fullmatch(column))}:
        return found
    raise OutburstError(f"No header of {table.name} is like {template!r}. {_choices(table)}")


def _filled_in(table: Table, ours: str, template: str) -> pd.Series:
    parts = _FIELD.split(template)
    if missing := [name for name in parts[1::3] or [template] if canonical(name) not in table]:
        raise OutburstError(
            f"`columns` takes {ours} from {missing[0]!r}, which {table.name} lacks. "
            + _choices(table)
        )
    text = pd.Series(parts[0], table.cells.index, "str")
    for name, width, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        text = text + table.cells[canonical(name)].str.zfill(int(width or 0)) + after
    return text


def _mapped(table: Table, source: Source, findings: Findings) -> Table:
    for name, values in source.map.items():
        if (column := canonical(name)) not in table:
            if not source.among_others:
                raise OutburstError(f"`map` names the column {name!r}. {_choices(table)}")
            continue
        text, loosely = table.cells[column], {without_zeros(k): v for k, v in values.items()}
        ours = {
            cell: values[cell] if cell in values else loosely.get(without_zeros(cell), cell)
            for cell in text.unique()
        }
        text = text.map(ours)
        kept = set(table.cells.file[text.notna()])
        for file, cell in table.cells.loc[text.isna(), ["file", column]].to_numpy():
            if file not in kept:
                findings.left_out[file] = f"{name} is {cell}, which `map` leaves out"
        table = table.with_column(column, text.fillna(""), table.headers[column])
        table = table.keeping(text.notna())
        if all(re.fullmatch(r"-?[\d.]*", value or "") for value in values.values()):
            rated = any(value for value in values.values())  # classes set at fixed ratings
            table = replace(table, coded=table.coded - {column}) if rated else table
    return table


def _choices(table: Table) -> str:
    headers = [text for column, text in table.headers.items() if column != FOUND]
    return f"Its columns are: {listing(headers, most=50)}."
