"""Every fit of a corpus's protocol, for every seed."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from torch import nn

from outburst.corpora.corpus import FINAL, Corpus
from outburst.progress import progress
from outburst.training.fit import Epoch
from outburst.training.settings import Train


@dataclass(frozen=True)
class Fitted:
    model: nn.Module
    history: list[Epoch]
    outputs: Callable[[np.ndarray], pd.DataFrame]
    """The predictions for the items that a mask marks True."""


@dataclass(frozen=True)
class Runs:
    outputs: pd.DataFrame
    """The rows of `Fitted.outputs`, with their `seed`, `fit` and `split` (val or test)."""
    curves: pd.DataFrame
    model: nn.Module | None
    """The first seed's final fit."""


def run_fits(
    corpus: Corpus, settings: Train, fit_one: Callable[[str, Train], Fitted], *, final: bool = True
) -> Runs:
    """With `final`, a cross-validated corpus gets one more fit, on all its data."""
    seeds = range(settings.seed, settings.seed + settings.repeats)
    jobs = [(seed, fit) for seed in seeds for fit in corpus.scored_fits]
    if final and FINAL not in corpus.scored_fits:
        jobs.append((settings.seed, FINAL))
    outputs, curves, model = [], [], None
    with progress("Training", len(jobs), "fit") as bar:
        for seed, fit in jobs:
            fitted = fit_one(fit, settings.model_copy(update={"seed": seed}))
            roles = corpus.splits[fit].replace("dev", "val")
            for split in ("val", "test") if fit in corpus.scored_fits else ():
                if (chosen := (roles == split).to_numpy()).any():
                    outputs.append(fitted.outputs(chosen).assign(seed=seed, fit=fit, split=split))
            if seed == settings.seed:
                curves += [{"fit": fit, **asdict(epoch)} for epoch in fitted.history]
                model = fitted.model if fit == FINAL else model
            bar.update()
    columns = ["fit", *Epoch.__annotations__]
    return Runs(pd.concat(outputs, ignore_index=True), pd.DataFrame(curves, columns=columns), model)


def mean_curve(curves: pd.DataFrame) -> pd.DataFrame:
    """One row an epoch: the mean over the fits, each held at its last values once it stops."""
    if curves.empty:
        return curves.drop(columns="fit")
    by_epoch = curves.pivot(index="epoch", columns="fit").ffill()
    return by_epoch.T.groupby(level=0, sort=False).mean().T.reset_index()
