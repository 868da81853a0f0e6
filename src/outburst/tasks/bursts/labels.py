"""A corpus's burst labels for every fit. Each fit has its own threshold and delay."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, TypeAdapter

from outburst.audio import FRAME_RATE, RATE
from outburst.base.errors import OutburstError
from outburst.corpora.corpus import Corpus
from outburst.corpora.tables.raters import Combine
from outburst.features.frames import frame_count
from outburst.scores.delta_rule import BurstRule, Contour, threshold_for
from outburst.tasks.bursts.delay import best_delay


class Cut(BaseModel, frozen=True):
    """What turns one attribute's traces into labels."""

    threshold: float
    delay_frames: int


Contours = dict[str, list[Contour]]
"""For each attribute, each item's trace."""
_CUTS = TypeAdapter(dict[str, dict[str, Cut]])


@dataclass(frozen=True)
class BurstLabels:
    traces: Contours
    cuts: dict[str, dict[str, Cut]]
    """By fit and attribute."""

    def of(self, fit: str, item: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Burst (0, 1 or NaN), contour and slope, each (frames, attributes)."""
        columns = []
        for name, cut in self.cuts[fit].items():
            trace = self.traces[name][item].earlier(cut.delay_frames)
            columns.append([trace.bursts(cut.threshold), trace.contour, trace.slope])
        burst, contour, slope = np.array(columns).transpose(1, 2, 0)
        return burst, contour, slope

    def columns(self, fit: str, item: int) -> dict[str, np.ndarray]:
        """The same as columns of a table that has a row for each attribute and frame."""
        labels = zip(("burst", "contour", "slope"), self.of(fit, item), strict=True)
        return {name: values.T.ravel() for name, values in labels}

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        tables = [
            pd.DataFrame({"attribute": name, "item": item, **vars(trace)})
            for name, traces in self.traces.items()
            for item, trace in enumerate(traces)
        ]
        pd.concat(tables, ignore_index=True).to_parquet(folder / "traces.parquet")
        (folder / "cuts.json").write_bytes(_CUTS.dump_json(self.cuts, indent=1))

    @classmethod
    def read(cls, folder: Path) -> Self:
        traces: Contours = {}
        table = pd.read_parquet(folder / "traces.parquet")
        for (name, _), rows in table.groupby(["attribute", "item"], sort=False):
            traces.setdefault(name, []).append(Contour(*rows.iloc[:, 2:].to_numpy().T))
        return cls(traces, _CUTS.validate_json((folder / "cuts.json").read_bytes()))


def rater_matrices(corpus: Corpus, attribute: str) -> list[np.ndarray]:
    """Each item's ratings (frames, raters), NaN where there are none."""
    by_item = dict(iter(corpus.ratings[corpus.ratings.target == attribute].groupby("item")))
    matrices = []
    for item, seconds in enumerate(corpus.items.seconds):
        frames = frame_count(round(seconds * RATE))
        rows = by_item.get(item, corpus.ratings[:0])
        rows = rows[rows.frame < frames]
        rater, raters = pd.factorize(rows.rater, sort=True)
        matrix = np.full((frames, max(1, len(raters))), np.nan)
        matrix[rows.frame, rater] = rows.value
        matrices.append(matrix)
    return matrices


def combine_raters(corpus: Corpus, rule: BurstRule, combine: Combine) -> Contours:
    return {
        name: [Contour.of(ratings, rule, combine) for ratings in rater_matrices(corpus, name)]
        for name in (target.name for target in corpus.summary.targets)
    }


def label_bursts(
    corpus: Corpus, traces: Contours, rule: BurstRule, thinned: Callable[[int], np.ndarray]
) -> BurstLabels:
    """`thinned` gives an item's features, by which `delay: auto` is chosen."""
    cuts = {}
    for fit, roles in corpus.splits.items():
        training = np.flatnonzero(roles.isin(["train", "dev"])).tolist()
        cuts[fit] = {
            name: _cut(name, each, training, rule, thinned) for name, each in traces.items()
        }
    return BurstLabels(traces, cuts)


def _cut(
    name: str,
    traces: Sequence[Contour],
    training: list[int],
    rule: BurstRule,
    thinned: Callable[[int], np.ndarray],
) -> Cut:
    if rule.delay == "auto":
        delay = best_delay([thinned(i) for i in training], [traces[i].contour for i in training])
    else:
        delay = round(rule.delay * FRAME_RATE)
    chosen = training if rule.threshold_on == "train" else range(len(traces))
    return cut_at(name, [traces[item] for item in chosen], delay, rule.coverage)


def cut_at(name: str, traces: Sequence[Contour], delay: int, coverage: float) -> Cut:
    steepness = np.hstack([trace.earlier(delay).steepness for trace in traces])
    if np.isinf(threshold := threshold_for(steepness, coverage)):
        raise OutburstError(
            f"{name} never changes in the training recordings, so it has no bursts to learn. "
            "Check its ratings, or leave it out of bursts.corpus.targets."
        )
    return Cut(threshold=threshold, delay_frames=delay)
