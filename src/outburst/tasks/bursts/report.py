"""The bursts task's part of the report."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from outburst.base.workspace import Project
from outburst.evaluation.results import Results
from outburst.reporting.charts import BLUE, MOST_POINTS, ORANGE
from outburst.scores.delta_rule import is_rising, runs
from outburst.tasks.bursts.statistics import burst_statistics

TITLE, ITEMS = "When the feeling changes fast", "recordings"
MOST_TARGETS = 6


def validation_score(results: Results) -> str:
    return "UAF1"


def details(project: Project, results: Results) -> dict[str, Any]:
    return {"tables": {"The true bursts": burst_statistics(results)}, "worst": []}


def figures(results: Results) -> Iterator[Figure]:
    """The median recording and the worst, so that no lucky one stands for all."""
    rows = results.rows(results.splits[0])
    for attribute, own in list(rows.groupby("attribute", sort=False))[:MOST_TARGETS]:
        rated = own[own.burst.notna()]
        if rated.empty:
            continue
        right = (rated.burst == rated.burst_pred).groupby(rated["item"]).mean()
        ranked = np.array(right.sort_values(kind="stable").index)
        for item, rank in {ranked[len(ranked) // 2]: "median", ranked[0]: "worst"}.items():
            name = results.corpus.items.file[item].replace("\\", "/").rsplit("/", 1)[-1]
            title = f"{attribute} in {name}, the {rank}"
            yield burst_timeline(title, own[own["item"] == item])


def burst_timeline(title: str, frames: pd.DataFrame) -> Figure:
    """Figure 1 of the KFDCNN paper, from one recording's rows of one attribute."""
    figure = Figure((9, 2.3))
    axes = figure.add_axes((0.06, 0.2, 0.93, 0.66), xlabel="seconds", xmargin=0)
    axes.set_title(title if len(title) <= 50 else f"…{title[-49:]}", loc="left")
    time, some = frames.time.to_numpy(), frames.iloc[:: 1 + len(frames) // MOST_POINTS]
    axes.plot(some.time, some.contour, color="black", linewidth=1, label="rated")
    axes.plot(some.time, some.contour_pred, color=ORANGE, linewidth=1, label="predicted")
    true, detected = (runs((frames[name] == 1).to_numpy()) for name in ("burst", "burst_pred"))
    across = axes.get_xaxis_transform()
    for spans, height, colour, alpha, label in (
        (true, 1, BLUE, 0.15, "true burst"),
        (detected, 0.08, ORANGE, 0.9, "detected"),
    ):
        bars = [(time[first], time[stop - 1] - time[first]) for first, stop in spans]
        axes.broken_barh(
            bars, (0, height), transform=across, facecolor=colour, alpha=alpha, label=label
        )
    middles, rises = time[detected.sum(axis=1) // 2 - 1], is_rising(frames.contour_pred, detected)
    for chosen, marker in ((rises, "^"), (~rises, "v")):
        heights = np.full(chosen.sum(), 0.04)
        axes.plot(middles[chosen], heights, marker, color="white", ms=3.5, transform=across)
    axes.legend(ncols=4, loc="lower right", bbox_to_anchor=(1, 0.97), columnspacing=1)
    return figure
