"""Which rows must stay on one side of a split, and whether a given split keeps them so."""

import numpy as np
import pandas as pd

from outburst.base.errors import listing
from outburst.corpora.draft import item_names
from outburst.corpora.findings import Findings

FEWEST_GROUPS = 3
"""One each to train, to validate and to test on."""


def link_groups(rows: pd.DataFrame, findings: Findings) -> pd.Series:
    """The name of each row's group: all that a speaker, session, file or sound links it to."""
    rows = _within_corpora(rows)
    # Any two clips of no known speaker may be one person's, unless nobody's are known.
    unknown = (rows.speaker == "") & (rows.session == "")
    if is_named(rows):
        rows = rows.assign(speaker=rows.speaker.mask(unknown, rows.corpus + " unknown"))
    component = _components(rows, ["speaker", "session", "sound", "path"])
    names = "file " + rows.path
    if len(set(component)) < FEWEST_GROUPS and rows.track.isna().all():
        apart = _components(rows, ["speaker", "session", "sound"])
        if len(set(apart)) > len(set(component)):
            component = apart
            names = names + " at " + rows.start.fillna(0).astype("str")
            names = names + " to " + rows.end.astype("str").fillna("its end")
            findings.note(
                "The corpus has too few files to keep each on one side of a split, so parts of "
                "one file are on both sides. Scores may be too kind."
            )
    # A session or a speaker is the name that best survives a change to the clips.
    ranked = "3" + names
    for rank, column in (("2", "speaker"), ("1", "session")):
        ranked = ranked.mask(rows[column] != "", f"{rank}{column} " + rows[column].str.casefold())
    codes, sorted_names = pd.factorize(ranked, sort=True)
    least = pd.Series(codes).groupby(component).transform("min")
    return pd.Series(sorted_names[least], rows.index).str[1:]


def is_named(rows: pd.DataFrame) -> bool:
    """Whether most rows of each corpus name a speaker or a session."""
    named = (rows.speaker != "") | (rows.session != "")
    return bool((named.groupby(rows.corpus).mean() >= 0.5).all())


def _within_corpora(rows: pd.DataFrame) -> pd.DataFrame:
    """The same name in two corpora is two people, or two files."""
    prefix = (rows.corpus + "/").where(rows.corpus != "", "")
    names = {c: (prefix + rows[c]).where(rows[c] != "", "") for c in ("speaker", "session", "path")}
    return rows.assign(**names)


def check_leaks(rows: pd.DataFrame, column: str, findings: Findings) -> None:
    """Report whatever is on two sides of the given `split` or `fold`."""
    rows = _within_corpora(rows[rows[column] != ""])
    conversations = rows.path.isin(rows.path[rows.track.notna()])
    links = {
        "Speaker": rows.speaker,
        "Session": rows.session,
        "Identical audio": rows.sound,
        "Conversation": rows.path.where(conversations, ""),
    }
    for kind, link in links.items():
        leaks = (link != "") & (rows[column].groupby(link).transform("nunique") > 1)
        shown = rows.assign(link=link)[leaks].drop_duplicates(["link", column])
        sides: dict[str, list[str]] = {}
        for name, side, place, item in zip(
            shown.link, shown[column], shown.place, item_names(shown), strict=True
        ):
            sides.setdefault(name, []).append(f"{side!r} ({place}{item})")
        for name, places in sides.items():
            who = kind if kind == "Identical audio" else f"{kind} {name!r}"
            findings.problem(
                f"{kind} on both sides of a split",
                f"{who} is in {column} {' and '.join(places)}. Keep to one side, or set "
                "split.folds to cross-validate instead. --allow-leaks (split.allow_leaks) keeps "
                "this split, and marks its scores.",
            )
    cut = rows.path[rows[column].groupby(rows.path).transform("nunique") > 1]
    if len(cut):
        findings.note(f"The given {column} puts parts of {listing(cut.unique())} on both sides.")


def find_duplicates(rows: pd.DataFrame) -> list[list[str]]:
    repeated = rows[rows.sound.duplicated(keep=False)]
    sets: dict[str, list[str]] = {}
    for sound, name in zip(repeated.sound, item_names(repeated), strict=True):
        sets.setdefault(sound, []).append(name)
    return list(sets.values())


def _components(rows: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """For each row, the position of one row that stands for all that `columns` link it to."""
    parent = list(range(len(rows)))

    def root(row: int) -> int:
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    for column in columns:
        first: dict[str, int] = {}
        for row, value in enumerate(rows[column].tolist()):
            if value and first.setdefault(value, row) != row:
                parent[root(row)] = root(first[value])
    return np.array([root(row) for row in range(len(rows))], dtype=int)
