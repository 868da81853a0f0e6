import pandas as pd
import pytest
from parselmouth.praat import call
from pympi import Eaf

from outburst.base.errors import OutburstError
from outburst.exports.segments import read_segments
from outburst.exports.timeline import Timeline, write_timeline


def rows(path, **options):
    table = read_segments(path, recording="talk", **options)
    assert list(table) == ["tier", "start", "end", "text", "channel"]
    assert table["channel"].dtype == "Int64"
    return [tuple(None if x is pd.NA else x for x in row) for row in table.itertuples(index=False)]


def from_praat(path, text="ha", command="Save as text file", start=0):
    grid = call("Create TextGrid", start, 10, "Ann bell Bo", "bell")
    call(grid, "Insert point", 2, 1.0, "ding")
    for tier, first in ((1, 1.5), (3, 4.0)):
        call(grid, "Insert boundary", tier, first)
        call(grid, "Insert boundary", tier, first + 1)
        call(grid, "Set interval text", tier, 2, text)
    call(grid, command, str(path))
    return path


def rttm(folder, *lines):
    path = folder / "talk.rttm"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def turn(recording="talk", channel=1, start=0.1, duration=0.2, speaker="Ann"):
    return f"SPEAKER {recording} {channel} {start} {duration} <NA> <NA> {speaker} <NA> <NA>"


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_praats_own_textgrids_give_their_labelled_intervals(tmp_path, command, encoding):
    text = '笑 "ha"\nha'
    path = from_praat(tmp_path / "t.textgrid", text, command)
    path.write_text(path.read_text(encoding="utf-16"), encoding=encoding, newline="\r\n")
    assert rows(path) == [("Ann", 1.5, 2.5, text, None), ("Bo", 4, 5, text, None)]


def test_tiers_can_be_picked_and_a_wrong_name_lists_the_right_ones(tmp_path):
    path = from_praat(tmp_path / "t.TextGrid")
    assert rows(path, tiers=["Bo"]) == [("Bo", 4, 5, "ha", None)]
    with pytest.raises(OutburstError, match=r"tier 'bell'\. Choose among 'Ann', 'Bo'"):
        rows(path, tiers=["bell"])


def test_a_textgrid_that_is_cut_short_is_refused(tmp_path):
    path = from_praat(tmp_path / "t.TextGrid", command="Save as short text file")
    path.write_text(path.read_text()[:-14])
    with pytest.raises(OutburstError, match="cut short: tier 'Bo'"):
        rows(path)


def test_a_textgrid_with_negative_times_is_refused(tmp_path):
    with pytest.raises(OutburstError, match="starts at -1 s"):
        rows(from_praat(tmp_path / "t.TextGrid", start=-1))


def test_elan_gives_its_time_aligned_tiers_on_the_recordings_clock(tmp_path):
    document = Eaf()
    document.add_linked_file("file:///film.mp4", time_origin=7000)
    document.add_linked_file("file:///talk.wav", time_origin=500)
    document.add_annotation("default", 3000, 4000, "")
    document.add_annotation("default", 1000, 2000, "ha")
    document.add_linguistic_type("gloss", "Symbolic_Association", timealignable=False)
    document.add_tier("gloss", "gloss", parent="default")
    document.add_ref_annotation("gloss", "default", 1500, "laughs")
    document.to_file(tmp_path / "t.eaf")
    expected = [("default", 1.5, 2.5, "ha", None), ("default", 3.5, 4.5, "", None)]
    assert rows(tmp_path / "t.eaf") == expected


@pytest.mark.parametrize("name", ["t.eaf", "t.TextGrid"])  # Audacity's holds one line a label
def test_a_timeline_can_be_read_as_segments_again(tmp_path, timeline, odd_texts, name):
    table = timeline(*(("A", at, at + 1, text) for at, text in enumerate(odd_texts)))
    write_timeline(Timeline(table, tmp_path / "talk.wav", 20), tmp_path / name)
    assert rows(tmp_path / name) == [("A", at, at + 1, t, None) for at, t in enumerate(odd_texts)]


