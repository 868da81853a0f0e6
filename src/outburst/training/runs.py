"""Every fit of a corpus's protocol, for every seed."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from torch import nn

from outburst.base.progress import progress
from outburst.corpora.corpus import FINAL, Corpus
from outburst.training.fit import Epoch
from outburst.training.settings import Train
from outburst.training.side_by_side import side_by_side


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
    models: dict[str, Any]
    """The first seed's model of each fit, if they were asked for."""


def run_fits(
    corpus: Corpus,
    settings: Train,
    fit_one: Callable[[str, Train], Fitted],
    *,
    final: bool,
    light: bool,
) -> Runs:
    """With `final`, a cross-validated corpus gets one more fit, on all its data.

    `light` fits run on the CPU in little memory, so several may run at once.
    """
    seeds = range(settings.seed, settings.seed + settings.repeats)
    jobs = [(seed, fit) for seed in seeds for fit in corpus.scored_fits]
    if final and FINAL not in corpus.scored_fits:
        jobs.append((settings.seed, FINAL))

    def work(job: tuple[int, str]) -> tuple[list[pd.DataFrame], list[Epoch], nn.Module | None]:
        seed, fit = job
        fitted = fit_one(fit, settings.model_copy(update={"seed": seed}))
        roles = corpus.splits[fit].replace("dev", "val")
        outputs = [
            fitted.outputs((roles == split).to_numpy()).assign(seed=seed, fit=fit, split=split)
            for split in ("val", "test")
            if fit in corpus.scored_fits and split in set(roles)
        ]
        return outputs, fitted.history, fitted.model if final and seed == settings.seed else None

    outputs, curves, models = [], [], dict[str, Any]()
    results = side_by_side(work, jobs) if light else map(work, jobs)
    with progress("Training", len(jobs), "fit") as bar:
        for (seed, fit), (tables, history, kept) in zip(jobs, results, strict=True):
            outputs += tables
            curves += [{"fit": fit, **asdict(epoch)} for epoch in history if seed == settings.seed]
            models |= {fit: kept} if kept else {}
            bar.update()
    columns = ["fit", *Epoch.__annotations__]
    return Runs(
        pd.concat(outputs, ignore_index=True), pd.DataFrame(curves, columns=columns), models
    )


def mean_curve(curves: pd.DataFrame) -> pd.DataFrame:
    """One row an epoch: the mean over the fits, each held at its last values once it stops."""
    if curves.empty:
        return curves.drop(columns="fit")
    by_epoch = curves.pivot(index="epoch", columns="fit").ffill()
    return by_epoch.T.groupby(level=0, sort=False).mean().T.reset_index()
