"""A column's cells as numbers, dates or words."""

import csv
import io

import pandas as pd
import pytest

from engine.core.errors import UserError
from engine.core.schema import Kind


def file_of(cells, name="value", delimiter=","):
    text = io.StringIO()
    rows = [[name, "shop", "units"], *([cell, f"S{place % 2}", 7 + place**2] for place, cell in enumerate(cells))]
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def values_of(reading):
    cells = reading.table.frame.iloc[:, 0]
    if pd.api.types.is_datetime64_any_dtype(cells):
        cells = cells.dt.strftime("%Y-%m-%d %H:%M:%S").str.removesuffix(" 00:00:00")
    return [None if pd.isna(cell) else cell for cell in cells]


@pytest.mark.parametrize(
    ("cells", "numbers", "unit"),
    [
        (["1,234.50", "12", "1,000,000"], [1234.5, 12, 1e6], ""),
        (["1.234,50", "12", "1.000.000"], [1234.5, 12, 1e6], ""),
        (["1 234,5", "1\u202f000", "0,125"], [1234.5, 1000, 0.125], ""),
        (["1'234.50", "2’000", "3"], [1234.5, 2000, 3], ""),
        (["1,23,456", "12,34,567.5", "9"], [123456, 1234567.5, 9], ""),
        (["1,200", "350", "12,000"], [1200, 350, 12000], ""),
        (["1.125", "2.375", "3.625"], [1.125, 2.375, 3.625], ""),
        (["$5", "-$6.50", "$-7", "($8.00)", "$ (9.00)", "$ -   "], [5, -6.5, -7, -8, -9, 0], "$"),
        (["12,50 €", "-3 €", "7,-"], [12.5, -3, 7], "€"),
        (["R$ 1.200,00", "R$ 3,50"], [1200, 3.5], "R$"),
        (["USD 5", "USD 6.5"], [5, 6.5], "USD"),
        (["$1.2M", "$500K", "$3"], [1.2e6, 5e5, 3], "$"),
        (["6.3%", "-15 %", "(2%)"], [6.3, -15, -2], "%"),
        (["12 kg", "3.5kg", "4"], [12, 3.5, 4], "kg"),
        (["5.00-", "6.00", "−7", "+8"], [-5, 6, -7, 8], ""),
        (["100.00 CR", "25.50 DR"], [100, -25.5], ""),
        (["1.5E+03", "2e-2", "１２"], [1500, 0.02, 12], ""),
        (["12*", "13 [p]", "14.5 e", "15¹", "16"], [12, 13, 14.5, 15, 16], ""),
        (["1", "NA", "n/a", "-", "#DIV/0!", "NULL", "?", "None", "2"], [1, *[None] * 7, 2], ""),
        (["10", "20", "closed", "30", "45"], [10, 20, None, 30, 45], ""),
        (["1.5", "inf", "2.5"], [1.5, None, 2.5], ""),
        (["1", "2", "Don't know", "Refused", "2", "1"], [1, 2, None, None, 2, 1], ""),
        (["9007199254740993", "1"], [9007199254740993, 1], ""),
    ],
)
def test_numbers(read, cells, numbers, unit):
    reading = read(file_of(cells))
    assert values_of(reading) == numbers
    assert (reading.table.kinds["value"], reading.table.units.get("value", "")) == (Kind.NUMBER, unit)
    assert not reading.doubts


