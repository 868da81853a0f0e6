import shutil
import subprocess
import sys

import layouts
import numpy as np
import pytest
from corpora.reading import assert_same, noise, notes, read, refusal

from outburst.corpora.checks import sounds, survey
from outburst.corpora.describe import describe

SPLIT = ["train"] * 8 + ["test"] * 4


def test_five_faults_give_one_report(clips):
    clips.audio(0).unlink()
    clips.audio(1).write_text("not audio")
    clips.audio(2).write_bytes(b"")
    clips.table.loc[3, "joy"] = "high"
    clips.table.loc[11, "speaker"] = "s2"
    layouts.write_audio(clips.audio(6), np.zeros(1600))
    report = refusal(clips.manifest(split=SPLIT))
    for line in (
        "The corpus has 5 problems",
        "clips.csv row 2: audio/00.wav does not exist",
        "clips.csv row 3: audio/01.wav is unreadable",
        "clips.csv row 4: audio/02.wav is empty",
        "clips.csv row 5: joy is 'high'",
        "Speaker 's2' is in split 'train' (clips.csv row 6: audio/04.wav) and 'test'",
        "audio/06.wav: silent",
    ):
        assert line in report


def test_a_faulty_label_hides_no_other_fault_of_its_row(clips):
    clips.audio(3).unlink()
    clips.table.loc[3, "joy"] = "high"
    assert "audio/03.wav does not exist" in refusal(clips.manifest())


def test_a_long_report_is_cut_short_and_counted(clips):
    shutil.rmtree(clips.folder / "audio")
    report = refusal(clips.manifest())
    assert report.count("does not exist") == 10
    assert "and 2 more of this kind" in report


def test_checking_loads_no_model_library(clips):
    script = (
        "import sys; from pathlib import Path; from outburst.corpora import describe, read, source;"
        "describe.describe(read.read_corpus('clips', source.Source(path=sys.argv[1]),"
        "read.SplitRule(), root=Path(), memo=None));"
        "print({'torch', 'transformers', 'opensmile'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, clips.manifest()], text=True)
    assert output.strip() == "set()"


def test_a_silent_clip_is_left_out_by_name(clips):
    layouts.write_audio(clips.audio(5), np.full(1600, 0.2))
    corpus = read(clips.manifest())
    assert corpus.summary.left_out == {"audio/05.wav": "silent"}
    assert corpus.labels.joy.tolist() == [n / 10 for n in range(12) if n != 5]
    assert "silent: audio/05.wav" in describe(corpus)


def test_a_corpus_of_silence_is_refused(clips):
    for row in range(12):
        layouts.write_audio(clips.audio(row), np.zeros(1600))
    assert "Nothing to learn from" in refusal(clips.manifest())


def test_identical_audio_stays_on_one_side_even_in_another_format(clips):
    clips.table.loc[11, "file"] = "audio/copy.flac"
    for row in (0, 11):
        layouts.write_audio(clips.audio(row), np.round(noise(0) * 256) / 256)
    corpus = read(clips.manifest())
    assert corpus.summary.duplicates == [["audio/00.wav", "audio/copy.flac"]]
    assert corpus.splits.loc[0].equals(corpus.splits.loc[11])
    assert "Identical audio is in split 'train'" in refusal(clips.manifest(split=SPLIT))


def test_a_session_across_given_folds_is_a_leak(clips):
    manifest = clips.manifest(fold=np.repeat([1, 2, 3], 4), session=np.repeat(["am", "pm"], 6))
    assert "Session 'am' is in fold '1'" in refusal(manifest)


def test_a_clip_that_is_too_long_is_named(clips, monkeypatch):
    monkeypatch.setattr(sounds, "MAX_CLIP_SECONDS", 1)
    monkeypatch.setattr("outburst.audio.clips.MAX_CLIP_SECONDS", 1)
    layouts.write_audio(clips.audio(0), noise(0, 3))
    assert "audio/00.wav is longer than 1 s" in refusal(clips.manifest())


def test_every_usual_format_is_read_at_any_rate(clips):
    for row, suffix in enumerate(["wav", "flac", "mp3", "ogg", "opus", "webm", "m4a", "mp4"]):
        clips.table.loc[row, "file"] = f"any/{row}.{suffix}"
        rate, channels = (8000, 44_100, 48_000)[row % 3], 1 + row % 2
        layouts.write_audio(clips.audio(row), [noise(row, 1, rate)] * channels, rate)
    assert read(clips.manifest()).items.seconds[:8].tolist() == pytest.approx([1] * 8, abs=0.1)


def test_the_description_gives_counts_length_speakers_and_spread(clips):
    corpus = read(clips.manifest(kind=["a", "b", "b"] * 4), targets="joy,kind")
    text = describe(corpus)
    assert "12 clips, 1.2 seconds, 6 speakers" in text
    assert "joy: 0 to 1.1, mean 0.55" in text
    assert "kind: 2 classes: a 4, b 8" in text
    assert "marked" not in text


def test_a_corpus_with_no_speakers_stops_or_marks_its_scores(clips):
    assert "--no-speakers" in refusal(clips.manifest(speaker=""), no_speakers=False)
    assert "speakers unknown" in read(clips.manifest(speaker="")).summary.marks[0]
    clips.table.loc[:1, "speaker"] = ["", "Unknown"]
    assert "2 of 12 rows are of no known speaker" in notes(read(clips.manifest()))


def test_only_changed_audio_is_decoded_again(clips, monkeypatch):
    monkeypatch.setattr(survey, "_SETTLED_NS", 0)
    manifest, memo = clips.manifest(), clips.folder / "memo"
    first, opened, stream = read(manifest, memo=memo), [], survey.stream
    monkeypatch.setattr(survey, "stream", lambda path: opened.append(path) or stream(path))
    assert_same(read(manifest, memo=memo), first)
    layouts.write_audio(clips.audio(0), noise(0, 0.2))
    assert read(manifest, memo=memo).items.seconds[0] == 0.2
    assert opened == [clips.audio(0)]


def test_a_damaged_memo_costs_only_time(clips):
    manifest, memo = clips.manifest(), clips.folder / "memo"
    first = read(manifest, memo=memo)
    next(memo.iterdir()).write_text('[{"cut')
    assert_same(read(manifest, memo=memo), first)
