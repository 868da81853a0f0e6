"""Telling from a path which layout a corpus has, and listing it as one table."""

from pathlib import Path

from outburst.base.errors import OutburstError
from outburst.corpora.findings import Findings
from outburst.corpora.layouts import audformat, emobox, folders
from outburst.corpora.layouts.known import read_known
from outburst.corpora.source import Source
from outburst.corpora.tables.described import describe_table, header_keys
from outburst.corpora.tables.paths import audio_files
from outburst.corpora.tables.table import SUFFIXES, Table, read_table


def find_manifest(path: Path, stem: str) -> Path | None:
    """`path` itself, or the table in it that is named `stem`."""
    candidates = (path, *(path / f"{stem}{suffix}" for suffix in SUFFIXES if suffix != ".txt"))
    return next((file for file in candidates if file.is_file()), None)


def read_listing(
    path: Path, stem: str, source: Source, findings: Findings
) -> tuple[str, Table, Source]:
    """The layout's name, its described table, and `source` with what the layout adds to it."""
    if file := find_manifest(path, stem):
        table = read_table(file, file.name, header_keys(source), findings)
        return "", describe_table(table, file.parent, source, findings), source
    for read in (audformat.read_audformat, emobox.read_emobox, folders.read_hub_folder):
        if found := read(path, source, findings):
            break
    else:
        files = audio_files(path, source.audio or "")
        found = None if source.pattern else read_known(path, files, source, findings)
        if not found:
            return folders.read_folders(path, files, source, findings)
    layout, table, source = found
    return layout, describe_table(table, path, source, findings), source


def refuse_description(layout: str, source: Source) -> None:
    """For a layout that is no single table."""
    if source.among_others:
        return
    if given := [
        key for key in ("audio", "pattern", "join", "columns", "map") if vars(source)[key]
    ]:
        raise OutburstError(f"{layout} is read as it is published. Remove `{given[0]}`.")
