"""Making a project: a git and DVC repository with a first commit."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from outburst.base.errors import OutburstError
from outburst.base.progress import say
from outburst.base.tasks import TASKS, Task
from outburst.base.workspace import MEMO, PARAMS
from outburst.corpora.describe import describe
from outburst.corpora.layouts import hume
from outburst.corpora.read import read_corpus
from outburst.corpora.source import DEMO, Sources
from outburst.corpora.splits.rule import SplitRule
from outburst.project.templates import COPIED, TEMPLATE, load_yaml, templates_for, yaml_text

_WRITTEN = (*COPIED, "dvc.yaml", PARAMS)


def init(
    folder: Path, corpora: Mapping[Task, Sources], *, recipe: str, rule: SplitRule | None = None
) -> None:
    """With no `corpora`, the project runs the demo. Nothing is written unless they pass."""
    folder, rule = folder.resolve(), rule or SplitRule()
    _check_free(folder)
    corpora = corpora or dict.fromkeys(TASKS, Sources(path=DEMO))
    params, pipeline = templates_for(corpora)
    if recipe == "paper":
        paper = load_yaml(TEMPLATE / "paper.yaml")
        _merge(params, {name: changes for name, changes in paper.items() if name in params})
    _merge(params["split"], rule.model_dump(exclude_defaults=True))
    files = {name: (TEMPLATE / template).read_text("utf-8") for name, template in COPIED.items()}
    with tempfile.TemporaryDirectory() as scratch:
        memo = Path(scratch, "memo")
        for task, source in corpora.items():
            if source.path == DEMO:
                continue
            corpus = read_corpus(task, source, rule, root=Path.cwd(), memo=memo)
            say(f"{describe(corpus)}\n")
            if corpus.summary.layout == hume.LAYOUT:
                pipeline["stages"]["evaluate-clips"]["outs"].append("reports/clips/submissions")
            given = source.model_dump(mode="json", exclude_defaults=True)
            _merge(params[task]["corpus"], given | {"path": _place(source.path, folder)})
        files |= {PARAMS: yaml_text(params), "dvc.yaml": yaml_text(pipeline)}
        # What lay in the folder before, such as the corpus, is never committed by `git add .`.
        before = sorted(path.name for path in folder.glob("*"))
        files[".gitignore"] += "".join(f"/{_literal(name)}\n" for name in before)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content, "utf-8")
        if memo.exists():
            shutil.copytree(memo, folder / MEMO, dirs_exist_ok=True)
    _commit(folder)


def _check_free(folder: Path) -> None:
    if not shutil.which("git"):
        raise OutburstError("A project needs git. Install it, and try again.")
    # DVC owns these folders, and deletes what lies where a stage writes.
    needed = (*_WRITTEN, ".git", "data/clips", "data/bursts", "data/stamps", "models", "reports")
    if taken := [name for name in needed if (folder / name).exists()]:
        raise OutburstError(f"{folder} already has {taken[0]}. Name a new folder for the project.")
    if folder.is_file():
        raise OutburstError(f"{folder} is a file. Name a new folder for the project.")


def _place(path: str | tuple[str, ...], folder: Path) -> Any:
    """A corpus inside the project moves with it; one outside stays where it is."""
    if not isinstance(path, str):
        return [_place(each, folder) for each in path]
    place = Path(os.path.abspath(os.path.expanduser(path)))
    return str(place.relative_to(folder) if place.is_relative_to(folder) else place)


def _literal(name: str) -> str:
    return "".join(f"\\{letter}" if letter in "\\*?[ " else letter for letter in name)


def _merge(settings: Any, changes: Mapping[str, Any]) -> None:
    for name, value in changes.items():
        if isinstance(value, Mapping):
            _merge(settings[name], value)
        elif isinstance(value, list) and isinstance(settings[name], list):
            settings[name].clear()  # in place, which keeps the list on one line
            settings[name].extend(value)
        else:
            settings[name] = value


def _commit(folder: Path) -> None:
    def git(*arguments: str, check: bool = True) -> str:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
        if check and done.returncode:
            raise OutburstError(f"git {arguments[0]} failed in {folder}: {done.stderr.strip()}")
        return done.stdout.strip()

    git("init", "--quiet")
    # `dvc exp run` commits, and cannot without a name.
    for key, value in (("user.name", "Outburst"), ("user.email", "outburst@localhost")):
        if not git("config", key, check=False):
            git("config", key, value)
    git("add", "--force", "--", *_WRITTEN)
    git("commit", "--quiet", "--message", "Start an Outburst project")
