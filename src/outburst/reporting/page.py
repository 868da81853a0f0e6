"""The report: one HTML file that opens offline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from outburst.evaluation.board import MAIN
from outburst.evaluation.results import Results
from outburst.reporting import charts, figures
from outburst.reporting.burst_statistics import burst_statistics
from outburst.reporting.summary import figure_names, headline_table, subset_table
from outburst.reporting.worst import Miss

_LIBRARIES = ("outburst", "torch", "transformers", "timm", "opensmile", "av", "numpy", "dvc")


@dataclass(frozen=True)
class Section:
    results: Results
    scores: pd.DataFrame
    curves: pd.DataFrame
    recipe: Mapping[str, Any]
    worst: Sequence[Miss] = ()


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
    if results.task == "bursts":
        tables["The true bursts"] = burst_statistics(results)
    recipe = {key: section.recipe.get(key, {}) for key in ("audio", "rule", "features", "head")}
    return {
        "name": results.task,
        "summary": results.corpus.summary,
        "items": len(results.corpus.items),
        "split": results.splits[0],
        "seeds": results.outputs.seed.nunique(),
        "cards": _cards(scores),
        "tables": tables,
        "fits": [charts.as_uri(figure) for figure in figures.truth_and_prediction(results)],
        "curves": [charts.as_uri(figure) for figure in figures.learning(results, section.curves)],
        "worst": section.worst,
        "settings": _flatten(recipe),
    }


def _cards(scores: pd.DataFrame) -> list[dict[str, Any]]:
    scores = scores[(scores.split == scores.split.iloc[0]) & (scores.subset == "")]
    scores = scores[scores.metric.isin(MAIN)]
    return [
        {"name": name, **own.iloc[0].dropna(), **dict(zip(own.model, own.value, strict=True))}
        for name, own in scores.groupby(figure_names(scores), sort=False)
        if own.model.iloc[0] == "model"
    ]


def _flatten(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        nested = isinstance(value, Mapping)
        flat |= _flatten(value, f"{prefix}{name}.") if nested else {prefix + name: value}
    return flat
