"""Runs every fit of the protocol on the cached features, and keeps the final model."""

from outburst.base.files import write_whole
from outburst.base.tasks import task_module
from outburst.base.workspace import Project
from outburst.corpora.corpus import Corpus
from outburst.extraction.chosen import chosen_extractors
from outburst.extraction.extract import open_features
from outburst.training.runs import mean_curve


def run(project: Project, task: str) -> None:
    training = task_module(task, "training")
    corpus = Corpus.read(project.data(task, "corpus"))
    extractors = chosen_extractors(project, task)
    features = open_features(project.data(task, "features"), extractors)
    head = training.head_settings(project)
    runs = training.train(project, corpus, features, extractors, head, final=True)
    training.keep(project, corpus, extractors, runs)
    runs.outputs.to_parquet(project.data(task, "outputs.parquet"))
    curves = mean_curve(runs.curves).to_csv(index=False, float_format="%.6g")
    write_whole(project.reports(task, "curves.csv"), curves.encode())
