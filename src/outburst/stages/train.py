from collections.abc import Mapping

import pandas as pd

from outburst.bundle import (
    BurstsRecipe,
    ClipsRecipe,
    Recipe,
    fingerprints,
    save_model,
    stored_features,
)
from outburst.corpora.corpus import FINAL, Corpus
from outburst.corpora.source import Source
from outburst.exports.tables import write_table
from outburst.extraction.chosen import chosen_extractors
from outburst.extraction.extract import open_features
from outburst.extraction.preprocess import WINDOWS, audio_settings
from outburst.extraction.workers import Compute
from outburst.features.compute import choose_device
from outburst.features.extractor import Extractor
from outburst.heads.settings import BurstsHead, ClipsHead
from outburst.labels.bursts import BurstRule
from outburst.labels.fitted import BurstLabels
from outburst.project import Project
from outburst.store.reader import Arrays
from outburst.training.bursts_runs import run_bursts
from outburst.training.clips_runs import run_clips
from outburst.training.runs import Runs, mean_curve
from outburst.training.settings import Train
from outburst.training.windows import Windows


def run(project: Project, task: str) -> None:
    corpus = Corpus.read(project.data(task, "corpus"))
    extractors = chosen_extractors(project, task)
    features = open_features(project.data(task, "features"), extractors)
    head = head_settings(project, task)
    runs = train(project, corpus, features, extractors, head, final=True)

    common = corpus.summary.model_dump(include={"targets", "synthetic"})
    common |= {"features": stored_features(extractors), "head": head}
    recipe: Recipe
    if task == "clips":
        audio = audio_settings(project.data(task, "audio"))
        recipe = ClipsRecipe(**common, audio=audio, inputs=runs.model.inputs)
    else:
        recipe = BurstsRecipe(
            **common,
            widths=runs.model.widths,
            rule=project.section("bursts.labels", BurstRule),
            combine=project.section("bursts.corpus", Source).combine,
            cuts=BurstLabels.read(project.data(task, "labels")).cuts[FINAL],
        )
    seen = fingerprints(corpus)[corpus.splits[FINAL].isin(["train", "dev"])]
    save_model(project.model(task), recipe, runs.model, seen)
    runs.outputs.to_parquet(project.data(task, "outputs.parquet"))
    write_table(mean_curve(runs.curves), project.reports(task, "curves.csv"))


def head_settings(project: Project, task: str) -> ClipsHead | BurstsHead:
    if task == "clips":
        return project.section("clips.head", ClipsHead)
    return project.section("bursts.head", BurstsHead)


def train(
    project: Project,
    corpus: Corpus,
    features: Mapping[str, Arrays],
    extractors: Mapping[str, Extractor],
    head: ClipsHead | BurstsHead,
    *,
    final: bool,
) -> Runs:
    settings = project.section("train", Train)
    device = choose_device(project.section("compute", Compute).device)
    if isinstance(head, ClipsHead):
        table = pd.read_parquet(project.data("clips", "audio", WINDOWS))
        windows = Windows(corpus.items, table, features)
        return run_clips(corpus, windows, extractors, head, settings, device, final=final)
    labels = BurstLabels.read(project.data("bursts", "labels"))
    return run_bursts(corpus, labels, features, head, settings, device, final=final)
