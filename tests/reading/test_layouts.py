"""Finding the table among titles, notes, totals and odd dialects."""

from pathlib import Path

import pytest

from engine.core.errors import UnreadableFile, UserError

TEXT = Path(__file__).with_name("layouts.txt").read_text(encoding="utf-8").replace("<TAB>", "\t")
CASES = dict(case.split("\n", 1) for case in TEXT.split("\n=== ")[1:])
FILES = {name: case.split("-->\n")[0] for name, case in CASES.items()}


@pytest.mark.parametrize("name", CASES)
def test_the_table_is_found(as_csv, name):
    assert as_csv(FILES[name]) == CASES[name].split("-->\n")[1]


def test_a_clean_file_has_no_notes(read):
    reading = read("day,shop,units\n2024-01-01,North,1.5\n2024-01-02,South,\n")
    assert (reading.notes, reading.doubts, reading.sheets, reading.sheet) == ((), (), (), None)


def test_notes_say_what_was_skipped_and_converted(read):
    assert read(FILES["title, unit line, total and footnotes"]).notes == (
        "skipped 2 lines above the table",
        "skipped 1 total row",
        "skipped 2 lines below the table",
        "turned 2019 and 2020 into plain numbers",
    )


def test_a_units_row_gives_the_units(read):
    assert read(FILES["units row"]).table.units == {"time": "s", "speed": "m/s", "temperature": "°C"}


@pytest.mark.parametrize("sheet", [2, "Table 2", "table 2"])
def test_the_other_table_is_offered(read, sheet):
    first, second = read(FILES["two tables"]), read(FILES["two tables"], sheet=sheet)
    assert (first.sheets, first.sheet) == (("Table 1", "Table 2"), "Table 1")
    assert (second.sheet, second.table.frame["age"].tolist()) == ("Table 2", [30, 40])


def test_a_table_that_is_not_there(read):
    with pytest.raises(UserError, match="has only 2 tables"):
        read(FILES["two tables"], sheet=3)
    with pytest.raises(UserError, match="has only 1 table,"):
        read(FILES["one row"], sheet=2)


def test_the_person_says_where_the_header_is(as_csv):
    assert as_csv("a,b\n\n10,20\n1,2\n3,4\n", header_row=3) == "10,20\n1,2\n3,4\n"
    assert as_csv("Ash,York\nBirch,Hull\n", header_row=0) == "column 1,column 2\nAsh,York\nBirch,Hull\n"


@pytest.mark.parametrize("row", [2, 9])
def test_an_empty_row_cannot_be_the_header(read, row):
    with pytest.raises(UserError, match=f"Row {row} of sales.csv is empty"):
        read("a,b\n\n1,2\n", header_row=row)


def test_a_row_that_fits_no_way_is_named(read):
    with pytest.raises(UnreadableFile, match=r"Row 3 of sales.csv has 4 values but the header has 3"):
        read("a,b,c\n1,2,3\n4,x,5,6\n7,8,9\n1,5,2\n")


def test_a_long_preamble(as_csv):
    preamble = "".join(f"setting {number},{number * 7}\n" for number in range(200))
    rows = "".join(f"{number},{number % 7}.5,{number % 3},on\n" for number in range(300))
    assert as_csv(f"{preamble}step,volts,amps,mode\n{rows}") == f"step,volts,amps,mode\n{rows}"
