"""Which figures a task's results get."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from outburst.evaluation.clips import by_target
from outburst.evaluation.results import Results
from outburst.reporting import charts

MOST_TARGETS = 12


def learning(results: Results, curves: pd.DataFrame) -> Iterator[Figure]:
    kinds = {"accuracy" if target.classes else "CCC" for target in results.corpus.summary.targets}
    if not curves.empty:
        score = "UAF1" if results.task == "bursts" else " and ".join(sorted(kinds))
        yield charts.learning_curves(curves, score)


def truth_and_prediction(results: Results) -> Iterator[Figure]:
    rows = results.rows(results.splits[0])
    if results.task == "bursts":
        yield from _timelines(results, rows)
        return
    each = list(by_target(results.corpus, rows))
    each.sort(key=lambda found: not found[0].classes)
    for target, truth, outputs, _ in each[:MOST_TARGETS]:
        if target.classes:
            yield charts.confusion(
                target.name, target.classes, truth.astype(int), outputs.argmax(1)
            )
        else:
            yield charts.scatter(target.name, truth, outputs[:, 0])


def _timelines(results: Results, rows: pd.DataFrame) -> Iterator[Figure]:
    """The median recording and the worst, so that no lucky one stands for all."""
    for attribute, own in list(rows.groupby("attribute", sort=False))[: MOST_TARGETS // 2]:
        rated = own[own.burst.notna()]
        if rated.empty:
            continue
        right = (rated.burst == rated.burst_pred).groupby(rated["item"]).mean()
        ranked = np.array(right.sort_values(kind="stable").index)
        for item, rank in {ranked[len(ranked) // 2]: "median", ranked[0]: "worst"}.items():
            name = results.corpus.items.file[item].replace("\\", "/").rsplit("/", 1)[-1]
            title = f"{attribute} in {name}, the {rank}"
            yield charts.burst_timeline(title, own[own["item"] == item])
