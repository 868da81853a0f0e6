"""A timeline as one offline web page that plays its recording."""

import base64
import io
import tempfile
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd

from outburst.audio.decode import stream, to_mono
from outburst.exports.sound import MEDIA_TYPE, write_mp3
from outburst.exports.tiers import printable, stack
from outburst.exports.waveform import PEAKS_A_SECOND, Waveform

_PIECE_BYTES = 2**18
_DRAWN = ["tier", "start", "end", "label"]


def render_page(table: pd.DataFrame, *, audio: Path, seconds: float) -> memoryview:
    """The page's bytes. Nothing else that is large is held: the MP3 waits on disk."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("outburst.exports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    waveform = Waveform()
    page = io.BytesIO()
    with tempfile.TemporaryFile() as mp3:
        write_mp3(waveform.follow(to_mono(block, None) for block in stream(audio)), mp3)
        mp3.seek(0)
        timeline = {
            "seconds": float(seconds),
            "mediaType": MEDIA_TYPE,
            "peaksASecond": PEAKS_A_SECOND,
            "peaks": base64.b64encode(waveform.heights()).decode(),
            **_segments(table.reset_index(drop=True)),
        }
        pieces = iter(lambda: base64.b64encode(mp3.read(_PIECE_BYTES)).decode(), "")
        template = templates.get_template("timeline.html")
        for text in template.generate(name=printable(audio.name), timeline=timeline, sound=pieces):
            page.write(text.encode())
    return page.getbuffer()


def _segments(table: pd.DataFrame) -> dict[str, object]:
    details = table.drop(columns=_DRAWN)
    facts = [[_fact(value) for value in row] for row in details.itertuples(index=False, name=None)]
    tiers = [
        {
            "name": printable(str(name)),
            "levels": [
                [[*span, facts[row]] for row, span in level.items()] for level in stack(rows)
            ],
        }
        for name, rows in table.groupby("tier", sort=False)
    ]
    return {"columns": [str(name) for name in details.columns], "tiers": tiers}


def _fact(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float | np.floating):
        return f"{value:.3f}".rstrip("0").rstrip(".")
    return printable(str(value))
