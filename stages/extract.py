"""Runs a task's encoders on the audio that the store has no features for."""

from outburst.base.tasks import task_module
from outburst.base.workspace import Project
from outburst.extraction.chosen import chosen_extractors


def run(project: Project, task: str) -> None:
    extractors = chosen_extractors(project, task)
    task_module(task, "features").extract(project, extractors, project.data(task, "features"))
