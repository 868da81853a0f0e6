import layouts
import numpy as np
import pandas as pd
import pytest
from corpora.reading import assert_same, notes, read, refusal, save

from outburst.corpora.listing import list_audio
from outburst.corpora.tables import raw_ratings
from outburst.corpora.tables.raters import rater_weights


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    return layouts.write_raw_ratings(tmp_path_factory.mktemp("raw"))


def rated(clips, **raters):
    tables = [clips.table.assign(rater=rater, joy=joy) for rater, joy in raters.items()]
    return save(pd.concat(tables), clips.folder / "raw.csv")


def test_a_clips_label_is_its_raters_mean(manifest):
    corpus, given = read(manifest), pd.read_csv(manifest)
    np.testing.assert_allclose(corpus.labels, given.groupby("file")[layouts.ATTRIBUTES].mean())
    assert len(corpus.ratings) == 48 * 3 * 2
    assert len(list_audio(manifest)) == 48


@pytest.mark.parametrize("combine", ["mean", "agreement"])
def test_the_order_of_raw_ratings_never_matters(manifest, combine):
    shuffled = layouts.messy_copies(manifest)["shuffled"]
    assert_same(read(shuffled, combine=combine), read(manifest, combine=combine))


def test_agreement_gives_a_contrary_rater_no_weight(clips):
    up = np.arange(12.0)
    manifest = rated(clips, a=up, b=up, c=up, d=-up)
    np.testing.assert_allclose(read(manifest, combine="agreement").labels.joy, up)
    np.testing.assert_allclose(read(manifest).labels.joy, up / 2)


def test_raters_who_share_nothing_count_equally():
    ratings = np.array([[1, np.nan], [2, np.nan], [np.nan, 3], [np.nan, 4]])
    assert rater_weights(ratings, "agreement").tolist() == [0.5, 0.5]


def test_classes_go_by_vote_and_a_tie_is_reported(clips):
    votes = ["x", "y"] * 6
    corpus = read(rated(clips, a=votes, b=["y", *votes[1:]], c=["", *["y"] * 11]))
    assert corpus.labels.joy.tolist() == votes[1:]
    assert list(corpus.summary.left_out) == ["audio/00.wav"]
    assert "tied for 1 " in notes(corpus)


def test_rows_of_one_clip_must_agree_on_its_speaker(clips):
    table = pd.read_csv(rated(clips, a=range(12), b=range(12)))
    table.loc[12, "speaker"] = "s9"
    assert "row 14: speaker is 's9', unlike" in refusal(save(table, clips.folder / "raw.csv"))


def test_a_crowd_too_large_to_weigh_can_still_be_averaged(manifest, monkeypatch):
    monkeypatch.setattr(raw_ratings, "MAX_CLIPS_TIMES_RATERS", 100)
    assert "Set `combine` to mean" in refusal(manifest, combine="agreement")
    assert len(read(manifest).labels) == 48
