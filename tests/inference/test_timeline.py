import numpy as np
import pandas as pd
import pytest
import soundfile
from layouts import voice, write_audio
from projects import run

import outburst
from outburst.audio import RATE, decode

STARTS = [1, 9.6, 19.7]  # two of them lie across the borders of decoded blocks


@pytest.fixture(scope="module")
def model(trained):
    return outburst.load(trained / "models/clips")


@pytest.fixture(scope="module")
def clips(clips_corpus):
    """Three that fit one window."""
    sounds = (soundfile.read(path)[0] for path in sorted(clips_corpus.parent.glob("audio/*04.wav")))
    return sorted(sounds, key=len)[:3]


def recording(clips, starts=STARTS, seconds=25):
    samples = np.zeros(seconds * RATE)
    for clip, start in zip(clips, starts, strict=False):
        samples[round(start * RATE) :][: len(clip)] = 0.5 * clip / np.abs(clip).max()
    return samples


def test_voices_are_found_and_an_unfamiliar_one_keeps_its_values(model, clips, tmp_path):
    samples = recording([*clips, voice("talk", 0.7)], [*STARTS, 14])
    samples[23 * RATE : 24 * RATE] = np.random.default_rng(0).normal(0, 0.1, RATE)
    table = outburst.timeline(write_audio(tmp_path / "a.wav", samples), [model])
    np.testing.assert_allclose(table.start, sorted([*STARTS, 14]), atol=0.12)
    assert table.kind_pred[[0, 1, 3]].tolist() == model.predict(clips, rate=RATE).kind_pred.tolist()
    assert table.label[2] == "unfamiliar" and pd.notna(table.kind_pred[2])


def test_bursts_depend_neither_on_where_the_file_was_cut_nor_on_an_offset(trained):
    model, sound = outburst.load(trained / "models/bursts"), voice("talk", 120)
    whole, cut = (
        model.predict(each, rate=RATE).groupby("attribute").tail(2800).burst_pred.to_numpy()
        for each in (sound, sound[RATE * 4 + 100 :] + 0.1)
    )
    assert 0.1 < whole.mean() < 0.9 and (whole != cut).mean() <= 0.03


@pytest.mark.parametrize("given", [None, np.zeros(9), b"RIFF"])
def test_what_is_no_path_is_named(model, given):
    with pytest.raises(outburst.OutburstError, match="takes the paths"):
        outburst.timeline(given, model)


def test_block_borders_leave_no_seam(model, trained, bursts_corpus, monkeypatch):
    models, path = (
        [model, outburst.load(trained / "models/bursts")],
        bursts_corpus.parent / "audio/s07.wav",
    )
    usual = outburst.timeline(path, models)
    assert {"sounds", "arousal", "valence"} <= set(usual.tier)
    monkeypatch.setattr(decode, "BLOCK_SECONDS", 1.234)
    pd.testing.assert_frame_equal(outburst.timeline(path, models), usual, atol=1e-3)


def test_each_voice_of_a_conversation_gets_a_tier_without_the_crosstalk(model, clips, tmp_path):
    left, right = recording(clips), recording(clips, [4, 14])
    path = write_audio(tmp_path / "a.wav", np.stack([left + 0.05 * right, right + 0.05 * left]))
    table = outburst.timeline(path, [model])
    assert table.tier.tolist() == ["A sounds"] * 3 + ["B sounds"] * 2
    (rttm := tmp_path / "a.rttm").write_text("SPEAKER a 1 1 1 <NA> <NA> ann <NA> <NA>\n")
    with pytest.raises(outburst.OutburstError, match="--channel"):
        outburst.timeline(path, [model], segments=rttm)


def test_the_users_own_segments_keep_their_speakers(model, clips, tmp_path):
    path = write_audio(tmp_path / "a.wav", recording(clips))
    turns = [("ann", 0.9, 12), ("bo", 9.5, 2), ("bo", 15, 1)]
    lines = [
        f"SPEAKER a 1 {start} {length} <NA> <NA> {who} <NA> <NA>\n" for who, start, length in turns
    ]
    (rttm := tmp_path / "a.rttm").write_text("".join(lines))
    table = outburst.timeline(path, [model], segments=rttm)
    assert table.tier.tolist() == ["ann", "bo", "bo"] and table.label[2] == "silent"
    assert table.kind_pred[1] == model.predict(clips[1], rate=RATE).kind_pred[0]
    rttm.write_text("SPEAKER a 1 20 60 <NA> <NA> ann <NA> <NA>\n")
    with pytest.raises(outburst.OutburstError, match="belong together"):
        outburst.timeline(path, [model], segments=rttm)


@pytest.mark.parametrize("samples", [100, RATE])
def test_silence_has_an_empty_timeline(model, trained, tmp_path, samples):
    path = write_audio(tmp_path / "a.wav", np.zeros(samples))
    models = [model, outburst.load(trained / "models/bursts")]
    assert outburst.timeline(path, models, out=[tmp_path / "a.html", tmp_path / "a.TextGrid"]).empty


def test_the_command_writes_all_five_formats(trained, bursts_corpus, tmp_path):
    names = ["a.csv", "a.TextGrid", "a.eaf", "a.txt", "a.html"]
    models = [
        word for task in ("clips", "bursts") for word in ("--model", trained / "models" / task)
    ]
    outs = [word for name in names for word in ("-o", name)]
    run(
        "outburst", "timeline", bursts_corpus.parent / "audio/s07.wav", *models, *outs, cwd=tmp_path
    )
    assert all("rising" in (tmp_path / name).read_text() for name in names)
