"""Taking each speaker's or corpus's own mean out of the features, and when that is sound."""

import numpy as np
import pandas as pd

from outburst.base.errors import OutburstError, listing
from outburst.corpora.corpus import Corpus

FEWEST_CLIPS = 5
MOST_EXPLAINED = 0.3


def voices_of(items: pd.DataFrame, centre: str) -> np.ndarray:
    """For each item, the name of those that share its mean."""
    names = items.corpus + "/" + items.speaker if centre == "speaker" else items.corpus
    return names.to_numpy(str)


def centring_marks(centre: str) -> list[str]:
    return [] if centre == "none" else [f"centred by {centre}, on the test clips' unlabelled sound"]


def check_centring(corpus: Corpus, centre: str) -> None:
    remedy = "Set clips.head.centre to none."
    voices = pd.Series(voices_of(corpus.items, centre))
    if centre == "speaker" and (corpus.items.speaker == "").any():
        raise OutburstError(f"Centring by speaker needs the speaker of every clip. {remedy}")
    counts = voices.value_counts()
    if len(few := counts.index[counts < FEWEST_CLIPS].str.strip("/")):
        raise OutburstError(
            f"Centring needs {FEWEST_CLIPS} clips of each {centre}, and {listing(few)} have "
            f"fewer. {remedy}"
        )
    for target in corpus.summary.targets:
        labels = corpus.labels[target.name].dropna()
        if target.classes and centre == "corpus":
            continue  # each corpus is scored among its own classes
        values = pd.get_dummies(labels, dtype=float) if target.classes else labels.to_frame()
        if (share := _explained(values, voices[labels.index])) > MOST_EXPLAINED:
            raise OutburstError(
                f"The {centre} explains {share:.0%} of {target.name}, so centring would take the "
                f"label out of the features. {remedy}"
            )


def _explained(values: pd.DataFrame, groups: pd.Series) -> float:
    """The share of the variance that lies between groups, beyond what chance puts there."""
    within = (values - values.groupby(groups).transform("mean")).pow(2).sum(axis=None)
    return 1 - within / max(1, len(values) - groups.nunique()) / values.var().sum()
