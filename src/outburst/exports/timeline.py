"""A recording's timeline, and its file in the format that the file's name asks for."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from outburst.base.files import write_whole
from outburst.exports import tables
from outburst.exports.audacity import audacity_text
from outburst.exports.elan import elan_text
from outburst.exports.overwriting import check_replaceable, write_remembered
from outburst.exports.page import render_page
from outburst.exports.suffixes import choose_suffix
from outburst.exports.textgrid import textgrid_text

_EDITED_BY_HAND = (".TextGrid", ".eaf", ".txt")
SUFFIXES = (*tables.SUFFIXES, *_EDITED_BY_HAND, ".html")


@dataclass(frozen=True)
class Timeline:
    """What was found in the file `audio`, which is `seconds` long."""

    table: pd.DataFrame
    """Tier, start, end, label, voice and channel, then details, which annotation files omit."""
    audio: Path
    seconds: float
    curves: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Voice, attribute, time and value, with no rows in pauses."""
    channels: tuple[int | None, ...] = (None,)
    """Those that were followed. None is the mean of all."""
    models: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences that a reader must see."""
    silent: bool = False


def check_timeline_path(path: Path, *, force: bool = False) -> None:
    """Refuse a file that `write_timeline` would refuse, before the recording is scored."""
    if choose_suffix(path, SUFFIXES, kind="timeline") in _EDITED_BY_HAND and not force:
        check_replaceable(path)


def write_timeline(timeline: Timeline, path: Path, *, force: bool = False) -> None:
    """Write `timeline`. Only with `force` does it replace annotations that a person made."""
    check_timeline_path(path, force=force)
    table = timeline.table
    match choose_suffix(path, SUFFIXES, kind="timeline"):
        case ".TextGrid":
            write_remembered(path, textgrid_text(table, seconds=timeline.seconds))
        case ".eaf":
            write_remembered(path, elan_text(table, audio=timeline.audio, folder=path.parent))
        case ".txt":
            write_remembered(path, audacity_text(table))
        case ".html":
            write_whole(path, render_page(timeline))
        case _:
            tables.write_table(table, path)
