"""Charts for a paper, as PDF and PNG."""

import io
import textwrap
import warnings
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure

from outburst.base.files import write_whole
from outburst.base.progress import say
from outburst.reporting.charts import Bars, Chart, Grid, Plot

_INKS = {
    "blue": "#2563eb",
    "orange": "#ea580c",
    "grey": "#94a3b8",
    "green": "#059669",
    "purple": "#9333ea",
}
_STYLE: Any = {
    "text.parse_math": False,  # a name with two dollar signs stays text
    "pdf.fonttype": 42,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _INKS["grey"],
    "legend.frameon": False,
}


def save_chart(chart: Chart, stem: Path) -> None:
    families, lacking = _fonts_for(chart.model_dump_json())
    if lacking:
        say(
            f"No installed font has {''.join(sorted(lacking))[:20]}, so {stem.name}.pdf and .png "
            "show boxes there. Install one, such as Noto Sans for that script, and run again."
        )
    with matplotlib.rc_context(_STYLE | {"font.family": families}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure()
        axes = figure.add_subplot(title=textwrap.fill(chart.title, 80))
        draw: Any = {"plot": _plot, "bars": _bars, "grid": _grid}[chart.kind]
        figure.set_size_inches(draw(axes, chart))
        for kind in ("pdf", "png"):
            figure.savefig(content := io.BytesIO(), format=kind, dpi=200, bbox_inches="tight")
            write_whole(stem.with_name(f"{stem.name}.{kind}"), content.getbuffer())


def _fonts_for(text: str) -> tuple[list[str], set[str]]:
    """The families that between them have the text's characters, and those that none has."""
    families, lacking = [], {letter for letter in text if not letter.isascii()}
    for path in _font_files():
        if not lacking:
            break
        font = font_manager.get_font(path)
        if has := {letter for letter in lacking if font.get_char_index(ord(letter))}:
            font_manager.fontManager.addfont(path)
            families.append(font.family_name)
            lacking -= has
    return ["DejaVu Sans", *families], lacking


def _font_files() -> Any:
    yield font_manager.findfont("DejaVu Sans")
    # Not matplotlib's own list, which is never brought up to date.
    files = (file for file in font_manager.findSystemFonts() if "Emoji" not in file)
    yield from sorted(files, key=lambda file: ("Regular" not in file, file))


def _plot(axes: Any, chart: Plot) -> tuple[float, float]:
    axes.set(xlabel=chart.x, ylabel=chart.y)
    for series in chart.series:
        y, ink = np.array(series.y, float), _INKS[series.colour]
        style = {"marker": ".", "lw": 0, "alpha": 0.45, "mew": 0} if series.dots else {"lw": 1.2}
        axes.plot(series.x, y, color=ink, label=series.name or None, **style)
        if series.low:
            ends = (np.array(end, float) for end in (series.low, series.high))
            axes.fill_between(series.x, *ends, color=ink, alpha=0.15, lw=0)
    across = axes.get_xaxis_transform()
    for each in chart.spans:
        height, alpha = (1, 0.15) if each.signs is None else (0.08, 0.9)
        style = {"facecolor": _INKS[each.colour], "alpha": alpha, "label": each.name}
        axes.broken_barh(
            [(a, b - a) for a, b in each.spans], (0, height), transform=across, **style
        )
        for span, sign in zip(each.spans, each.signs or (), strict=False):
            axes.text(np.mean(span), 0.015, sign, transform=across, ha="center", size=6, color="w")
    if chart.spans or any(series.name for series in chart.series):
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return (9, 2.2) if chart.wide else (3.4, 3)


def _bars(axes: Any, chart: Bars) -> tuple[float, float]:
    places = range(len(chart.bars))
    axes.barh(places, [bar.value for bar in chart.bars], color=_INKS["blue"], height=0.6)
    for place, bar in enumerate(chart.bars):
        if bar.low is not None:
            axes.plot([bar.low, bar.high], [place, place], color="black", lw=1)
    axes.set_yticks(places, [textwrap.fill(bar.name, 50) for bar in chart.bars])
    axes.invert_yaxis()
    return 4.5, 0.8 + 0.28 * len(places)


def _grid(axes: Any, chart: Grid) -> tuple[float, float]:
    values = np.array(chart.values, float)
    image = axes.imshow(values, cmap="Blues", vmin=min(0, np.nanmin(values)), interpolation="none")
    axes.figure.colorbar(image, shrink=0.6, format=f"{{x:{chart.spelling}}}")
    axes.set(xlabel=chart.x, ylabel=chart.y)
    axes.set_xticks(range(len(chart.columns)), chart.columns, rotation=90)
    axes.set_yticks(range(len(chart.rows)), chart.rows)
    few = len(chart.rows) <= 12
    for (row, column), value in np.ndenumerate(values):
        if value >= 0.1 or (few and not np.isnan(value)):
            ink = "white" if value > 0.6 * np.nanmax(values) else "black"
            text = f"{value:{chart.spelling}}"
            axes.text(
                column, row, text, ha="center", va="center", color=ink, size=8 if few else 4.5
            )
    side = min(30, 3 + 0.2 * len(chart.rows))
    return side * 1.2, side
