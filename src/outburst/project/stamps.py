"""A hash of the code that a stage runs.

A project has no `src/` for DVC to watch, so a stage depends on this hash instead.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from outburst.base.digest import digest_file, digest_json

PACKAGE = Path(__file__).parent.parent
_TASK_MODULE = re.compile(r'task_module\(.+?, "(\w+)"\)')
_IMPORT = re.compile(r"^ *from outburst((?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)


def code_stamp(stage: str, tasks: Sequence[str]) -> str:
    return digest_json(sorted(map(_digest, stage_files(stage, tasks))))


_digest = cache(digest_file)


def stage_files(stage: str, tasks: Sequence[str]) -> set[Path]:
    """Every file of the package that the stage imports or reads for `tasks`, at any depth."""
    found: set[Path] = set()
    waiting = _files(["stages", stage])
    while waiting:
        found = found | waiting
        modules = (file for file in waiting if file.suffix == ".py")
        waiting = {used for file in modules for used in _uses(file, tuple(tasks))} - found
    return found


@cache
def _uses(file: Path, tasks: tuple[str, ...]) -> set[Path]:
    if file == PACKAGE / "__init__.py":
        return set()  # its names load only when a user asks for them
    source = file.read_text("utf-8")
    beside = (path for path in file.parent.iterdir() if path.is_file() and path.suffix != ".py")
    used = {path for path in beside if f'"{path.name}"' in source}
    for module, names in _IMPORT.findall(source):
        for name in re.findall(r"\w+", names):
            used |= _files([*module.split(".")[1:], name])
    for name in _TASK_MODULE.findall(source):
        for task in tasks:
            used |= _files(["tasks", task, name])
    return used


def _files(steps: list[str]) -> set[Path]:
    return _files_of(tuple(steps))


@cache
def _files_of(steps: tuple[str, ...]) -> set[Path]:
    places = [PACKAGE.joinpath(*steps[:count]) for count in range(1, len(steps) + 1)]
    candidates = (file for p in places for file in (p / "__init__.py", p.with_suffix(".py")))
    return set(candidates) & _MODULES


_MODULES = set(PACKAGE.rglob("*.py", recurse_symlinks=True))
