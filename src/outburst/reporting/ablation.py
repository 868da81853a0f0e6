"""The papers' comparisons of models, as tables."""

from collections.abc import Mapping

import pandas as pd

from outburst.evaluation.board import MAIN, Board, Figure
from outburst.reporting.summary import figure_names, spread_out
from outburst.scores.intervals import estimate


def model_table(
    boards: Mapping[str, Board], *, against: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """A row for each model: its scores, or its paired gains over the model `against` names."""
    rows = []
    for name, board in boards.items():
        figures: list[Figure] = [figure for figure in board if figure.metric in MAIN]
        if against is None:
            rows.append({"Model": name, **{str(f): f"{estimate(board[f]):.3f}" for f in figures}})
        elif name in against:
            other = boards[against[name]]
            gains = {str(f): f"{estimate(board[f], minus=other[f]):+.3f}" for f in figures}
            rows.append({"Model": name, "Against": against[name], **gains})
    return pd.DataFrame(rows)


def target_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Table 2 of the SRA-TA paper, turned so that any number of targets fits on a page."""
    chosen = scores.metric.isin(["ccc", "mean_ccc", "accuracy", "uar"])
    scores = scores[chosen & (scores.model == "model") & (scores.subset == "")]
    scores = scores.assign(last=scores.target == "")
    scores = scores.sort_values(["split", "last"], ascending=[False, True], kind="stable")
    splits = scores.split.map({"val": "Validation", "test": "Test"})
    return spread_out(scores, figure_names(scores), splits)
