"""From a project's settings and cache to its trained bursts models."""

from collections.abc import Mapping

from outburst.base.workspace import Project
from outburst.corpora.corpus import FINAL, Corpus
from outburst.extraction.workers import Compute
from outburst.features.extractor import Extractor
from outburst.features.hardware import choose_device
from outburst.models.seen import Seen
from outburst.models.spec import stored_features
from outburst.models.stored import save_model
from outburst.scores.delta_rule import BurstRule
from outburst.store.reader import Arrays
from outburst.tasks.bursts.labels import BurstLabels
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
    rule = project.section("bursts.labels", BurstRule)
    return run_bursts(corpus, labels, features, head, rule, settings, device, final=final)


def keep(project: Project, corpus: Corpus, extractors: Mapping[str, Extractor], runs: Runs) -> None:
    model = runs.models[FINAL]
    spec = Spec(
        targets=corpus.summary.targets,
        synthetic=corpus.summary.synthetic,
        features=stored_features(extractors),
        head=model.settings,
        widths=model.widths,
        rule=project.section("bursts.labels", BurstRule),
        combine=corpus.summary.combine,
        cuts=BurstLabels.read(project.data("bursts", "labels")).cuts[FINAL],
    )
    seen = Seen.of(corpus, corpus.splits[FINAL].isin(["train", "dev", "val"]).to_numpy())
    save_model(project.model("bursts"), spec, model.state_dict(), seen)
