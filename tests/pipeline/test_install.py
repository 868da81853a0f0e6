"""The wheel, and the commands of the docs."""

import os
import re
import shutil
import site
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest
import soundfile
from layouts import write_audio
from projects import ROOT, metrics, run


def blocks(page, language):
    text = (ROOT / page).read_text()
    return [textwrap.dedent(b) for b in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment with the wheel. It borrows our other packages, but not our checkout."""
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    python, [wheel] = folder / "env/bin/python", folder.glob("*.whl")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel)
    [packages] = folder.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    assert str(packages) in run(python, "-c", "import outburst; print(outburst.__file__)")
    return {
        "PATH": os.pathsep.join([str(python.parent), os.path.dirname(sys.executable), os.defpath])
    }


def test_the_docs_commands_run_from_a_wheel(installed, tmp_path, clips_corpus):
    def shell(script, cwd=tmp_path):
        return run("sh", "-ec", script, cwd=cwd, **installed)

    assert re.fullmatch(r"\d+\.\d+\S*\n", shell("outburst --version"))
    study, *_ = blocks("docs/experiments.md", "sh")
    # The demo in full takes minutes, so it is made smaller. All else is as the page has it.
    smaller = r"sed -i.old 's/epochs: .*/epochs: 8/; s/folds: 0/folds: 2/; s/whisper-base/whisper-tiny/' params.yaml && dvc repro"  # noqa: E501
    assert "mean CCC" in shell(study.replace("dvc repro", smaller))
    shell("git checkout HEAD . && dvc checkout", tmp_path / "study")
    assert metrics(tmp_path / "study")["mean_ccc"] > 0.5
    assert metrics(tmp_path / "study", "bursts")["arousal"]["uaf1"] > 0.65

    shutil.copy(clips_corpus.parent / "audio/s01_01.wav", tmp_path / "laugh.wav")
    laugh = soundfile.read(tmp_path / "laugh.wav")[0]
    write_audio(tmp_path / "recordings/a.flac", laugh)
    write_audio(tmp_path / "talk.wav", np.tile(np.pad(laugh, 8000), 5))
    (tmp_path / "talk.rttm").write_text("SPEAKER talk 1 0.5 1 <NA> <NA> ann <NA> <NA>\n")
    for script in blocks("docs/predicting.md", "sh"):
        shell(script)
    assert pd.read_csv(tmp_path / "scores.csv").kind_pred.tolist() == ["laugh"] * 2
    assert pd.read_csv(tmp_path / "talk.csv").tier.tolist() == ["ann"]
    code = blocks("docs/predicting.md", "python") + blocks("docs/extending.md", "python")[:1]
    run("python", "-c", "\n".join(code), cwd=tmp_path, HF_HUB_OFFLINE="1", **installed)


def test_the_docs_name_every_setting():
    docs = "".join((ROOT / "docs" / page).read_text() for page in ("settings.md", "corpora.md"))
    names = set(
        re.findall(r"^ +(\w+):(?! *(?:#.*)?\n {6})", (ROOT / "params.yaml").read_text(), re.M)
    )
    spelt = set(re.findall(r"\w+", " ".join(re.findall(r"`(.*?)`", docs))))
    assert len(names) > 40 and names <= spelt
