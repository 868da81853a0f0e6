import shutil

import layouts
import numpy as np
import pandas as pd
import pytest
from corpora.reading import assert_same, notes, read, refusal, save

FRAMES = np.arange(250) / 25
TENTHS = np.arange(101) / 10


def trace(corpus, target="arousal"):
    """The first recording's mean rating by frame, NaN in gaps."""
    own = corpus.ratings[(corpus.ratings["item"] == 0) & (corpus.ratings.target == target)]
    return own.groupby("frame").value.mean().reindex(range(250)).to_numpy()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return read(layouts.write_traces(tmp_path_factory.mktemp("plain")))


def test_sessions_are_left_out_one_at_a_time(plain):
    assert plain.summary.protocol == "leave-one-session-out (3 folds)"
    assert (plain.splits.fold2 == "test").tolist() == [False, False, True, True, False, False]


@pytest.mark.parametrize(("tool", "scale"), [("carma", 100), ("darma", 100), ("pagan", 50)])
def test_a_tools_export_gives_the_same_traces_with_no_lag(plain, tmp_path, tool, scale):
    corpus = read(layouts.write_traces(tmp_path, tool), targets="arousal")
    assert set(corpus.ratings.rater) == {"r1", "r2"}
    errors = {
        lag: np.abs(np.roll(trace(corpus) / scale, lag) - trace(plain))[5:-5].mean()
        for lag in (-3, 0, 3)
    }
    assert min(errors, key=errors.get) == 0
    assert errors[0] < 0.02


def test_carma_files_take_their_attribute_from_their_path(tmp_path):
    table = pd.read_csv(layouts.write_traces(tmp_path, "carma"))
    for attribute in layouts.ATTRIBUTES:
        shutil.copytree(tmp_path / "ratings", tmp_path / "by" / attribute)
    table["ratings"] = table.ratings.str.replace("ratings/", "by/*/")
    manifest = save(table, tmp_path / "bursts.csv")
    corpus = read(manifest, targets="valence,arousal")
    assert corpus.ratings.groupby("target").rater.nunique().to_dict() == {
        "arousal": 2,
        "valence": 2,
    }
    assert "all taken to rate one attribute" in notes(read(manifest))


def test_pagan_holds_a_value_until_the_next(recordings):
    log = [(f"{name}.mp4", "p", *change) for name in "abc" for change in [(0, 0), (4000, 70)]]
    columns = ["OriginalName", "Participant", "VideoTime", "Value"]
    save(pd.DataFrame(log, columns=columns), recordings.folder / "log.csv")
    corpus = read(recordings.manifest(ratings="log.csv"), targets="arousal")
    assert trace(corpus).tolist() == [0] * 100 + [70] * 150
    save(pd.DataFrame(log[2:], columns=columns), recordings.folder / "log.csv")
    assert "no OriginalName like 'a.wav'" in refusal(recordings.manifest(ratings="log.csv"))


def test_uneven_unordered_stamps_land_on_the_frames(recordings):
    time = np.r_[0, 10, np.random.default_rng(0).uniform(0, 10, 300)]
    recordings.rate("a_1.csv", time)
    np.testing.assert_allclose(trace(read(recordings.manifest())), FRAMES, atol=1e-9)


def test_a_trace_reads_the_same_however_it_is_saved(recordings):
    manifest, file = recordings.manifest(), recordings.folder / "a_1.csv"
    clean = read(manifest, targets="arousal")
    for copy in layouts.messy_copies(shutil.copy(file, file.with_name("copy.csv"))).values():
        copy.replace(file)
        assert_same(read(manifest, targets="arousal"), clean)


