"""Each format is read back by a library that did not write it."""

from xml.etree import ElementTree

import crowsetta
import pandas as pd
import parselmouth
import pytest
from parselmouth.praat import call
from rustling.elan import ELAN

from outburst.base.errors import OutburstError
from outburst.exports.timeline import Timeline, check_timeline_path, write_timeline


def by_praat(path):
    grid = parselmouth.read(str(path))
    queries = ("Get start time of interval", "Get end time of interval", "Get label of interval")
    rows = [
        (call(grid, "Get tier name", tier), *(call(grid, query, tier, at) for query in queries))
        for tier in range(1, call(grid, "Get number of tiers") + 1)
        for at in range(1, call(grid, "Get number of intervals", tier) + 1)
    ]
    return [row for row in rows if row[3]]


def by_rustling(path):
    (tiers,) = ELAN.from_strs([path.read_text(encoding="utf-8")]).tiers()
    return [
        (name, note.start_time / 1000, note.end_time / 1000, note.value)
        for name, tier in tiers.items()
        for note in tier.annotations
    ]


@pytest.fixture(params=[("t.TextGrid", by_praat), ("t.EAF", by_rustling)], ids=["praat", "elan"])
def round_trip(request, tmp_path):
    name, read = request.param

    def trip(table):
        write_timeline(Timeline(table, tmp_path / "talk.wav", 3600), tmp_path / name)
        return read(tmp_path / name)

    return trip


def test_segments_come_back_to_the_millisecond(round_trip, timeline):
    rows = [
        ("Ann", 0.0, 1.001, "Amusement 0.62"),
        ("Ann", 1.001, 2.5, "unfamiliar"),
        ("Bo", 3599.123, 3600.04, "arousal 0.41, valence -0.20"),
    ]
    assert round_trip(timeline(*rows)) == rows


def test_overlaps_move_to_further_tiers_and_nothing_is_lost(round_trip, timeline):
    table = timeline(
        ("A", 1, 3, "b"), ("A", 0, 2, "a"), ("A", 2, 4, "c"), ("A", 1, 3, "d"), ("A (2)", 0, 9, "e")
    )
    assert round_trip(table.set_axis([0] * 5)) == [
        ("A", 0, 2, "a"),
        ("A", 2, 4, "c"),
        ("A (3)", 1, 3, "b"),
        ("A (4)", 1, 3, "d"),
        ("A (2)", 0, 9, "e"),
    ]


def test_a_segment_under_a_millisecond_is_kept(round_trip, timeline):
    assert round_trip(timeline(("A", 1, 1.0001, "a"))) == [("A", 1, 1.001, "a")]


def test_an_empty_timeline_is_a_valid_file(round_trip, timeline):
    assert round_trip(timeline()) == []


def test_odd_names_and_labels_stay_text(round_trip, timeline, odd_texts):
    back = round_trip(timeline(*((text, 1, 2, text) for text in odd_texts)))
    assert back == [(" ".join(text.split()), 1, 2, text) for text in odd_texts]


def test_control_characters_do_not_break_the_file(round_trip, timeline):
    assert round_trip(timeline(("a\x00", 1, 2, "b\x1b"))) == [("a\ufffd", 1, 2, "b\ufffd")]


def test_elan_finds_the_audio_by_either_link(tmp_path, timeline):
    audio, path = tmp_path.resolve() / "my tapes" / "Zoë & Bo.wav", tmp_path / "out" / "t.eaf"
    write_timeline(Timeline(timeline(("laughs", 0, 1, "a"), voice="Zoë"), audio, 2), path)
    document = ElementTree.parse(path)
    assert document.find("HEADER/MEDIA_DESCRIPTOR").attrib == {
        "MEDIA_URL": f"file:///{audio.as_posix().lstrip('/')}",
        "RELATIVE_MEDIA_URL": "../my tapes/Zoë & Bo.wav",
        "MIME_TYPE": "audio/x-wav",
    }
    assert document.find("TIER").get("PARTICIPANT") == "Zoë"


def test_audacity_gets_one_line_a_segment_in_order_of_time(tmp_path, timeline, odd_texts):
    table = timeline(*((text, 9 - at, 3599.123, text) for at, text in enumerate(odd_texts)))
    write_timeline(Timeline(table, tmp_path / "talk.wav", 3600), tmp_path / "t.txt")
    labels = crowsetta.formats.seq.AudSeq.from_file(tmp_path / "t.txt")
    assert list(labels.start_times) == list(range(2, 10))
    assert set(labels.end_times) == {3599.123}
    assert list(labels.labels) == [" ".join(f"[{t}] {t}".split()) for t in reversed(odd_texts)]


def test_csv_keeps_the_details(tmp_path, timeline):
    table = timeline(("=A", 0, 1, "a"), ("B", 0, 1, "b"), score=[0.25, None])
    write_timeline(Timeline(table, tmp_path / "talk.wav", 1), tmp_path / "t.csv")
    back = pd.read_csv(tmp_path / "t.csv")
    assert back["tier"].tolist() == ["'=A", "B"]
    assert back["score"].equals(table["score"])


def test_an_unknown_suffix_names_the_valid_ones(tmp_path):
    with pytest.raises(OutburstError, match=r"t\.srt.*\.TextGrid, \.eaf, \.txt, \.html"):
        check_timeline_path(tmp_path / "t.srt")


def test_a_page_of_unreadable_audio_is_absent(tmp_path, timeline):
    audio = tmp_path / "talk.wav"
    audio.write_text("not sound")
    with pytest.raises(OutburstError, match=r"talk\.wav is unreadable"):
        write_timeline(Timeline(timeline(), audio, 1), tmp_path / "t.html")
    assert list(tmp_path.iterdir()) == [audio]
