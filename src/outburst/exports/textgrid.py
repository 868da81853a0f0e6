"""Praat's TextGrid files."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from praatio.utilities.textgrid_io import getTextgridAsStr

from outburst.base.errors import OutburstError
from outburst.corpora.findings import Findings
from outburst.corpora.tables.table import read_text
from outburst.exports.tiers import Segment, flat_tiers

_SAVE_AGAIN = 'Open it in Praat and choose "Save as text file".'
# Praat reads only the texts and numbers, in order. All else is a comment to it.
_TOKEN = re.compile(r'"((?:[^"]|"")*)"|\[.*?\]|!.*|(?<![\w.])([-+]?\.?\d[\d.]*(?:[eE][-+]?\d+)?)')


def read_textgrid(path: Path) -> Iterator[Segment]:
    """The intervals that have text."""
    found = _TOKEN.finditer(read_text(path, str(path), Findings()).replace("\r\n", "\n"))
    tokens = (token for token in found if token.lastindex)

    def text() -> str:
        return next(tokens)[1].replace('""', '"')

    def number() -> float:
        return float(next(tokens)[2])

    name = None
    try:
        if not text().startswith("ooTextFile") or text() != "TextGrid":
            raise ValueError
        start, _, tiers = number(), number(), int(number())
        if start < 0:
            raise OutburstError(
                f"{path} starts at {start:g} s, but a recording starts at 0 s. "
                'Use "Shift times to..." in Praat, and save it again.'
            )
        for _ in range(tiers):
            kind, name, _, _, count = text(), text(), number(), number(), int(number())
            for _ in range(count):
                if kind != "IntervalTier":
                    number(), text()
                elif (interval := Segment(name, number(), number(), text().strip())).text:
                    yield interval
    except (StopIteration, ValueError, TypeError, AttributeError) as error:
        if name is not None and isinstance(error, StopIteration):
            cause = f"is cut short: tier {name!r} lacks its end. Copy it again."
            raise OutburstError(f"{path} {cause}") from None
        raise OutburstError(f"{path} is not a whole TextGrid. {_SAVE_AGAIN}") from None


def textgrid_text(table: pd.DataFrame, *, seconds: float) -> str:
    """A timeline in the long form, with empty intervals between the segments."""
    tiers = flat_tiers(table)
    end = max([seconds, 0.001, *(tier.spans[-1].end / 1000 for tier in tiers if tier.spans)])
    extent = {"xmin": 0, "xmax": end}
    described = [
        {
            "class": "IntervalTier",
            "name": tier.name,
            "entries": [(span.start / 1000, span.end / 1000, span.label) for span in tier.spans],
            **extent,
        }
        for tier in tiers
    ]
    grid = {"tiers": described, **extent}
    return getTextgridAsStr(grid, "long_textgrid", includeBlankSpaces=True)
