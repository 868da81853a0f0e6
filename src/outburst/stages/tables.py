from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from outburst.corpora.corpus import Corpus
from outburst.evaluation.results import Results
from outburst.extraction.chosen import chosen_extractors
from outburst.extraction.extract import open_features
from outburst.heads.settings import ClipsHead
from outburst.progress import say
from outburst.project import Project
from outburst.reporting import charts, figures
from outburst.reporting.ablation import model_table, target_table
from outburst.reporting.burst_statistics import burst_statistics
from outburst.reporting.summary import plain_text
from outburst.reporting.typeset import typeset
from outburst.stages.extract import extract
from outburst.stages.train import head_settings, train
from outburst.training.runs import Runs
from outburst.training.variants import Variant, bursts_variants, clips_variants


def run(project: Project, task: str) -> None:
    results, out = Results.read(task, project.data(task)), project.reports(task, "paper")
    split = results.splits[0]
    boards = {"Linear baseline": results.board(split, "linear")}
    against: dict[str, str] = {}
    for variant, runs in _train_variants(project, task, results.corpus):
        boards[variant.name] = replace(results, outputs=runs.outputs).board(split)
        against |= {variant.name: variant.against} if variant.against else {}
    boards["This project's model"] = results.board(split)
    against["This project's model"] = "Linear baseline"

    models = model_table(boards)
    if task == "clips":
        tables = [models, target_table(pd.read_parquet(project.data(task, "scores.parquet")))]
    else:
        tables = [burst_statistics(results), models]
    for number, table in enumerate(tables, start=1):
        typeset(table, out / f"table{number}")
    typeset(model_table(boards, against=against), out / "gains")
    with charts.styled():
        for figure in figures.learning(results, pd.read_csv(project.reports(task, "curves.csv"))):
            charts.save(figure, out / "curves")
        for number, figure in enumerate(figures.truth_and_prediction(results), start=1):
            charts.save(figure, out / f"figure{number}")
    say(plain_text(models))


def _train_variants(
    project: Project, task: str, corpus: Corpus
) -> Iterator[tuple[Variant[Any], Runs]]:
    # The clips table has a row for each extractor, also those that the model does not use.
    extractors = chosen_extractors(project, task, every=task == "clips")
    extract(project, task, extractors, project.data(task, "all-features"))
    features = open_features(project.data(task, "all-features"), extractors)
    head = head_settings(project, task)
    variants = (
        clips_variants(extractors, head)
        if isinstance(head, ClipsHead)
        else bursts_variants(list(features), head)
    )
    for variant in variants:
        say(variant.name)
        inputs = {name: features[name] for name in variant.inputs}
        yield variant, train(project, corpus, inputs, extractors, variant.head, final=False)
