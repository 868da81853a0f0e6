"""A paper's tables and figures, from the scores of the models that it compares."""

from collections.abc import Mapping, Sequence

import pandas as pd

from outburst.base.tasks import task_module
from outburst.evaluation.board import Board
from outburst.evaluation.results import Results
from outburst.reporting.charts import Chart, learning_curves
from outburst.reporting.findings import Finding, model_table

OWN, LINEAR = "This project's model", "Linear baseline"


def paper_finding(
    results: Results,
    variants: Sequence[tuple[str, str | None, Board]],
    scores: pd.DataFrame,
    curves: pd.DataFrame,
) -> Finding:
    """`variants` give each model's name, the one that it is claimed to beat, and its board."""
    report, split = task_module(results.task, "report"), results.splits[0]
    boards = {LINEAR: results.board(split, "linear")} | {name: b for name, _, b in variants}
    boards[OWN] = results.board(split)
    against = {name: other for name, other, _ in variants if other} | {OWN: LINEAR}
    own = task_module(results.task, "paper").tables(results, scores, model_table(boards))
    tables = {f"table{number}": table for number, table in enumerate(own, start=1)}
    charts: Mapping[str, Chart] = {
        f"figure{number}": chart for number, chart in enumerate(report.figures(results), start=1)
    }
    if len(curves):
        loss, score = learning_curves(curves, report.validation_score(results))
        charts = {**charts, "curves": loss, "validation": score}
    tables["gains"] = model_table(boards, against=against)
    return Finding("The paper's tables", "", tables, charts)
