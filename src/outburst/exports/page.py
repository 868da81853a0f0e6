"""A timeline as one offline web page that plays its recording."""

import base64
import io
import re
import tempfile
from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np
import pandas as pd

from outburst.audio.decode import stream, to_mono
from outburst.exports.sound import MEDIA_TYPE, write_mp3
from outburst.exports.tiers import printable, stack
from outburst.exports.waveform import PEAKS_A_SECOND, Waveform

if TYPE_CHECKING:
    from outburst.exports.timeline import Timeline

_PIECE_BYTES = 2**18
_NOT_DETAILS = ("tier", "start", "end", "label", "channel", "attribute")
_NOTES = {
    "unfamiliar": "unfamiliar: unlike the sounds that the model learnt from, so its answer is "
    "unreliable"
}


def render_page(timeline: Timeline) -> memoryview:
    """The page's bytes. Nothing else that is large is held: the MP3 waits on disk."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("outburst.exports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    channels, page = timeline.channels, io.BytesIO()
    waveform = Waveform(len(channels))
    with tempfile.TemporaryFile() as mp3:
        # Only what was followed, as the page is passed on with its sound.
        heard = (
            np.stack([to_mono(block, c) for c in channels]) for block in stream(timeline.audio)
        )
        heard = (b if len(b) < 3 else b.mean(axis=0)[None] for b in waveform.follow(heard))
        write_mp3(heard, mp3, 2 if len(channels) == 2 else 1)
        mp3.seek(0)
        data = {
            "seconds": float(timeline.seconds),
            "mediaType": MEDIA_TYPE,
            "peaksASecond": PEAKS_A_SECOND,
            "peaks": [base64.b64encode(row).decode() for row in waveform.heights()],
            "tiers": _tiers(timeline.table.reset_index(drop=True)),
            "curves": _curves(timeline.curves),
        }
        notes = [*(["This recording is silent."] if timeline.silent else []), *timeline.notes]
        if (timeline.table.label == "unfamiliar").any():
            notes.append(f"A grey segment is {_NOTES['unfamiliar']}.")
        about = {"name": printable(timeline.audio.name), "notes": list(map(printable, notes))}
        about["models"] = printable(", ".join(timeline.models))
        pieces = iter(lambda: base64.b64encode(mp3.read(_PIECE_BYTES)).decode(), "")
        template = templates.get_template("timeline.html")
        for text in template.generate(**about, timeline=data, sound=pieces):
            page.write(text.encode())
    return page.getbuffer()


def _tiers(table: pd.DataFrame) -> list[dict[str, object]]:
    records = table.to_dict("records")
    return [
        {
            "name": printable(str(name)),
            "levels": [
                [[*span, _kind(records[row]), _facts(records[row])] for row, span in level.items()]
                for level in stack(rows)
            ],
        }
        for name, rows in table.groupby("tier", sort=False)
    ]


def _kind(row: dict[Any, Any]) -> str:
    """What the legend calls a segment: its classes, or else what it is. Ratings are curves."""
    if row.get("note") == row["label"]:
        return printable(row["label"])
    guesses = [value for name, value in row.items() if str(name).endswith("_pred")]
    if classes := [guess for guess in guesses if isinstance(guess, str)]:
        return printable(", ".join(classes))
    if isinstance(attribute := row.get("attribute"), str):
        return printable(f"{attribute} {row['label']}")
    return printable(
        kind if isinstance(kind := row.get("kind"), str) and kind else _text(row["label"])
    )


def _facts(row: dict[Any, Any]) -> list[tuple[str, str]]:
    facts, classes = {}, dict[str, dict[str, float]]()
    for name, value in row.items():
        if name in _NOT_DETAILS or pd.isna(value) or value == "":
            continue
        if (fit := re.fullmatch("(.+?)_p_(.+)", str(name))) and f"{fit[1]}_pred" in row:
            classes.setdefault(fit[1], {})[fit[2]] = value
        else:
            text = _NOTES.get(value, value) if name == "note" else value
            facts[str(name).removesuffix("_pred")] = _text(text)
    for target, chances in classes.items():
        likeliest = sorted(chances, key=chances.__getitem__, reverse=True)[:3]
        facts[target] = printable(", ".join(f"{name} {chances[name]:.0%}" for name in likeliest))
    return list(facts.items())


def _curves(points: pd.DataFrame) -> list[dict[str, object]]:
    if points.empty:
        return []
    values = points.value.astype(float)
    ranges = values.groupby(points.attribute.to_numpy()).agg(["min", "max"])
    curves = []
    for (voice, attribute), own in points.groupby(["voice", "attribute"], sort=False):
        least, most = ranges.loc[attribute].tolist()
        ends = [-1, 1] if -1 <= least and most <= 1 else [least, max(most, least + 1e-3)]
        curve = own[["time", "value"]].to_numpy(float).round(3).tolist()
        curves.append(
            {"name": printable(f"{voice} {attribute}".strip()), "ends": ends, "points": curve}
        )
    return curves


def _text(value: object) -> str:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else f"{value:.2f}"
    return printable(str(value))
