"""The target columns of a clips table: which they are, and whether numbers or classes."""

import re
from collections.abc import Collection

import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.corpora.findings import Findings
from outburst.corpora.source import Source
from outburst.corpora.tables.cells import is_missing, looks_numeric, names, numbers
from outburst.corpora.tables.headers import meaning_of
from outburst.corpora.tables.spelling import canonical
from outburst.corpora.tables.table import Table

MAX_TARGETS = 500
MAX_CLASSES = 1000
_USUAL = ("emotion", "label", "arousal", "valence", "dominance")
_CLASSES = r"(emotion|emo|class|label|category|cat|kind|type|code|target|mood|expression)s?"


def sounds_like_classes(header: str) -> bool:
    """
    >>> [sounds_like_classes(name) for name in ("EmoClass", "emotion_id", "emotion_intensity")]
    [True, True, False]
    """
    letters = re.sub(r"[\W_]", "", header.lower())
    return bool(re.fullmatch(f".*{_CLASSES}(id|idx|index|no|num|number)?", letters))


def refuse_many_targets(targets: Collection[str], name: str) -> None:
    if len(targets) > MAX_TARGETS:
        raise OutburstError(
            f"{name} has over {MAX_TARGETS} targets, the limit. Choose with --targets."
        )


def choose_targets(table: Table, free: list[str], source: Source, findings: Findings) -> list[str]:
    """The targets as outputs spell them. `free` are the columns with no other meaning."""
    free = [column for column in free if not meaning_of(column)]
    columns = listing((table.headers[column] for column in free), most=50) or "none"
    named = {*_USUAL, *map(canonical, source.scale)} if source.describes_columns else set()
    if source.targets:
        targets = [name for name in source.targets if canonical(name) in free]
        for name in (name for name in source.targets if name not in targets):
            if meaning := meaning_of(name):
                findings.problem(
                    "Targets",
                    f"{name!r} means the {meaning}, and is no target. To predict it all the same, "
                    "give it another name with `columns`.",
                )
            elif not (source.among_others and targets):
                findings.problem(
                    "Targets",
                    f"{table.name} has no column {name!r}. The columns to choose from are: "
                    f"{columns}.",
                )
    elif named.intersection(free):
        targets = [table.headers[column] for column in free if column in named]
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
    stated = column in table.coded or column in map(canonical, source.classes)
    if not stated and (looks_numeric(text) or is_missing(text).all()):
        hint = f" If {target} holds classes, list it under the setting `classes`."
        values = numbers(table, column, findings, hint=hint)
        if sounds_like_classes(target) and not source.scale_of(target):
            _refuse_codes(values.dropna(), target, findings)
        return values
    meant = [name for name in source.map_of(column).values() if name]
    classes = names(text).mask(is_missing(text) & ~text.isin(meant))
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
    mixed = _several_in_one(distinct.tolist(), meant)
    findings.each(
        "Cells with several classes",
        (
            f"{cell}, but a clip has one class. Keep one, or say what it means with `map`."
            for cell in table.quote(column, classes.isin(mixed))
        ),
    )
    return classes


def _refuse_codes(values: pd.Series, target: str, findings: Findings) -> None:
    if len(values) and (values % 1 == 0).all():
        findings.problem(
            "Targets",
            f"{target} holds whole numbers from {values.min():g} to {values.max():g}, which may "
            f"be codes of classes. If so, pass --classes {target} (the setting `classes`). If "
            "they are ratings, give their `scale`, or rename the column.",
        )


def _several_in_one(classes: list[str], meant: list[str]) -> list[str]:
    """
    >>> _several_in_one(["gasp", "sob", "gasp; sob", "['sob', 'yell']", "hum/moan"], [])
    ['gasp; sob', "['sob', 'yell']"]
    """
    known = set(map(canonical, classes))
    found = []
    for name in (name for name in classes if name not in meant):
        parts = [part.strip(" '\"[]()") for part in re.split(r"[;,|/+&]| and ", canonical(name))]
        if len(parts := list(filter(None, parts))) > 1 and known.intersection(parts):
            found.append(name)
    return found
