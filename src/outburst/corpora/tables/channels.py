"""Which channel a row means. People count from 0 and from 1, so a number needs evidence."""

import re
from collections.abc import Iterable

import pandas as pd

from outburst.audio.decode import Part
from outburst.base.errors import OutburstError
from outburst.corpora.checks.survey import Survey
from outburst.corpora.findings import Findings

MIX = "mix"
_NUMBER = r"\d{1,3}(?:\.0)?"
_SIDES = {"left": 0, "l": 0, "right": 1, "r": 1}
_VALID = "left, right, a letter (A is the first channel) or mix"


def parse_channel(text: str | None, channels: int) -> int | None:
    """The channel, from 0, that `text` names in a file of `channels`; None for their mean.

    >>> parse_channel("right", 2), parse_channel("2", 2), parse_channel("mix", 2)
    (1, 1, None)
    """
    text = (text or "").strip().lower()
    channel = _index(text, _first_number([(text, channels)]))
    if channel is not None and channel >= channels:
        raise OutburstError(no_such_channel(text, channels))
    return channel


def no_such_channel(text: str, channels: int) -> str:
    return f"channel is {text!r}, but the file has {channels} channel{'s' * (channels != 1)}."


def resolve_channels(rows: pd.DataFrame, survey: Survey, findings: Findings) -> pd.Series:
    """The index (Int64) of each row's `channel`, missing for the mean of all."""
    numbered = rows[rows.channel.str.fullmatch(_NUMBER)]
    first: int | None = 0
    if not (numbered.channel.astype(float) == 0).any():
        heard = survey.hear({path: [Part(end=0.01)] for path in numbered.path})
        counts = {path: each.probes[0].channels for path, each in heard.items() if each.probes}
        pairs = zip(numbered.channel, numbered.path, strict=True)
        first = _first_number((text, counts[path]) for text, path in pairs if path in counts)
        first = first if counts else 1  # with no audio to go by, its absence is the problem
    indices: dict[str, int | None] = {}
    for text, places in rows.place.groupby(rows.channel):
        try:
            indices[text] = _index(text, first)
        except OutburstError as error:
            findings.each("Channels", (f"{place}{error}" for place in places))
    return rows.channel.map(indices).astype("Int64")


def _number(text: str) -> int | None:
    return int(float(text)) if re.fullmatch(_NUMBER, text) else None


def _first_number(column: Iterable[tuple[str, int]]) -> int | None:
    """The number of the first channel, from pairs of a cell and its file's count of channels."""
    pairs = [(number, count) for text, count in column if (number := _number(text)) is not None]
    if any(number == 0 for number, _ in pairs):
        return 0
    return 1 if any(number >= count for number, count in pairs) else None


def _index(text: str, first: int | None) -> int | None:
    if text in ("", MIX):
        return None
    if text in _SIDES:
        return _SIDES[text]
    if re.fullmatch("[a-z]", text):
        return ord(text) - ord("a")
    if (number := _number(text)) is None:
        raise OutburstError(f"channel is {text!r}. Write {_VALID}.")
    if first is None:
        raise OutburstError(
            f"channel is {text!r}, which is ambiguous: it may count from 0 or 1. Write {_VALID}."
        )
    return number - first
