"""Several files, corrections to how one is read, and changes that can be undone."""

import io

import pandas as pd

from tests.samples import customers_frame
from tests.threads import Thread, customers_file, file

AMBIGUOUS = "paid,amount\n03/04/2025,10\n05/04/2025,20\n04/05/2025,40\n"


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return file("book.xlsx", content.getvalue())


def test_an_ambiguous_date_is_asked_about_only_when_an_answer_depends_on_it(thread):
    assert thread.say("total amount", file("bills.csv", AMBIGUOUS)).outcome.value == 70
    asked = thread.say("total amount by month")
    assert asked.outcome.status == "asks"
    assert not any(button.primary for button in asked[-1].buttons)
    answered = thread.press("Day first")
    assert answered.outcome.value == {"2025-04": 30, "2025-05": 40}
    assert thread.say("dates are month first").outcome.status == "answered"
    assert thread.say("total amount by month").outcome.value == {"2025-03": 10, "2025-04": 40, "2025-05": 20}

    elsewhere = Thread(thread.desk, thread.channel)
    assert (
        elsewhere.say("", file("bills.csv", AMBIGUOUS), daw=answered.outcome.daw).outcome.value
        == answered.outcome.value
    )


def test_the_first_sheet_is_taken_and_the_others_are_offered(thread):
    book = workbook(North=customers_frame(30), South=customers_frame(40), West=customers_frame(50))
    assert "30 rows" in thread.say("", book).text
    assert "50 rows" in thread.press("Use West").text
    assert "40 rows" in thread.say("use the second sheet").text


def test_a_kind_and_a_header_are_corrected_in_words(thread):
    thread.say("", file("shops.csv", "a,b\nzip,sales\n" + "10115,4\n20095,6\n" * 5))
    assert "10 rows" in thread.say("the header is row 2").text
    assert "Categories: zip" in thread.say("zip is a category").text
    assert thread.say("total sales by zip").outcome.value == {"10115": 20, "20095": 30}


def test_questions_go_to_the_latest_file_unless_another_is_named(with_table):
    with_table.say("", file("trial.csv", customers_frame(25)))
    assert with_table.say("how many rows are there?").outcome.value == 25
    assert with_table.say("how many rows are there in customers.csv?").outcome.value == 400
    assert with_table.say("how many rows are there?").outcome.value == 25
    assert with_table.say('useFile("customers.csv") count').outcome.value == 400


def test_a_pasted_table_is_read(thread):
    assert thread.say("total cost\nitem\tcost\npens\t3\nink\t4.5\npaper\t2").outcome.value == 9.5


def test_a_change_is_confirmed_outlasts_a_correction_and_can_be_undone(thread):
    assert thread.say("drop the region column", customers_file()).outcome.status == "planned"
    thread.press("Run")
    assert "400 rows and 9 columns" in thread.say('setKind(support_calls, "category")').text
    assert "9 columns" in thread.say("undo").text
    assert "10 columns" in thread.say("undo that").text
    assert "nothing to undo" in thread.say("undo").text
    assert thread.say("distinct(region)").outcome.value == 4


def test_a_second_file_can_be_joined(thread):
    regions = file("regions.csv", "region,offices\nNorth,3\nSouth,1\nEast,4\nWest,2\n")
    thread.say("join it with regions.csv", regions, customers_file())
    thread.press("Run")
    assert thread.say("max(offices)").outcome.value == 4


def test_a_file_of_the_same_name_joins_the_earlier_one_and_its_doubts_are_asked_too(thread):
    thread.say("", file("bills.csv", AMBIGUOUS))
    assert "bills (2).csv" in thread.say("", file("bills.csv", "paid,amount\n2025-04-20,1\n2025-04-21,2\n")).text
    assert thread.say('appendFile("bills.csv")').outcome.status == "asks"
    thread.press("Day first")
    thread.press("Run")
    assert thread.say("groupBy(month(paid)) sum(amount)").outcome.value == {"2025-04": 33, "2025-05": 40}
