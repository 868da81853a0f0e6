"""From audio to scores on one split, against Nkululeko in an environment of its own."""

import configparser
import shutil
import sys

import pandas as pd
from projects import metrics

from benchmarks.bench import Row, ours


def peer(bench):
    if not (bin := bench.work / "peer/bin").exists():
        ours(sys.executable, "-m", "venv", bin.parent)
        ours(bin / "pip", "install", "uv")  # pip's resolver takes too long on its dependencies
        packages = ("nkululeko==1.14.1", "torch", "torchaudio", "transformers")
        ours(bin / "uv", "pip", "install", "--compile-bytecode", "-p", bin / "python", *packages)
    return bin


def run_nkululeko(bench):
    """Its seconds and accuracy, with scaled features and an SVM."""
    shutil.rmtree(root := bench.work / "nkululeko", ignore_errors=True)
    root.mkdir()
    data = {"databases": "['train', 'test']", "target": "emotion"}
    data["labels"] = str(sorted(set(bench.clips.emotion)))
    for split, table in bench.split_clips.groupby("split"):
        data[split] = bench.manifest(table.drop(columns="split"), split)
        options = {"type": "csv", "absolute_path": True, "split_strategy": split}
        data |= {f"{split}.{name}": value for name, value in options.items()}
    config = configparser.ConfigParser()
    config["EXP"] = {"root": f"{root}/", "name": "run"}
    config["DATA"], config["MODEL"] = data, {"type": "svm"}
    config["FEATS"] = {"type": str(["whisper-base"]), "scale": "standard"}
    with (root / "run.ini").open("w") as file:
        config.write(file)
    words = ("-m", "nkululeko.nkululeko", "--config", "run.ini")
    seconds = ours(peer(bench) / "python", *words, cwd=root, bin=peer(bench))[0]
    return seconds, accuracy_of(root)


def accuracy_of(root):
    table = pd.read_csv(next(root.glob("run/**/pred_*.csv")))
    return (table.truth == table.predicted).mean()


def nkululeko(bench):
    folder, init = bench.project("against", bench.split_clips)
    own = init + ours("dvc", "repro", cwd=folder).seconds
    theirs, score = run_nkululeko(bench)
    check = f"accuracy {metrics(folder)['emotion']['accuracy']:.3f} against {score:.3f}"
    yield Row(
        f"Whisper-base, {len(bench.clips):,} clips to scores", own, "Nkululeko", theirs, check
    )
