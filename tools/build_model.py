"""Rebuilds the shipped model with the ordinary pipeline: `make model`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

from outburst.corpora import emogator
from outburst.corpora.findings import Findings
from outburst.corpora.source import Source
from outburst.inference.loading import SHIPPED


def main(corpus: Path) -> None:
    emogator.get_emogator(corpus)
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
    subprocess.run(["dvc", "repro"], cwd=project, check=True)
    SHIPPED.mkdir(exist_ok=True)
    for file in (project / "models/clips").iterdir():
        shutil.copyfile(file, SHIPPED / file.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
