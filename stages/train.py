"""Runs every fit of the protocol on the cached features, and keeps the final model."""

from outburst.base.tasks import task_module
from outburst.base.workspace import Project
from outburst.corpora.corpus import FINAL, Corpus
from outburst.exports.tables import write_table
from outburst.extraction.chosen import chosen_extractors
from outburst.extraction.extract import open_features
from outburst.models.stored import fingerprints, save_model
from outburst.training.runs import mean_curve


def run(project: Project, task: str) -> None:
    training = task_module(task, "training")
    corpus = Corpus.read(project.data(task, "corpus"))
    extractors = chosen_extractors(project, task)
    features = open_features(project.data(task, "features"), extractors)
    head = training.head_settings(project)

    runs = training.train(project, corpus, features, extractors, head, final=True)

    spec = training.describe(project, corpus, extractors, head, runs.model)
    seen = fingerprints(corpus)[corpus.splits[FINAL].isin(["train", "dev"])]
    save_model(project.model(task), spec, runs.model, seen)
    runs.outputs.to_parquet(project.data(task, "outputs.parquet"))
    write_table(mean_curve(runs.curves), project.reports(task, "curves.csv"))
