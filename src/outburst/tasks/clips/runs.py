"""Training on a clips corpus, by its protocol."""

from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module

import numpy as np
import pandas as pd
import torch

from outburst.base.errors import OutburstError
from outburst.base.progress import say
from outburst.corpora.corpus import Corpus
from outburst.corpora.splits.folds import strata_of
from outburst.features.extractor import Extractor
from outburst.tasks.clips.answers import WORST, among_own_classes, misses
from outburst.tasks.clips.centring import centring_marks, voices_of
from outburst.tasks.clips.fitting import ClipsData, ClipsFit
from outburst.tasks.clips.model import ClipsModel
from outburst.tasks.clips.settings import ClipsHead
from outburst.tasks.clips.windows import Windows
from outburst.training.runs import Fitted, Runs, run_fits
from outburst.training.settings import Train

LIGHT_BYTES = 400e6
FEWEST_FOR_A_NETWORK = 24


def run_clips(
    corpus: Corpus,
    windows: Windows,
    extractors: Mapping[str, Extractor],
    head: ClipsHead,
    settings: Train,
    device: torch.device,
    *,
    final: bool,
    start: ClipsModel | None = None,
) -> Runs:
    """Its outputs are laid out as `scoring` describes, with `marks` and `notes` as attributes."""
    items, notes = corpus.items, []
    fewest = int(corpus.splits.isin(["train", "dev"]).sum().min())
    if fewest < FEWEST_FOR_A_NETWORK and head.network != "linear":
        head = head.model_copy(update={"network": "linear", "fine_tune": 0})
        notes.append(f"{fewest} clips are too few for the network: this is the linear model.")
        say(notes[0])
    if head.centre != "none":
        windows = windows.centred(voices_of(items, head.centre))
    _ = windows.by_version  # once, before the fits part ways
    frozen_network = head.network != "linear" and not head.fine_tune
    data = ClipsData(
        windows,
        truth=torch.from_numpy(corpus.truth()).float(),
        sizes=[target.size for target in corpus.summary.targets],
        groups=items.group.to_numpy(),
        corpora=items.corpus.to_numpy(str),
        strata=strata_of(items, corpus.labels),
        extractors=extractors,
        start=start,
        for_network=windows.for_network(head.merge) if frozen_network else None,
    )

    def fit_one(fit: str, settings: Train) -> Fitted:
        fitted = fit_in_memory(data, corpus.splits[fit].to_numpy(), head, settings, device)

        def outputs(chosen: np.ndarray) -> pd.DataFrame:
            items, predicted = np.flatnonzero(chosen), fitted.predict(chosen)
            predicted = {n: among_own_classes(corpus, items, v) for n, v in predicted.items()}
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
    import_module("sklearn.model_selection")  # once, and not in each fit's process
    runs = run_fits(corpus, settings, fit_one, final=final, light=light)
    runs.outputs.attrs = {"marks": centring_marks(head.centre), "notes": notes}
    return runs


def fit_in_memory(
    data: ClipsData, roles: np.ndarray, head: ClipsHead, settings: Train, device: torch.device
) -> ClipsFit:
    """A fit that starts again with half the batch whenever the GPU runs out of memory."""
    while True:
        with suppress(torch.OutOfMemoryError):
            return ClipsFit(data, roles, head, settings, device)
        if head.batch < 4:
            raise OutburstError("The GPU has no memory to train in. Free it, or use the CPU.")
        head = head.model_copy(update={"batch": head.batch // 2})
        say(f"Out of memory: training again in batches of {head.batch}.")
