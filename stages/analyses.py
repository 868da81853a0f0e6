"""Runs one analysis, and writes its tables and figures."""

from outburst.base.workspace import Project
from outburst.reporting.findings import publish
from outburst.tasks.clips.analyses import amount, cues, labels, layers, noise, transfer
from outburst.tasks.clips.analyses.study import Study

ANALYSES = {
    "amount": amount,
    "cues": cues,
    "labels": labels,
    "layers": layers,
    "noise": noise,
    "transfer": transfer,
}


def run(project: Project, name: str) -> None:
    study = Study(project, project.data("clips", "analyses", name))
    finding = ANALYSES[name].analyse(study)
    publish(finding, project.reports("clips", "analyses", name), study.results.marks)
