"""Which layer, and which encoder?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from outburst.heads.scaling import Standardise
from outburst.reporting.charts import Plot, with_intervals
from outburst.reporting.findings import Finding, score_rows
from outburst.store.reader import Arrays
from outburst.tasks.clips.analyses.study import Study
from outburst.tasks.clips.answers import among_own_classes
from outburst.tasks.clips.linear import fit_linear
from outburst.training.ridge import INNER_FOLDS
from outburst.training.side_by_side import side_by_side

TEXT = (
    "A linear probe on each layer's means and standard deviations. For each fit it learns from "
    "the training clips and is scored on the validation clips, so no test score chooses a layer. "
    "Layer 0 is the first layer's input."
)


def analyse(study: Study) -> Finding:
    def probe(job: tuple[str, int, Tensor]) -> list[dict[str, object]]:
        name, layer, vectors = job
        rows = pd.concat([_validated(study, vectors, fit) for fit in study.corpus.scored_fits])
        return score_rows(study.board(rows), extractor=name, layer=layer)

    table = pd.DataFrame([row for rows in side_by_side(probe, [*_layers(study)]) for row in rows])
    charts = {}
    for number, (score, own) in enumerate(table.groupby("score", sort=False), start=1):
        each = enumerate(own.groupby("extractor", sort=False))
        series = [with_intervals(name, rows.layer, rows, n) for n, (name, rows) in each]
        series = [s.model_copy(update={"dots": len(s.x) == 1}) for s in series]
        charts[f"figure{number}"] = Plot(
            title=f"{score} by layer", x="layer", y=score, series=series
        )
    return Finding("Which layer, and which encoder?", TEXT, {"table": table}, charts)


def _layers(study: Study) -> Iterator[tuple[str, int, Tensor]]:
    for name in study.extractors:
        windows = study.windows({name: Arrays(study.folder / "features" / name)})
        shape = windows.inputs[name]
        pooled = windows.by_version.unflatten(1, (-1, shape.layers, shape.width))
        yield from ((name, layer, pooled[:, :, layer].flatten(1)) for layer in range(shape.layers))


def _validated(study: Study, vectors: Tensor, fit: str) -> pd.DataFrame:
    corpus, roles = study.corpus, study.corpus.splits[fit]
    training, validation = (
        np.flatnonzero(roles.isin(each)) for each in (["train"], ["val", "dev"])
    )
    sizes, truth = [target.size for target in corpus.summary.targets], corpus.truth()[training]
    numeric = np.equal(sizes, 1)
    mean, std = np.nanmean(truth, axis=0) * numeric, np.where(numeric, np.nanstd(truth, axis=0), 1)
    scale, groups = Standardise(vectors.shape[1]), corpus.items.group[training].factorize()[0]
    scale.learn([vectors[training.tolist()]])
    linear, _ = fit_linear(
        scale(vectors).__getitem__,
        torch.from_numpy(training),
        torch.from_numpy((truth - mean) / std).float(),
        torch.from_numpy((groups if groups.max() > 1 else training) % INNER_FOLDS),
        sizes,
        torch.ones(len(training)),
    )
    raw = (scale(vectors[validation.tolist()]) @ linear.weights + linear.bias).split(sizes, dim=1)
    each = zip(raw, mean, std, strict=True)
    outputs = np.hstack([r.softmax(dim=1) if r.shape[1] > 1 else r * s + m for r, m, s in each])
    outputs = among_own_classes(corpus, validation, outputs)
    return pd.DataFrame({"item": validation, "seed": 0, "outputs": list(outputs)})
