"""The target columns of a clips table: which they are, and whether numbers or classes."""

from collections.abc import Collection

import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.corpora.findings import Findings
from outburst.corpora.source import Source
from outburst.corpora.tables.cells import is_missing, looks_numeric, names, numbers
from outburst.corpora.tables.spelling import canonical
from outburst.corpora.tables.table import Table

MAX_TARGETS = 500
MAX_CLASSES = 1000


def refuse_many_targets(targets: Collection[str], name: str) -> None:
    if len(targets) > MAX_TARGETS:
        raise OutburstError(
            f"{name} has over {MAX_TARGETS} targets, the limit. Choose with --targets."
        )


def choose_targets(table: Table, free: list[str], source: Source, findings: Findings) -> list[str]:
    """The targets as outputs spell them. `free` are the columns with no other meaning."""
    columns = listing((table.headers[column] for column in free), most=50) or "none"
    if source.targets:
        targets = [name for name in source.targets if canonical(name) in table]
        findings.each(
            "Targets",
            (
                f"{table.name} has no column {name!r}. The columns to choose from are: {columns}."
                for name in source.targets
                if name not in targets
            ),
        )
    elif len(free) == 1 or (free and all(looks_numeric(table.cells[name]) for name in free)):
        targets = [table.headers[column] for column in free]
    else:
        targets = []
        findings.problem(
            "Targets",
            f"Say with --targets which columns of {table.name} to predict. "
            f"The columns to choose from are: {columns}.",
        )
    refuse_many_targets(targets, table.name)
    return targets


def read_target(table: Table, target: str, source: Source, findings: Findings) -> pd.Series:
    """One target's floats or class names, missing where unrated."""
    column = canonical(target)
    text = table.cells[column]
    numeric = looks_numeric(text)
    if column not in map(canonical, source.classes) and (numeric or is_missing(text).all()):
        hint = f" If {target} holds classes, list it under the setting `classes`."
        return numbers(table, column, findings, hint=hint)
    # `NA` is a class among words, and a missing value among numbers.
    classes = names(text).mask(is_missing(text) if numeric else text == "")
    if classes.nunique() > MAX_CLASSES:
        raise OutburstError(
            f"{target} in {table.name} has {classes.nunique():,} classes; the limit is "
            f"{MAX_CLASSES}. Check that it is the column to predict."
        )
    distinct = pd.Series(sorted(classes.dropna().unique()), dtype="str")
    alike = distinct[distinct.map(canonical).str.strip(".,;:!?'\" ").duplicated(keep=False)]
    if len(alike):
        findings.note(
            f"Classes of {target} differ only in punctuation, and are kept apart: "
            f"{listing(map(repr, alike))}. If they are one, spell them alike."
        )
    return classes


def name_single_target(source: Source, default: str) -> str:
    """The name of the target in a layout that has only one."""
    if len(source.targets) > 1:
        raise OutburstError(
            f"This corpus has the one target {default!r}, not {listing(source.targets)}. "
            "Leave --targets out."
        )
    return source.targets[0] if source.targets else default
