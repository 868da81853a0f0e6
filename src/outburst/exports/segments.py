"""The user's own segments, from an annotation tool or a diariser."""

import math
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.exports.audacity import read_audacity
from outburst.exports.elan import read_elan
from outburst.exports.rttm import read_rttm
from outburst.exports.suffixes import choose_suffix
from outburst.exports.textgrid import read_textgrid
from outburst.exports.tiers import Segment
from outburst.exports.whisperx import read_whisperx

_WANTED = {
    ".TextGrid": "intervals with text",
    ".eaf": "time-aligned annotations",
    ".rttm": "SPEAKER lines with a duration",
    ".txt": "labels that span some time",
    ".json": "segments",
}


def read_segments(path: Path, *, recording: str, tiers: Sequence[str] = ()) -> pd.DataFrame:
    """Columns tier, start, end, text and channel, by tier in the file's order and then by time.

    `recording` is the stem of the audio file. `tiers` picks some; by default all are read.
    """
    suffix = choose_suffix(path, _WANTED, kind="annotation")
    if not path.exists():
        raise OutburstError(f"{path} does not exist. Check the path and its letter case.")
    segments = [
        segment for segment in _read(path, suffix, recording) if segment.start != segment.end
    ]
    if not segments:
        raise OutburstError(
            f"{path} has no {_WANTED[suffix]}. Mark the segments in it, or choose another file."
        )
    order = {name: at for at, name in enumerate(dict.fromkeys(s.tier for s in segments))}
    if unknown := [name for name in tiers if name not in order]:
        raise OutburstError(
            f"{path} has no {_WANTED[suffix]} in tier {listing(map(repr, unknown))}. "
            f"Choose among {listing(map(repr, order), most=50)}."
        )
    chosen = [segment for segment in segments if not tiers or segment.tier in tiers]
    for tier, start, end, *_ in chosen:
        if not 0 <= start < end < math.inf:
            raise OutburstError(
                f"{path} has a segment from {start:g} s to {end:g} s in tier {tier!r}. "
                "Correct it: it must start at 0 s or later, and end after its start."
            )
    chosen.sort(key=lambda segment: (order[segment.tier], segment.start, segment.end))
    return pd.DataFrame(chosen).astype({"channel": "Int64"})


def _read(path: Path, suffix: str, recording: str) -> list[Segment]:
    try:
        if suffix == ".json":
            return read_whisperx(path)
        if suffix in (".TextGrid", ".txt"):
            return list((read_audacity if suffix == ".txt" else read_textgrid)(path))
        return (read_elan if suffix == ".eaf" else read_rttm)(path, recording=recording)
    except OSError as error:
        raise OutburstError(
            f"{path} cannot be read ({error.strerror}). Check its permissions, or copy it again."
        ) from None