def test_a_gap_stays_a_gap_whether_its_rows_are_absent_or_blank(recordings):
    rated = (TENTHS <= 3) | (TENTHS >= 6)
    recordings.rate("a_1.csv", TENTHS[rated])
    absent = read(recordings.manifest())
    np.testing.assert_equal(np.isnan(trace(absent)), (FRAMES > 3) & (FRAMES < 6))
    recordings.rate("a_1.csv", TENTHS, arousal=np.where(rated, TENTHS, np.nan))
    assert_same(read(recordings.manifest()), absent)


def test_attributes_in_one_table_may_differ_in_rate(recordings):
    recordings.rate("a_1.csv", TENTHS, valence=np.where(np.arange(101) % 2, np.nan, TENTHS))
    assert "rate more speakers" in refusal(recordings.manifest())
    corpus = read(recordings.manifest(split=["train", "val", "test"]))
    np.testing.assert_allclose(trace(corpus, "valence"), FRAMES, atol=1e-9)
    assert "No trace rates b.wav (valence)" in notes(corpus)


def test_a_segments_frames_count_from_its_start(recordings):
    values = trace(read(recordings.manifest(start=2, end=6)))
    np.testing.assert_allclose(values, np.where(FRAMES < 4, FRAMES + 2, np.nan))


def test_raters_come_from_file_names_or_a_column(recordings):
    recordings.rate("a_ann.csv", TENTHS)
    recordings.rate("a_more.csv", np.tile(TENTHS, 2), rater=np.repeat(["bo", "cy"], 101))
    assert set(read(recordings.manifest()).ratings.rater) == {"1", "ann", "bo", "cy"}


def test_a_column_of_remarks_is_skipped_with_a_word(recordings):
    recordings.rate("a_1.csv", TENTHS, Remarks="checked")
    corpus = read(recordings.manifest())
    assert [target.name for target in corpus.summary.targets] == ["arousal"]
    assert "'Remarks'" in notes(corpus)


@pytest.mark.parametrize(
    ("time", "columns", "cause"),
    [
        (np.arange(11), {}, "a_1.csv has a rating every 1 s, too coarse"),
        (TENTHS, {"arousal": np.where(TENTHS % 1, np.nan, TENTHS)}, "every 1 s, too coarse"),
        (TENTHS / 2, {}, "a_1.csv ends at 5.0 s but a.wav runs to 10.0 s"),
        (TENTHS, {"arousal": np.where(TENTHS > 5, np.nan, TENTHS)}, "a_1.csv ends at 5.0 s"),
        (TENTHS * 2, {}, "a_1.csv runs to 20.0 s but a.wav ends at 10.0 s"),
        (TENTHS, {"arousal": ["low", *TENTHS[1:]]}, "a_1.csv row 2: arousal is 'low'"),
        ([np.nan, *TENTHS], {"arousal": 1}, "a_1.csv row 2: time is ''"),
    ],
)
def test_ratings_that_cannot_be_used_are_named(recordings, time, columns, cause):
    recordings.rate("a_1.csv", time, **columns)
    assert cause in refusal(recordings.manifest())


def test_an_attribute_that_nobody_rated_is_named(recordings):
    recordings.rate("a_1.csv", TENTHS, valence=np.nan)
    assert "No trace rates 'valence'" in refusal(recordings.manifest(), targets="arousal,valence")


def test_a_pattern_that_matches_nothing_is_named(recordings):
    (recordings.folder / "b_1.csv").unlink()
    assert "row 3: ratings is 'b_*.csv', which matches no file" in refusal(recordings.manifest())


def test_a_pattern_may_not_take_another_recordings_ratings(recordings):
    (recordings.folder / "b_1.csv").rename(recordings.folder / "ab_1.csv")
    manifest = recordings.manifest(ratings=["a*.csv", "ab*.csv", "c*.csv"])
    assert "matches ab_1.csv, as does 'a*.csv'" in refusal(manifest)


def test_too_many_attributes_are_refused(recordings):
    recordings.rate("a_1.csv", [0], **{f"t{number}": 1 for number in range(500)})
    assert "a_1.csv has over 500 targets" in refusal(recordings.manifest())
