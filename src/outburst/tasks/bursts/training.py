"""From a project's settings and cache to its trained bursts models."""

from collections.abc import Mapping

from outburst.base.workspace import Project
from outburst.corpora.corpus import FINAL, Corpus
from outburst.extraction.workers import Compute
from outburst.features.extractor import Extractor
from outburst.features.hardware import choose_device
from outburst.models.spec import stored_features
from outburst.scores.delta_rule import BurstRule
from outburst.store.reader import Arrays
from outburst.tasks.bursts.labels import BurstLabels
from outburst.tasks.bursts.model import BurstsModel
from outburst.tasks.bursts.runs import run_bursts
from outburst.tasks.bursts.settings import BurstsHead
from outburst.tasks.bursts.spec import Spec
from outburst.training.runs import Runs
from outburst.training.settings import Train


def head_settings(project: Project) -> BurstsHead:
    return project.section("bursts.head", BurstsHead)


def train(
    project: Project,
    corpus: Corpus,
    features: Mapping[str, Arrays],
    extractors: Mapping[str, Extractor],
    head: BurstsHead,
    *,
    final: bool,
) -> Runs:
    settings = project.section("train", Train)
    device = choose_device(project.section("compute", Compute).device)
    labels = BurstLabels.read(project.data("bursts", "labels"))
    return run_bursts(corpus, labels, features, head, settings, device, final=final)


def describe(
    project: Project,
    corpus: Corpus,
    extractors: Mapping[str, Extractor],
    head: BurstsHead,
    model: BurstsModel,
) -> Spec:
    return Spec(
        targets=corpus.summary.targets,
        synthetic=corpus.summary.synthetic,
        features=stored_features(extractors),
        head=head,
        widths=model.widths,
        rule=project.section("bursts.labels", BurstRule),
        combine=corpus.summary.combine,
        cuts=BurstLabels.read(project.data("bursts", "labels")).cuts[FINAL],
    )
