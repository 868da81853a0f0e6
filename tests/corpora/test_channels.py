import layouts
import numpy as np
import pandas as pd
import pytest
from corpora.reading import assert_same, noise, read, refusal, save

from outburst.base.errors import OutburstError
from outburst.corpora.tables.channels import parse_channel


@pytest.fixture(scope="module")
def segments(tmp_path_factory):
    return layouts.write_segments(tmp_path_factory.mktemp("segments"))


def changed(manifest, change):
    return save(change(pd.read_csv(manifest)), manifest.with_name("changed.csv"))


def test_each_segment_has_its_own_channel_and_length(segments):
    items, given = read(segments).items, pd.read_csv(segments)
    assert items.channel.tolist() == [0, 1] * 24
    np.testing.assert_allclose(items.seconds, given.end - given.start)
    assert items.recording.is_unique


@pytest.mark.parametrize("names", [("L", "R"), ("A", "B"), (0, 1), (1, 2), (1.0, 2.0)])
def test_channels_may_be_spelt_in_any_unambiguous_way(segments, names):
    manifest = changed(segments, lambda table: table.assign(channel=list(names) * 24))
    assert_same(read(manifest), read(segments))


@pytest.mark.parametrize(
    ("channel", "cause"),
    [(1, "may count from 0 or 1"), ("C", "the file has 2 channels"), ("front", "Write left")],
)
def test_an_unclear_channel_is_not_guessed(segments, channel, cause):
    assert cause in refusal(changed(segments, lambda table: table.assign(channel=channel)))


def test_partners_stay_on_one_side_with_no_session_column(segments):
    corpus = read(changed(segments, lambda table: table.drop(columns="session")))
    assert (corpus.splits.groupby(corpus.items.path).nunique() == 1).all(axis=None)


def test_a_given_split_may_not_part_partners(segments):
    def part(table):
        return table.drop(columns="session").assign(split=["train", "test"] * 24)

    assert "Conversation 'audio/session1.wav' is in split" in refusal(changed(segments, part))


def test_different_voices_are_never_mixed_unasked(clips):
    turns = np.kron(np.eye(2), np.ones(8000)) * noise(99, 1)
    layouts.write_audio(clips.audio(0), turns)
    manifest = clips.manifest()
    assert "row 2: audio/00.wav carries different voices" in refusal(manifest)
    assert read(manifest, channel="mix").items.channel.isna().all()
    assert (read(manifest, channel="left").items.channel == 0).all()


def test_one_voice_in_stereo_needs_no_channel(clips):
    layouts.write_audio(clips.audio(0), np.outer([1, 0.3], noise(99, 1)))
    assert read(clips.manifest()).items.channel.isna().all()


def test_a_channel_that_the_file_lacks_is_refused():
    assert parse_channel(" Left", 1) == 0
    with pytest.raises(OutburstError, match="has 1 channel"):
        parse_channel("right", 1)
