"""Another corpus's labels in the terms of a trained model."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from outburst.base.errors import OutburstError, listing
from outburst.corpora.checks.ratings import plainly_differ
from outburst.corpora.corpus import Corpus, Target

FEWEST_FOR_A_RANGE = 30


def in_the_models_terms(
    corpus: Corpus, targets: list[Target], units: Mapping[str, np.ndarray]
) -> Corpus:
    labels, marks = corpus.labels.copy(), []
    for target in targets:
        name, column = target.name, labels[target.name]
        if target.classes:
            labels[name] = column.str.casefold().map({c.casefold(): c for c in target.classes})
        unknown = labels[name].isna() if target.classes else column.dtype != float
        if strays := sorted(set(column[column.notna() & unknown])):
            raise OutburstError(
                f"{name} holds {listing(strays)}, but the model knows only "
                f"{listing(target.classes, most=50) or 'numbers'}. Give a description that renames "
                f"such a class or leaves it out, as `map: {{{name}: {{{strays[0]}: null}}}}`."
            )
        if not target.classes:
            _check_scale(name, column.dropna().to_numpy(), *units[name][2:])
        elif (shared := labels[name].nunique()) == 1:
            raise OutburstError(
                f"The corpus and the model share only one class of {name}, so no answer could be "
                "wrong. Add clips of another class."
            )
        elif 0 < shared < target.size:
            marks.append(f"{name} is scored among the {shared} classes that the corpus has")
    summary = corpus.summary.model_copy(update={"targets": targets})
    return replace(corpus, labels=labels, summary=summary).marked(*marks)


def _check_scale(name: str, ratings: np.ndarray, least: float, most: float) -> None:
    if not len(ratings):
        return
    low, high, slack = ratings.min(), ratings.max(), (most - least) / 4
    # A narrower range may be one of few clips or of milder feelings, unless it is far narrower.
    narrow = len(ratings) >= FEWEST_FOR_A_RANGE and high - low < (most - least) / 5
    outside = low < least - slack or high > most + slack
    if narrow or (outside and plainly_differ((low, high), (least, most))):
        raise OutburstError(
            f"{name} runs from {low:.3g} to {high:.3g} here, and from {least:.3g} to {most:.3g} in "
            "the model's training data: they are on different scales. In a description, "
            f"`scale: {{{name}: [LOW, HIGH]}}` moves those two ratings to -1 and 1."
        )
