import unicodedata

import layouts
import numpy as np
import pandas as pd
import pytest
from corpora.reading import assert_same, noise, notes, read, refusal, save

from outburst.corpora.listing import list_audio


def test_a_clips_manifest_reads_the_same_however_it_is_saved(clips):
    clips.table.loc[0, "file"] = "audio/Zoë rit 1.wav"
    layouts.write_audio(clips.audio(0), noise(99))
    speakers = ["007", "8", "José"] * 4
    manifest = clips.manifest(speaker=speakers, kind=["None", "joy"] * 6, sex="f")
    clean = read(manifest, targets="joy,kind")
    for copy in layouts.messy_copies(manifest).values():
        assert_same(read(copy, targets="joy,kind"), clean)
    assert set(clean.items.speaker) == {"007", "8", "José"}
    assert clean.summary.targets[1].classes == ("None", "joy")


def test_a_bursts_manifest_reads_the_same_however_it_is_saved(recordings):
    manifest = recordings.manifest(start=0.5, end=9.25)
    clean = read(manifest)
    for copy in layouts.messy_copies(manifest).values():
        assert_same(read(copy), clean)


def test_paths_from_another_system_find_their_files(clips):
    layouts.write_audio(clips.folder / unicodedata.normalize("NFD", "é.wav"), noise(99))
    clips.table.loc[:2, "file"] = [r"C:\Users\me\audio\00.wav", r".\AUDIO\01.WAV", "é.wav"]
    items = read(clips.manifest()).items
    assert items.path[:2].tolist() == ["audio/00.wav", "audio/01.wav"]
    assert set(items.file) == set(clips.table.file)


def test_a_missing_rating_masks_that_target_alone(clips):
    clips.table.loc[:1, "joy"] = ["", "NA"]
    corpus = read(clips.manifest(kind=["a", "b", ""] * 4), targets="JOY,kind")
    assert corpus.labels.JOY.isna().tolist() == [True] * 2 + [False] * 10
    assert corpus.labels.kind.isna().tolist() == [False, False, True] * 4


def test_a_clip_with_no_label_is_left_out_by_name(clips):
    clips.table.loc[3, "joy"] = ""
    assert read(clips.manifest()).summary.left_out == {"audio/03.wav": "has no label"}


def test_a_word_in_a_numeric_column_never_turns_it_into_classes(clips):
    clips.table.loc[3, "joy"] = "high"
    report = refusal(clips.manifest())
    assert "clips.csv row 5: joy is 'high', not a number" in report
    assert "has no label" not in report


def test_numbers_are_classes_only_when_asked(clips):
    manifest = clips.manifest(joy=["01", "2"] * 6)
    assert read(manifest).labels.joy[:2].tolist() == [1, 2]
    assert read(manifest, classes="joy").summary.targets[0].classes == ("01", "2")
    assert "`classes` names awe" in refusal(manifest, classes="awe")


def test_spellings_of_a_name_are_one_and_near_misses_are_noted(clips):
    kinds = ["joy", "joy", "Joy", "\uff4a\uff4f\uff59", "joy\u200b", "joy."] * 2
    corpus = read(clips.manifest(joy=kinds))
    assert corpus.summary.targets[0].classes == ("joy", "joy.")
    assert "differ only in punctuation" in notes(corpus)


def test_unclear_unknown_and_constant_targets_are_named(clips):
    manifest = clips.manifest(sex="f")
    assert "Say with --targets" in refusal(manifest)
    assert "no column 'awe'. The columns to choose from are: joy, sex" in refusal(
        manifest, targets="awe"
    )
    assert "sex is f for every clip" in refusal(manifest, targets="sex")


def test_too_many_targets_or_classes_are_refused_before_any_audio_is_opened(tmp_path):
    wide = pd.DataFrame({"file": ["absent.wav"], **{f"t{n}": 1 for n in range(501)}})
    assert "over 500 targets" in refusal(save(wide, tmp_path / "wide.csv"))
    long = pd.DataFrame({"file": "absent.wav", "text": [f"line {n}" for n in range(1001)]})
    assert "1,001 classes" in refusal(save(long, tmp_path / "long.csv"))


def test_a_clip_listed_twice_is_named(clips):
    clips.table.loc[1, "file"] = "./audio/00.wav"
    assert "row 3: file is './audio/00.wav', as in row 2" in refusal(clips.manifest())


def test_rows_that_name_no_audio_are_named(clips):
    assert "row 2: file is ''" in refusal(clips.manifest(file=""))


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [
        ("-1", "", "start is '-1', which is below 0"),
        ("0.05", "0.02", "end is '0.02', which is not after the start"),
        ("5", "", "has no sound from start 5"),
        ("0", "90", "stops at 0.10 s, before end 90"),
        ("soon", "", "start is 'soon'"),
    ],
)
def test_a_segment_that_is_not_in_its_file_is_named(clips, start, end, cause):
    assert cause in refusal(clips.manifest(start=[start] + [""] * 11, end=[end] + [""] * 11))


def test_audio_is_listed_in_the_manifests_order_with_no_need_of_labels(clips):
    table = pd.DataFrame(
        {"file": [r"audio\01.wav", "gone.wav"], "channel": ["right", "mix"], "end": [0.05, None]}
    )
    listed = list_audio(save(table, clips.folder / "new.csv"))
    assert listed.path.tolist() == [str(clips.audio(1)), str(clips.folder / "gone.wav")]
    assert listed.channel.tolist() == [1, pd.NA]
    assert listed.mix.tolist() == [False, True]
    np.testing.assert_equal(listed.end.to_numpy(), [0.05, np.nan])


def test_whole_numbers_saved_as_floats_name_the_same_speakers_and_classes(clips):
    speakers, split = [*"123456", *(f"{n}.0" for n in range(1, 7))], ["train"] * 6 + ["test"] * 6
    assert "both" in refusal(clips.manifest(speaker=speakers, split=split))
    corpus = read(clips.manifest(joy=["1", "1.0", "2", "2.0", "2", "NA"] * 2), classes="joy")
    assert corpus.summary.targets[0].classes == ("1", "2")


def test_the_audio_column_may_have_another_usual_name_but_only_one(clips):
    clean = read(clips.manifest())
    clips.table = clips.table.rename(columns={"file": "Filename"})
    assert_same(read(clips.manifest()), clean)
    assert "filename, path. Rename" in refusal(clips.manifest(path="audio"))


def test_names_without_their_folder_or_suffix_are_not_guessed_but_shown(clips):
    manifest = clips.manifest(file=[f"{number:02}" for number in range(12)])
    assert "there is audio/00.wav" in refusal(manifest)
