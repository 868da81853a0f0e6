import math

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
from outburst.heads.settings import BurstsHead, ClipsHead
from outburst.labels.bursts import BurstRule
from outburst.labels.fitted import BurstLabels
from outburst.project import Project
from outburst.training.bursts_runs import run_bursts
from outburst.training.clips_runs import run_clips
from outburst.training.runs import mean_curve
from outburst.training.settings import Train
from outburst.training.windows import Windows


def run(project: Project, task: str) -> None:
    corpus = Corpus.read(project.data(task, "corpus"))
    extractors = chosen_extractors(project, task)
    features = open_features(project.data(task, "features"), extractors)
    settings = project.section("train", Train)
    device = choose_device(project.section("compute", Compute).device)
    common = corpus.summary.model_dump(include={"targets", "synthetic"})
    common["features"] = stored_features(extractors)

    recipe: Recipe
    if task == "clips":
        prepared, head = project.data(task, "audio"), project.section("clips.head", ClipsHead)
        windows = Windows(corpus.items, pd.read_parquet(prepared / WINDOWS), features)
        runs = run_clips(corpus, windows, extractors, head, settings, device)
        audio = audio_settings(prepared)
        recipe = ClipsRecipe(**common, audio=audio, inputs=windows.inputs, head=head)
    else:
        labels = BurstLabels.read(project.data(task, "labels"))
        recipe = BurstsRecipe(
            **common,
            widths={name: math.prod(arrays.row_shape) for name, arrays in features.items()},
            head=project.section("bursts.head", BurstsHead),
            rule=project.section("bursts.labels", BurstRule),
            combine=project.section("bursts.corpus", Source).combine,
            cuts=labels.cuts[FINAL],
        )
        runs = run_bursts(corpus, labels, features, recipe.head, settings, device)

    assert runs.model is not None
    seen = fingerprints(corpus)[corpus.splits[FINAL].isin(["train", "dev"])]
    save_model(project.model(task), recipe, runs.model, seen)
    runs.outputs.to_parquet(project.data(task, "outputs.parquet"))
    write_table(mean_curve(runs.curves), project.reports(task, "curves.csv"))
