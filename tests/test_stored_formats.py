"""What users have stored must open in every later release. Never regenerate `stored/`."""

import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from projects import predictions, run

import outburst
from outburst.evaluation import compare
from outburst.evaluation.board import Measure
from outburst.scores.intervals import estimate
from outburst.store import shard

STORED = Path(__file__).with_name("stored")
EXPECTED = json.loads((STORED / "expected.json").read_text())


def sound():
    time = np.arange(64_000) / 16_000
    pitch = 2 * np.pi * (150 * time + 12 * time**2)
    return sum(np.sin(n * pitch) / n for n in range(1, 9)) * (0.2 + 0.15 * np.sin(9 * time))


def test_a_version_1_shard_opens():
    opened = shard.open_shard(next(STORED.glob("shard-1/*.h5")))
    assert opened.signature == {"kind": "example"}
    assert opened.read("b").tolist() == [[[2, 3]], [[4, 5]]]


TASK_COLUMNS = [("clips", "arousal_pred"), ("bursts", "probability")]


def test_a_version_1_project_upgrades_and_runs_with_nothing_encoded(tmp_path):
    shutil.unpack_archive(STORED / "project-1.tar.xz", tmp_path)
    for command in (["init"], ["add", "."]):
        run("git", *command, cwd=tmp_path)
    with (tmp_path / "dvc.yaml").open("r+") as file:
        own = "stages:\n  mine:  # my stage\n    cmd: touch mine.txt\n    outs: [mine.txt]\n"
        text = file.read().replace("stages:\n", own)
        file.seek(0)
        file.write(text)
    # A comment after a list, as DVC garbles it once it has emptied the list.
    params = (tmp_path / "params.yaml").read_text()
    (tmp_path / "params.yaml").write_text(params.replace("tables: []", "tables:  # my note\n\n[]"))
    before = {task: predictions(tmp_path, task) for task, _ in TASK_COLUMNS}

    said = run("outburst", "upgrade", cwd=tmp_path)
    assert "+    trim: level" in said and "clips.augment.degraded: 1 holds" in said
    assert "# my note\ntables: []\n" in (tmp_path / "params.yaml").read_text()
    assert "# my stage" in (tmp_path / "dvc.yaml").read_text()
    assert "up to date" in run("outburst", "upgrade", cwd=tmp_path)
    for task, column in TASK_COLUMNS:
        model, expected = outburst.load(tmp_path / "models" / task), before[task]
        found = model.predict([tmp_path / task / file for file in expected.file.unique()])
        if task == "bursts":
            found = expected[["attribute", "time"]].merge(found.round({"time": 3}))
        np.testing.assert_allclose(found[column], expected[column], atol=2e-2)
    output = run("dvc", "repro", cwd=tmp_path)
    assert "cached" in output and not re.search(r": [1-9]\d* to compute", output)
    assert (tmp_path / "mine.txt").exists()


def test_a_version_1_project_names_the_command_that_upgrades_it(tmp_path):
    shutil.unpack_archive(STORED / "project-1.tar.xz", tmp_path)
    assert "outburst upgrade" in run("sh", "run-stage", "index", cwd=tmp_path, status=1)


@pytest.mark.parametrize(("task", "column"), TASK_COLUMNS)
def test_a_version_2_model_predicts_as_it_did(task, column):
    found = outburst.load(STORED / f"{task}-2").predict(sound(), rate=16_000)[column]
    expected = json.loads((STORED / "expected-2.json").read_text())
    np.testing.assert_allclose(found[::20], expected[task], atol=2e-2)


def test_version_2_tallies_open_with_their_marks():
    scored = compare.load_tallies((STORED / "tallies-2.npz").read_bytes(), "old")["test"]
    expected = json.loads((STORED / "expected-2.json").read_text())
    assert estimate(scored.board["", "mean_ccc"]).value == pytest.approx(
        expected["mean_ccc"], abs=1e-4
    )
    assert scored.marks == expected["marks"]


@pytest.mark.parametrize(("task", "column"), TASK_COLUMNS)
def test_a_version_1_model_predicts_as_it_did(task, column):
    found = outburst.load(STORED / f"{task}-1").predict(sound(), rate=16_000)[column]
    np.testing.assert_allclose(found[::20], EXPECTED[task], atol=2e-3)


def test_version_1_tallies_open():
    board = compare.load_tallies((STORED / "tallies-1.npz").read_bytes(), "old")["test"].board
    assert estimate(board[Measure("", "mean_ccc")]).value == pytest.approx(
        EXPECTED["mean_ccc"], abs=1e-4
    )


def test_newer_formats_are_refused_by_name(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(shard, "FORMAT", 99)
        path = shard.write_shard(tmp_path, {}, {"a": np.zeros(1)})
    with pytest.raises(outburst.OutburstError, match=r"\.h5 has cache format 99"):
        shard.open_shard(path)

    (shutil.copytree(STORED / "clips-1", tmp_path / "m") / "model.json").write_text(
        '{"format": 99}'
    )
    with pytest.raises(outburst.OutburstError, match=r"model\.json has model format 99"):
        outburst.load(tmp_path / "m")

    np.savez(content := io.BytesIO(), index='{"format": 99}')
    with pytest.raises(outburst.OutburstError, match="HEAD has score format 99"):
        compare.load_tallies(content.getvalue(), "HEAD")
