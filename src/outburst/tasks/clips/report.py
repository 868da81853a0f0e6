"""The clips task's part of the report."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from outburst.base.workspace import Project
from outburst.corpora.corpus import Target
from outburst.evaluation.results import Results
from outburst.extraction.prepared import PreparedAudio, audio_settings
from outburst.reporting.charts import Chart, Grid, scatter
from outburst.reporting.findings import published
from outburst.reporting.settings import Report
from outburst.tasks.clips.scoring import by_target
from outburst.tasks.clips.worst import worst_clips

TITLE, ITEMS = "What each sound expresses", "clips"
TERMS = (
    "CCC, Lin's concordance, is 1 where predictions equal the ratings and 0 where they tell "
    "nothing; unlike Pearson's r, it falls with any shift or stretch. UAR is the mean of the "
    "classes' recalls, so each class counts the same."
)
MOST_TARGETS, MOST_CLASSES, PAIRS = 12, 150, 10


def validation_score(results: Results) -> str:
    kinds = {"accuracy" if target.classes else "CCC" for target in results.corpus.summary.targets}
    return " and ".join(sorted(kinds))


def details(project: Project, results: Results) -> dict[str, Any]:
    folder, audio = project.data("clips", "audio"), project.section("report", Report).audio
    worst = worst_clips(results, PreparedAudio(folder), audio_settings(folder), with_audio=audio)
    tables = {
        f"The most confused classes of {target.name}": _confused(target, _shares(truth, outputs))
        for target, truth, outputs in _shown(results)
        if target.size > 3
    }
    names = project.params.get("analyses", ())
    findings = {name: published(project.reports("clips", "analyses", name)) for name in names}
    return {"tables": tables, "worst": worst, "more": [], "findings": findings}


def figures(results: Results) -> Iterator[Chart]:
    for target, truth, outputs in _shown(results):
        if not target.classes:
            yield scatter(target.name, truth, outputs[:, 0])
        elif target.size <= MOST_CLASSES:
            yield Grid(
                title=f"{target.name}: the share of each true class, in per cent",
                x="predicted",
                y="true",
                rows=list(target.classes),
                columns=list(target.classes),
                values=_shares(truth, outputs).tolist(),
                spelling=".0%",
            )


def _shown(results: Results) -> list[tuple[Target, np.ndarray, np.ndarray]]:
    each = [found[:3] for found in by_target(results.corpus, results.rows(results.splits[0]))]
    return sorted(each, key=lambda found: not found[0].classes)[:MOST_TARGETS]


def _shares(truth: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    counts = np.zeros((outputs.shape[1],) * 2)
    np.add.at(counts, (truth.astype(int), outputs.argmax(axis=1)), 1)
    return counts / counts.sum(axis=1, keepdims=True).clip(min=1)


def _confused(target: Target, shares: np.ndarray) -> pd.DataFrame:
    wrong = shares * (1 - np.eye(len(shares)))
    places = zip(*np.unravel_index(np.argsort(-wrong, axis=None)[:PAIRS], wrong.shape), strict=True)
    rows = [
        (target.classes[a], target.classes[b], f"{wrong[a, b]:.0%}")
        for a, b in places
        if wrong[a, b]
    ]
    return pd.DataFrame(rows, columns=["True", "Taken for", "Share of the true class"])
