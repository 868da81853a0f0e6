"""Segments as annotation tools want them: in uniquely named tiers, none overlapping in a tier."""

import re
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import pandas as pd

_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Segment(NamedTuple):
    """A segment of the user's own file, in seconds. `channel` counts from 0."""

    tier: str
    start: float
    end: float
    text: str
    channel: int | None = None


class Span(NamedTuple):
    """A labelled stretch in whole milliseconds, which is all that ELAN can hold."""

    start: int
    end: int
    label: str


@dataclass(frozen=True)
class Tier:
    name: str
    spans: list[Span]
    voice: str | None = None


def printable(text: str) -> str:
    r"""`text` without the characters that XML or UTF-8 cannot hold.

    >>> printable("a\x00b\r\nc") == "a\ufffdb\nc"
    True
    """
    return _NOT_TEXT.sub("\ufffd", re.sub("\r\n?", "\n", text))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def stack(tier: pd.DataFrame) -> list[dict[int, Span]]:
    """The rows of one tier, by index, in as few levels as keep overlapping ones apart.

    >>> tier = pd.DataFrame({"start": [0, 1, 2], "end": [2, 3, 4], "label": "joy"})
    >>> [list(level) for level in stack(tier)]
    [[0, 2], [1]]
    """
    levels: list[dict[int, Span]] = []
    ends: list[int] = []
    ordered = tier.sort_values(["start", "end"])[["start", "end", "label"]]
    for row, start, end, label in ordered.fillna({"label": ""}).itertuples():
        first = max(0, round(start * 1000))
        span = Span(first, max(first + 1, round(end * 1000)), printable(label))
        level = next((level for level, last in enumerate(ends) if last <= first), len(ends))
        if level == len(ends):
            levels.append({})
            ends.append(0)
        levels[level][row] = span
        ends[level] = span.end
    return levels


def flat_tiers(table: pd.DataFrame) -> list[Tier]:
    """The tiers of a timeline. What would overlap in `talk` moves to `talk (2)`, and so on."""
    table = table.reset_index(drop=True)
    groups = [
        (one_line(str(name)) or "segments", rows)
        for name, rows in table.groupby("tier", sort=False)
    ]
    given = {name for name, _ in groups}
    tiers: dict[str, Tier] = {}
    for name, rows in groups:
        voices = rows["voice"].dropna().unique()
        voice = one_line(voices[0]) if len(voices) == 1 else None
        for level in stack(rows):
            spares = (f"{name} ({number})" for number in count(2))
            free = name
            while free in tiers or (free != name and free in given):
                free = next(spares)
            tiers[free] = Tier(free, list(level.values()), voice or None)
    # Praat cannot hold a TextGrid without a tier.
    return list(tiers.values()) or [Tier("segments", [])]
