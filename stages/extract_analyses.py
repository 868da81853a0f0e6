"""Caches the features that one analysis needs beyond the model's own."""

from outburst.base.workspace import Project
from outburst.tasks.clips.analyses.extraction import EXTRACTIONS


def run(project: Project, name: str) -> None:
    out = project.data("clips", "analyses", name)
    out.mkdir(parents=True, exist_ok=True)
    if name in EXTRACTIONS:
        EXTRACTIONS[name](project, out)
