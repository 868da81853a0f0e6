"""The bursts task's part of the report."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from outburst.base.workspace import Project
from outburst.evaluation.results import Results
from outburst.reporting.charts import Plot, Series, Spans, numbers
from outburst.scores.delta_rule import is_rising, runs
from outburst.tasks.bursts.statistics import burst_statistics

TITLE, ITEMS = "When the feeling changes fast", "recordings"
TERMS = (
    "UAF1 is the mean of the F1 scores of burst frames and idle frames, and UAR the mean of their "
    "recalls: 1 is perfect, and 0.5 is chance. CCC, Lin's concordance, is 1 where the predicted "
    "contour equals the rated one and 0 where it tells nothing. On a detected burst, ▲ means that "
    "the predicted contour rises and ▼ that it falls."
)
MOST_TARGETS, MOST_CHARTS, MOST_POINTS = 6, 200, 600


def validation_score(results: Results) -> str:
    return "UAF1"


def details(project: Project, results: Results) -> dict[str, Any]:
    rest = sorted((each for each in _ranked(results) if not each[1]), key=lambda each: each[0])
    more = [_chart(results, frames).model_dump() for *_, frames in rest[:MOST_CHARTS]]
    tables = {"The true bursts": burst_statistics(results)}
    return {"tables": tables, "worst": [], "more": more, "findings": {}}


def figures(results: Results) -> list[Plot]:
    """The median recording and the worst, so that no lucky one stands for all."""
    return [_chart(results, frames, rank) for _, rank, frames in _ranked(results) if rank]


def _ranked(results: Results) -> Iterator[tuple[float, str, pd.DataFrame]]:
    """For each attribute and recording, its share of right frames, its rank in words, its rows."""
    rows = results.rows(results.splits[0])
    for _, own in list(rows.groupby("attribute", sort=False))[:MOST_TARGETS]:
        rated, by_item = own[own.burst.notna()], own.groupby("item")
        right = (rated.burst == rated.burst_pred).groupby(rated["item"]).mean().sort_values()
        for place, (item, share) in enumerate(right.items()):
            rank = {len(right) // 2: ", the median", 0: ", the worst"}.get(place, "")
            yield share, rank, by_item.get_group(item)


def _chart(results: Results, frames: pd.DataFrame, rank: str = "") -> Plot:
    """Figure 1 of the KFDCNN paper, from one recording's rows of one attribute."""
    item, corpus = frames["item"].iloc[0], results.corpus
    time = frames.time.to_numpy() + corpus.items.start.fillna(0)[item]
    some, rated = slice(None, None, 1 + len(frames) // MOST_POINTS), frames.burst.notna()

    def spans(flags: pd.Series) -> list[tuple[float, float]]:
        return [(time[first], time[stop - 1]) for first, stop in runs(flags.to_numpy())]

    detected = (frames.burst_pred == 1) & rated
    signs = np.where(is_rising(frames.contour_pred.to_numpy(), runs(detected.to_numpy())), "▲", "▼")
    stretches = [
        Spans(name="true burst", spans=spans(frames.burst == 1), colour="blue"),
        Spans(name="detected", spans=spans(detected), colour="orange", signs=signs.tolist()),
        Spans(name="not rated", spans=spans(~rated), colour="grey"),
    ]
    x, attribute = time[some].tolist(), frames.attribute.iloc[0]
    return Plot(
        title=f"{attribute} in {corpus.names([item])[0]}{rank}",
        x="seconds from the start of the file",
        y=attribute,
        series=[
            Series(name="rated", x=x, y=numbers(frames.contour[some]), colour="blue"),
            Series(name="predicted", x=x, y=numbers(frames.contour_pred[some]), colour="orange"),
        ],
        spans=[each for each in stretches if each.spans],
        wide=True,
    )
