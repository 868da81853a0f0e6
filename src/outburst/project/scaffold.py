"""Making a project: a git and DVC repository with a first commit."""

import io
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from outburst.base.errors import OutburstError
from outburst.base.progress import say
from outburst.base.tasks import Task
from outburst.base.workspace import MEMO, PARAMS
from outburst.corpora.describe import describe
from outburst.corpora.layouts import hume
from outburst.corpora.read import read_corpus
from outburst.corpora.source import DEMO, Source
from outburst.corpora.splits.rule import SplitRule

TEMPLATE = Path(__file__).with_name("template")
_COPIED = {
    "run-stage": "run-stage.in",
    ".gitignore": "gitignore.in",
    ".dvcignore": "dvcignore.in",
    ".dvc/config": "dvc-config.in",
    ".dvc/.gitignore": "dvc-gitignore.in",
}
_WRITTEN = (*_COPIED, "dvc.yaml", PARAMS)


def init(folder: Path, corpora: Mapping[Task, Source], *, recipe: str) -> None:
    """With no `corpora`, the project runs the demo. Nothing is written unless they pass."""
    folder = folder.resolve()
    _check_free(folder)
    corpora = corpora or {"clips": Source(path=DEMO), "bursts": Source(path=DEMO)}
    yaml = YAML()
    yaml.indent(sequence=4, offset=2)
    yaml.width = 10_000
    params, pipeline = (yaml.load(TEMPLATE / name) for name in ("params.yaml.in", "dvc.yaml.in"))
    if recipe == "paper":
        _merge(params, yaml.load(TEMPLATE / "paper.yaml"))
    files = {name: (TEMPLATE / template).read_text("utf-8") for name, template in _COPIED.items()}

    with tempfile.TemporaryDirectory() as scratch:
        memo = Path(scratch, "memo")
        for task in ("clips", "bursts"):
            if task not in corpora:
                del params[task]
                _drop_task(pipeline, task)
            elif (source := corpora[task]).path != DEMO:
                corpus = read_corpus(task, source, SplitRule(), root=Path.cwd(), memo=memo)
                say(f"{describe(corpus)}\n")
                if corpus.summary.layout == hume.LAYOUT:
                    pipeline["stages"]["evaluate-clips"]["outs"].append("reports/clips/submissions")
                given = source.model_dump(mode="json", exclude_defaults=True)
                _merge(params[task]["corpus"], given | {"path": _place(source.path, folder)})
        for name, content in ((PARAMS, params), ("dvc.yaml", pipeline)):
            yaml.dump(content, text := io.StringIO())
            files[name] = text.getvalue()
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


def _place(path: str, folder: Path) -> str:
    """A corpus inside the project moves with it; one outside stays where it is."""
    place = Path(os.path.abspath(os.path.expanduser(path)))
    return str(place.relative_to(folder) if place.is_relative_to(folder) else place)


def _literal(name: str) -> str:
    return "".join(f"\\{letter}" if letter in "\\*?[ " else letter for letter in name)


def _merge(settings: Any, changes: Mapping[str, Any]) -> None:
    for name, value in changes.items():
        if isinstance(value, Mapping):
            _merge(settings[name], value)
        elif isinstance(value, list):
            settings[name].clear()  # in place, which keeps the list on one line
            settings[name].extend(value)
        else:
            settings[name] = value


def _drop_task(pipeline: Any, task: str) -> None:
    stages = pipeline["stages"]
    for name in [name for name in stages if name.endswith(f"-{task}")]:
        del stages[name]
    lists: Sequence[Any] = (stages["index"]["outs"], stages["report"]["deps"], pipeline["plots"])
    for entries in lists:
        for entry in [entry for entry in entries if f"/{task}" in str(entry)]:
            entries.remove(entry)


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
