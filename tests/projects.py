"""Small projects, run through real DVC or, where DVC is not the point, stage by stage."""

import contextlib
import importlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

from outburst.base.workspace import Project
from outburst.corpora.demo import demo
from outburst.corpora.source import Sources
from outburst.corpora.splits.rule import SplitRule
from outburst.project import scaffold

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parent.parent
WHISPER = "openai/whisper-tiny"
QUICK = {
    "train.epochs": 4,
    "compute.precision": "float32",
    "clips.augment.degraded": 0,
    "clips.features.speech.model": WHISPER,
    "clips.features.speech.layers": [1, 2],
    "bursts.features.speech.model": WHISPER,
    "bursts.features.speech.layers": [2],
}


def make_project(folder, settings=(), *, clips=None, bursts=None, targets="", recipe="fast"):
    """`clips` may be a list of corpora."""
    paths = {"clips": clips, "bursts": bursts}
    named = {"clips": targets, "bursts": "" if clips else targets}
    if not targets and isinstance(clips, Path) and (clips.parent / "README.md").exists():
        named["clips"] = demo.TARGETS["clips"]
    corpora = {
        task: Sources(path=[*map(str, p)] if isinstance(p, list) else str(p), targets=named[task])
        for task, p in paths.items()
        if p
    }
    scaffold.init(folder, corpora, recipe=recipe, rule=SplitRule(no_speakers=True))
    absent = tuple(task for task in paths if task not in corpora)
    change(folder, {k: v for k, v in QUICK.items() if not k.startswith(absent)} | dict(settings))
    run("git", "commit", "-am", "Train quickly", cwd=folder)
    return folder


def change(folder, settings):
    yaml = YAML()
    params = yaml.load(folder / "params.yaml")
    for name, value in settings.items():
        *path, last = name.split(".")
        section = params
        for step in path:
            section = section[step]
        section[last] = value
    yaml.dump(params, folder / "params.yaml")


def run_stages(folder, *only):
    """Run the stages of dvc.yaml in this process: all, or those whose names begin with `only`."""
    stages = YAML().load(folder / "dvc.yaml")["stages"]
    commands = {}
    for name, stage in stages.items():
        if "cmd" in stage:
            commands[name] = stage["cmd"]
        else:
            for item in Project(folder).params[stage["foreach"].strip("${}")]:
                commands[f"{name}-{item}"] = stage["do"]["cmd"].replace("${item}", item)
    with contextlib.chdir(folder):
        for name, command in commands.items():
            if name.startswith(only or ""):
                stage, *arguments = command.partition("run-stage ")[2].split()
                importlib.import_module(f"outburst.stages.{stage}").run(Project(), *arguments)
    return folder


def environment(**changes):
    return {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", **changes}


def run(*command, cwd=None, status=0, **variables):
    """A command's output, once it has ended with `status`."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=environment(**variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == status, done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    return done.stdout


def computed(output, label="speech"):
    """How many items a run computed for `label`."""
    return sum(map(int, re.findall(rf"^{label}: (\d+) to compute", output, re.MULTILINE)))


def metrics(folder, task="clips"):
    return json.loads((folder / "reports" / task / "metrics.json").read_text())


def predictions(folder, task="clips"):
    return pd.read_csv(folder / "reports" / task / "predictions.csv", dtype={"speaker": str})


def copy_project(folder, target):
    return shutil.copytree(folder, target, symlinks=True)


def with_split(manifest, **speakers):
    """Give the named speakers a split, and train on the others."""
    table = pd.read_csv(manifest)
    splits = {name: split for split, names in speakers.items() for name in names}
    table.assign(split=table.speaker.map(splits).fillna("train")).to_csv(manifest, index=False)
    return manifest
