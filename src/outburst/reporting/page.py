"""The report: one HTML file that opens offline."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from outburst.base.settings import flattened
from outburst.base.tasks import task_module
from outburst.evaluation.board import MAIN
from outburst.evaluation.results import Results
from outburst.reporting import charts
from outburst.reporting.findings import as_cells
from outburst.reporting.summary import headline_table, measure_names, subset_table
from outburst.scores.intervals import FEWEST_GROUPS

_LIBRARIES = ("outburst", "torch", "transformers", "timm", "opensmile", "av", "numpy", "dvc")
_TEMPLATES = ("report.html", "report.css", "charts.html")


@dataclass(frozen=True)
class Section:
    results: Results
    scores: pd.DataFrame
    curves: pd.DataFrame
    spec: Mapping[str, Any]
    details: Mapping[str, Any]
    """The task's own `tables`, `worst` errors, `more` charts and `findings`."""


def render_report(sections: Sequence[Section], settings: Mapping[str, Any]) -> str:
    texts = {name: Path(__file__).with_name(name).read_text("utf-8") for name in _TEMPLATES}
    pages = jinja2.Environment(
        loader=jinja2.DictLoader(texts),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.globals |= {"Axis": Axis, "zip": zip, "format": format}
    versions = {name: version(name) for name in _LIBRARIES}
    return pages.get_template("report.html").render(
        tasks=[_describe(section) for section in sections], settings=flattened(settings) | versions
    )


class Axis:
    """From values to percentages of a chart's side, with round ticks."""

    def __init__(self, *lists: Sequence[Sequence[float | None]]) -> None:
        values = [v for each in lists for own in each for v in own if v is not None] or [0]
        self.least, self.most = min(values), max(values)
        self.span = (self.most - self.least) or 1
        power = 10 ** math.floor(math.log10(self.span / 5))
        step = next(power * n for n in (1, 2, 5, 10, 20) if self.span / (power * n) <= 5)
        first, last = math.ceil(self.least / step - 1e-9), math.floor(self.most / step + 1e-9)
        self.ticks = [(self(n * step), f"{n * step:g}") for n in range(first, last + 1)]

    def __call__(self, value: float) -> float:
        return round(2 + 96 * (value - self.least) / self.span, 2)


def _describe(section: Section) -> dict[str, Any]:
    results, scores = section.results, section.scores
    tables = {"All scores": headline_table(scores, None)}
    if (scores.subset != "").any():
        tables["Scores by group, and the widest gap between groups"] = subset_table(scores)
    own = task_module(results.task, "report")
    curves = charts.learning_curves(section.curves, own.validation_score(results))
    scored = results.corpus.items.loc[results.rows(results.splits[0])["item"].unique()]
    spec = {key: section.spec.get(key, {}) for key in ("audio", "rule", "features", "head")}
    return {
        **section.details,
        "name": results.task,
        "title": own.TITLE,
        "items_are": own.ITEMS,
        "terms": own.TERMS,
        "summary": results.corpus.summary,
        "marks": results.marks,
        "notes": [*results.outputs.attrs.get("notes", ()), *results.corpus.summary.notes],
        "count": len(results.corpus.items),
        "scored": len(scored),
        "speakers": len(scored[scored.speaker != ""].drop_duplicates(["corpus", "speaker"])),
        "has_intervals": scored.group.nunique() >= FEWEST_GROUPS,
        "split": results.splits[0],
        "seeds": results.outputs.seed.nunique(),
        "cards": _cards(scores),
        "tables": {n: as_cells(t, None) for n, t in (tables | section.details["tables"]).items()},
        "fits": [chart.model_dump() for chart in own.figures(results)],
        "curves": [chart.model_dump() for chart in curves if len(section.curves)],
        "settings": flattened(spec),
    }


def _cards(scores: pd.DataFrame) -> list[dict[str, Any]]:
    scores = scores[(scores.split == scores.split.iloc[0]) & (scores.subset == "")]
    scores = scores[scores.metric.isin(MAIN)]
    return [
        {"name": name, **{row["model"]: dict(row.dropna()) for _, row in own.iterrows()}}
        for name, own in scores.groupby(measure_names(scores), sort=False)
        if own.model.iloc[0] == "model"
    ]
