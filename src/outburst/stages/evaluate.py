import json

from outburst.corpora import hume
from outburst.evaluation.compare import TALLIES, save_tallies
from outburst.evaluation.metrics import choose_metrics
from outburst.evaluation.results import Results
from outburst.evaluation.submissions import submissions
from outburst.exports.tables import write_table
from outburst.files import write_whole
from outburst.progress import say
from outburst.project import Project
from outburst.reporting.settings import Report
from outburst.reporting.summary import headline_table, plain_text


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
    if results.corpus.summary.layout == hume.LAYOUT:
        folder = project.reports(task, "submissions")
        folder.mkdir(exist_ok=True)  # DVC expects it, whatever the targets and the split
        for name, table in submissions(results.corpus, results.rows("test")).items():
            write_table(table, folder / f"A-VB-{name}_{settings.team}_{settings.submission}.csv")
    say(plain_text(headline_table(scores)))
