"""Comparing a project's experiments and revisions, whose scores DVC keeps."""

from pathlib import Path

import pandas as pd

from outburst.base.errors import OutburstError
from outburst.base.tasks import TASKS
from outburst.evaluation.compare import TALLIES, Scored, differences, load_tallies


def compare(
    first: str, second: str, *, project: Path | str = ".", validation: bool = False
) -> pd.DataFrame:
    """`second` (B) minus `first` (A): each a DVC experiment, a git revision or `workspace`."""
    a, b = (_scores(Path(project), revision) for revision in (first, second))
    if not (tasks := [task for task in a if task in b]):
        raise OutburstError(f"{first} and {second} have no task in common.")
    tables = []
    for task in tasks:
        split = "val" if validation else next(iter(a[task]))
        if split not in b[task] or a[task][split].identity != b[task][split].identity:
            raise OutburstError(
                f"{first} and {second} have different {split} sets for {task}: the audio, labels, "
                "targets or speakers differ, so their scores cannot be compared. Run both with "
                "the same corpus, split and label settings."
            )
        table = differences(a[task][split].board, b[task][split].board)
        tables.append(pd.DataFrame({"task": task, "split": split, **table}))
    return pd.concat(tables, ignore_index=True)


def _scores(project: Path, revision: str) -> dict[str, dict[str, Scored]]:
    from dvc.api import DVCFileSystem
    from dvc.exceptions import DvcException
    from dvc.repo import Repo
    from dvc.scm import resolve_rev

    found: dict[str, dict[str, Scored]] = {}
    try:
        root = Repo.find_root(str(project))
        if revision != "workspace":
            with Repo(root) as repo:
                resolve_rev(repo.scm, revision)
        files = DVCFileSystem(root, rev=None if revision == "workspace" else revision)
        for task in TASKS:
            if files.exists(path := f"/data/{task}/{TALLIES}"):
                found[task] = load_tallies(files.read_bytes(path), revision)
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
    return found
