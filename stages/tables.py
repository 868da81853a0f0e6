"""Trains the models that a task's paper compares, and writes its tables and figures."""

from dataclasses import replace

import pandas as pd

from outburst.base.progress import say
from outburst.base.tasks import task_module
from outburst.base.workspace import Project
from outburst.evaluation.results import Results
from outburst.extraction.chosen import chosen_extractors
from outburst.extraction.extract import open_features
from outburst.reporting.findings import publish
from outburst.reporting.paper import paper_finding


def run(project: Project, task: str) -> None:
    paper, training = task_module(task, "paper"), task_module(task, "training")
    results = Results.read(task, project.data(task))
    extractors = chosen_extractors(project, task, every=paper.EVERY_EXTRACTOR)
    task_module(task, "features").extract(project, extractors, project.data(task, "all-features"))
    features = open_features(project.data(task, "all-features"), extractors)
    variants = []
    for each in paper.variants(extractors, training.head_settings(project)):
        say(each.name)
        inputs = {name: features[name] for name in each.inputs}
        runs = training.train(project, results.corpus, inputs, extractors, each.head, final=False)
        board = replace(results, outputs=runs.outputs).board(results.splits[0])
        variants.append((each.name, each.against, board))
    scores = pd.read_parquet(project.data(task, "scores.parquet"))
    curves = pd.read_csv(project.reports(task, "curves.csv"))
    finding = paper_finding(results, variants, scores, curves)
    publish(finding, project.reports(task, "paper"), results.marks)
