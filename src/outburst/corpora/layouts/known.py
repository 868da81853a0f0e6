"""The published corpora that are recognised from their folders. Each is a file in `known/`."""

import posixpath
import re
from functools import cache
from pathlib import Path

import pandas as pd
from pydantic import Field
from ruamel.yaml import YAML

from outburst.corpora.findings import Findings
from outburst.corpora.source import Reading, Source
from outburst.corpora.tables.table import Table, read_table, read_text

MOST = 0.8
"""The share of a folder's audio that must be named as a corpus names it."""


class Known(Reading):
    """A description, and how to recognise its corpus."""

    files: str
    """A regular expression for the end of each audio file's path, without the suffix."""
    prefer: tuple[str, ...] = ()
    """Where the audio comes in several formats, the folders that hold one each, best first."""
    tables: dict[str, dict[str, str]] = Field(default_factory=dict)
    """Patterns of its manifests, each with the columns that all its rows get."""
    lines: str | None = None
    """A regular expression for a row, where the manifests are no tables."""

    def among(self, files: list[str]) -> tuple[list[str], list[str]]:
        """The audio in the folder that this corpus uses, and that which is named as its own."""
        inside = ([file for file in files if f"/{name}/" in f"/{file}"] for name in self.prefer)
        files = next(filter(None, inside), files)
        form = re.compile(rf"(?:^|/)(?:{self.files})\.\w+$")
        return files, [file for file in files if form.search(file)]


@cache
def known_corpora() -> list[Known]:
    files = sorted(Path(__file__).with_suffix("").glob("*.yaml"))
    return [Known(**each) for file in files for each in YAML(typ="safe").load_all(file)]


def recognise(files: list[str]) -> list[Known]:
    """The corpora whose audio is named like `files`."""
    found = ((known, *known.among(files)) for known in known_corpora())
    return [known for known, all_, own in found if own and len(own) >= MOST * len(all_)]


def read_known(
    folder: Path, files: list[str], source: Source, findings: Findings
) -> tuple[str, Table, Source] | None:
    # A corpus's own folder may be part of its names.
    whole = {posixpath.join(folder.name, file): file for file in files}
    for known in recognise(list(whole)):
        listed, own = known.among(list(whole))
        if known.tables:
            if not (tables := _manifests(folder, known, findings)):
                continue
            table = Table.stacked(str(known.name), tables)
        else:
            strays = (whole[file] for file in set(listed) - set(own))
            findings.left_out |= dict.fromkeys(strays, f"not named as {known.name} names its files")
            table = Table.of_files(str(known.name), [whole[file] for file in own])
        audio = known.audio if known.tables else None
        return str(known.name), table, source.over(known).model_copy(update={"audio": audio})
    return None


def _manifests(folder: Path, known: Known, findings: Findings) -> list[Table]:
    tables = []
    for pattern, columns in known.tables.items():
        for file in sorted(folder.glob(pattern)):
            name = file.relative_to(folder).as_posix()
            if known.lines:
                rows = re.finditer(known.lines, read_text(file, name, findings), re.MULTILINE)
                cells = pd.DataFrame([row.groupdict() for row in rows], dtype="str")
                places = pd.Series(f"{name}: ", cells.index, "str")
                table = Table(name, cells, {column: column for column in cells}, places)
            else:
                table = read_table(file, name, (), findings)
            for column, text in columns.items():
                table = table.with_column(column, text)
            tables.append(table)
    return tables
