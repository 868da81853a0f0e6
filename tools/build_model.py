"""Rebuilds the shipped model with the ordinary pipeline: `make model`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

from outburst.corpora.findings import Findings
from outburst.corpora.layouts import download, emogator
from outburst.corpora.source import Source
from outburst.inference.loading import SHIPPED

# With 28,000 clips, validation favours less regularisation than the defaults have.
SETTINGS = {
    "split.validation": 0.06,
    "train.lr": 0.001,
    "train.weight_decay": 0.05,
    "clips.head.dropout": 0.5,
    "clips.head.batch": 128,
}


def main(corpus: Path) -> None:
    download.get_emogator(corpus)
    draft = emogator.read_emogator(corpus, Source(path=str(corpus)), Findings())
    tested = draft.rows.speaker.map(emogator.is_test_speaker)
    manifest = pd.DataFrame(
        {
            "file": [corpus / file for file in draft.rows.file],
            "speaker": draft.rows.speaker,
            "split": tested.map({True: "test", False: "train"}),
            "channel": "mix",
            "emotion": draft.labels.emotion,
        }
    )
    project, listed = corpus.with_name("shipped-model"), corpus.with_name("shipped-model.csv")
    manifest.to_csv(listed, index=False)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    if not project.exists():
        subprocess.run(["outburst", "init", project, "--clips", listed], check=True)
    changes = [f"--set-param={name}={value}" for name, value in SETTINGS.items()]
    subprocess.run(["dvc", "exp", "run", *changes], cwd=project, check=True)
    SHIPPED.mkdir(exist_ok=True)
    for file in (project / "models/clips").iterdir():
        shutil.copyfile(file, SHIPPED / file.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
