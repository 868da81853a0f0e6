"""Training on a corpus of rated recordings, by its protocol."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import torch

from outburst.corpora.corpus import Corpus
from outburst.scores.delta_rule import BurstRule
from outburst.store.reader import Arrays
from outburst.tasks.bursts.baseline import Baseline
from outburst.tasks.bursts.decision import held_out_outputs
from outburst.tasks.bursts.fitting import train_bursts
from outburst.tasks.bursts.labels import BurstLabels
from outburst.tasks.bursts.model import frame_table
from outburst.tasks.bursts.recording import Recording
from outburst.tasks.bursts.settings import BurstsHead
from outburst.training.balance import corpus_weights
from outburst.training.runs import Fitted, Runs, run_fits
from outburst.training.settings import Train


def run_bursts(
    corpus: Corpus,
    labels: BurstLabels,
    features: Mapping[str, Arrays],
    head: BurstsHead,
    rule: BurstRule,
    settings: Train,
    device: torch.device,
    *,
    final: bool,
) -> Runs:
    """Its outputs are laid out as `scoring` describes."""
    items, attributes = corpus.items, list(labels.traces)
    weights = corpus_weights(
        items.corpus.to_numpy(str), balance=settings.balance_corpora, sizes=items.seconds.to_numpy()
    )
    memo: dict[str, torch.Tensor] = {}

    def fit_one(fit: str, settings: Train) -> Fitted:
        recordings = [
            Recording(
                key, features, *labels.of(fit, item)[:2], items.group[item], weights[item], memo
            )
            for item, key in enumerate(items.recording)
        ]

        def those(*roles: str) -> list[Recording]:
            return [recordings[item] for item in np.flatnonzero(corpus.splits[fit].isin(roles))]

        baseline = Baseline(those("train", "dev"), rule)
        model, history = train_bursts(
            those("train"), those("val", "dev"), baseline, head, rule, settings, device
        )

        def outputs(chosen: np.ndarray) -> pd.DataFrame:
            tables = []
            for item in np.flatnonzero(chosen).tolist():
                decided = {
                    "model": model.decide(held_out_outputs(model, baseline, recordings[item])),
                    "linear": baseline.decide(recordings[item]),
                }
                truth = labels.columns(fit, item)
                tables += [
                    frame_table(attributes, *each).assign(item=item, model=name, **truth)
                    for name, each in decided.items()
                ]
            return pd.concat(tables)

        return Fitted(model, history, outputs)

    return run_fits(corpus, settings, fit_one, final=final, light=device.type == "cpu")