@pytest.mark.parametrize(
    "cells",
    [
        ["02134", "10001", "00501"],
        ["12345678901234567890123", "12345678901234567890124"],
        ["+4420794600001", "+4420794600002"],
        ["0x1F", "0x20"],
        ["0", "1", "2", "3+", "0", "1", "2", "0", "1", "3+"],
        ["K", "1", "2", "3", "1", "2", "3", "K", "1", "2"],
        [*map(str, range(500, 560)), "C561", "C562", "C563"],
        ["12B", "14B", "3K"],
        ["$5", "€6", "£7"],
        ["5 kg", "300 g"],
        ["18-24", "25-34"],
        ["50-", "55-", "60-"],
        ["192.168.0.1", "10.0.0.2"],
        ["1.2.10", "1.3.11"],
        ["2010-11", "2011-12"],
        ["10:30", "11:45"],
        ["DE", "NA", "FR"],
        ["EMEA", "NA", "APAC"],
        ["None", "Mild", "Severe"],
        ["Nan", "Null", "Ash"],
        ["+", "-", "+"],
        ["AA", "Aa", "aa"],
        ["=1+1", "@home", "<b>x</b>"],
    ],
)
def test_words_and_codes_stay_as_written(read, cells):
    assert values_of(read(file_of(cells))) == cells


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["red", "NA", "N/A", "", "?", "blue"], ["red", None, None, None, None, "blue"]),
        (["M", "F", "NA"], ["M", "F", None]),
        ([" York", "york ", "YORK", "York", "Hull"], ["York"] * 4 + ["Hull"]),
        (["New\xa0York", "New  York", "New York"], ["New York"] * 3),
        (["Zu\u0308rich", "Zürich"], ["Zürich"] * 2),
        (["Yes", "Y", "no", "No", "Yes", "None"], ["Yes", "Yes", "No", "No", "Yes", None]),
        (['="007"', '="042"'], ["007", "042"]),
    ],
)
def test_words_are_tidied(read, cells, words):
    assert values_of(read(file_of(cells))) == words


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["2024-01-31", "2024/2/3", "2024.03.04"], ["2024-01-31", "2024-02-03", "2024-03-04"]),
        (["03/04/2025", "13/04/2025"], ["2025-04-03", "2025-04-13"]),
        (["3/4/25", "4/13/99"], ["2025-03-04", "1999-04-13"]),
        (["03.04.2025", "05.06.2025"], ["2025-04-03", "2025-06-05"]),
        (["31 Jan 2024", "1-Feb-24", "02MAR2024"], ["2024-01-31", "2024-02-01", "2024-03-02"]),
        (["March 5th, 2024", "Tue, 2 Apr 2024", "3. März 2024"], ["2024-03-05", "2024-04-02", "2024-03-03"]),
        (["Jan 2024", "Feb-24", "2024-03", "2024M04"], ["2024-01-01", "2024-02-01", "2024-03-01", "2024-04-01"]),
        (["1/13/2024 12:05 AM", "1/13/2024 1:05:09 PM"], ["2024-01-13 00:05:00", "2024-01-13 13:05:09"]),
        (["2024-01-01T10:00:00Z", "2024-01-01T11:00:00.250Z"], ["2024-01-01 10:00:00", "2024-01-01 11:00:00"]),
        (["2024-01-01T10:00+01:00", "2024-07-01T10:00+02:00"], ["2024-01-01 10:00:00", "2024-07-01 10:00:00"]),
        (["2024-01-01T10:00-05:00", "2024-01-01T10:00+0530"], ["2024-01-01 15:00:00", "2024-01-01 04:30:00"]),
        (["Tue Mar 05 10:00:00 +0000 2024"] * 2, ["2024-03-05 10:00:00"] * 2),
        (["2024-01-31", "pending", "2099-12-31", "0000-00-00"], ["2024-01-31", None, "2099-12-31", None]),
        (["45292", "45293.5"], ["2024-01-01", "2024-01-02 12:00:00"]),
        (["2024-01-05", "45292"], ["2024-01-05", "2024-01-01"]),
        (["20240131", "20240201"], ["2024-01-31", "2024-02-01"]),
        (["1704067200", "1704153600"], ["2024-01-01", "2024-01-02"]),
    ],
)
def test_dates(read, cells, dates):
    reading = read(file_of(cells, "date"))
    assert (values_of(reading), reading.table.kinds["date"], reading.doubts) == (dates, Kind.DATE, ())


@pytest.mark.parametrize("name", ["salary", "sales to date", "days since order date"])
def test_amounts_in_the_range_of_excel_dates_stay_numbers(read, name):
    assert values_of(read(file_of(["45292", "45300"], name))) == [45292, 45300]


def test_dotted_codes_keep_their_last_zero(read):
    assert values_of(read(file_of(["1.1", "1.10"], "task code"))) == ["1.1", "1.10"]


def test_a_birth_year_of_two_digits_is_in_the_past(read):
    assert values_of(read(file_of(["13/04/45", "14/04/05"], "date of birth"))) == ["1945-04-13", "2005-04-14"]


