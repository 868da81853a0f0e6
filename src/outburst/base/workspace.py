"""A project on disk: where its files are, and its settings a section at a time."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from ruamel.yaml import YAML, YAMLError

from outburst.base.errors import OutburstError
from outburst.base.tasks import TASKS, Task

PARAMS = "params.yaml"
STORE, MEMO = ".outburst/store", ".outburst/memo"


@dataclass(frozen=True)
class Project:
    folder: Path = field(default_factory=Path.cwd)

    @property
    def home(self) -> Path:
        """The original project, also while `dvc exp run --temp` or `--queue` works in a copy."""
        return Path(os.environ.get("DVC_ROOT", self.folder))

    @property
    def store(self) -> Path:
        compute = self.params.get("compute")
        shared = compute.get("store") if isinstance(compute, dict) else None
        return self.find(str(shared or STORE))

    @property
    def memo(self) -> Path:
        return self.home / MEMO

    def find(self, path: str) -> Path:
        """A path of the settings. What git ignores is found only in the original project."""
        return self.home / os.path.expanduser(path)

    def data(self, *names: str) -> Path:
        return self.folder.joinpath("data", *names)

    def reports(self, *names: str) -> Path:
        return self.folder.joinpath("reports", *names)

    def model(self, task: str) -> Path:
        return self.folder / "models" / task

    @property
    def tasks(self) -> list[Task]:
        return [task for task in TASKS if task in self.params]

    @cached_property
    def params(self) -> dict[str, Any]:
        path = self.folder / PARAMS
        if not path.is_file():
            raise OutburstError(
                f"{self.folder} has no {PARAMS}. Go to a project, or make one with `outburst init`."
            )
        try:
            # YAML 1.2, as DVC reads it: there `1e-05` is a number.
            params = YAML(typ="safe").load(path)
        except YAMLError as error:
            raise OutburstError(f"{PARAMS} is not valid YAML. Correct it:\n{error}") from None
        return checked("", dict[str, Any], params)

    def section[Section](self, name: str, kind: type[Section]) -> Section:
        """The settings under `name`, such as `clips.audio`."""
        given: Any = self.params
        for key in name.split("."):
            if not isinstance(given, dict) or key not in given:
                raise OutburstError(f"{PARAMS} lacks the section `{name}`. Put it back.")
            given = given[key]
        return checked(name, kind, given)


def checked[Section](name: str, kind: type[Section], given: object, file: str = PARAMS) -> Section:
    try:
        return TypeAdapter(kind).validate_python(given)
    except ValidationError as error:
        raise explain(name, error, file) from None


def explain(name: str, error: ValidationError, file: str = PARAMS) -> OutburstError:
    """Each fault under its setting's full name, with what is valid."""
    lines = []
    for fault in error.errors():
        steps = [name, *(str(step) for step in fault["loc"] if str(step).isidentifier())]
        setting = ".".join(filter(None, steps)) or "the file"
        value = "" if isinstance(fault["input"], dict) else f" is {fault['input']!r}"
        lines.append(f"{file}: {setting}{value}: {fault['msg'].removeprefix('Value error, ')}.")
    return OutburstError("\n".join(lines))
