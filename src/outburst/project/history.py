"""Comparing a project's experiments and revisions, whose scores DVC keeps."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from ruamel.yaml import YAML

from outburst.base.errors import OutburstError
from outburst.base.settings import flattened
from outburst.base.tasks import TASKS
from outburst.base.workspace import PARAMS, Project
from outburst.evaluation.board import HEADLINES
from outburst.evaluation.compare import TALLIES, Scored, differences, load_tallies
from outburst.project.freshness import changed_corpus, unfinished
from outburst.scores.intervals import estimate


@dataclass(frozen=True)
class _Run:
    name: str
    settings: dict[str, Any]
    scores: dict[str, dict[str, Scored]]
    """By task and split."""


def compare(
    first: str, second: str, *others: str, project: Path | str = ".", validation: bool = False
) -> pd.DataFrame:
    """Runs against the `first`: each a DVC experiment, a git revision or `workspace`.

    Two runs give a row for each score, with B minus A. More give a row for each run.
    """
    runs = [_read(Path(project), revision) for revision in (first, second, *others)]
    if not (tasks := [task for task in TASKS if all(task in run.scores for run in runs)]):
        raise OutburstError(f"{', '.join(run.name for run in runs)} have no task in common.")
    scored, splits = {}, {}
    for task in tasks:
        splits[task] = split = "val" if validation else next(iter(runs[0].scores[task]))
        for run in runs:
            own = run.scores[task].get(split)
            if not own or own.identity != runs[0].scores[task][split].identity:
                raise OutburstError(
                    f"{first} and {run.name} have different {split} sets for {task}: the audio, "
                    "labels, targets or speakers differ, so their scores cannot be compared. Run "
                    "both with the same corpus, split and label settings."
                )
        scored[task] = [run.scores[task][split] for run in runs]
    table = _by_run(runs, scored) if others else _by_score(scored, splits)
    return table if table.marks.any() else table.drop(columns="marks")


def _by_score(scored: dict[Any, list[Scored]], splits: dict[Any, str]) -> pd.DataFrame:
    tables = []
    for task, (a, b) in scored.items():
        marks = [f"{name}: {mark}" for name, run in (("A", a), ("B", b)) for mark in run.marks]
        found = differences(a.board, b.board).assign(marks="; ".join(marks))
        tables.append(pd.DataFrame({"task": task, "split": splits[task], **found}))
    return pd.concat(tables, ignore_index=True)


def _by_run(runs: list[_Run], scored: dict[Any, list[Scored]]) -> pd.DataFrame:
    table: dict[str, list[str]] = {"run": [run.name for run in runs]}
    for name in dict.fromkeys(name for run in runs for name in run.settings):
        if len(set(values := [str(run.settings.get(name, "")) for run in runs])) > 1:
            table[name] = values
    for first, *rest in scored.values():
        for measure in (measure for measure in first.board if measure.metric in HEADLINES):
            gains = [
                estimate(run.board[measure], minus=first.board[measure], comparisons=len(rest))
                for run in rest
            ]
            table[str(measure)] = [f"{estimate(r.board[measure]):.3f}" for r in (first, *rest)]
            table[f"{measure}, difference"] = ["", *(f"{gain:+.3f}" for gain in gains)]
    table["marks"] = [
        "; ".join(dict.fromkeys(mark for each in scored.values() for mark in each[number].marks))
        for number in range(len(runs))
    ]
    return pd.DataFrame(table)


def _read(project: Path, revision: str) -> _Run:
    from dvc.api import DVCFileSystem
    from dvc.exceptions import DvcException
    from dvc.repo import Repo
    from dvc.scm import resolve_rev

    found, here = {}, revision == "workspace"
    params: dict[str, Any]
    lock: dict[str, Any]
    try:
        root = Repo.find_root(str(project))
        if not here:
            with Repo(root) as repo:
                resolve_rev(repo.scm, revision)
        files = DVCFileSystem(root, rev=None if here else revision)
        for task in TASKS:
            if files.exists(path := f"/data/{task}/{TALLIES}"):
                found[task] = load_tallies(files.read_bytes(path), revision)
        params, lock = (
            YAML(typ="safe").load(files.read_text(name)) if files.exists(name) else {}
            for name in (f"/{PARAMS}", "/dvc.lock")
        )
    except (DvcException, OSError) as error:
        raise OutburstError(
            f"The scores of {revision} cannot be read ({error}). In a project, name an experiment "
            "of `dvc exp list`, a git revision or `workspace`; `dvc pull` or `dvc exp pull` "
            "fetches scores that are elsewhere."
        ) from None
    if not found:
        raise OutburstError(
            f"{revision} has no scores. Run `dvc repro`, and commit dvc.lock to keep them."
        )
    for task in (task for task in TASKS if task in params):
        reason = unfinished(task, lock, params) if task in found else "its last run did not finish"
        if reason := reason or (changed_corpus(Project(Path(root)), task) if here else ""):
            raise OutburstError(f"The scores of {revision} are stale: {reason}. Run `dvc repro`.")
    return _Run(revision, flattened(params), {str(task): each for task, each in found.items()})
