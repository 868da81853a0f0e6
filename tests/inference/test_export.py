"""Exported models give `predict`'s answers, with neither torch nor Outburst at hand."""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from layouts import voice
from projects import run

import outburst
from outburst.audio import RATE

RUN = """
import importlib.util, json, sys
sys.path.append(sys.argv[1])
import numpy, onnxruntime
assert not importlib.util.find_spec("torch") and not importlib.util.find_spec("outburst")
session = onnxruntime.InferenceSession("m.onnx")
names = [output.name for output in session.get_outputs()]
found = [session.run(None, {"audio": audio}) for audio in numpy.load("sounds.npz").values()]
tables = [{name: column.tolist() for name, column in zip(names, each)} for each in found]
json.dump([session.get_modelmeta().custom_metadata_map, tables], open("found.json", "w"))
"""
HISS = np.random.default_rng(0).normal(0, 0.003, 5 * RATE).astype(np.float32)
SOUNDS = [
    voice("gasp", 0.05),
    voice("sigh", 0.83),
    HISS + np.pad(voice("laugh", 1), 2 * RATE),
    np.pad(voice("talk", 31.3), (0, 4 * RATE)),
]


@pytest.mark.parametrize("name", ["clips", "bursts", "speech", "stored/clips-1"])
def test_an_exported_model_gives_predicts_answers_at_any_length(trained, tmp_path, name):
    folders = {"speech": name, "stored/clips-1": Path(__file__).parent.parent / name}
    model = outburst.load(folders.get(name, trained / "models" / name))
    outburst.export(model, tmp_path / "m.onnx")
    (bare := tmp_path / "bare").mkdir()
    for library in (np, onnxruntime):
        for part in Path(library.__file__).parent.parent.glob(f"{library.__name__}*"):
            (bare / part.name).symlink_to(part)
    sounds = SOUNDS + [np.zeros(RATE, np.float32)] * (name != "bursts")
    np.savez(tmp_path / "sounds.npz", *sounds)
    run(sys.executable, "-I", "-S", "-c", RUN, bare, cwd=tmp_path)
    about, tables = json.loads((tmp_path / "found.json").read_text())
    assert about["licence"] and ("laugh" in about["classes"] or name != "clips")
    for sound, columns in zip(sounds, tables, strict=True):
        found, expected = pd.DataFrame(columns), model.predict(sound, rate=RATE)
        assert set(expected) - set(found) <= {"file", "note"}
        for column in found.columns.drop("burst_pred", errors="ignore"):
            if found[column].dtype.kind == "f":
                np.testing.assert_allclose(found[column], expected[column], atol=5e-3)
            else:
                assert found[column].tolist() == expected[column].fillna("").tolist()
