"""Rebuilds the shipped models: `make model`. The emotion models come from the ordinary pipeline."""

import os
import subprocess
import sys
from collections.abc import Mapping
from functools import reduce
from operator import getitem
from pathlib import Path

import pandas as pd

from outburst.corpora.layouts.known import known_corpora
from outburst.models.stored import SHIPPED, open_model, save_model
from outburst.project.templates import load_yaml, yaml_text
from tools import sources
from tools.detector import build_detector

CLASSES = {known.name: known.map.get("emotion", {}) for known in known_corpora()}


def build_vocal_bursts(folder: Path) -> None:
    parts = [
        _emogator(sources.emogator(folder, tested=tested)).assign(split=split)
        for split, tested in (("train", False), ("test", True))
    ]
    # With 28,000 clips, validation favours less regularisation than the defaults have.
    settings = {
        "split.validation": 0.06,
        "train.lr": 0.001,
        "train.weight_decay": 0.05,
        "clips.head.dropout": 0.5,
        "clips.head.batch": 128,
        "clips.head.width": 384,
        "clips.head.merge": 2,
        "train.patience": 4,
    }
    _ship("vocal-bursts", folder, pd.concat(parts), "emotion", settings)


def _emogator(files: list[Path]) -> pd.DataFrame:
    emotions = [CLASSES["EmoGator"][file.name[7:9]] for file in files]
    speakers = [f"EmoGator/{file.name[:6]}" for file in files]
    return pd.DataFrame({"file": files, "speaker": speakers, "emotion": emotions})


def _ship(
    name: str, folder: Path, clips: pd.DataFrame, targets: str, settings: Mapping[str, object]
) -> None:
    project, manifest = folder / f"project-{name}", folder / f"{name}.csv"
    clips.assign(channel="mix").to_csv(manifest, index=False)
    if not project.exists():
        command = ["outburst", "init", project, "--clips", manifest, "--targets", targets]
        subprocess.run(command, check=True)
    params = load_yaml(project / "params.yaml")
    for setting, value in {**settings, "compute.store": str(folder / "store")}.items():
        *steps, last = setting.split(".")
        reduce(getitem, steps, params)[last] = value
    (project / "params.yaml").write_text(yaml_text(params))
    subprocess.run(["dvc", "repro", *sys.argv[3:]], cwd=project, check=True)
    if not sys.argv[3:]:
        model = open_model(project / "models/clips", trust_plugins=False)
        spec = model.spec.model_copy(update={"licence": "Apache-2.0"})
        save_model(SHIPPED / name, spec, model.weights, model.seen)


STEPS = {"detector": build_detector, "vocal-bursts": build_vocal_bursts}

if __name__ == "__main__":
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    sources.fetch_all(corpora := Path(sys.argv[1]).resolve())
    for step in sys.argv[2:3] or STEPS:
        STEPS[step](corpora)
