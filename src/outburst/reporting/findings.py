"""The one way in which an analysis, or a paper's comparison, reaches files and the report."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from outburst.base.files import write_whole
from outburst.evaluation.board import MAIN, Board
from outburst.exports.tables import as_text
from outburst.reporting.charts import Chart
from outburst.reporting.typeset import typeset
from outburst.scores.intervals import estimate

SHOWN_ROWS = 30
_FOR_THE_REPORT = "finding.json"


@dataclass(frozen=True)
class Finding:
    title: str
    text: str
    """How to read it."""
    tables: Mapping[str, pd.DataFrame]
    """By the stem of their files, as are `charts`."""
    charts: Mapping[str, Chart] = field(default_factory=dict)


def publish(finding: Finding, folder: Path, marks: Sequence[str]) -> None:
    """Each table as CSV, Markdown and LaTeX, and each chart as PDF and PNG."""
    from outburst.reporting.drawing import save_chart  # slow to import

    for name, table in finding.tables.items():
        typeset(table.assign(marks="; ".join(marks)) if marks else table, folder / name)
    for name, chart in finding.charts.items():
        title = "; ".join([chart.title, *marks])
        save_chart(chart.model_copy(update={"title": title}), folder / name)
    shown = {
        "title": finding.title,
        "text": finding.text,
        "tables": {name: as_cells(table) for name, table in finding.tables.items()},
        "charts": [chart.model_dump() for chart in finding.charts.values()],
    }
    write_whole(folder / _FOR_THE_REPORT, json.dumps(shown).encode())


def published(folder: Path) -> dict[str, Any]:
    return json.loads((folder / _FOR_THE_REPORT).read_bytes())


def as_cells(table: pd.DataFrame, most: int | None = SHOWN_ROWS) -> dict[str, Any]:
    rows = [[as_text(cell) for cell in row] for row in table[:most].itertuples(index=False)]
    return {"header": list(map(str, table)), "rows": rows, "more": len(table) - len(rows)}


def score_rows(board: Board, **about: object) -> list[dict[str, object]]:
    """Each main score with its interval, as rows that begin with `about`."""
    main = {measure: score for measure, score in board.items() if measure.metric in MAIN}
    return [about | {"score": str(m)} | asdict(estimate(score)) for m, score in main.items()]


def model_table(
    boards: Mapping[str, Board], *, against: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """A row for each model: its scores, or its paired gains over the model `against` names."""
    rows = []
    for name, board in boards.items():
        measures = [measure for measure in board if measure.metric in MAIN]
        if against is None:
            rows.append({"Model": name, **{str(m): f"{estimate(board[m]):.3f}" for m in measures}})
        elif name in against:
            other = boards[against[name]]
            gains = {str(m): f"{estimate(board[m], minus=other[m]):+.3f}" for m in measures}
            rows.append({"Model": name, "Against": against[name], **gains})
    return pd.DataFrame(rows)
