"""The values, headers and formats that other programs export."""

import json
from datetime import date, timedelta

import pandas as pd
import pyreadstat
import pytest

from engine.core.errors import UnreadableFile
from engine.core.schema import Kind
from engine.files import limits, reader
from tests.reading.test_formats import workbook
from tests.reading.test_values import file_of, values_of


@pytest.mark.parametrize(
    ("name", "cells", "numbers"),
    [
        ("Duration", ["04:30:00", "0:00:36", ""], [4.5, 0.01, None]),
        ("value", ["36:15:00", "-1:30:00"], [36.25, -1.5]),
        ("hours worked", ["7:30", "8:06"], [7.5, 8.1]),
        ("lap", ["1:30", "0:36"], [0.025, 0.01]),
        ("call length", ["1:00:00", "4:30"], [1, 0.075]),
        ("value", ["1h 30m", "45m", "2d 3h", "PT1H15M", "1 day, 2:00:00"], [1.5, 0.75, 51, 1.25, 26]),
        ("value", ["8 / 10", "9.50 / 10", ""], [8, 9.5, None]),
        ("rating", ["4/5", "3 out of 5"], [4, 3]),
        ("score", ["8/10", "15/20"], [80, 75]),
        ("value", ["32.4 bep", ": c", "5 s", ":", "7 E", "1 234.5 u"], [32.4, None, 5, None, 7, 1234.5]),
    ],
)
def test_durations_scores_and_flagged_figures_are_numbers(read, name, cells, numbers):
    reading = read(file_of(cells, name))
    assert (values_of(reading), reading.doubts) == (pytest.approx(numbers), ())
    assert reading.table.units.get(name) != "s"


@pytest.mark.parametrize(
    ("name", "cells"),
    [("start time", ["09:00:00", "17:30:00"]), ("pressure", ["120/80", "135/80"]), ("size", ["1/4", "3/4"])],
)
def test_clock_times_and_fractions_stay_words(read, name, cells):
    assert values_of(read(file_of(cells, name))) == cells


def test_a_duration_of_two_parts_is_asked_about(read):
    content = file_of(["1:32", "12:07"], "duration")
    assert list(read(content).doubts[0].choices.values()) == ["h:mm", "m:ss"]
    assert values_of(read(content, times={"duration": "m:ss"})) == pytest.approx([92 / 3600, 727 / 3600])


def test_excels_elapsed_time_is_a_duration_whatever_its_name(read):
    def fill(book):
        elapsed = book.add_format({"num_format": "[h]:mm:ss"})
        book.worksheets()[0].write_column(1, 1, [timedelta(hours=9), timedelta(hours=10.5)], elapsed)

    table = read(workbook({"a": [["who", "Monday"], ["Ash"], ["Elm"]]}, fill)).table
    assert (table.frame["Monday"].tolist(), table.units) == ([9, 10.5], {"Monday": "hours"})


@pytest.mark.parametrize(
    "cells",
    [
        ["Email;Chat", "Chat", "Phone;Email;Chat", "Phone", ""],
        ["Email, Chat", "Chat", "Phone, Email, Chat", "Phone", ""],
        ["Email|chat", "Chat", "Phone|Email|Chat", "Phone", "n/a"],
        ["['Email', 'Chat']", "['Chat']", '["Phone", "Email", "Chat"]', "['Phone']", "[]"],
    ],
)
def test_a_list_in_a_cell(read, cells):
    facts = read(file_of(cells)).table.schema["value"]
    assert (facts.kind, [value.title() for value in facts.values]) == (Kind.SEVERAL, ["Chat", "Email", "Phone"])
    assert facts.missing == 1


@pytest.mark.parametrize(
    "cells",
    [
        ["Ash, Ann", "Lee, Ash", "Ann, Lee", "Ash, Lee"],
        ["Yes, always", "Yes, sometimes", "No, never", "No", "Yes"],
        ["Paris, France", "Paris, Texas", "Lyon, France", "Rome"],
        ["Some college; no degree", "Degree", "School"],
    ],
)
def test_a_comma_in_a_value_makes_no_list(read, cells):
    assert read(file_of(cells * 3)).table.kinds["value"] is Kind.CATEGORY


def test_repeated_columns_of_one_field_are_gathered(as_csv):
    assert as_csv("n,tag,tag,tag\n5,a,b,c\n7,b,,\n9,,,\n") == "n,tag\n5,a; b; c\n7,b\n9,\n"
    assert as_csv("n,team,team\n5,York,Hull\n7,Hull,Bath\n").startswith("n,team,team 2\n")


@pytest.mark.parametrize(
    "order",
    [
        ["Strongly disagree", "Somewhat disagree", "Neither agree nor disagree", "Agree", "Strongly Agree"],
        ["Very dissatisfied", "Dissatisfied", "Neutral", "Very satisfied"],
        ["Not at all relevant", "Slightly relevant", "Very relevant", "Extremely relevant"],
        ["Never", "Rarely", "Sometimes", "Always"],
        ["1 - Poor", "2", "3", "10 - Excellent"],
    ],
)
def test_answers_on_a_scale_are_ordered(read, order):
    table = read(file_of([*sorted(order), "Don't know"] * 3)).table
    assert list(table.schema["value"].order) == order
    assert table.frame["value"].count() == 3 * len(order) + 3


