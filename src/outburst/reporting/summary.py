"""Small tables of text, made from the table of all scores."""

from collections.abc import Collection

import pandas as pd

from outburst.evaluation.board import HEADLINES, Measure
from outburst.exports.tables import as_text
from outburst.scores.intervals import Estimate

_COLUMNS = {
    "model": "Model [95% interval]",
    "network": "Network alone",
    "linear": "Linear baseline",
    "gain": "Gain over it",
    "raters": "Raters' ceiling",
    "chance": "Chance",
}


def with_interval(scores: pd.DataFrame) -> pd.Series:
    """Each row's `value` with its `low` and `high`, where it has them."""
    return pd.Series(
        [
            f"{Estimate(value, None if pd.isna(low) else low, high):.3f}"
            for value, low, high in zip(scores.value, scores.low, scores.high, strict=True)
        ],
        scores.index,
        "str",
    )


def as_grid(scores: pd.DataFrame, rows: pd.Series, columns: pd.Series) -> pd.DataFrame:
    """The scores as text in a grid. Rows and columns keep the order in which they first come."""
    cells = pd.DataFrame({"row": rows, "column": columns, "text": with_interval(scores)})
    grid = cells.pivot(index="row", columns="column", values="text")
    grid = grid.loc[cells.row.unique(), cells.column.unique()].fillna("")
    return grid.rename_axis(index=rows.name, columns=None).reset_index()


def measure_names(scores: pd.DataFrame) -> pd.Series:
    names = [str(Measure(*measure)) for measure in zip(scores.target, scores.metric, strict=True)]
    return pd.Series(names, scores.index, "str", name="Score")


def headline_table(
    scores: pd.DataFrame, metrics: Collection[str] | None = (*HEADLINES, "top3")
) -> pd.DataFrame:
    """The headline split's scores beside the baselines'. `metrics` of None gives them all."""
    scores = scores[(scores.split == scores.split.iloc[0]) & (scores.subset == "")]
    scores = scores if metrics is None else scores[scores.metric.isin(metrics)]
    named = scores.set_index(["target", "metric"]).index
    scores = scores[named.isin(named[scores.model.isin(["model", "raters"])])]
    others = ~scores.model.isin(["model", "gain"])
    scores = scores.assign(low=scores.low.mask(others))
    table = as_grid(scores, measure_names(scores), scores.model.map(_COLUMNS))
    return table[["Score", *(name for name in _COLUMNS.values() if name in table)]]


def scores_text(scores: pd.DataFrame, *, everything: bool = False) -> str:
    """For a terminal: the headline scores, those by group, and their marks."""
    parts = [plain_text(headline_table(scores, None) if everything else headline_table(scores))]
    subsets = scores if everything else scores[scores.subset.str.startswith("corpus: ")]
    if (subsets.subset != "").any():
        parts.append(plain_text(subset_table(subsets)))
    if "marks" in scores:
        parts.append(f"Marked: {scores.marks.iloc[0]}.")
    return "\n\n".join(parts)


def subset_table(scores: pd.DataFrame) -> pd.DataFrame:
    scores = scores[scores.subset != ""]
    return as_grid(scores, scores.subset.rename("Subset"), measure_names(scores))


def plain_text(table: pd.DataFrame) -> str:
    """For a terminal: aligned on the left, and with no character that could steer it."""

    def cell(value: object) -> str:
        text = as_text(value)
        return text if text.isprintable() else repr(text)

    columns = [
        [cell(value) for value in [name, *column.tolist()]] for name, column in table.items()
    ]
    padded = [[text.ljust(width) for text in c] for c in columns for width in [max(map(len, c))]]
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))
