"""A hash of the code that a stage runs.

A project has no `src/` for DVC to watch, so a stage depends on this hash instead.
"""

import re
from functools import cache
from pathlib import Path

from outburst.base.digest import digest_file, digest_json
from outburst.base.tasks import TASKS

PACKAGE = Path(__file__).parent.parent
_TASK_MODULE = re.compile(r'task_module\(.+?, "(\w+)"\)')
_IMPORT = re.compile(r"^ *from outburst((?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)


def code_stamp(stage: str) -> str:
    return digest_json(sorted(digest_file(file) for file in stage_files(stage)))


def stage_files(stage: str) -> set[Path]:
    """Every file of the package that the stage imports or reads, at any depth."""
    found: set[Path] = set()
    waiting = _files(["stages", stage])
    while waiting:
        found |= waiting
        waiting = {used for file in waiting if file.suffix == ".py" for used in _uses(file)} - found
    return found


@cache
def _uses(file: Path) -> set[Path]:
    if file == PACKAGE / "__init__.py":
        return set()  # its names load only when a user asks for them
    source = file.read_text("utf-8")
    beside = (path for path in file.parent.iterdir() if path.is_file() and path.suffix != ".py")
    used = {path for path in beside if f'"{path.name}"' in source}
    for module, names in _IMPORT.findall(source):
        for name in re.findall(r"\w+", names):
            used |= _files([*module.split(".")[1:], name])
    for name in _TASK_MODULE.findall(source):
        for task in TASKS:
            used |= _files(["tasks", task, name])
    return used


def _files(steps: list[str]) -> set[Path]:
    places = [PACKAGE.joinpath(*steps[:count]) for count in range(1, len(steps) + 1)]
    candidates = (file for p in places for file in (p / "__init__.py", p.with_suffix(".py")))
    return set(candidates) & _MODULES


_MODULES = set(PACKAGE.rglob("*.py", recurse_symlinks=True))
