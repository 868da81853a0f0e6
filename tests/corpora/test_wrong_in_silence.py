"""Tables that could be misread with no word: each gives the right result, or stops."""

import layouts
import numpy as np
import pandas as pd
import pytest
from corpora.reading import assert_same, noise, read, refusal, save

KINDS = ["sob", "hum"] * 6
SPLIT = ["train"] * 8 + ["test"] * 4


@pytest.mark.parametrize("header", ["speaker_id", "Spkr", "Actor ID", "subject"])
def test_a_column_that_means_speaker_is_the_speaker(clips, header):
    clean = read(clips.manifest())
    clips.table = clips.table.rename(columns={"speaker": header})
    assert_same(read(clips.manifest()), clean)


@pytest.mark.parametrize("header", ["partition", "Set", "data_split"])
def test_a_column_that_means_split_is_the_split(clips, header):
    assert (read(clips.manifest(**{header: SPLIT})).splits.final == "test").sum() == 4


@pytest.mark.parametrize(
    ("times", "seconds"),
    [
        ({"start_time": 0.02, "end_time": 0.07}, 0.05),
        ({"onset": 0.02, "duration": 0.03}, 0.03),
        ({"Begin (ms)": 20, "End (ms)": 60}, 0.04),
        ({"start": "0 days 00:00:00.025000", "end": "NaT"}, 0.075),
    ],
)
def test_times_are_read_under_their_usual_names(clips, times, seconds):
    assert read(clips.manifest(**times)).items.seconds.tolist() == pytest.approx([seconds] * 12)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"speaker": ["1", "01", "2", "3"] * 3}, "differ only in zeros"),
        ({"emotion": [0, 1, 2] * 4}, "may be codes of classes"),
        ({"joy": [1, 2, 3, 4, 5, 6, 7, 2.5, 3, 4, 5, 99]}, "is 99, far from all"),
        ({"joy": ["sob;hum", *KINDS[1:]]}, "a clip has one class"),
        ({"joy": [*KINDS[:-1], "yell"], "split": SPLIT}, "No training clip of 'final' has"),
        ({"awe": [1, 2] + [None] * 10}, "awe has fewer than two values"),
    ],
)
def test_what_is_ambiguous_or_cannot_be_learnt_stops(clips, columns, cause):
    assert cause in refusal(clips.manifest(**columns))


def test_gaps_are_no_classes_unless_a_map_says_so(clips):
    manifest = clips.manifest(joy=["NA", "sob", "hum", "None"] * 3, speaker=np.repeat([*"abc"], 4))
    assert read(manifest).summary.targets[0].classes == ("None", "hum", "sob")
    assert "NA" in read(manifest, map={"joy": {"NA": "NA"}}).summary.targets[0].classes


def test_numbered_test_sets_are_kept_apart_and_unknown_is_nobody(clips):
    clips.table.loc[[0, 11], "speaker"] = "Unknown"
    corpus = read(clips.manifest(split=["Train"] * 8 + ["Test1"] * 2 + ["Test2"] * 2))
    assert corpus.further["test set"][8:].tolist() == ["Test1"] * 2 + ["Test2"] * 2
    assert (corpus.items.speaker == "").sum() == 2


def test_a_quotation_over_several_rows_swallows_none(clips):
    words = ["a", '"Come', "b", "c", 'in."', *"defghij"]
    rows = clips.table.assign(words=words)[["file", "speaker", "words", "joy"]]
    lines = ["\t".join(row) for row in [list(rows), *rows.to_numpy()]]
    (clips.folder / "a.tsv").write_text("\n".join(lines))
    assert read(clips.folder / "a.tsv", targets="joy").labels.joy.tolist() == [
        n / 10 for n in range(12)
    ]


def write_named(folder, form):
    for number in range(24):
        name = form.format(kind=KINDS[number % 2], who=number // 4, number=number)
        layouts.write_audio(folder / f"{name}.wav", noise(number))
    return folder


def test_speakers_in_file_names_stop_the_split_until_a_pattern_names_them(tmp_path):
    write_named(tmp_path, "{kind}/p{who}_{number}")
    assert "--pattern '{kind}/{speaker}_{}'" in refusal(tmp_path, targets="kind", no_speakers=False)
    assert read(tmp_path, pattern="{kind}/{speaker}_{}", no_speakers=False).summary.speakers == 6


def test_folders_of_actors_are_no_classes(tmp_path):
    report = refusal(write_named(tmp_path, "Actor_{who:02}/{kind}_{number}"), targets="emotion")
    assert "named like speakers" in report and "{speaker}/{emotion}_{}" in report


def test_an_eval_folder_is_a_split(tmp_path):
    for number in range(12):
        split = ("train", "test", "eval")[number // 4]
        layouts.write_audio(tmp_path / split / KINDS[number] / f"{number}.wav", noise(number))
    assert set(read(tmp_path, no_speakers=False).splits.final) == {"train", "val", "test"}


def test_channels_of_opposite_sign_are_never_mixed_unasked(clips):
    layouts.write_audio(clips.audio(0), np.outer([1, -1], noise(0, 1)))
    assert "opposite sign" in refusal(clips.manifest())


def test_pagans_sittings_are_one_video_and_end_at_their_mark(recordings):
    sittings = {"10.02": [(0, 3), (4000, 7), (10_000, 0)], "10": [(0, 5), (3000, 5)]}
    log = [
        (f"{name}.mp4 - {length}", length, *change)
        for name in "abc"
        for length, changes in sittings.items()
        for change in changes
    ]
    columns = ["OriginalName", "Participant", "VideoTime", "Value"]
    save(pd.DataFrame(log, columns=columns), recordings.folder / "log.csv")
    by_rater = read(recordings.manifest(ratings="log.csv")).ratings.groupby("rater")
    assert by_rater.value.min().tolist() == [5, 3]
    assert by_rater.frame.max().tolist() == [75, 249]


def test_darmas_button_is_no_target(recordings):
    rows = "".join(f"{n / 2},{n},{-n},0\n" for n in range(1, 21))
    (recordings.folder / "m.csv").write_text(f"Second,Valence,Arousal,B\n%%%,%%%,%%%,%%%\n{rows}")
    targets = read(recordings.manifest(ratings="m.csv")).summary.targets
    assert [target.name for target in targets] == ["Arousal", "Valence"]
