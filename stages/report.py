"""Writes reports/index.html, with a section for each task."""

import json

import pandas as pd

from outburst.base.files import write_whole
from outburst.base.tasks import task_module
from outburst.base.workspace import Project
from outburst.evaluation.results import Results
from outburst.reporting.page import Section, render_report


def run(project: Project) -> None:
    sections = []
    for task in project.tasks:
        results = Results.read(task, project.data(task))
        scores = pd.read_parquet(project.data(task, "scores.parquet"))
        curves = pd.read_csv(project.reports(task, "curves.csv"))
        spec = json.loads((project.model(task) / "model.json").read_bytes())
        details = task_module(task, "report").details(project, results)
        sections.append(Section(results, scores, curves, spec, details))
    page = render_report(sections, {name: project.params[name] for name in ("train", "split")})
    write_whole(project.reports("index.html"), page.encode())
