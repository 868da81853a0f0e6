"""Training on a clips corpus, by its protocol."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import torch

from outburst.corpora.corpus import Corpus
from outburst.errors import OutburstError
from outburst.evaluation.clips import WORST, misses
from outburst.features.extractor import Extractor
from outburst.heads.settings import ClipsHead
from outburst.training.clips import ClipsData, ClipsFit
from outburst.training.runs import Fitted, Runs, run_fits
from outburst.training.settings import Train
from outburst.training.windows import Windows

LIGHT_BYTES = 400e6


def run_clips(
    corpus: Corpus,
    windows: Windows,
    extractors: Mapping[str, Extractor],
    head: ClipsHead,
    settings: Train,
    device: torch.device,
    *,
    final: bool = True,
) -> Runs:
    """Its outputs are laid out as `evaluation.clips` describes."""
    _check_targets_vary(corpus)
    truth = torch.from_numpy(corpus.truth())
    sizes = [target.size for target in corpus.summary.targets]
    data = ClipsData(windows, truth.float(), sizes, corpus.items.group.to_numpy(), extractors)

    def fit_one(fit: str, settings: Train) -> Fitted:
        fitted = ClipsFit(data, corpus.splits[fit].to_numpy(), head, settings, device)

        def outputs(chosen: np.ndarray) -> pd.DataFrame:
            items, predicted = np.flatnonzero(chosen), fitted.predict(chosen)
            worst = items[np.argsort(-misses(corpus, items, predicted["model"]))[:WORST]]
            attention = {item: fitted.attention(item) for item in worst}
            tables = [
                pd.DataFrame({"item": items, "model": name, "outputs": list(values)})
                for name, values in predicted.items()
            ]
            tables[0]["attention"] = [attention.get(item, []) for item in items]
            return pd.concat(tables)

        return Fitted(fitted.model, fitted.history, outputs)

    light = device.type == "cpu" and not head.fine_tune and windows.pooled.nbytes < LIGHT_BYTES
    return run_fits(corpus, settings, fit_one, final=final, light=light)


def _check_targets_vary(corpus: Corpus) -> None:
    for fit, roles in corpus.splits.items():
        counts = corpus.labels[roles == "train"].nunique()
        if (counts < 2).any():
            raise OutburstError(
                f"{counts.idxmin()} has fewer than two values among the training clips of "
                f"{fit!r}, so nothing can be learnt. Leave it out of clips.corpus.targets, or "
                "label more speakers."
            )
