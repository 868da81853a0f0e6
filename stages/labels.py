"""Turns rating traces into burst labels, with a threshold for each fit."""

from functools import cache

from outburst.base.workspace import Project
from outburst.corpora.corpus import Corpus
from outburst.scores.delta_rule import BurstRule
from outburst.store.reader import Arrays
from outburst.tasks.bursts.delay import thin
from outburst.tasks.bursts.labels import combine_raters, label_bursts


def run(project: Project) -> None:
    corpus = Corpus.read(project.data("bursts", "corpus"))
    rule = project.section("bursts.labels", BurstRule)
    traces = combine_raters(corpus, rule, corpus.summary.combine)
    folders = sorted(project.data("bursts", "features").iterdir()) if rule.delay == "auto" else []
    features = [Arrays(folder) for folder in folders]
    thinned = cache(lambda item: thin([f.read(corpus.items.recording[item]) for f in features]))
    label_bursts(corpus, traces, rule, thinned).write(project.data("bursts", "labels"))
