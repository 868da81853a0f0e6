"""RTTM, the format in which diarisation tools say who speaks when."""

import re
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

from outburst.base.errors import OutburstError, listing
from outburst.exports.tiers import Segment

_FORM = "SPEAKER <recording> <channel> <start> <duration> <NA> <NA> <speaker> <NA> <NA>"
_OTHER_TYPES = frozenset(
    "SEGMENT NOSCORE NO_RT_METADATA LEXEME NON-LEX NON-SPEECH FILLER EDIT IP SU CB A/P "
    "SPKR-INFO".split()
)
_SECONDS = re.compile(r"(\+|-(?=[0.]+$))?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_NAMED_CHANNELS = {"<NA>": None, "NA": None, "A": 1, "B": 2}


def read_rttm(path: Path, *, recording: str) -> list[Segment]:
    """The turns of `recording`, a tier a speaker. A file of one recording may use any id."""
    recordings: dict[str, list[Segment]] = {}
    for where, fields in _speaker_lines(path):
        recordings.setdefault(normalize("NFC", fields[1]), []).append(_turn(where, fields))
    turns = recordings.get(normalize("NFC", recording), [])
    if len(recordings) == 1:
        (turns,) = recordings.values()
    elif recordings and not turns:
        raise OutburstError(
            f"{path} holds several recordings ({listing(recordings)}), and none is {recording!r}. "
            "Name the audio file after its recording, or keep only that recording's lines."
        )
    # The format counts channels from 1, but Kaldi's tools count from 0.
    first = 0 if any(turn.channel == 0 for turn in turns) else 1
    return [t if t.channel is None else t._replace(channel=t.channel - first) for t in turns]


def _speaker_lines(path: Path) -> Iterator[tuple[str, list[str]]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise OutburstError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    for number, line in enumerate(text.split("\n"), 1):
        fields = line.partition(";;")[0].split()
        if not fields or fields[0].startswith("#") or fields[0].upper() in _OTHER_TYPES:
            continue
        where = f"{path}, line {number},"
        if fields[0].upper() != "SPEAKER":
            raise OutburstError(
                f"{where} starts with {fields[0][:40]!r}, which is not RTTM. "
                f"Remove it, or write it with spaces between the fields: {_FORM}"
            )
        # The last field came with a later edition of the format.
        if len(fields) not in (9, 10):
            raise OutburstError(
                f"{where} has {len(fields)} fields, not 10. "
                f"Write it with no spaces inside a name: {_FORM}"
            )
        yield where, fields


def _turn(where: str, fields: list[str]) -> Segment:
    channel, start, duration = fields[2:5]
    if not re.fullmatch("[0-9]{1,3}", channel) and channel.upper() not in _NAMED_CHANNELS:
        raise OutburstError(f"{where} has channel {channel[:40]!r}. Write a number from 1.")
    for name, value in (("start", start), ("duration", duration)):
        if not _SECONDS.fullmatch(value):
            raise OutburstError(
                f"{where} has {name} {value[:40]!r}. Write seconds from 0 up, such as 12.5."
            )
    number = int(channel) if channel.isdigit() else _NAMED_CHANNELS[channel.upper()]
    # Rounding keeps a turn from overlapping the next by a float's last digit.
    end = round(float(start) + float(duration), 9)
    return Segment(normalize("NFC", fields[7]), float(start), end, "", number)
