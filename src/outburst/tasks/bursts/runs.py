"""Training on a corpus of rated recordings, by its protocol."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd
import torch

from outburst.corpora.corpus import Corpus
from outburst.store.reader import Arrays
from outburst.tasks.bursts.baseline import LinearBursts
from outburst.tasks.bursts.delay import thin
from outburst.tasks.bursts.fitting import Recording, train_bursts
from outburst.tasks.bursts.labels import BurstLabels
from outburst.tasks.bursts.model import frame_table
from outburst.tasks.bursts.settings import BurstsHead
from outburst.training.runs import Fitted, Runs, run_fits
from outburst.training.settings import Train


def run_bursts(
    corpus: Corpus,
    labels: BurstLabels,
    features: Mapping[str, Arrays],
    head: BurstsHead,
    settings: Train,
    device: torch.device,
    *,
    final: bool,
) -> Runs:
    """Its outputs are laid out as `evaluation.bursts` describes."""
    keys, attributes = corpus.items.recording.tolist(), list(labels.traces)
    thinned = cache(lambda item: thin([arrays.read(keys[item]) for arrays in features.values()]))

    def fit_one(fit: str, settings: Train) -> Fitted:
        recordings = [Recording(k, features, *labels.of(fit, i)[:2]) for i, k in enumerate(keys)]
        roles = corpus.splits[fit]
        training = np.flatnonzero(roles == "train").tolist()
        validation = [recordings[item] for item in np.flatnonzero(roles.isin(["val", "dev"]))]
        learnt = [recordings[item] for item in training]
        model, history = train_bursts(learnt, validation, head, settings, device)
        baseline = LinearBursts([thinned(item) for item in training], learnt)

        def outputs(chosen: np.ndarray) -> pd.DataFrame:
            tables = []
            for item in np.flatnonzero(chosen).tolist():
                recording = recordings[item]
                decided = {
                    "model": model.decide(recording.outputs(model)),
                    "linear": baseline.decide(thinned(item), len(recording.burst)),
                }
                truth = labels.columns(fit, item)
                tables += [
                    frame_table(attributes, *each).assign(item=item, model=name, **truth)
                    for name, each in decided.items()
                ]
            return pd.concat(tables)

        return Fitted(model, history, outputs)

    return run_fits(corpus, settings, fit_one, final=final, light=device.type == "cpu")
