"""Whether a revision's scores are those of its settings and its corpus."""

from collections.abc import Mapping
from typing import Any

from outburst.base.tasks import Task
from outburst.base.workspace import Project
from outburst.corpora.corpus import Corpus
from outburst.corpora.read import read_corpus
from outburst.corpora.source import Sources
from outburst.corpora.splits.rule import SplitRule


def unfinished(task: Task, lock: Mapping[str, Any], params: Mapping[str, Any]) -> str:
    """Why dvc.lock does not lead from these settings to the task's scores; or nothing."""
    stages = lock.get("stages") or {}
    made = {out["path"]: out.get("md5") for s in stages.values() for out in s.get("outs", ())}
    if f"evaluate-{task}" not in stages:
        return "its last run did not finish"
    for name, stage in stages.items():
        if not name.endswith(f"-{task}"):
            continue
        for setting, value in stage.get("params", {}).get("params.yaml", {}).items():
            now: Any = params
            for key in setting.split("."):
                now = now.get(key) if isinstance(now, dict) else None
            if now != value:
                return f"{setting} has changed since its last run"
        if any(made.get(d["path"], d.get("md5")) != d.get("md5") for d in stage.get("deps", ())):
            return f"its last run stopped before {name}"
    return ""


def changed_corpus(project: Project, task: Task) -> str:
    folder = project.data(task, "corpus")
    if not (folder / "unlabelled.parquet").exists():
        return "its last run did not finish"
    source, rule = project.section(f"{task}.corpus", Sources), project.section("split", SplitRule)
    now = read_corpus(task, source, rule, root=project.home, memo=project.memo)
    then = Corpus.read(folder)
    same = now.summary.combine == then.summary.combine and all(
        getattr(now, name).astype(str).to_numpy().tolist()
        == getattr(then, name).astype(str).to_numpy().tolist()
        for name in ("labels", "splits")
    )
    same = same and now.items.recording.tolist() == then.items.recording.tolist()
    same = same and now.ratings.value.equals(then.ratings.value)
    return "" if same else "its audio or labels have changed since its last run"