def test_rttm_gives_a_tier_a_speaker_of_the_named_recording(tmp_path):
    path = rttm(
        tmp_path,
        "\ufeff;; a comment",
        "SPKR-INFO talk 1 <NA> <NA> <NA> unknown Ann <NA> <NA>",
        turn(start=5),
        turn(channel=2, speaker="007").replace(" ", "\t"),
        "",
        turn(recording="other", speaker="Cy"),
        turn(duration=0),
        turn().removesuffix(" <NA>"),
    )
    assert rows(path) == [
        ("Ann", 0.1, 0.3, "", 0),
        ("Ann", 5, 5.2, "", 0),
        ("007", 0.1, 0.3, "", 1),
    ]


@pytest.mark.parametrize(
    ("written", "read"),
    [([1, 2], [0, 1]), ([0, 1], [0, 1]), ([2], [1]), ("AB", [0, 1]), (["<NA>"], [None])],
)
def test_rttm_channels_count_from_zero(tmp_path, written, read):
    path = rttm(tmp_path, *(turn(channel=channel) for channel in written))
    assert [row[4] for row in rows(path)] == read


def test_the_recordings_id_matters_only_among_several(tmp_path):
    assert len(rows(rttm(tmp_path, turn(recording="a")))) == 1
    with pytest.raises(OutburstError, match=r"several recordings \(a, b\), and none is 'talk'"):
        rows(rttm(tmp_path, turn(recording="a"), turn(recording="b")))


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (turn(start="1,5"), "start '1,5'"),
        (turn(start="nan"), "start 'nan'"),
        (turn(duration=-1), "duration '-1'"),
        (turn(channel="left"), "channel 'left'"),
        (turn(speaker="Speaker 1"), "11 fields"),
        ("SPEAKER talk 1 0.5", "4 fields"),
        ("start,end", "not RTTM"),
    ],
)
def test_a_faulty_rttm_line_is_named(tmp_path, line, complaint):
    with pytest.raises(OutburstError, match=rf"talk\.rttm, line 2, .*{complaint}"):
        rows(rttm(tmp_path, turn(), line))


@pytest.mark.parametrize("name", ["t.TextGrid", "t.eaf", "t.rttm", "t.txt", "t.json", "t.srt"])
@pytest.mark.parametrize("content", [None, b"", b"\x80\xff\x00", b"some words", b"<a/>", b"[1]"])
def test_a_bad_file_is_named(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(OutburstError, match=name):
        rows(tmp_path / name)


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
@pytest.mark.parametrize(
    ("old", "new"), [("1.5", "15e-1"), ("number =", "time ="), ("xmax = 1.5", "xmax = 1.5000001")]
)
def test_a_textgrid_is_read_as_praat_reads_it(tmp_path, command, old, new):
    path = from_praat(tmp_path / "t.TextGrid", "item [2]: 3", command)
    clean = rows(path)
    path.write_text(path.read_text().replace(old, new).rstrip())
    assert rows(path) == clean and clean[0][3] == "item [2]: 3"


def test_elan_needs_no_schema_and_no_address_for_its_licence(tmp_path):
    (tmp_path / "t.eaf").write_text(
        '<ANNOTATION_DOCUMENT><LICENSE>CC0</LICENSE><TIME_ORDER><TIME_SLOT TIME_SLOT_ID="a" '
        'TIME_VALUE="0"/><TIME_SLOT TIME_SLOT_ID="b" TIME_VALUE="500"/></TIME_ORDER>'
        '<TIER TIER_ID="Bo"><ANNOTATION><ALIGNABLE_ANNOTATION TIME_SLOT_REF1="a" '
        'TIME_SLOT_REF2="b"/></ANNOTATION></TIER></ANNOTATION_DOCUMENT>'
    )
    assert rows(tmp_path / "t.eaf") == [("Bo", 0, 0.5, "", None)]


def test_audacitys_labels_and_whisperxs_speakers_are_segments(tmp_path):
    (tmp_path / "t.txt").write_text(
        "0,5\t1,5\tha ha\r\n\\\t100\t900\r\n2\t2\tpoint\n2\t3\t[Bo] oh\n"
    )
    assert rows(tmp_path / "t.txt") == [
        ("labels", 0.5, 1.5, "ha ha", None),
        ("Bo", 2, 3, "oh", None),
    ]
    (tmp_path / "t.json").write_text(
        '{"segments": [{"start": 1, "end": 2, "text": " Hi", "speaker": "S0"}]}'
    )
    assert rows(tmp_path / "t.json") == [("S0", 1, 2, "Hi", None)]
