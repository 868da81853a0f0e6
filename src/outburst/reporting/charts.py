"""What a figure shows. `drawing` puts it on paper, and `report.html` in the page."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

MOST_POINTS = 1500
Colour = Literal["blue", "orange", "grey", "green", "purple"]
COLOURS: tuple[Colour, ...] = ("blue", "orange", "green", "purple", "grey")
Numbers = list[float | None]


class Series(BaseModel):
    name: str = ""
    x: list[float]
    y: Numbers
    """None leaves a gap."""
    low: Numbers = []
    high: Numbers = []
    colour: Colour = "blue"
    dots: bool = False


class Spans(BaseModel):
    """Stretches of the x axis: shaded, or as a strip with a sign on each."""

    name: str
    spans: list[tuple[float, float]]
    colour: Colour
    signs: list[str] | None = None


class Plot(BaseModel):
    kind: Literal["plot"] = "plot"
    title: str
    x: str
    y: str
    series: list[Series]
    spans: list[Spans] = []
    wide: bool = False


class Bar(BaseModel):
    name: str
    value: float
    low: float | None = None
    high: float | None = None


class Bars(BaseModel):
    kind: Literal["bars"] = "bars"
    title: str
    bars: list[Bar]


class Grid(BaseModel):
    kind: Literal["grid"] = "grid"
    title: str
    x: str
    y: str
    rows: list[str]
    columns: list[str]
    values: list[Numbers]
    spelling: str = ".2f"


Chart = Plot | Bars | Grid


def numbers(values: Sequence[float] | np.ndarray | pd.Series) -> Numbers:
    return [None if pd.isna(value) else float(value) for value in values]


def bars(title: str, names: Sequence[str] | pd.Series, scores: pd.DataFrame) -> Bars:
    """From the columns `value`, `low` and `high`."""
    rows = zip(names, scores.value, numbers(scores.low), numbers(scores.high), strict=True)
    return Bars(title=title, bars=[Bar(name=n, value=v, low=a, high=b) for n, v, a, b in rows])


def with_intervals(name: str, x: pd.Series, scores: pd.DataFrame, number: int = 0) -> Series:
    ends = {
        key: numbers(scores[column])
        for key, column in (("y", "value"), ("low", "low"), ("high", "high"))
    }
    return Series(name=name, x=x.tolist(), colour=COLOURS[number % len(COLOURS)], **ends)


def learning_curves(curves: pd.DataFrame, score: str) -> list[Plot]:
    def line(name: str, column: str, colour: Colour) -> Series:
        return Series(name=name, x=curves.epoch.tolist(), y=numbers(curves[column]), colour=colour)

    losses = [line("training", "train_loss", "grey"), line("validation", "val_loss", "blue")]
    scores = [line("", "val_score", "blue")]
    return [
        Plot(title="The network's loss", x="epoch", y="loss", series=losses),
        Plot(title="The network alone, on validation", x="epoch", y=score, series=scores),
    ]


def scatter(name: str, truth: np.ndarray, guess: np.ndarray) -> Plot:
    some, ends = slice(None, None, 1 + len(truth) // MOST_POINTS), [truth.min(), truth.max()]
    series = [
        Series(x=ends, y=ends, colour="grey"),
        Series(x=truth[some].tolist(), y=guess[some].tolist(), dots=True),
    ]
    return Plot(title=name, x="rated", y="predicted", series=series)
