"""From a project's settings and cache to its trained clips models."""

from collections.abc import Mapping

import pandas as pd

from outburst.audio.clips import REVISION
from outburst.base.workspace import Project
from outburst.corpora.corpus import Corpus
from outburst.extraction.preprocess import WINDOWS, audio_settings
from outburst.extraction.workers import Compute
from outburst.features.extractor import Extractor
from outburst.features.hardware import choose_device
from outburst.models.spec import stored_features
from outburst.store.reader import Arrays
from outburst.tasks.clips.model import ClipsModel
from outburst.tasks.clips.runs import run_clips
from outburst.tasks.clips.settings import ClipsHead
from outburst.tasks.clips.spec import Spec
from outburst.tasks.clips.windows import Windows
from outburst.training.runs import Runs
from outburst.training.settings import Train


def head_settings(project: Project) -> ClipsHead:
    return project.section("clips.head", ClipsHead)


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
    table = pd.read_parquet(project.data("clips", "audio", WINDOWS))
    windows = Windows(corpus.items, table, features)
    return run_clips(corpus, windows, extractors, head, settings, device, final=final)


def describe(
    project: Project,
    corpus: Corpus,
    extractors: Mapping[str, Extractor],
    head: ClipsHead,
    model: ClipsModel,
) -> Spec:
    return Spec(
        targets=corpus.summary.targets,
        synthetic=corpus.summary.synthetic,
        features=stored_features(extractors),
        head=head,
        audio=audio_settings(project.data("clips", "audio")),
        preprocessing=REVISION,
        inputs=model.inputs,
    )
