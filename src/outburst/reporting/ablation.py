"""The papers' comparisons of models, as tables."""

from collections.abc import Mapping

import pandas as pd

from outburst.evaluation.board import MAIN, Board, Measure
from outburst.scores.intervals import estimate


def model_table(
    boards: Mapping[str, Board], *, against: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """A row for each model: its scores, or its paired gains over the model `against` names."""
    rows = []
    for name, board in boards.items():
        measures: list[Measure] = [measure for measure in board if measure.metric in MAIN]
        if against is None:
            rows.append({"Model": name, **{str(f): f"{estimate(board[f]):.3f}" for f in measures}})
        elif name in against:
            other = boards[against[name]]
            gains = {str(f): f"{estimate(board[f], minus=other[f]):+.3f}" for f in measures}
            rows.append({"Model": name, "Against": against[name], **gains})
    return pd.DataFrame(rows)
