"""Scoring bursts.

Predictions have a row for each `item`, `attribute`, `time`, `model`, `seed` and `fit`, in order of
time, with its `split`; the true `burst`, `contour` and `slope`, NaN where unrated; and the
predicted `probability`, `burst_pred` and `contour_pred`.
"""

import numpy as np
import pandas as pd

from outburst.corpora.corpus import Corpus
from outburst.evaluation.board import Measure
from outburst.scores import formulas
from outburst.scores.agreement import rater_agreement
from outburst.scores.delta_rule import is_rising, runs
from outburst.scores.events import match_events
from outburst.scores.intervals import Tally
from outburst.tasks.bursts.labels import rater_matrices

_EVENT_METRICS = ("event_precision", "event_recall", "direction")


def tally(
    corpus: Corpus, rows: pd.DataFrame, group: np.ndarray, groups: int
) -> dict[Measure, list[Tally]]:
    found: dict[Measure, list[Tally]] = {}
    for name, own in rows.assign(group=group).groupby("attribute", sort=False):
        rated = own[own.burst.notna() & own.contour.notna()]
        if rated.empty:
            continue
        truth, guess, among = rated[["burst", "burst_pred", "group"]].to_numpy(int).T
        counts = formulas.tallies(truth, guess, among, groups, 2)
        sums = formulas.moments(
            rated.contour.to_numpy(), rated.contour_pred.to_numpy(), among, groups
        )
        events = np.zeros((len(_EVENT_METRICS), groups, 2))
        for _, recording in own.groupby(["fit", "item"]):
            events[:, recording.group.iloc[0]] += _count_events(recording)
        tallies = {
            "uaf1": Tally(counts, formulas.uaf1),
            "uar": Tally(counts, formulas.uar),
            **{m: Tally(e, formulas.share) for m, e in zip(_EVENT_METRICS, events, strict=True)},
            "contour_ccc": Tally(sums, formulas.ccc),
        }
        found |= {Measure(name, metric): [each] for metric, each in tallies.items()}
    return found


def _count_events(recording: pd.DataFrame) -> list[list[int]]:
    true = runs((recording.burst == 1).to_numpy())
    detected = runs(((recording.burst_pred == 1) & recording.burst.notna()).to_numpy())
    true_hit, detected_hit = match_events(true, detected)
    rises = is_rising(recording.contour.to_numpy(), true[true_hit])
    same = rises == is_rising(recording.contour_pred.to_numpy(), detected[detected_hit])
    return [[len(same), len(detected)], [len(same), len(true)], [same.sum(), len(same)]]


def chance(corpus: Corpus, rows: pd.DataFrame) -> dict[Measure, float]:
    """What guessing at the true rate would score, and always naming the commoner direction."""
    found: dict[Measure, float] = {}
    for name, own in rows.groupby("attribute", sort=False):
        rises = [
            is_rising(each.contour.to_numpy(), runs((each.burst == 1).to_numpy()))
            for _, each in own.groupby(["fit", "item"])
        ]
        rising = np.hstack(rises).mean() if sum(map(len, rises)) else 0.5
        levels = {"uaf1": 0.5, "uar": 0.5, "direction": max(rising, 1 - rising), "contour_ccc": 0}
        found |= {Measure(name, metric): level for metric, level in levels.items()}
    return found


def raters(corpus: Corpus) -> dict[Measure, float]:
    found = {}
    for name in (target.name for target in corpus.summary.targets):
        matrices = rater_matrices(corpus, name)
        most = max(matrix.shape[1] for matrix in matrices)
        padded = [
            np.pad(m, ((0, 0), (0, most - m.shape[1])), constant_values=np.nan) for m in matrices
        ]
        if agreement := rater_agreement(np.vstack(padded)):
            found[Measure(name, "alpha")] = agreement["alpha"]
            found[Measure(name, "contour_ccc")] = agreement["ceiling"]
    return found


def truths(corpus: Corpus, rows: pd.DataFrame) -> np.ndarray:
    return rows[["burst", "contour"]].to_numpy()


def listed(corpus: Corpus, rows: pd.DataFrame) -> pd.DataFrame:
    """The rated frames of the test set, or of validation where it has none."""
    rated = rows[rows.burst.notna()]
    tested = rated[rated.split == "test"]
    return rated if tested.empty else tested


def predictions(corpus: Corpus, rows: pd.DataFrame) -> pd.DataFrame:
    """Time counts from the file's start, also for a part of it."""
    items = corpus.items.loc[rows["item"]]
    table = rows.assign(
        file=items.file.to_numpy(),
        time=rows.time + items.start.fillna(0).to_numpy(),
        burst=rows.burst.astype(int),
    )
    columns = "file attribute time burst probability burst_pred contour contour_pred split"
    return table[columns.split()]
