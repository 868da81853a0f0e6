"""The figures, drawn once for both the report and a paper."""

import base64
import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from outburst.base.files import write_whole

BLUE, ORANGE, GREY = "#2563eb", "#ea580c", "#94a3b8"
MOST_POINTS = 1500
_STYLE: Any = {
    "text.parse_math": False,  # a name with two dollar signs stays text
    "svg.fonttype": "none",
    "svg.hashsalt": "outburst",
    "pdf.fonttype": 42,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "legend.frameon": False,
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw and save within this."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser has fonts of its own
        yield


def as_uri(figure: Figure) -> str:
    figure.savefig(content := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(content.getbuffer()).decode()}"


def save(figure: Figure, stem: Path) -> None:
    for kind in ("pdf", "png"):
        figure.savefig(content := io.BytesIO(), format=kind, dpi=200)
        write_whole(stem.with_name(f"{stem.name}.{kind}"), content.getbuffer())


def learning_curves(curves: pd.DataFrame, score: str) -> Figure:
    figure = Figure((8, 2.7))
    loss, gain = figure.subplots(1, 2, gridspec_kw={"bottom": 0.17, "left": 0.08, "right": 0.98})
    loss.plot(curves.epoch, curves.train_loss, ".-", color=GREY, label="training")
    loss.plot(curves.epoch, curves.val_loss, ".-", color=BLUE, label="validation")
    loss.set(xlabel="epoch", title="Loss")
    loss.legend()
    gain.plot(curves.epoch, curves.val_score, ".-", color=BLUE)
    gain.set(xlabel="epoch", title=f"Validation {score}")
    return figure


def scatter(name: str, truth: np.ndarray, guess: np.ndarray) -> Figure:
    figure = Figure((2.9, 2.9))
    axes = figure.add_axes((0.2, 0.16, 0.75, 0.75), title=name, xlabel="rated", ylabel="predicted")
    some = slice(None, None, 1 + len(truth) // MOST_POINTS)
    ends = [truth.min(), truth.max()]
    axes.plot(ends, ends, color=GREY, linewidth=1)
    axes.plot(truth[some], guess[some], ".", color=BLUE, alpha=0.45, markeredgewidth=0)
    return figure


def confusion(name: str, classes: Sequence[str], truth: np.ndarray, guess: np.ndarray) -> Figure:
    counts = np.zeros((len(classes), len(classes)))
    np.add.at(counts, (truth, guess), 1)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    side = min(8.0, 3.6 + 0.15 * len(classes))
    figure = Figure((side, side))
    names = [name if len(name) <= 20 else f"{name[:19]}…" for name in classes]
    margin = (0.55 + 0.065 * max(map(len, names))) / side
    axes = figure.add_axes((margin, margin, 0.94 - margin, 0.94 - margin))
    axes.set(title=f"{name}: share of each true class", xlabel="predicted", ylabel="true")
    axes.imshow(shares, cmap="Blues", vmin=0, interpolation="none")
    if len(classes) <= 60:
        axes.set_xticks(range(len(names)), names, rotation=90)
        axes.set_yticks(range(len(names)), names)
    for (row, column), share in np.ndenumerate(shares) if len(classes) <= 12 else ():
        colour = "white" if share > 0.6 * shares.max() else "black"
        axes.text(column, row, f"{share:.0%}", ha="center", va="center", color=colour)
    return figure
