"""Praat's TextGrid files."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from praatio import textgrid
from praatio.utilities.errors import PraatioException, TextgridStateError
from praatio.utilities.textgrid_io import getTextgridAsStr

from outburst.base.errors import OutburstError
from outburst.exports.tiers import Segment, flat_tiers, one_line

_SAVE_AGAIN = 'Open it in Praat and choose "Save as text file".'
_ROUNDING_SECONDS = 0.05


def read_textgrid(path: Path) -> Iterator[Segment]:
    """The intervals that have text."""
    grid = _open(path)
    # praatio drops the minus sign of an interval's start.
    if grid.minTimestamp < 0:
        raise OutburstError(
            f"{path} starts at {grid.minTimestamp:g} s, but a recording starts at 0 s. "
            'Use "Shift times to..." in Praat, and save it again.'
        )
    for tier in grid.tiers:
        if not isinstance(tier, textgrid.IntervalTier):
            continue
        intervals = tier.entries
        # praatio ignores the stated counts, but a tier that spells out its pauses fills its time.
        has_pauses = any(not interval.label for interval in intervals)
        if has_pauses and intervals[-1].end < tier.maxTimestamp - _ROUNDING_SECONDS:
            raise OutburstError(
                f"{path} seems cut short: tier {tier.name!r} stops at {intervals[-1].end:g} s "
                f"of {tier.maxTimestamp:g} s. Copy it again, or save it again from Praat."
            )
        yield from (Segment(tier.name, start, end, text) for start, end, text in intervals if text)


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


def _open(path: Path) -> textgrid.Textgrid:
    try:
        return textgrid.openTextgrid(
            str(path),
            includeEmptyIntervals=True,
            reportingMode="silence",
            duplicateNamesMode="rename",
        )
    except UnicodeError:
        raise OutburstError(
            f"{path} is not UTF-8 or UTF-16 text. In Praat, choose UTF-8 in the text writing "
            'settings, then open it and choose "Save as text file".'
        ) from None
    except TextgridStateError as error:
        cause = one_line(str(error))[:200]
        raise OutburstError(f"{path} has faulty times ({cause}). Correct them.") from None
    except PraatioException, ValueError, LookupError, AttributeError, TypeError:
        raise OutburstError(f"{path} is not a whole TextGrid. {_SAVE_AGAIN}") from None
