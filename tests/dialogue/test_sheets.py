"""A workbook's sheets as tables of the thread, and months across the columns as a series."""

import pandas as pd
import pytest
from sqlalchemy import select

from engine.runtime.jobs import ingest
from engine.runtime.store.models import Dataset
from tests.dialogue.test_files import workbook
from tests.samples import answer
from tests.threads import Thread, file

TOWNS = ["York", "Hull", "Bath"]
BOOK = workbook(
    Sales=pd.DataFrame({"town": TOWNS, "amount": [10, 20, 40]}),
    Costs=pd.DataFrame({"town": TOWNS, "amount": [1, 2, 4]}),
)


@pytest.fixture(params=["small", "large"])
def with_book(thread, request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(ingest, "SMALL_FILE", 0)
    thread.say("", BOOK)
    assert len(datasets_of(thread)) == (2 if request.param == "small" else 1)
    return thread


def datasets_of(thread):
    with thread.desk.store.reading() as session:
        return list(session.scalars(select(Dataset.name)))


def test_a_question_that_names_a_sheet_is_answered_from_it_and_says_so(with_book):
    assert "book.xlsx, sheet Sales" in with_book.say("total amount")[-1].reading
    answered = with_book.say("total amount in the Costs sheet")
    assert (answered.outcome.value, "sheet Costs" in answered[-1].reading) == (7, True)
    assert with_book.say("and by town").outcome.value == {"York": 1, "Hull": 2, "Bath": 4}
    assert with_book.say("average amount in sales").outcome.value == pytest.approx(70 / 3)
    assert Thread(with_book.desk, with_book.channel).say("", BOOK, daw=answered.outcome.daw).outcome.value == 7


def test_a_sentence_reaches_any_sheet_by_its_name(with_book):
    answered = with_book.say('from("Costs") sum(amount)')
    assert (answered.outcome.value, "sheet Costs" in answered[-1].reading) == (7, True)
    assert with_book.say('useSheet(2) from("Sales") sum(amount)').outcome.value == 70
    assert with_book.say('useSheet("costs") sum(amount)').outcome.value == 7
    with_book.say("undo")
    assert with_book.say("sum(amount)").outcome.value == 70
    assert sorted(datasets_of(with_book)) == ["Costs", "book.xlsx"]


def test_forgetting_a_workbook_forgets_every_sheet(with_book):
    with_book.say('useSheet("Costs") count')
    asked = with_book.say("forget this file")
    with_book.press(asked.labels[0])
    assert datasets_of(with_book) == []


def test_tables_side_by_side_go_by_their_titles(thread):
    content = "Sales,,,Costs,\ntown,amount,,item,amount\nYork,1,,Rent,5\nHull,2,,Pay,6\nBath,3,,,\n"
    assert thread.say("total amount in Costs", file("both.csv", content)).outcome.value == 11


def test_a_column_is_found_by_its_question(thread):
    survey = "Q1,Q2\nHow old are you now?,How happy are you with the canteen?\n30,2\n40,5\n"
    assert thread.say("average of how happy are you with the canteen", file("s.csv", survey)).outcome.value == 3.5


def wide(names):
    return pd.DataFrame({"item": ["Tea", "Jam"], **{name: [n, 10 * n] for n, name in enumerate(names, 1)}, "Total": 0})


@pytest.mark.parametrize(
    ("names", "period", "periods"),
    [
        (["Nov-25", "Dec-25", "Jan-26"], "month", ["2025-11", "2025-12", "2026-01"]),
        (["01/01/2026", "01/02/2026", "01/03/2026"], "month", ["2026-01", "2026-02", "2026-03"]),
        (
            ["2026-01-31 00:00:00", "2026-02-28 00:00:00", "2026-03-31 00:00:00"],
            "month",
            ["2026-01", "2026-02", "2026-03"],
        ),
        (["Apr", "May", "June"], "month", ["April", "May", "June"]),
        (["Q3 2025", "Q4 2025", "Q1 2026"], "quarter", ["2025Q3", "2025Q4", "2026Q1"]),
        (["2021", "2022", "2023"], "year", ["2021", "2022", "2023"]),
    ],
)
def test_periods_across_the_columns_can_be_grouped_by(names, period, periods):
    assert answer(f"groupBy({period}) sum(value)", wide(names)).value == dict(zip(periods, [11, 22, 33], strict=True))


def test_months_take_their_year_from_a_column_and_their_measure_from_their_names():
    table = pd.DataFrame({"Year": [2024, 2025], "Jan units": [1, 2], "Feb units": [3, 4], "Mar units": [5, 6]})
    assert answer("filter(Year = 2025) groupBy(month) sum(units)", table).value == {
        "2025-01": 2,
        "2025-02": 4,
        "2025-03": 6,
    }


def test_months_across_the_columns_are_forecast_and_set_against_another_sheet(thread):
    table = wide(pd.date_range("2024-01", periods=24, freq="MS").strftime("%b-%y"))
    assert answer("forecast(value, periods: 1)", table).value == {"January 2026": pytest.approx(275, rel=0.02)}
    thread.say("", workbook(Actual=table, Budget=table))
    assert thread.say("total by month").outcome.value["2024-02"] == 22
    assert set(thread.say('groupBy(month) sum(value) against("Budget")').outcome.value.values()) == {0}
