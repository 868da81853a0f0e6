"""A timeline in the format that a file's name asks for."""

from pathlib import Path

import pandas as pd

from outburst.base.files import write_whole
from outburst.exports import tables
from outburst.exports.audacity import audacity_text
from outburst.exports.elan import elan_text
from outburst.exports.page import render_page
from outburst.exports.suffixes import choose_suffix
from outburst.exports.textgrid import textgrid_text

SUFFIXES = (*tables.SUFFIXES, ".TextGrid", ".eaf", ".txt", ".html")


def check_timeline_path(path: Path) -> None:
    """Refuse a name that `write_timeline` would refuse, before the recording is scored."""
    choose_suffix(path, SUFFIXES, kind="timeline")


def write_timeline(table: pd.DataFrame, path: Path, *, audio: Path, seconds: float) -> None:
    """Write the timeline of `audio`, which is `seconds` long.

    `table` has the columns tier, start, end, label, voice and channel, then any details.
    The details reach the tables and the page; the annotation formats hold only the label.
    """
    match choose_suffix(path, SUFFIXES, kind="timeline"):
        case ".TextGrid":
            write_whole(path, textgrid_text(table, seconds=seconds).encode())
        case ".eaf":
            write_whole(path, elan_text(table, audio=audio, folder=path.parent).encode())
        case ".txt":
            write_whole(path, audacity_text(table).encode())
        case ".html":
            write_whole(path, render_page(table, audio=audio, seconds=seconds))
        case _:
            tables.write_table(table, path)
