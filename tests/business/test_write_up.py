"""A thread as a document and a workbook."""

import docx
import openpyxl
import pandas as pd
import pytest

from tests.samples import customers_frame
from tests.threads import Thread, file

NAMES = ["Ann Lee", "Bo Chan", "Cy Diaz", "Di Evans", "Ed Fox"]


def written(thread, daw="writeUp"):
    """The document's text, the document and the workbook."""
    document, *workbook = thread.say(daw).files
    document = docx.Document(document)
    cells = [cell.text for table in document.tables for row in table.rows for cell in row.cells]
    text = "\n".join([*(each.text for each in document.paragraphs), *cells])
    return text, document, openpyxl.load_workbook(workbook[0]) if workbook else None


def rows_of(sheet):
    return list(sheet.iter_rows(values_only=True))


def test_it_holds_each_finding_with_its_chart_method_and_table(with_table):
    asked = ["groupBy(plan) mean(spend)", "sum(spend) versus(2024)", "median(age)"]
    heard = [with_table.say(daw) for daw in asked]
    assert ["Write this up" in each.labels for each in heard] == [False, False, True]
    assert [path.suffix for path in with_table.press("Write this up").files] == [".docx", ".xlsx"]

    with_table.say(asked[0])
    text, document, workbook = written(with_table, 'writeUp("Plans in 2024")')
    assert text.startswith("Plans in 2024")
    assert all(each[-1].text in text for each in heard)
    assert text.count("The analysis started from all 400 rows of customers.csv.") == 3
    assert len(document.inline_shapes) == 2
    assert "groupBy" not in text
    means = {row[0]: row[1] for row in rows_of(workbook["Table 1"])[1:]}
    assert means == pytest.approx(customers_frame().groupby("plan").spend.mean().to_dict())


def test_tables_are_whole_and_text_stays_text(thread):
    odd = ['=HYPERLINK("http://example.com")', "'=1+1", "007", "<b>&amp;</b>", "bell\x07here"]
    names = [*odd, *(f"item {number}" for number in range(1200))]
    thread.say(
        "", file("stock.csv", pd.DataFrame({"item": names * 3, "value": [0.5 + row for row in range(len(names))] * 3}))
    )
    thread.say("groupBy(item) sum(value) bottom(1205)")
    text, _, workbook = written(thread)
    cells = workbook["Table 1"]["A"][1:]
    assert len(cells) == len(names)
    assert {cell.data_type for cell in cells} == {"s"}
    assert [cell.value for cell in cells[:4]] == odd[:4]
    assert all(each in text for each in odd[:4])


def test_what_was_held_back_is_left_out(thread):
    shared = Thread(thread.desk, thread.channel, shared=True)
    shared.say("", file("staff.csv", customers_frame().assign(manager=NAMES * 80)))
    shared.say("groupBy(plan) count")
    assert shared.say("showRows()").outcome.status == "asks"
    shared.press("Cancel")
    text, _, workbook = written(shared)
    everything = text + str([rows_of(sheet) for sheet in workbook])
    assert "Basic" in everything
    assert not any(name in everything for name in NAMES)


def test_a_forgotten_file_leaves_nothing_in_a_write_up_old_or_new(thread, settings):
    thread.say("groupBy(team) sum(pay)", file("pay.csv", "team,pay\nZebra,10\nZebra,20\nYak,5\nYak,7\n"))
    thread.say("groupBy(fruit) sum(kilos)", file("fruit.csv", "fruit,kilos\nfig,1\nfig,2\nplum,4\nplum,3\n"))
    assert "Zebra" in written(thread)[0]
    thread.say('useFile("pay.csv")')
    thread.say("forget()")
    thread.press("Delete")
    assert not list(settings.home.rglob("write-up*"))
    text = written(thread)[0]
    assert "plum" in text
    assert "Zebra" not in text


def test_an_answer_from_before_results_were_kept_still_gives_its_tables(with_table, settings):
    with_table.say("groupBy(age) count")
    for path in settings.home.glob("conversations/*/runs/*/tables/*"):
        path.unlink()
    assert len(rows_of(written(with_table)[2]["Table 1"])) == customers_frame().age.nunique() + 1


def test_there_must_be_something_to_write_up(with_table):
    assert "nothing to write up" in with_table.say("writeUp").text
