"""The shipped models, on generated sounds."""

import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from layouts import voice, write_audio
from projects import BIN, run

import outburst
from outburst.audio import RATE
from outburst.tasks.clips.curves import affective_bursts

RANDOM = np.random.default_rng(0)


def laughs(count, quiet=()):
    sounds = [np.pad(voice("laugh", 1, seed), RATE) * (seed not in quiet) for seed in range(count)]
    return np.hstack(sounds)


def hiss(like, level):
    return RANDOM.normal(0, level, np.shape(like))


def test_each_kind_gets_only_its_own_answers():
    found = outburst.predict(
        [voice("talk", 3), voice("laugh", 1), hiss(range(RATE), 0.01)], rate=RATE
    )
    assert found.kind.tolist() == ["speech", "vocal burst", "other"]
    assert found.arousal_pred.between(-1, 1).tolist() == [True, False, False]
    assert found.emotion_pred.notna().tolist() == [False, True, False]


def test_predict_imports_no_torch_after_its_first_use(tmp_path):
    file = write_audio(tmp_path / "a.wav", voice("laugh", 1))
    outburst.predict(file)
    script = "import outburst, sys; outburst.predict(sys.argv[1]); print('torch' in sys.modules)"
    assert run(sys.executable, "-c", script, file).strip() == "False"


def test_a_laugh_is_set_apart_from_the_talk_before_it(tmp_path):
    sound = np.pad(np.hstack([voice("talk", 2.5), voice("laugh", 1.5)]), RATE)
    table = outburst.timeline(write_audio(tmp_path / "a.wav", sound))
    assert table.kind.tolist() == ["speech", "vocal burst"]
    assert table.start[1] == pytest.approx(3.5, abs=0.25)


def test_noise_that_rises_or_follows_a_muted_start_is_no_voice(tmp_path):
    sound = np.pad(laughs(6), (3 * RATE, 0))
    level = np.repeat([0, 5e-4, 5e-3], [3 * RATE, 9 * RATE, 9 * RATE])
    table = outburst.timeline(write_audio(tmp_path / "a.wav", sound + hiss(sound, 1) * level))
    np.testing.assert_allclose(table.start, 4 + 3 * np.arange(6), atol=0.15)


@pytest.mark.parametrize("below_db", [9, 12, 18])
def test_crosstalk_neither_merges_nor_swaps_voices(tmp_path, below_db):
    turns = np.array([laughs(8, quiet=range(side, 8, 2)) for side in (1, 0)])
    both = (turns + np.roll(turns[::-1], 90, axis=1) * 10 ** (-below_db / 20)) * [[1], [0.6]]
    table = outburst.timeline(write_audio(tmp_path / "a.wav", both + hiss(both, 5e-4)))
    assert table.sort_values("start").voice.tolist() == [*"AB"] * 4


def test_a_quiet_laugh_under_the_other_channels_talk_is_kept(tmp_path):
    talk = np.pad(voice("talk", 8), (0, 5 * RATE))
    other = np.hstack([np.pad(0.4 * voice("laugh", 1), (4 * RATE, 4 * RATE)), voice("talk", 4, 1)])
    both = np.array([talk + 0.04 * other, other + 0.04 * talk])
    table = outburst.timeline(write_audio(tmp_path / "a.wav", both))
    assert table.query("voice == 'B' and kind == 'vocal burst'").start.tolist() == pytest.approx(
        [4], abs=0.2
    )


def test_a_step_in_a_rating_is_a_burst_and_a_level_talk_has_none():
    starts = np.arange(8) * 3.0
    ratings = [0, 0.1, 0, 0.9, 0.8, 0.9, -0.2, -0.1]
    segments = pd.DataFrame({"start": starts, "end": starts + 2.5, "joy_pred": ratings})
    found = affective_bursts(segments, {"joy": 0.6})
    assert found.label.tolist() == ["rising", "falling"]
    assert ((found.start + found.end) / 2).tolist() == pytest.approx([8.75, 17.75], abs=0.1)
    assert affective_bursts(segments[:3], {"joy": 0.6}).empty


