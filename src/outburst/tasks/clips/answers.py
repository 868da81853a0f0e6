"""From a model's outputs (clips, outputs), ratings and probabilities side by side, to answers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from outburst.corpora.corpus import Corpus, Target, split_outputs

WORST = 9
"""How many of the worst errors the report shows."""


def best_guesses(outputs: np.ndarray, targets: Sequence[Target]) -> dict[str, np.ndarray]:
    """Each target's rating, or its likeliest class."""
    return {
        target.name: np.array(target.classes)[own.argmax(axis=1)] if target.classes else own[:, 0]
        for target, own in zip(targets, split_outputs(outputs, targets), strict=True)
    }


def probabilities(outputs: np.ndarray, targets: Sequence[Target]) -> dict[str, np.ndarray]:
    return {
        f"{target.name}_p_{name}": own[:, number]
        for target, own in zip(targets, split_outputs(outputs, targets), strict=True)
        for number, name in enumerate(target.classes)
    }


def in_words(table: pd.DataFrame, targets: Sequence[Target], *, most: int = 3) -> list[str]:
    """Each row of `predict`'s table as its likeliest classes and highest ratings."""
    ratings = tuple(target.name for target in targets if not target.classes)
    groups = [
        (table[[f"{t.name}_p_{name}" for name in t.classes]].to_numpy(float), t.classes, most)
        for t in targets
        if t.classes
    ]
    groups.append((table[[f"{name}_pred" for name in ratings]].to_numpy(float), ratings, 0))
    return [
        ", ".join(
            f"{names[n]} {values[row, n]:.2f}"
            for values, names, count in groups
            for n in _shown(values[row], count)
        )
        for row in range(len(table))
    ]


def _shown(values: np.ndarray, count: int) -> list[int]:
    """The `count` highest; with no count, all in order if they are few, else the three highest."""
    if np.isnan(values).any():
        return []
    if not count and len(values) <= 4:
        return list(range(len(values)))
    return np.argsort(-values)[: count or 3].tolist()


def among_own_classes(corpus: Corpus, items: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """A class that an item's corpus lacks is no possible answer for it."""
    targets, corpora = corpus.summary.targets, corpus.items.corpus.to_numpy()
    parts = split_outputs(outputs.copy(), targets)
    for target, own in zip(targets, parts, strict=True):
        for name, labels in corpus.labels[target.name].dropna().groupby(corpus.items.corpus):
            if target.classes and not (has := np.isin(target.classes, labels.unique())).all():
                rows = corpora[items] == name
                possible = (own[rows] + 1e-12) * has
                own[rows] = possible / possible.sum(axis=1, keepdims=True)
    return np.hstack(parts)


def misses_by_target(corpus: Corpus, items: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """(items, targets): the standardised squared error, or the true class's surprisal."""
    targets, found = corpus.summary.targets, []
    each = zip(targets, corpus.truth().T, split_outputs(outputs, targets), strict=True)
    for target, column, own in each:
        truth = column[items]
        if target.classes:
            error = -np.log(own[np.arange(len(own)), np.nan_to_num(truth).astype(int)] + 1e-9)
        else:
            error = (own[:, 0] - truth) ** 2 / np.nanvar(column)
        found.append(np.where(np.isnan(truth), 0, error))
    return np.stack(found, axis=1)


def misses(corpus: Corpus, items: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    return misses_by_target(corpus, items, outputs).sum(axis=1)