def test_ambiguous_dates_are_asked_about(read):
    content = file_of(["03/04/2025", "05/06/2025"], "due")
    reading = read(content)
    (doubt,) = reading.doubts
    assert (doubt.columns, doubt.option) == (("due",), "day_first")
    assert doubt.question == "In due, is 03/04/2025 4 March 2025 or 3 April 2025?"
    answers = [read(content, day_first=choice) for choice in doubt.choices.values()]
    assert [values_of(answer)[0] for answer in answers] == ["2025-03-04", "2025-04-03"]
    assert values_of(answers[0]) == values_of(reading)
    assert not answers[0].doubts


def test_the_first_of_each_month_is_taken_as_monthly(read):
    reading = read(file_of([f"01/{month:02}/2024" for month in range(1, 13)]))
    assert values_of(reading)[-1] == "2024-12-01"
    assert reading.doubts


def test_another_column_settles_the_order(read):
    reading = read("start,end\n03/04/2025,25/04/2025\n05/06/2025,26/06/2025\n")
    assert (values_of(reading), reading.doubts) == (["2025-04-03", "2025-06-05"], ())


def test_dates_in_both_orders_are_asked_about(read):
    reading = read(file_of(["13/01/2024", "14/01/2024", "01/15/2024", "02/01/2024"]))
    assert values_of(reading) == ["2024-01-13", "2024-01-14", "2024-01-15", "2024-01-02"]
    assert reading.doubts


def test_ambiguous_numbers_are_asked_about(read):
    content = file_of(["1.250", "980", "12.400"], delimiter=";")
    reading = read(content)
    (doubt,) = reading.doubts
    assert doubt.choices == {"1250 (thousands)": ",", "1.250 (decimals)": "."}
    assert values_of(reading) == values_of(read(content, decimal=",")) == [1250, 980, 12400]
    assert values_of(read(content, decimal=".")) == [1.25, 980, 12.4]


@pytest.mark.parametrize(("other", "numbers"), [("2,5", [1250, 2500]), ("2.5", [1.25, 2.5])])
def test_another_column_settles_the_decimal_mark(read, other, numbers):
    reading = read(f"a;b\n1.250;{other}\n2.500;{other}\n")
    assert (values_of(reading), reading.doubts) == (numbers, ())


def test_ticked_boxes_are_not_decimals(read):
    assert values_of(read('chosen,score\n"1,3",2.5\n2,3.5\n"2,4",1.5\n')) == ["1,3", "2", "2,4"]


def test_what_was_lost_is_said(read):
    notes = read(file_of(["10", "20", "about 25", "30", "45"])).notes
    assert notes == ('treated 1 cell like "about 25" as missing in value',)


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["10001", "94110", "10001"], Kind.CATEGORY, ["10001", "94110", "10001"]),
        (["007", "042"], Kind.NUMBER, [7, 42]),
        (["1", "two", "three"], Kind.NUMBER, [1, None, None]),
        (["2019", "2020"], Kind.DATE, ["2019-01-01", "2020-01-01"]),
        (["2020 Q1", "2020 Q3"], Kind.DATE, ["2020-01-01", "2020-07-01"]),
        (["5", "6"], Kind.IDENTIFIER, ["5", "6"]),
        (["good", "bad"], Kind.TEXT, ["good", "bad"]),
        (["1", "1"], Kind.YES_NO, [1, 1]),
    ],
)
def test_the_person_corrects_a_kind(read, cells, kind, values):
    reading = read(file_of(cells), kinds={"value": kind})
    assert (values_of(reading), reading.table.kinds["value"]) == (values, kind)


@pytest.mark.parametrize("kind", [Kind.NUMBER, Kind.DATE, Kind.YES_NO])
def test_a_kind_that_cannot_be(read, kind):
    with pytest.raises(UserError, match="I can't read value as"):
        read(file_of(["red", "green", "blue"]), kinds={"value": kind})


def test_a_kind_for_a_column_that_is_not_there(read):
    with pytest.raises(UserError, match='Did you mean "value"'):
        read(file_of(["1"]), kinds={"valeu": Kind.CATEGORY})
