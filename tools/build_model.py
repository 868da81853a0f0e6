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
from tools.fixed_points import EMODB, EMOGATOR_VALENCE

LEVEL_TALK = 0.95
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
    }
    _ship("vocal-bursts", _train("vocal-bursts", folder, pd.concat(parts), "emotion", settings))


def build_speech(folder: Path) -> None:
    files = sorted(folder.glob("emodb/wav/*.wav"))
    points = [EMODB[CLASSES["EmoDB"][file.name[5]]] for file in files]
    speech = pd.DataFrame(points, columns=["arousal", "valence"])
    speech = speech.assign(file=files, speaker=[f"EmoDB/{file.name[:2]}" for file in files])
    # A few vocal bursts teach valence in more voices. More of them cost arousal.
    bursts = _emogator(sources.emogator(folder, tested=False)[::71])
    bursts = bursts.assign(valence=bursts.pop("emotion").map(EMOGATOR_VALENCE)).dropna()
    settings = {"clips.augment.degraded": 2, "clips.head.network": "linear"}
    settings["clips.head.gate"] = False  # no user's recording sounds like its studio
    project = _train("speech", folder, pd.concat([speech, bursts]), "arousal,valence", settings)
    # Between two sentences of one actor in one emotion, the talk is level.
    found = pd.read_csv(project / "reports/clips/predictions.csv").dropna(subset="arousal")
    changes = found.groupby(["speaker", "arousal"])[["arousal_pred", "valence_pred"]].diff().abs()
    steps = changes.quantile(LEVEL_TALK).rename(lambda name: name.removesuffix("_pred"))
    _ship("speech", project, steps=steps.round(3).to_dict())


def _emogator(files: list[Path]) -> pd.DataFrame:
    emotions = [CLASSES["EmoGator"][file.name[7:9]] for file in files]
    speakers = [f"EmoGator/{file.name[:6]}" for file in files]
    return pd.DataFrame({"file": files, "speaker": speakers, "emotion": emotions})


def _train(
    name: str, folder: Path, clips: pd.DataFrame, targets: str, settings: Mapping[str, object]
) -> Path:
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
    subprocess.run(["dvc", "repro"], cwd=project, check=True)
    return project


def _ship(name: str, project: Path, **changes: object) -> None:
    model = open_model(project / "models/clips", trust_plugins=False)
    spec = model.spec.model_copy(update={"licence": "Apache-2.0", **changes})
    save_model(SHIPPED / name, spec, model.weights, model.seen)


STEPS = {"detector": build_detector, "vocal-bursts": build_vocal_bursts, "speech": build_speech}

if __name__ == "__main__":
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    sources.fetch_all(corpora := Path(sys.argv[1]).resolve())
    for step in sys.argv[2:] or STEPS:
        STEPS[step](corpora)
