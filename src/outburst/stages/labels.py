from functools import cache

from outburst.corpora.corpus import Corpus
from outburst.corpora.source import Source
from outburst.labels.bursts import BurstRule
from outburst.labels.delay import thin
from outburst.labels.fitted import combine_raters, label_bursts
from outburst.project import Project
from outburst.store.reader import Arrays


def run(project: Project) -> None:
    corpus = Corpus.read(project.data("bursts", "corpus"))
    rule = project.section("bursts.labels", BurstRule)
    traces = combine_raters(corpus, rule, project.section("bursts.corpus", Source).combine)
    folders = sorted(project.data("bursts", "features").iterdir()) if rule.delay == "auto" else []
    features = [Arrays(folder) for folder in folders]
    thinned = cache(lambda item: thin([f.read(corpus.items.recording[item]) for f in features]))
    label_bursts(corpus, traces, rule, thinned).write(project.data("bursts", "labels"))
