"""Scoring clips.

Predictions have a row for each `item`, `model`, `seed` and `fit`, with its `split` and its
`outputs`: each numeric target's rating and each class's probability, side by side.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from outburst.corpora.corpus import FINAL, Corpus, Target, split_outputs
from outburst.evaluation.board import Measure
from outburst.scores import formulas
from outburst.scores.agreement import rater_agreement
from outburst.scores.intervals import Tally
from outburst.tasks.clips.answers import best_guesses, probabilities


def tally(
    corpus: Corpus, rows: pd.DataFrame, group: np.ndarray, groups: int
) -> dict[Measure, list[Tally]]:
    found: dict[Measure, list[Tally]] = {}
    for target, truth, outputs, rated in by_target(corpus, rows):
        if not target.classes:
            sums = formulas.moments(truth, outputs[:, 0], group[rated], groups)
            for formula in (formulas.ccc, formulas.pearson):
                found.setdefault(Measure("", f"mean_{formula.__name__}"), [])
                found[Measure("", f"mean_{formula.__name__}")].append(Tally(sums, formula))
                found[Measure(target.name, formula.__name__)] = [Tally(sums, formula)]
            continue
        truth, guess = truth.astype(int), outputs.argmax(axis=1)
        counts = formulas.tallies(truth, guess, group[rated], groups, target.size)
        found[Measure(target.name, "accuracy")] = [Tally(counts, formulas.accuracy)]
        found[Measure(target.name, "uar")] = [Tally(counts, formulas.uar)]
        if target.size > 5:
            hits = (np.argsort(-outputs, axis=1)[:, :3] == truth[:, None]).any(axis=1)
            sums = formulas.hits_and_cases(hits, group[rated], groups)
            found[Measure(target.name, "top3")] = [Tally(sums, formulas.share)]
    return found


def chance(corpus: Corpus, rows: pd.DataFrame) -> dict[Measure, float]:
    """What the best guess that ignores the sound would score."""
    found: dict[Measure, float] = {}
    for target, truth, _, _ in by_target(corpus, rows):
        if target.classes:
            shares = np.sort(np.unique(truth, return_counts=True)[1])[::-1] / len(truth)
            levels = {"accuracy": shares[0], "top3": shares[:3].sum(), "uar": 1 / len(shares)}
            found |= {Measure(target.name, metric): level for metric, level in levels.items()}
        else:
            found |= {Measure("", "mean_ccc"): 0.0, Measure(target.name, "ccc"): 0.0}
    return found


def raters(corpus: Corpus) -> dict[Measure, float]:
    found = {}
    for name, rows in corpus.ratings.groupby("target"):
        ratings = rows.pivot_table(index="item", columns="rater", values="value").to_numpy()
        if agreement := rater_agreement(ratings):
            found[Measure(name, "alpha")] = agreement["alpha"]
            found[Measure(name, "ccc")] = agreement["ceiling"]
    return found


def truths(corpus: Corpus, rows: pd.DataFrame) -> np.ndarray:
    return corpus.truth()[rows["item"]]


def listed(corpus: Corpus, rows: pd.DataFrame) -> pd.DataFrame:
    # Only a validation set that the corpus gives is apart from all that the model learnt.
    tested = rows[rows.split == "test"]
    return rows if tested.empty or "val" in set(corpus.splits[FINAL]) else tested


def predictions(corpus: Corpus, rows: pd.DataFrame) -> pd.DataFrame:
    items = corpus.items.loc[rows["item"]]
    table = {"file": items.file.tolist(), "speaker": items.speaker.tolist()}
    table["split"] = rows.split.tolist()
    for name, guess in best_guesses(np.stack(rows.outputs), corpus.summary.targets).items():
        table |= {name: corpus.labels[name][rows["item"]].tolist(), f"{name}_pred": guess.tolist()}
    return pd.DataFrame(table | probabilities(np.stack(rows.outputs), corpus.summary.targets))


def by_target(
    corpus: Corpus, rows: pd.DataFrame
) -> Iterator[tuple[Target, np.ndarray, np.ndarray, np.ndarray]]:
    """Each target that has labels, the truth and outputs of its rated rows, and which those are."""
    targets = corpus.summary.targets
    outputs = split_outputs(np.stack(rows.outputs), targets)
    for target, truth, own in zip(targets, truths(corpus, rows).T, outputs, strict=True):
        if (rated := ~np.isnan(truth)).any():
            yield target, truth[rated], own[rated], rated
