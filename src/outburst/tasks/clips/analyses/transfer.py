"""Does a model of one corpus hold on another?"""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from outburst.base.errors import OutburstError
from outburst.corpora.corpus import Corpus
from outburst.corpora.joining import target_of
from outburst.corpora.splits.folds import deal_folds, strata_of
from outburst.corpora.splits.protocol import apart_from_test, with_dev
from outburst.corpora.splits.rule import SplitRule
from outburst.reporting.charts import Grid, numbers
from outburst.reporting.findings import Finding, score_rows
from outburst.tasks.clips.analyses.study import Study

FOLDS = 3
TEXT = (
    "The model trained on one corpus and scored on each, on what all corpora share: {shared}. "
    f"Within a corpus, the score is over {FOLDS} speaker-disjoint folds."
)


def analyse(study: Study) -> Finding:
    corpus, rule = _shared(study.corpus), study.project.section("split", SplitRule)
    names, splits = corpus.summary.corpora, dict(_splits(corpus, rule))
    rows = study.trained(corpus, splits)
    trained, tested = rows.fit.str.rpartition("/")[0], corpus.items.corpus.to_numpy()[rows["item"]]
    table = pd.DataFrame(
        [
            row
            for (one, other), own in rows.groupby([trained.to_numpy(), tested])
            for row in score_rows(study.board(own, corpus), trained_on=one, tested_on=other)
        ]
    )
    charts = {}
    for number, (score, own) in enumerate(table.groupby("score", sort=False), start=1):
        grid = own.pivot(index="trained_on", columns="tested_on", values="value")
        values = [numbers(row) for row in grid.reindex(index=names, columns=names).to_numpy()]
        sides = {"x": "tested on", "y": "trained on", "rows": names, "columns": names}
        charts[f"figure{number}"] = Grid.model_validate({"title": score, "values": values, **sides})
    shared = "; ".join(
        f"{t.name} ({', '.join(t.classes)})" if t.classes else t.name
        for t in corpus.summary.targets
    )
    return Finding(
        "Does it hold on another corpus?", TEXT.format(shared=shared), {"table": table}, charts
    )


def _shared(corpus: Corpus) -> Corpus:
    """With only the targets and classes that every corpus has."""
    corpora, labels = corpus.items.corpus, {}
    for name, column in corpus.labels.items():
        if column.dtype != float:
            column = column.where(corpora.groupby(column).transform("nunique") == corpora.nunique())
        if (column.groupby(corpora).nunique() > 1).all():
            labels[str(name)] = column
    if not labels:
        raise OutburstError(
            "`transfer` needs a rating, or two classes, that all corpora share. Give classes the "
            "same names with `map`, or remove it from `analyses`."
        )
    targets = [target_of(name, column) for name, column in labels.items()]
    summary = corpus.summary.model_copy(update={"targets": targets})
    return replace(corpus, labels=pd.DataFrame(labels), summary=summary)


def _splits(corpus: Corpus, rule: SplitRule) -> Iterator[tuple[str, pd.Series]]:
    items, strata = corpus.items, strata_of(corpus.items, corpus.labels)
    labelled, unused = corpus.labels.notna().any(axis=1), pd.Series("unused", items.index, "str")
    for name in corpus.summary.corpora:
        own = labelled & (items.corpus == name)
        fits = {"others": unused.mask(own, "train").mask(labelled & ~own, "test")}
        if (groups := items.group[own]).nunique() >= FOLDS:
            fold = pd.Series(
                deal_folds(groups, strata[own.to_numpy()], FOLDS, rule.seed), groups.index
            )
            for number in fold.unique():
                tested = items.index.isin(fold.index[fold == number])
                fits[f"fold{number}"] = unused.mask(own, "train").mask(tested, "test")
        for fit, roles in fits.items():
            roles = apart_from_test(roles, items.group)
            yield f"{name}/{fit}", with_dev(roles, items.group, strata, f"{name}/{fit}", rule)
