"""Scores the held-out predictions, with intervals over speakers."""

import json

from outburst.base.files import write_whole
from outburst.base.progress import say
from outburst.base.tasks import task_module
from outburst.base.workspace import Project
from outburst.evaluation.compare import TALLIES, save_tallies
from outburst.evaluation.metrics import choose_metrics
from outburst.evaluation.results import Results
from outburst.exports.tables import write_table
from outburst.reporting.settings import Report
from outburst.reporting.summary import scores_text


def run(project: Project, task: str) -> None:
    settings = project.section("report", Report)
    results = Results.read(task, project.data(task))
    scores = results.scores(settings.by)
    scores.to_parquet(project.data(task, "scores.parquet"))
    save_tallies(results, project.data(task, TALLIES))
    write_table(scores, project.reports(task, "scores.csv"))
    write_table(results.predictions(), project.reports(task, "predictions.csv"))
    metrics = choose_metrics(scores, synthetic=results.corpus.summary.synthetic)
    write_whole(
        project.reports(task, "metrics.json"), f"{json.dumps(metrics, indent=1)}\n".encode()
    )
    task_module(task, "submissions").write_submissions(results, project.reports(task), settings)
    say(scores_text(scores))
