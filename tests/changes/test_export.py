import csv
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from engine.core.errors import UserError
from engine.files.export import write
from tests.samples import answer

LOOK_LIKE_FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =A1", "\t=A1"]
OTHER_TEXT = ["{=A1}", "https://example.com", "007", "-3", 'a, "b"\nc', "<r>é</r>"]


def written(frame, path):
    write(frame, path)
    if path.suffix == ".xlsx":
        return pd.read_excel(path, header=None, dtype=object, engine="calamine").to_numpy().tolist()
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_stays_text(tmp_path, dtype):
    frame = pd.DataFrame({"=A1": LOOK_LIKE_FORMULAS + OTHER_TEXT}, dtype=dtype)
    defused = ["'" + text for text in ["=A1", *LOOK_LIKE_FORMULAS]]
    assert written(frame, tmp_path / "t.csv") == [[text] for text in defused + OTHER_TEXT]
    assert written(frame, tmp_path / "t.xlsx") == [[text] for text in ["=A1", *LOOK_LIKE_FORMULAS, *OTHER_TEXT]]
    sheet = zipfile.ZipFile(tmp_path / "t.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet


def test_numbers_dates_and_gaps(tmp_path):
    frame = pd.DataFrame(
        {
            "amount": [-1.25, 0.1 + 0.2, None],
            "whole": [3, None, -4],
            "card": [12345678901234567, 1, 2],
            "day": pd.to_datetime(["2024-03-01", None, "1999-12-31"]),
            "moment": pd.to_datetime(["2024-03-01 13:30", None, None]),
            "old": pd.to_datetime(["1850-01-02", None, None]),
        }
    )
    assert written(frame, tmp_path / "t.csv")[1:] == [
        ["-1.25", "3", "12345678901234567", "2024-03-01", "2024-03-01 13:30:00", "1850-01-02"],
        ["0.30000000000000004", "", "1", "", "", ""],
        ["", "-4", "2", "1999-12-31", "", ""],
    ]
    first = [-1.25, 3, "12345678901234567", datetime(2024, 3, 1), datetime(2024, 3, 1, 13, 30), "1850-01-02"]
    assert written(frame, tmp_path / "t.xlsx")[1] == first


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_no_rows_leaves_the_header(tmp_path, suffix):
    frame = pd.DataFrame({"a": [1.5], "b": ["x"], "c": pd.to_datetime(["2024-01-01"])}).head(0)
    assert written(frame, tmp_path / f"t.{suffix}") == [["a", "b", "c"]]


@pytest.mark.parametrize("cells", [np.zeros((1_048_576, 1)), np.zeros((1, 16_385)), [["x" * 32_768]]])
def test_what_excel_cannot_hold_is_refused(tmp_path, cells):
    with pytest.raises(UserError, match="Ask for it as CSV"):
        write(pd.DataFrame(cells), tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("daw", "shapes"),
    [
        ("", [(400, 10)]),
        ('filter(plan = "Plus")', [(118, 10)]),
        ("groupBy(plan) count", [(3, 2)]),
        ("showRows(age, plan)", [(400, 2)]),
        ("showRows(age, limit: 50)", [(50, 2)]),
        ('addColumn("n", age + 1)', [(400, 11)]),
        ("dropGaps groupBy(plan) count", [(3, 2), (390, 10)]),
    ],
)
def test_export_sends_the_results_or_else_the_whole_table(daw, shapes):
    listings = answer(f'{daw} export("xlsx")').listings
    assert [each.frame.shape for each in listings if each.file == "xlsx"] == shapes


def test_alone_it_says_what_the_file_holds():
    headline = answer('filter(plan = "Plus") export').headline
    assert headline == "Here is a CSV file of the 118 rows where plan is Plus, with 10 columns."
