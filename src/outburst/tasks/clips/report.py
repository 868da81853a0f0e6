"""The clips task's part of the report."""

from collections.abc import Iterator
from typing import Any

from matplotlib.figure import Figure

from outburst.base.workspace import Project
from outburst.evaluation.results import Results
from outburst.extraction.preprocess import PreparedAudio, audio_settings
from outburst.reporting import charts
from outburst.reporting.settings import Report
from outburst.tasks.clips.scoring import by_target
from outburst.tasks.clips.worst import worst_clips

TITLE, ITEMS = "What each sound expresses", "clips"
MOST_TARGETS = 12


def validation_score(results: Results) -> str:
    kinds = {"accuracy" if target.classes else "CCC" for target in results.corpus.summary.targets}
    return " and ".join(sorted(kinds))


def details(project: Project, results: Results) -> dict[str, Any]:
    folder, audio = project.data("clips", "audio"), project.section("report", Report).audio
    worst = worst_clips(results, PreparedAudio(folder), audio_settings(folder), with_audio=audio)
    return {"tables": {}, "worst": worst}


def figures(results: Results) -> Iterator[Figure]:
    each = list(by_target(results.corpus, results.rows(results.splits[0])))
    each.sort(key=lambda found: not found[0].classes)
    for target, truth, outputs, _ in each[:MOST_TARGETS]:
        if target.classes:
            guess = outputs.argmax(axis=1)
            yield charts.confusion(target.name, target.classes, truth.astype(int), guess)
        else:
            yield charts.scatter(target.name, truth, outputs[:, 0])
