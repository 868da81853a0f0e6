"""The report: one HTML file that opens offline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from outburst.base.tasks import task_module
from outburst.evaluation.board import MAIN
from outburst.evaluation.results import Results
from outburst.reporting import charts
from outburst.reporting.summary import headline_table, measure_names, subset_table

_LIBRARIES = ("outburst", "torch", "transformers", "timm", "opensmile", "av", "numpy", "dvc")


@dataclass(frozen=True)
class Section:
    results: Results
    scores: pd.DataFrame
    curves: pd.DataFrame
    spec: Mapping[str, Any]
    details: Mapping[str, Any]
    """The task's own `tables` and `worst` errors."""


def render_report(sections: Sequence[Section], settings: Mapping[str, Any]) -> str:
    pages = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    template = pages.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    with charts.styled():
        tasks = [_describe(section) for section in sections]
    versions = {name: version(name) for name in _LIBRARIES}
    return template.render(tasks=tasks, settings=_flatten(settings), versions=versions)


def _describe(section: Section) -> dict[str, Any]:
    results, scores = section.results, section.scores
    tables = {"All scores": headline_table(scores, None)}
    if (scores.subset != "").any():
        tables["Scores by column"] = subset_table(scores)
    tables |= section.details["tables"]
    own = task_module(results.task, "report")
    score = own.validation_score(results)
    curves = [] if section.curves.empty else [charts.learning_curves(section.curves, score)]
    spec = {key: section.spec.get(key, {}) for key in ("audio", "rule", "features", "head")}
    return {
        "name": results.task,
        "title": own.TITLE,
        "items_are": own.ITEMS,
        "summary": results.corpus.summary,
        "items": len(results.corpus.items),
        "split": results.splits[0],
        "seeds": results.outputs.seed.nunique(),
        "cards": _cards(scores),
        "tables": tables,
        "fits": [charts.as_uri(figure) for figure in own.figures(results)],
        "curves": [charts.as_uri(figure) for figure in curves],
        "worst": section.details["worst"],
        "settings": _flatten(spec),
    }


def _cards(scores: pd.DataFrame) -> list[dict[str, Any]]:
    scores = scores[(scores.split == scores.split.iloc[0]) & (scores.subset == "")]
    scores = scores[scores.metric.isin(MAIN)]
    return [
        {"name": name, **own.iloc[0].dropna(), **dict(zip(own.model, own.value, strict=True))}
        for name, own in scores.groupby(measure_names(scores), sort=False)
        if own.model.iloc[0] == "model"
    ]


def _flatten(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        nested = isinstance(value, Mapping)
        flat |= _flatten(value, f"{prefix}{name}.") if nested else {prefix + name: value}
    return flat
