"""The files that a project starts from."""

import io
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from outburst.base.tasks import TASKS

TEMPLATE = Path(__file__).with_name("template")
COPIED = {
    "run-stage": "run-stage.in",
    ".gitignore": "gitignore.in",
    ".dvcignore": "dvcignore.in",
    ".dvc/config": "dvc-config.in",
    ".dvc/.gitignore": "dvc-gitignore.in",
}


def load_yaml(source: Path | str) -> Any:
    """With its comments and layout."""
    yaml = YAML()
    yaml.preserve_quotes = True
    return yaml.load(source)


def yaml_text(content: Any) -> str:
    yaml = YAML()
    yaml.indent(sequence=4, offset=2)
    yaml.width = 10_000
    yaml.dump(content, text := io.StringIO())
    return text.getvalue()


def templates_for(tasks: Collection[str]) -> tuple[Any, Any]:
    """params.yaml and dvc.yaml of a project that has just `tasks`."""
    params, pipeline = (load_yaml(TEMPLATE / name) for name in ("params.yaml.in", "dvc.yaml.in"))
    stages = pipeline["stages"]
    for task in set(TASKS) - set(tasks):
        del params[task]
        for entries in (stages["index"]["outs"], stages["report"]["deps"], pipeline["plots"]):
            for entry in [entry for entry in entries if f"/{task}" in str(entry)]:
                entries.remove(entry)
        for name in [name for name, stage in stages.items() if f"data/{task}/" in str(stage)]:
            del stages[name]
    return params, pipeline
