import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

from outburst.base.errors import OutburstError
from outburst.exports.tables import check_table_path, write_table


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


@pytest.mark.parametrize("name", ["t.csv", "t.tsv"])
@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_only_formulas_gain_an_apostrophe(tmp_path, name, dtype):
    formulas = ["=1+1", "+a", "-1+2", "@sum", "\tx", "\rx", "-", "-1\n"]
    plain = ["-1", "+2", "-.5e3", "a=b", "'q", 'say "a", b', "a\rb", "a\nb", "a\tb", "007", "笑"]
    table = pd.DataFrame({"=head": pd.Series(formulas + plain, dtype=dtype), "n": -0.5})
    write_table(table, tmp_path / name)
    expected = [f"'{text}" for text in formulas] + plain
    assert read_rows(tmp_path / name) == [["'=head", "n"], *([text, "-0.5"] for text in expected)]


@pytest.fixture
def csv_text(tmp_path):
    def csv_text(table):
        write_table(table, path := tmp_path / "plain.csv")
        return path.read_text("utf-8-sig")

    return csv_text


def test_times_keep_milliseconds_and_other_floats_six_digits(csv_text):
    table = pd.DataFrame(
        {"start": [86399.1234], "p": np.float32(0.1), "big": 1234.56789, "count": 123456789}
    )
    assert csv_text(table) == "start,p,big,count\n86399.123,0.1,1234.57,123456789\n"


def test_missing_is_empty_or_null(tmp_path, csv_text):
    table = pd.DataFrame(
        {
            "text": ["=a", None],
            "100%": [1 / 3, np.nan],
            "channel": pd.array([1, None], "Int64"),
            "mixed": [np.True_, None],
        }
    )
    assert csv_text(table).endswith("\n,,,\n")
    write_table(table, tmp_path / "t.JSON")
    assert json.loads((tmp_path / "t.JSON").read_text()) == [
        {"text": "=a", "100%": 0.333333, "channel": 1, "mixed": True},
        dict.fromkeys(table.columns),
    ]


def test_infinity_leaves_json_valid(tmp_path):
    write_table(pd.DataFrame({"x": [np.inf, 1.5]}), tmp_path / "t.json")
    assert json.loads((tmp_path / "t.json").read_text()) == [{"x": None}, {"x": 1.5}]


def test_a_lone_missing_cell_keeps_its_row(csv_text):
    assert len(pd.read_csv(io.StringIO(csv_text(pd.DataFrame({"x": [np.nan, 1]}))))) == 2


@pytest.mark.parametrize("rows", [0, 100_001])
def test_every_row_is_written_once(tmp_path, rows, csv_text):
    table = pd.DataFrame({"n": np.arange(rows)})
    write_table(table, tmp_path / "t.json")
    assert [row["n"] for row in json.loads((tmp_path / "t.json").read_text())] == list(range(rows))
    assert csv_text(table).split() == ["n", *map(str, range(rows))]


def test_a_file_name_that_is_not_text_does_not_lose_the_table(tmp_path):
    write_table(pd.DataFrame({"file": ["caf\udce9.wav"]}, dtype=object), tmp_path / "t.csv")
    assert read_rows(tmp_path / "t.csv")[1] == ["caf\\udce9.wav"]


def test_an_unknown_suffix_names_the_valid_ones(tmp_path):
    with pytest.raises(OutburstError, match=r"t\.xlsx.*\.csv, \.tsv, \.json"):
        check_table_path(tmp_path / "t.xlsx")
    with pytest.raises(OutburstError, match=r"\.csv, \.tsv, \.json"):
        write_table(pd.DataFrame(), tmp_path / "t")
    assert not list(tmp_path.iterdir())
