"""WhisperX's transcripts, whose segments name their speaker."""

import json
from pathlib import Path

from outburst.base.errors import OutburstError
from outburst.exports.tiers import Segment


def read_whisperx(path: Path) -> list[Segment]:
    try:
        return [
            Segment(
                str(each.get("speaker", "unknown speaker")),
                float(each["start"]),
                float(each["end"]),
                str(each.get("text", "")).strip(),
            )
            for each in json.loads(path.read_bytes())["segments"]
        ]
    except ValueError, LookupError, TypeError, AttributeError:
        raise OutburstError(
            f"{path} is no WhisperX transcript: it needs `segments`, each with `start` and `end`."
        ) from None
