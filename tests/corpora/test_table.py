import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outburst.base.errors import OutburstError
from outburst.corpora.findings import Findings
from outburst.corpora.tables import table as tables
from outburst.corpora.tables.cells import numbers

QUICK = settings(max_examples=60, derandomize=True, deadline=None, database=None)
TEXT = st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), max_size=8)
CELL = st.one_of(TEXT, st.sampled_from(["007", "NA", "None", "1,5", 'a "b"', "a\nb", "a;b\tc"]))


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "t.csv"

    def parse(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        findings = Findings()
        table = tables.read_table(path, path.name, ["file"], findings)
        findings.stop_at_problems()
        return table

    return parse


def column(parse, *cells, clock=False):
    findings = Findings()
    table = parse("file;x\n" + "".join(f"a;{cell}\n" for cell in cells))
    values = numbers(table, "x", findings, clock=clock)
    findings.stop_at_problems()
    return values.tolist()


def workbook(rows):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["About this study"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


@QUICK
@given(
    rows=st.lists(st.tuples(CELL, CELL), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    title=st.sampled_from([[], [["My corpus, v2"], []]]),
)
def test_cells_come_back_as_they_were_written(
    parse, rows, delimiter, ending, quoting, encoding, title
):
    rows, buffer = [["a.wav", *row] for row in rows], io.StringIO()
    writer = csv.writer(buffer, delimiter=delimiter, lineterminator=ending, quoting=quoting)
    writer.writerows([*title, [" File", "A ", "b"], *rows])
    cells = parse(buffer.getvalue().encode(encoding)).cells
    assert list(cells) == ["file", "a", "b"]
    assert cells.to_numpy().tolist() == [[cell.strip() for cell in row] for row in rows]
    assert cells.index[0] == len(title) + 2


@QUICK
@given(st.sampled_from([b"", b"file,x\n", b"PK\x03\x04", b"\xff\xfe"]), st.binary(max_size=40))
def test_any_bytes_give_a_table_or_a_message_that_names_it(parse, start, rest):
    try:
        table = parse(start + rest)
    except OutburstError as error:
        assert "t.csv" in str(error)
    else:
        assert len(table.text("file"))


@QUICK
@given(st.lists(st.floats(-1e20, 1e20), max_size=5), st.sampled_from(".,"))
def test_numbers_are_exact_with_either_decimal_mark(parse, values, mark):
    values = [0.5, *values]
    assert column(parse, *(repr(value).replace(".", mark) for value in values)) == values


@pytest.mark.parametrize("name", ["José", "Zoë Müller", "Ñuño", "Françoise d\u2019Été", "Åse"])
def test_a_western_windows_export_keeps_its_accents(parse, name):
    assert parse(f"file;who\r\na.wav;{name}\r\n".encode("cp1252")).text("who").tolist() == [name]


def test_utf_8_is_never_taken_for_another_encoding(parse):
    assert parse("file,who\na.wav,0Ђ\n").text("who").tolist() == ["0Ђ"]


def test_a_mark_that_may_group_thousands_is_not_guessed(parse):
    assert column(parse, "1,234", "0,5") == [1.234, 0.5]
    with pytest.raises(OutburstError, match=r"row 2: x is '1,234'.*thousands"):
        column(parse, "1,234", "980")


@pytest.mark.parametrize("cell", ["high", "inf", "1e999", "50%", "#DIV/0!", "1,200.5", "1_0"])
def test_what_is_no_number_is_quoted(parse, cell):
    with pytest.raises(OutburstError, match=f"row 3: x is '{cell}', not a number"):
        column(parse, "1", cell)


def test_times_may_be_written_as_on_a_clock(parse):
    assert column(parse, "1:02.5", "01:00:00", "3", clock=True) == [62.5, 3600, 3]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("file,joy\n", "no rows"),
        ("path,joy\na,1\n", "named 'file'. Its top holds 'path', 'joy'"),
        ("file,Joy,joy \na,1,2\n", "two columns named joy"),
        ("file,joy\na,0,5\n", "row 2 has more cells than the header"),
        ('file,joy\na,1\n"b,2\nc,3\n', "row 3 .* stray quote"),
    ],
)
def test_an_ambiguous_table_names_the_cause(parse, content, cause):
    with pytest.raises(OutburstError, match=cause):
        parse(content)


def test_a_workbook_is_read_from_the_sheet_that_has_the_header(parse):
    table = parse(workbook([[], [None, "File", "Speaker", "Joy"], [None, "a.wav", "007", 0.25]]))
    assert table.cells.loc[3].to_dict() == {"file": "a.wav", "speaker": "007", "joy": "0.25"}


def test_a_workbook_with_a_damaged_sheet_is_named(parse):
    whole, damaged = io.BytesIO(workbook([["file"], *[["a.wav"]] * 2000])), io.BytesIO()
    with zipfile.ZipFile(whole) as old, zipfile.ZipFile(damaged, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name)[: -50 if "sheet2" in name else None])
    with pytest.raises(OutburstError, match="not a readable xlsx"):
        parse(damaged.getvalue())


def test_a_huge_file_is_refused_by_its_size(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(tables.MAX_MEGABYTES * 10**6 + 1)
    with pytest.raises(OutburstError, match="over 200 MB"):
        tables.read_table(tmp_path / "t.csv", "t.csv", ["file"], Findings())


def test_a_workbook_is_refused_by_its_unpacked_size(parse, monkeypatch):
    content = workbook([["file"], *[["a.wav"]] * 2000])
    monkeypatch.setattr(tables, "MAX_MEGABYTES", 2 * len(content) / 1e6)
    with pytest.raises(OutburstError, match="MB, the limit"):
        parse(content)


def test_too_many_columns_or_cells_are_refused_before_the_rest_is_parsed(parse, monkeypatch):
    with pytest.raises(OutburstError, match="over 2000 columns"):
        parse("file" + ",x" * 2000 + '\n"never closed')
    monkeypatch.setattr(tables, "MAX_CELLS", 10)
    with pytest.raises(OutburstError, match="over 10 cells"):
        parse("file,x\n" + "a,1\n" * 6 + '"never closed')
