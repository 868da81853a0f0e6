"""What users have stored must open in every later release. Never regenerate `stored/`."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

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


@pytest.mark.parametrize(("task", "column"), [("clips", "arousal_pred"), ("bursts", "probability")])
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