def test_one_command_turns_a_folder_into_pages_and_a_summary(tmp_path):
    write_audio(tmp_path / "talks/ann.wav", np.hstack([voice("talk", 6), laughs(2)]))
    write_audio(tmp_path / "talks/mute.wav", np.zeros(RATE))
    (tmp_path / "talks/bad.wav").write_text("no audio")
    outs = ("-o", "pages/{name}.html", "-o", "all.csv", "--summary", "s.csv", "--curves", "c.csv")
    assert "bad.wav is unreadable" in run(
        "outburst", "timeline", "talks", *outs, cwd=tmp_path, status=1
    )
    assert sorted(page.name for page in tmp_path.glob("pages/*")) == ["ann.html", "mute.html"]
    assert "Valence is weak" in (tmp_path / "pages/ann.html").read_text()
    summary, curves = (pd.read_csv(tmp_path / name) for name in ("s.csv", "c.csv"))
    assert summary.note.fillna("").str[:6].tolist() == ["", "error:", "silent"]
    assert (summary.seconds_spoken[0], summary.vocal_bursts[0]) == pytest.approx((6, 2), abs=0.3)
    assert curves.arousal.mean() == pytest.approx(summary.arousal_mean[0], abs=0.05)
    assert "{name}" in run(
        "outburst", "timeline", "talks", "-o", "one.html", cwd=tmp_path, status=1
    )


def test_a_diarisation_gives_the_voices_and_keeps_its_tier_apart(tmp_path):
    path = write_audio(
        tmp_path / "a.wav", np.hstack([voice("talk", 5), laughs(1), voice("talk", 3)])
    )
    turns = [("arousal", 0, 8), ("bo", 8, 3.7)]
    lines = [
        f"SPEAKER a 1 {start} {length} <NA> <NA> {who} <NA> <NA>\n" for who, start, length in turns
    ]
    (tmp_path / "a.rttm").write_text("".join(lines))
    table = outburst.timeline(path, segments=tmp_path / "{name}.rttm", summary=tmp_path / "s.csv")
    assert (
        table.tier[:3].tolist() == ["arousal", "bo", "arousal vocal bursts"] and table.end[1] == 11
    )
    assert (table.tier == "arousal").sum() == 1
    assert pd.read_csv(tmp_path / "s.csv").vocal_bursts.tolist() == [1, 0]


def test_a_stream_gives_the_files_rows_within_two_seconds(trained, tmp_path):
    sound = np.hstack(
        [
            voice("talk", 9),
            laughs(1),
            *(np.pad(voice("groan", 1.1, 0, a), 4000) for a in (-1, -1, 1, 1, -1)),
            np.zeros(6 * RATE),
        ]
    )
    path, model = write_audio(tmp_path / "a.wav", sound), outburst.load(trained / "models/clips")
    expected = outburst.timeline(path, model).sort_values(["tier", "start"], ignore_index=True)
    source, rows = io.BytesIO(path.read_bytes()), []
    for row in outburst.stream(source, model):
        rows.append(row | {"late": source.tell() / 2 / RATE - row["end"]})
    found = pd.DataFrame(rows).sort_values(["tier", "start"], ignore_index=True)
    columns = ["tier", "start", "end", "arousal_pred"]
    pd.testing.assert_frame_equal(found[columns], expected[columns], atol=2e-3, check_dtype=False)
    assert "arousal" in set(found.tier) and found.late[found.tier == "sounds"].max() < 2
    arrays = outburst.stream(np.array_split(sound, 100), model, rate=RATE)
    assert len(list(arrays)) == len(found)


def test_the_command_prints_a_line_before_its_input_ends():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [BIN / "outburst", "timeline", "-", "--rate", "16000"], **pipes
    ) as process:
        process.stdin.write((np.pad(laughs(1), (0, RATE)) * 32767).astype("<i2").tobytes())
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["kind"] == "vocal burst"
    assert process.returncode == 0
