"""From a project's settings and cache to its trained clips models."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from outburst.audio.clips import REVISION
from outburst.base.workspace import Project
from outburst.corpora.corpus import FINAL, Corpus, split_outputs
from outburst.extraction.prepared import WINDOWS, audio_settings
from outburst.extraction.workers import Compute
from outburst.features.extractor import Extractor
from outburst.features.hardware import choose_device
from outburst.models.seen import Seen
from outburst.models.spec import stored_features
from outburst.models.stored import save_model
from outburst.store.reader import Arrays
from outburst.tasks.clips.runs import run_clips
from outburst.tasks.clips.settings import ClipsHead
from outburst.tasks.clips.spec import Spec
from outburst.tasks.clips.start import open_start
from outburst.tasks.clips.windows import Windows
from outburst.training.runs import Runs
from outburst.training.settings import Train

LEVEL_TALK = 0.98
"""The share of the changes between clips of one voice and level that are no affective burst."""


def head_settings(project: Project) -> ClipsHead:
    return project.section("clips.head", ClipsHead)


def open_windows(items: pd.DataFrame, audio: Path, features: Mapping[str, Arrays]) -> Windows:
    return Windows(items, pd.read_parquet(audio / WINDOWS), features)


def train(
    project: Project,
    corpus: Corpus,
    features: Mapping[str, Arrays],
    extractors: Mapping[str, Extractor],
    head: ClipsHead,
    *,
    final: bool,
) -> Runs:
    settings = project.section("train", Train)
    device = choose_device(project.section("compute", Compute).device)
    windows = open_windows(corpus.items, project.data("clips", "audio"), features)
    start = open_start(project, head.start_from).build() if head.start_from else None
    return run_clips(corpus, windows, extractors, head, settings, device, final=final, start=start)


def keep(project: Project, corpus: Corpus, extractors: Mapping[str, Extractor], runs: Runs) -> None:
    """Save the final model, and those of the scored fits for the analyses."""
    final = runs.models[FINAL]
    spec = Spec(
        targets=corpus.summary.targets,
        synthetic=corpus.summary.synthetic,
        features=stored_features(extractors),
        combine=corpus.summary.combine,
        head=final.settings,
        audio=audio_settings(project.data("clips", "audio")),
        preprocessing=REVISION,
        inputs=final.inputs,
        steps=burst_steps(corpus, runs.outputs.query("split == 'val' and model == 'model'")),
    )
    seen = Seen.of(corpus, corpus.splits[FINAL].isin(["train", "dev", "val"]).to_numpy())
    if spec.head.start_from:
        seen |= open_start(project, spec.head.start_from).seen
    save_model(project.model("clips"), spec, final.state_dict(), seen)
    for fit in corpus.scored_fits:
        save_model(project.data("clips", "fits", fit), spec, runs.models[fit].state_dict(), seen)


def burst_steps(corpus: Corpus, validation: pd.DataFrame) -> dict[str, float]:
    """A standard deviation of the ratings, or more if the model's errors alone would reach that."""
    targets, items = corpus.summary.targets, validation["item"].to_numpy()
    outputs, steps = split_outputs(np.stack(validation.outputs), targets), {}
    groups = corpus.items.group.to_numpy()[items]
    for target, truth, own in zip(targets, corpus.truth().T, outputs, strict=True):
        if not target.classes:
            errors = pd.Series(own[:, 0] - truth[items]).dropna()
            changes = errors.groupby(groups[errors.index]).diff().abs()
            steps[target.name] = float(np.fmax(np.nanstd(truth), changes.quantile(LEVEL_TALK)))
    return steps