@pytest.mark.parametrize(
    ("content", "dates"),
    [
        ("Year,Month,n\n2023,12,5\n2024,1,7\n", [date(2023, 12, 1), date(2024, 1, 1)]),
        ("yr,month name,n\n2023,Dec,5\n2024,January,7\n", [date(2023, 12, 1), date(2024, 1, 1)]),
        ("year,month,day,n\n2023,12,31,5\n2024,2,29,7\n", [date(2023, 12, 31), date(2024, 2, 29)]),
        ("fiscal year,fiscal month,n\n2023,12,5\n2024,1,7\n", None),
        ("year,month,n\n2023,14,5\n2024,1,7\n", None),
    ],
)
def test_a_year_and_a_month_give_a_date(read, content, dates):
    table = read(content).table
    assert (table.frame["date"].dt.date.tolist() if table.derived else None) == dates


def test_a_surveys_questions_describe_its_columns(read):
    table = read("ID,Q1,Q2\nID,Which office do you work in?,How do you get there?\nR1,Leeds,Bus\nR2,York,Car\n").table
    assert (len(table), table.descriptions) == (
        2,
        {"Q1": "Which office do you work in?", "Q2": "How do you get there?"},
    )


def test_a_web_page_saved_as_xls(as_csv):
    page = """<html><body><table><tr><td><table><tr><td>Made in May</td></tr></table>
    <table><tr><th colspan=3>Parcels</th></tr><tr><th>Depot</th><th>Van<br>name</th><th>n</th></tr>
    <tr><td rowspan=2><b>Zürich</b> &amp; Zug<td>A<td>1,200<tr><td>B<!-- new --><td>&nbsp;5</table></td></tr></table>"""
    assert as_csv(page) == "Depot,Van name,n\nZürich & Zug,A,1200\nZürich & Zug,B,5\n"


def test_excel_2003_xml(read, as_csv):
    def cell(value, kind="String", more=""):
        return f'<Cell {more}><Data ss:Type="{kind}">{value}</Data></Cell>'

    space = "urn:schemas-microsoft-com:office:spreadsheet"
    share = cell(0.063, "Number", 'ss:Index="3" ss:StyleID="p"')
    rows = f"""<Row ss:Index="2">{cell("day")}{cell("n")}{cell("share")}</Row>
        <Row>{cell("2024-01-31T00:00:00.000", "DateTime")}{share}</Row>
        <Row>{cell("2024-02-01T00:00:00.000", "DateTime")}{cell(1.125, "Number")}</Row>"""
    sheets = "".join(f'<Worksheet ss:Name="{name}"><Table>{rows}</Table></Worksheet>' for name in "AB")
    book = f"""\n<?xml version="1.0" encoding="UTF-8"?><Workbook xmlns="{space}" xmlns:ss="{space}">
        <Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>{sheets}</Workbook>"""
    assert as_csv(book) == "day,n,share\n2024-01-31,,6.3\n2024-02-01,1.125,\n"
    assert read(book).sheets == ("A", "B")
    with pytest.raises(UnreadableFile, match="damaged"):
        read(book[:-60])


@pytest.mark.parametrize("package", ["sav", "dta", "xport"])
def test_statistics_files_with_their_labels(read, tmp_path, package):
    frame = pd.DataFrame({"town": [1, 2, 1, 2], "age": [30, 41, 98, 52], "seen": [date(2024, 1, 31)] * 4})
    labels = {"town": {1: "Leeds", 2: "York"}, "age": {98: "Refused"}}
    more = {} if package == "xport" else {"variable_value_labels": labels}
    getattr(pyreadstat, f"write_{package}")(
        frame, tmp_path / "made", column_labels=["Where do you live?", "", ""], **more
    )
    table = read((tmp_path / "made").read_bytes()).table
    assert (table.descriptions, table.kinds["seen"]) == ({"town": "Where do you live?"}, Kind.DATE)
    assert table.frame["town"].tolist() == (["Leeds", "York"] if more else [1, 2]) * 2
    assert table.frame["age"].sum() == (123 if more else 221)


@pytest.mark.parametrize("cell", ["a, b, c, " * 1_000_000, ("1," * 6000 + "\n") * 30, "a,b,c\n" * 30_000], ids=len)
def test_one_very_large_cell(read, cell):
    frame = read(f'id,text,n\n1,x,4\n2,"{cell}",5\n3,y,6\n').table.frame
    assert (frame["n"].tolist(), frame["text"][1] == cell.strip()) == ([4, 5, 6], True)


@pytest.mark.parametrize(
    "shaped",
    [
        lambda rows: [[n, n] for n in range(rows)],
        lambda rows: {"a": list(range(rows)), "b": list(range(rows))},
        lambda rows: {"reply": {"items": [{"a": n, "b": '"[{,' * 30} for n in range(rows)]}},
    ],
)
def test_json_of_any_shape_keeps_to_the_row_limit(read, monkeypatch, shaped):
    monkeypatch.setattr(limits, "MAX_ROWS", 20)
    assert len(read(json.dumps(shaped(20))).table) == 20
    with pytest.raises(UnreadableFile, match="more than 20 rows"):
        read(json.dumps(shaped(40))[:-2])  # Cut short, to show that it is refused unparsed.


def test_running_out_of_memory_names_the_cause(read, monkeypatch):
    monkeypatch.setattr(reader, "table_of_columns", lambda *_: bytearray(2**60))
    with pytest.raises(UnreadableFile, match=r"sales\.csv needs more memory"):
        read("a,b\n1,2\n")


def test_tables_side_by_side(read, as_csv):
    content = "Sales,,,Costs,\ntown,amount,,item,cost\nYork,1,,Rent,5\nHull,2,,Pay,6\nBath,3,,,\n"
    assert as_csv(content) == "town,amount\nYork,1\nHull,2\nBath,3\n"
    assert as_csv(content, sheet=2) == "item,cost\nRent,5\nPay,6\n"
    assert read(content).titles == {"Table 1": "Sales", "Table 2": "Costs"}
