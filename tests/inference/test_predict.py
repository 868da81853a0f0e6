import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
import torch
from layouts import write_audio, write_raw_ratings
from projects import make_project, metrics, predictions, run, run_stages, with_split
from sklearn.linear_model import RidgeCV

import outburst
from outburst.audio import RATE

RATINGS = ["arousal_pred", "valence_pred"]


@pytest.fixture(scope="module")
def model(trained, tmp_path_factory):
    return outburst.load(
        shutil.copytree(trained / "models/clips", tmp_path_factory.mktemp("m") / "m")
    )


@pytest.fixture(scope="module")
def clip(clips_corpus):
    return clips_corpus.parent / "audio/s07_01.wav"


def test_a_copied_model_gives_the_pipelines_predictions_alone_or_together(
    model, trained, clips_corpus
):
    expected = predictions(trained).query("split == 'test'").reset_index(drop=True)
    together = model.predict(clips_corpus).set_index("file").loc[expected.file].reset_index()
    alone = pd.concat(model.predict(clips_corpus.parent / file) for file in expected.file)
    for found in (together, alone):
        np.testing.assert_allclose(found[RATINGS], expected[RATINGS], atol=1e-3)
        assert found.kind_pred.tolist() == expected.kind_pred.tolist()


def test_a_bursts_model_gives_the_pipelines_predictions(trained, bursts_corpus):
    expected = predictions(trained, "bursts")
    found = outburst.load(trained / "models/bursts").predict(bursts_corpus).round({"time": 3})
    both = expected.merge(found, on=["file", "attribute", "time"])
    assert len(both) == len(expected) > 0
    for name in ("probability", "contour_pred"):
        np.testing.assert_allclose(both[f"{name}_x"], both[f"{name}_y"], atol=1e-3)


def test_arrays_of_any_type_and_shape_score_as_their_file(model, clip):
    samples, _ = soundfile.read(clip)
    stereo = np.stack([samples, samples])
    arrays = [samples, samples / 7, soundfile.read(clip, dtype="int16")[0], stereo, stereo.T]
    found = model.predict([*arrays, torch.tensor(samples)], rate=RATE)
    np.testing.assert_allclose(found[RATINGS], model.predict([clip] * 6)[RATINGS], atol=1e-2)
    with pytest.raises(outburst.OutburstError, match="rate=16000"):
        model.predict(samples)


def test_bytes_open_files_and_wide_integers_score_and_the_rest_is_named(model, clip):
    wide = soundfile.read(clip, dtype="int16")[0].astype(np.int32)
    found = model.predict([clip, clip.read_bytes(), io.BytesIO(clip.read_bytes()), wide], rate=RATE)
    assert np.ptp(found.arousal_pred) < 1e-3
    for given, words in ((None, "is None"), (np.ones((8, RATE)), "may be clips or channels")):
        with pytest.raises(outburst.OutburstError, match=words):
            model.predict(given, rate=RATE)


def test_a_long_file_is_scored_on_all_of_it(model, clip, clips_corpus):
    first, second = (soundfile.read(path)[0] for path in (clip, clip.with_name("s07_02.wav")))
    found = model.predict(
        [np.tile(first, 9), np.append(np.tile(first, 9), np.tile(second, 9))], rate=RATE
    )
    assert found.kind_p_sigh[1] > 1.5 * found.kind_p_sigh[0]


def test_silence_gets_no_emotion_and_noise_is_unfamiliar(model):
    noise = np.random.default_rng(0).normal(0, 0.1, RATE)
    found = model.predict([np.zeros(RATE), np.full(RATE, 0.3), noise], rate=RATE)
    assert found.note.tolist() == ["silent", "silent", "unfamiliar"]
    assert found[:2].drop(columns=["file", "note"]).isna().all(axis=None)


def test_different_voices_are_not_mixed_unasked(model, clip):
    voice = np.pad(soundfile.read(clip)[0], (0, 2 * RATE))
    talk = np.stack([voice, voice[::-1]])
    with pytest.raises(outburst.OutburstError, match="--channel"):
        model.predict(talk, rate=RATE)
    left = model.predict(talk, rate=RATE, channel="left")
    np.testing.assert_allclose(left[RATINGS], model.predict(voice, rate=RATE)[RATINGS], atol=1e-5)


def test_a_bad_file_is_named_and_the_rest_are_scored(trained, clip, tmp_path):
    folder = tmp_path / "sounds"
    write_audio(folder / "c.flac", soundfile.read(clip)[0])
    (folder / "b.wav").write_text("not audio")
    shutil.copy(clip, tmp_path / "=$(a) 'b.wav")
    arguments = ("=$(a) 'b.wav", "sounds", "gone.wav", "--model", trained / "models/clips")
    output = run("outburst", "predict", *arguments, "--out", "out.csv", cwd=tmp_path, status=1)
    assert "sounds/b.wav is unreadable" in output and "gone.wav does not exist" in output
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table)[:5] == ["file", *RATINGS, "kind_pred", "note"]
    assert table.file.tolist() == ["'=$(a) 'b.wav", "sounds/b.wav", "sounds/c.flac", "gone.wav"]
    assert table.kind_pred.notna().tolist() == [True, False, True, False]


def test_the_terminal_shows_a_bursts_models_segments(trained, bursts_corpus, tmp_path):
    silent = write_audio(tmp_path / "silent.wav", np.zeros(RATE))
    files = (bursts_corpus.parent / "audio/s07.wav", silent)
    output = run("outburst", "predict", *files, "--model", trained / "models/bursts")
    assert "rising" in output and output.splitlines()[-1].endswith("silent")


def test_the_input_is_never_overwritten(clips_corpus):
    assert "is an input" in run("outburst", "predict", clips_corpus, "-o", clips_corpus, status=1)


