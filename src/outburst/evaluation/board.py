"""A board holds each measure of one model on one set of predictions, ready to be resampled."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from outburst.corpora.corpus import Corpus
from outburst.scores.intervals import Tally, number_groups


class Measure(NamedTuple):
    target: str
    """Empty for a mean over the targets."""
    metric: str

    def __str__(self) -> str:
        return f"{self.target} {NAMES[self.metric]}".strip()


NAMES = {
    "mean_ccc": "mean CCC",
    "mean_pearson": "mean Pearson r",
    "ccc": "CCC",
    "pearson": "Pearson r",
    "accuracy": "accuracy",
    "top3": "top-3 accuracy",
    "uar": "UAR",
    "uaf1": "UAF1",
    "event_precision": "event precision",
    "event_recall": "event recall",
    "direction": "rising or falling, right",
    "contour_ccc": "contour CCC",
    "alpha": "Krippendorff's alpha",
}
MAIN = ("mean_ccc", "accuracy", "uaf1", "uar")
HEADLINES = (*MAIN, "contour_ccc")

Board = dict[Measure, list[list[Tally]]]
Scorer = Callable[[Corpus, pd.DataFrame, np.ndarray, int], dict[Measure, list[Tally]]]
"""From one seed's rows, each row's group and the number of groups, to each measure's tallies."""


def make_board(
    corpus: Corpus, rows: pd.DataFrame, scorer: Scorer, among: pd.DataFrame | None = None
) -> Board:
    """Each corpus is scored apart, since their differences would inflate a pooled score.

    Boards that count their groups `among` the same rows can be compared.
    """
    items = np.unique((rows if among is None else among)["item"])
    group, groups = number_groups(corpus.items.group.to_numpy(str)[items])
    corpora = corpus.items.corpus.factorize(sort=True)[0]
    found: dict[Measure, dict[int, list[Tally]]] = {}
    for (seed, _), own in rows.groupby(["seed", corpora[rows["item"]]]):
        numbers = group[np.searchsorted(items, own["item"])]
        for measure, tallies in scorer(corpus, own, numbers, groups).items():
            found.setdefault(measure, {}).setdefault(seed, []).extend(tallies)
    return {measure: list(seeds.values()) for measure, seeds in found.items()}
