"""Shared code finds a task's module by its name, so that it never asks which task it has."""

from importlib import import_module
from typing import Any, Literal, get_args

Task = Literal["clips", "bursts"]
TASKS: tuple[Task, ...] = get_args(Task)


def task_module(task: str, name: str) -> Any:
    """Give `name` as a literal: a stage's stamp finds it in the caller's source."""
    return import_module(f"outburst.tasks.{task}.{name}")
