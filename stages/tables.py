"""Trains the models that a task's paper compares, and writes its tables and figures."""

from dataclasses import replace

import pandas as pd

from outburst.base.progress import say
from outburst.base.tasks import task_module
from outburst.base.workspace import Project
from outburst.evaluation.results import Results
from outburst.extraction.chosen import chosen_extractors
from outburst.extraction.extract import open_features
from outburst.reporting import charts
from outburst.reporting.ablation import model_table
from outburst.reporting.summary import plain_text
from outburst.reporting.typeset import typeset


def run(project: Project, task: str) -> None:
    paper, training = task_module(task, "paper"), task_module(task, "training")
    results, out = Results.read(task, project.data(task)), project.reports(task, "paper")
    extractors = chosen_extractors(project, task, every=paper.EVERY_EXTRACTOR)
    task_module(task, "features").extract(project, extractors, project.data(task, "all-features"))
    features = open_features(project.data(task, "all-features"), extractors)

    split = results.splits[0]
    boards = {"Linear baseline": results.board(split, "linear")}
    against: dict[str, str] = {}
    for variant in paper.variants(extractors, training.head_settings(project)):
        say(variant.name)
        inputs = {name: features[name] for name in variant.inputs}
        runs = training.train(
            project, results.corpus, inputs, extractors, variant.head, final=False
        )
        boards[variant.name] = replace(results, outputs=runs.outputs).board(split)
        against |= {variant.name: variant.against} if variant.against else {}
    boards["This project's model"] = results.board(split)
    against["This project's model"] = "Linear baseline"

    models, scores = model_table(boards), pd.read_parquet(project.data(task, "scores.parquet"))
    for number, table in enumerate(paper.tables(results, scores, models), start=1):
        typeset(table, out / f"table{number}")
    typeset(model_table(boards, against=against), out / "gains")
    report, curves = task_module(task, "report"), pd.read_csv(project.reports(task, "curves.csv"))
    with charts.styled():
        if not curves.empty:
            figure = charts.learning_curves(curves, report.validation_score(results))
            charts.save(figure, out / "curves")
        for number, figure in enumerate(report.figures(results), start=1):
            charts.save(figure, out / f"figure{number}")
    say(plain_text(models))
