"""Degraded copies, starting from another model, and centring."""

import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
from layouts import write_audio
from projects import change, computed, copy_project, make_project, metrics, predictions, run_stages

import outburst
from outburst.audio import RATE
from outburst.audio.degrade import with_noise
from outburst.corpora.demo import demo

LINEAR = {"clips.head.network": "linear"}


def test_degraded_copies_hold_the_score_in_noise_and_follow_the_noise_files(
    tmp_path, clips_corpus, capsys
):
    random = np.random.default_rng(0)
    write_audio(tmp_path / "noise/fan.wav", random.normal(0, 0.1, RATE))
    tested = pd.read_csv(clips_corpus).query("split == 'test'")
    sounds = [soundfile.read(clips_corpus.parent / file)[0] for file in tested.file]
    noisy = [with_noise(sound, random.normal(size=len(sound)), 10) for sound in sounds]
    project = make_project(tmp_path / "p", LINEAR, clips=clips_corpus)

    def error():
        found = outburst.load(run_stages(project) / "models/clips").predict(noisy, rate=RATE)
        return np.abs(found.arousal_pred - tested.arousal.to_numpy()).mean()

    before = error()
    change(project, {"clips.augment.degraded": 1, "clips.augment.noise": str(tmp_path / "noise")})
    assert error() < 0.8 * before
    for expected, alter in ((0, shutil.move), (128, lambda _, to: write_audio(to, noisy[0]))):
        capsys.readouterr()
        alter(tmp_path / "noise/fan.wav", tmp_path / "noise/other.wav")
        run_stages(project, "preprocess")
        assert computed(capsys.readouterr().err, "degraded") == expected


def test_a_few_clips_gain_from_another_model_unless_it_knows_the_speakers(
    tmp_path, trained, capsys
):
    manifest = demo.write_clips(tmp_path / "new", speakers=6, clips_each=16, seed=5)
    table = pd.read_csv(manifest)
    table = table.assign(
        joy=50 + 40 * table.valence, split=np.where(table.index < 32, "train", "test")
    )
    table[(table.index % 16 < 4) | (table.split == "test")].to_csv(manifest, index=False)
    project = make_project(tmp_path / "p", clips=manifest, targets="joy")
    alone = metrics(run_stages(project))["mean_ccc"]
    assert "too few for the network" in capsys.readouterr().err
    assert "too few for the network" in (project / "reports/index.html").read_text()
    change(project, {"clips.head.start_from": str(trained / "models/clips")})
    with pytest.raises(outburst.OutburstError, match=r"speakers named s03.*other_speakers"):
        run_stages(project, "index")
    change(project, {"clips.head.other_speakers": True})
    assert metrics(run_stages(project))["mean_ccc"] > alone + 0.05


def test_starting_from_a_model_that_heard_the_held_out_clips_stops(tmp_path, trained, clips_corpus):
    start = {
        "clips.head.start_from": str(trained / "models/clips"),
        "clips.head.other_speakers": True,
    }
    project = make_project(tmp_path / "p", start | {"split.folds": 3}, clips=clips_corpus)
    with pytest.raises(outburst.OutburstError, match="learnt from held-out clips"):
        run_stages(project, "index")


def test_centring_marks_its_scores_and_needs_several_clips_of_a_voice(
    tmp_path, trained, clips_corpus
):
    project = copy_project(trained, tmp_path / "p")
    change(project, {"clips.head.centre": "speaker", "train.epochs": 2})
    run_stages(project, "index", "train-clips", "evaluate-clips", "report")
    for file in ("clips/metrics.json", "clips/scores.csv", "index.html"):
        assert "centred by speaker" in (project / "reports" / file).read_text()
    model, expected = outburst.load(project / "models/clips"), predictions(project)
    found = model.predict(clips_corpus).set_index("file").arousal_pred[expected.file]
    np.testing.assert_allclose(found, expected.arousal_pred, atol=5e-3)
    assert "centred" in outburst.evaluate(model, clips_corpus).marks[0]
    with pytest.raises(outburst.OutburstError, match="several clips of a voice"):
        model.predict(clips_corpus.parent / expected.file[0])
    with pytest.raises(outburst.OutburstError, match=r"cannot be exported.*centre"):
        outburst.export(model, tmp_path / "m.onnx")


def test_centring_stops_where_speakers_and_labels_go_together(tmp_path, clips_corpus):
    table = pd.read_csv(clips_corpus).drop(columns="split")
    table = table.assign(
        file=[clips_corpus.parent / f for f in table.file], mood=np.repeat([*"ab"] * 4, 16)
    )
    table.to_csv(tmp_path / "c.csv", index=False)
    project = make_project(
        tmp_path / "p", {"clips.head.centre": "speaker"}, clips=tmp_path / "c.csv", targets="mood"
    )
    with pytest.raises(outburst.OutburstError, match="speaker explains 100% of mood"):
        run_stages(project, "index")
