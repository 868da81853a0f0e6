"""ELAN's annotation files."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree

import pandas as pd
from pympi import Elan

from outburst.base.errors import OutburstError
from outburst.exports.tiers import Segment, flat_tiers, printable

_MEDIA_TYPES = {".wav": "audio/x-wav", ".mp4": "video/mp4", ".mov": "video/quicktime"}


def read_elan(path: Path, *, recording: str) -> list[Segment]:
    """The annotations that have times of their own, with text or without."""
    try:
        document = ElementTree.parse(path).getroot()
        origin, slots = _origin(document, recording), document.iterfind("TIME_ORDER/TIME_SLOT")
        times = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in slots}
        segments = []
        for tier in document.iterfind("TIER"):
            notes = []
            for note in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION"):
                start, end = (times[note.get(f"TIME_SLOT_REF{n}")] for n in (1, 2))
                ends = (int(time) if time else None for time in (start, end))
                notes.append((next(ends), next(ends), note.findtext("ANNOTATION_VALUE", "")))
            segments += [
                Segment(
                    tier.attrib["TIER_ID"], (start + origin) / 1000, (end + origin) / 1000, text
                )
                for start, end, text in _timed(notes)
            ]
    except ElementTree.ParseError, KeyError, ValueError:
        raise OutburstError(
            f"{path} is not a whole ELAN file. Open it in ELAN and save it again."
        ) from None
    return segments


def elan_text(table: pd.DataFrame, *, audio: Path, folder: Path) -> str:
    """A timeline for a file in `folder`, linked to `audio`."""
    document = Elan.Eaf(author="Outburst")
    document.remove_tier("default")
    # pympi's own date is invalid in time zones that are off the hour.
    document.adocument["DATE"] = datetime.now(UTC).isoformat(timespec="seconds")
    document.header.update(MEDIA_FILE="", TIME_UNITS="milliseconds")
    audio = audio.parent.resolve() / audio.name
    # ELAN takes what follows "file:" as the path itself, so %20 would not find a space.
    document.add_linked_file(
        printable(unquote(audio.as_uri())),
        relpath=_relative_url(audio, folder.resolve()),
        mimetype=_MEDIA_TYPES.get(audio.suffix.lower(), "audio/*"),
    )
    for tier in flat_tiers(table):
        document.add_tier(tier.name, part=tier.voice)
        for span in tier.spans:
            document.add_annotation(tier.name, *span)
    # ELAN numbers new annotations on from this.
    document.properties = [("lastUsedAnnotationId", str(document.maxaid))]
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{Elan.to_string(document)}'


def _relative_url(audio: Path, folder: Path) -> str | None:
    if audio.drive != folder.drive:
        return None
    url = printable(Path(os.path.relpath(audio, folder)).as_posix())
    return url if url.startswith("../") else f"./{url}"


def _origin(document: ElementTree.Element, recording: str) -> int:
    """The millisecond of the recording at which ELAN's clock starts, if it was synchronised."""
    linked = [media.attrib for media in document.iterfind("HEADER/MEDIA_DESCRIPTOR")]
    named = [m for m in linked if PurePosixPath(m.get("MEDIA_URL", "")).stem == recording]
    return int((named or linked or [{}])[0].get("TIME_ORIGIN", 0))


def _timed(annotations: list[tuple[int | None, int | None, str]]) -> Iterator[tuple[int, int, str]]:
    """Annotations with both times. Those parted by a boundary without a time are joined.

    >>> list(_timed([(0, None, "oh"), (None, 900, "no"), (900, 950, "")]))
    [(0, 900, 'oh no'), (900, 950, '')]
    """
    first: int | None = None
    texts: list[str] = []
    for start, end, text in annotations:
        if start is not None:
            first, texts = start, []
        texts.append(text)
        if first is not None and end is not None:
            yield first, end, " ".join(texts).strip()
            first = None
