"""Caches the features that one analysis needs beyond the model's own."""

from outburst.base.workspace import Project
from outburst.tasks.clips.analyses.extraction import EXTRACTIONS


def run(project: Project, name: str) -> None:
    out = project.data("clips", "analyses", name)
    out.mkdir(parents=True, exist_ok=True)
    (out / "name.txt").write_text(name)  # some need nothing, and DVC warns of an empty out
    if name in EXTRACTIONS:
        EXTRACTIONS[name](project, out)