def test_a_damaged_or_mismatched_model_is_refused(trained, tmp_path):
    folder = shutil.copytree(trained / "models/clips", tmp_path / "model")
    recipe = json.loads((folder / "model.json").read_text())
    recipe["features"]["speech"]["revision"] += 1
    (folder / "model.json").write_text(json.dumps(recipe))
    with pytest.raises(outburst.OutburstError, match="other code"):
        outburst.load(folder)
    shutil.copy(trained / "models/bursts/weights.safetensors", folder)
    with pytest.raises(outburst.OutburstError, match="damaged"):
        outburst.load(folder)


def test_evaluate_gives_the_pipelines_scores_and_leaves_out_what_was_learnt(
    model, trained, clips_corpus
):
    scores = outburst.evaluate(model, clips_corpus).query("model == 'model'").set_index("metric")
    assert scores.value["mean_ccc"] == pytest.approx(metrics(trained)["mean_ccc"], abs=1e-3)
    assert scores.value["accuracy"] == pytest.approx(metrics(trained)["kind"]["accuracy"], abs=1e-3)
    with pytest.raises(outburst.OutburstError, match="learnt from all"):
        outburst.evaluate(model, clips_corpus, split="train")


def test_evaluate_matches_classes_by_name_and_refuses_unknown_ones(model, clips_corpus, tmp_path):
    table = pd.read_csv(clips_corpus).query("speaker == 's07' and kind != 'gasp'")
    table = table.assign(
        file=[clips_corpus.parent / f for f in table.file], kind=table.kind.str.upper()
    )
    table.to_csv(other := tmp_path / "other.csv", index=False)
    scores = outburst.evaluate(model, other, targets=["kind"]).query(
        "model == 'model' and subset == ''"
    )
    possible = model.predict(other).filter(like="kind_p_").drop(columns="kind_p_gasp")
    right = possible.idxmax(axis=1).str.removeprefix("kind_p_").str.upper() == table.kind.to_numpy()
    assert "among the 3 classes" in scores.marks.iloc[0]
    assert scores.set_index("metric").value["accuracy"] == pytest.approx(right.mean())
    table.replace("SIGH", "yawn").to_csv(other, index=False)
    with pytest.raises(outburst.OutburstError, match="holds yawn"):
        outburst.evaluate(model, other)


def test_evaluate_scores_a_bursts_model(trained, bursts_corpus, tmp_path):
    arguments = ("--model", trained / "models/bursts", "--by", "speaker", "-o", tmp_path / "s.csv")
    assert "speaker: s07" in run("outburst", "evaluate", bursts_corpus, *arguments)
    scores = pd.read_csv(tmp_path / "s.csv").query(
        "target == 'arousal' and metric == 'contour_ccc'"
    )
    expected = metrics(trained, "bursts")["arousal"]["contour_ccc"]
    assert scores.value.iloc[0] == pytest.approx(expected, abs=1e-3)


def test_the_cache_feeds_scikit_learn_and_a_data_loader(trained):
    clips = outburst.ClipFeatures(trained)
    pooled, test = clips.pooled(), clips.splits.final == "test"
    probe = RidgeCV().fit(pooled[~test], clips.labels.arousal[~test])
    assert probe.score(pooled[test], clips.labels.arousal[test]) > 0.3
    batch = next(
        iter(torch.utils.data.DataLoader(clips, 5, num_workers=1, collate_fn=clips.collate))
    )
    assert batch["labels"].shape == (5, 3)
    assert batch["speech"].mask[2].sum() == len(clips[2]["speech"])


def test_evaluate_knows_training_audio_in_another_format_and_its_speaker(model, clip, tmp_path):
    write_audio(tmp_path / "old.flac", soundfile.read(clip.with_name("s01_01.wav"))[0])
    rows = f"file,speaker,split,kind\nold.flac,ann,train,laugh\n{clip},ann,test,laugh\n"
    (tmp_path / "clips.csv").write_text(rows)
    with pytest.raises(outburst.OutburstError, match="or from its speakers"):
        outburst.evaluate(model, tmp_path / "clips.csv", targets=["kind"], split="test")


def test_evaluate_knows_its_speakers_by_name_and_its_scales(model, clips_corpus, tmp_path):
    table = pd.read_csv(clips_corpus).query("speaker == 's01'")
    for file in table.file:
        write_audio(tmp_path / f"{file}.mp3", soundfile.read(clips_corpus.parent / file)[0])
    table = table.assign(file=table.file + ".mp3")
    table.to_csv(copies := tmp_path / "copies.csv", index=False)
    with pytest.raises(outburst.OutburstError, match=r"speakers named s01.*--other-speakers"):
        outburst.evaluate(model, copies)
    table.assign(arousal=4 + 3 * table.arousal).to_csv(copies, index=False)
    with pytest.raises(outburst.OutburstError, match="different scales"):
        outburst.evaluate(model, copies, other_speakers=True)
    (tmp_path / "c.yaml").write_text("path: copies.csv\nscale: {arousal: [1, 7]}")
    scores = outburst.evaluate(model, tmp_path / "c.yaml", other_speakers=True)
    assert scores.query("target == 'arousal' and metric == 'ccc'").value.iloc[0] > 0.7


def test_evaluate_leaves_out_validation_clips_and_combines_raters_as_the_model_did(tmp_path):
    manifest = with_split(write_raw_ratings(tmp_path / "corpus"), val=["s4"], test=["s5", "s6"])
    project = make_project(tmp_path / "p", {"clips.corpus.combine": "agreement"}, clips=manifest)
    scores = outburst.evaluate(outburst.load(run_stages(project) / "models/clips"), manifest)
    assert scores.value[0] == pytest.approx(metrics(project)["mean_ccc"], abs=5e-4)
