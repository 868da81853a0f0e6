"""The extractors that a project's settings ask for."""

import re
from typing import Any

from pydantic import ValidationError

from outburst.base.errors import OutburstError
from outburst.base.tasks import task_module
from outburst.base.workspace import PARAMS, Project, checked, explain
from outburst.features.catalog import make_extractor
from outburst.features.extractor import Extractor


def chosen_extractors(project: Project, task: str, *, every: bool = False) -> dict[str, Extractor]:
    """Those with `use: true`, or `every` one, by name, with their weights pinned."""
    chosen = {}
    for name, given in project.section(f"{task}.features", dict[str, dict[str, Any]]).items():
        setting = f"{task}.features.{name}"
        if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
            raise OutburstError(f"{PARAMS}: {setting}: use lower-case letters, digits and _.")
        settings = {"kind": name, **given}
        used = checked(f"{setting}.use", bool, settings.pop("use", True))
        if "model" in settings and (folder := project.find(str(settings["model"]))).is_dir():
            settings["model"] = str(folder)
        extractor = _make(setting, settings, task)
        if used or every:
            try:
                chosen[name] = extractor.pinned()
            except OutburstError as error:
                raise OutburstError(
                    f"{error}. Change {setting}.model or .layers in {PARAMS}; "
                    "the model may be a hub name or a folder."
                ) from None
    if not chosen:
        raise OutburstError(f"{PARAMS}: set `use: true` for at least one of {task}.features.")
    return chosen


def _make(setting: str, settings: dict[str, Any], task: str) -> Extractor:
    try:
        return task_module(task, "features").adapted(make_extractor(settings))
    except ValidationError as error:
        raise explain(setting, error) from None
    except OutburstError as error:
        raise OutburstError(f"{PARAMS}: {setting}: {error}") from None
