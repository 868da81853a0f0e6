"""From audio to scores on one split, against Nkululeko in an environment of its own."""

import configparser
import shutil
import sys

import pandas as pd
from projects import change, metrics

from benchmarks.bench import Row, command


def peer(bench):
    if not (bin := bench.work / "peer/bin").exists():
        command(sys.executable, "-m", "venv", bin.parent)
        command(bin / "pip", "install", "uv")  # pip's resolver takes too long on its dependencies
        packages = ("nkululeko==1.14.1", "torch", "torchaudio", "transformers")
        command(bin / "uv", "pip", "install", "--compile-bytecode", "-p", bin / "python", *packages)
    return bin


def run_nkululeko(bench, features):
    """Its seconds and accuracy, with scaled features and an SVM."""
    shutil.rmtree(root := bench.work / "nkululeko", ignore_errors=True)
    root.mkdir()
    data = {"databases": "['train', 'test']", "target": "emotion"}
    data["labels"] = str(sorted(set(bench.clips.emotion)))
    for split, table in bench.clips.groupby("split"):
        data[split] = bench.manifest(table.drop(columns="split"), split)
        options = {"type": "csv", "absolute_path": True, "split_strategy": split}
        data |= {f"{split}.{name}": value for name, value in options.items()}
    config = configparser.ConfigParser()
    config["EXP"] = {"root": f"{root}/", "name": "run"}
    config["DATA"], config["MODEL"] = data, {"type": "svm"}
    config["FEATS"] = {"type": str([features]), "scale": "standard"}
    with (root / "run.ini").open("w") as file:
        config.write(file)
    words = ("-m", "nkululeko.nkululeko", "--config", "run.ini")
    seconds = command(peer(bench) / "python", *words, cwd=root, bin=peer(bench))[0]
    return seconds, accuracy_of(root)


def accuracy_of(root):
    table = pd.read_csv(next(root.glob("run/**/pred_*.csv")))
    return (table.truth == table.predicted).mean()


def run_outburst(bench, settings):
    folder, init = bench.project("against", bench.clips)
    change(folder, settings)
    return init + command("dvc", "repro", cwd=folder)[0], metrics(folder)["emotion"]["accuracy"]


def against(bench, work, settings, features):
    (ours, our_score), (theirs, score) = (
        run_outburst(bench, settings),
        run_nkululeko(bench, features),
    )
    check = f"accuracy {our_score:.3f} against {score:.3f}"
    return Row(f"{work}, {len(bench.clips)} clips to scores", ours, "Nkululeko", theirs, check)


def whisper_against_nkululeko(bench):
    yield against(bench, "Whisper-base", {}, "whisper-base")


def egemaps_against_nkululeko(bench):
    settings = {"clips.features.speech.use": False, "clips.features.egemaps.use": True}
    yield against(bench, "eGeMAPS, linear", settings | {"clips.head.network": "linear"}, "os")
