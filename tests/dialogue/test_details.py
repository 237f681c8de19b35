"""An answer leads with a few points. The rest is behind Details, and no caution is."""

import pytest

from actions.points import sorted_out
from engine.core.report import Report
from engine.daw.parser import parse
from engine.daw.planning import make_plan
from engine.daw.work import Scene
from engine.files.kinds import table_of
from engine.query.wording.reading import restated
from tests.samples import customers_frame
from tests.threads import file

FINDINGS = ("North leads.", "South is last.", "East grew.", "West is flat.")
SHOP = "Order Date,Region,Revenue\n2025-03-01,West,10\n2026-03-01,West,20\n2026-04-01,East,5\n"


@pytest.mark.parametrize(
    "caution",
    [
        "Left out 200 rows with no price.",
        "Left out 3 customers with no arm.",
        "The model rests on a random 50,000 of the 90,000 rows.",
        "Used a sample of 5,000, the most that the test takes.",
        "I left out refund, which gives the outcome away.",
        "Take care: one value is far above the rest, so a few rows can move the figure a lot.",
        "refund gives churn away almost perfectly.",
        "Left out as incomplete: 2026.",
    ],
)
def test_a_caution_is_seen_however_late_it_comes(caution):
    remarks = ("Dated the rows by day.", caution)
    report = Report(headline="", notes=FINDINGS + remarks, remarks=remarks)
    points, details = sorted_out(report, 1000, [], 3)
    assert points == [*FINDINGS[:2], caution]
    assert details == [*FINDINGS[2:], "Dated the rows by day."]


def test_a_few_rows_left_out_are_a_detail():
    few = ("Left out 2 rows with no price.",)
    assert sorted_out(Report(headline="", notes=few, remarks=few), 1000, [], 3) == ([], list(few))


def test_a_report_that_marks_no_remarks_loses_nothing():
    assert sorted_out(Report(headline="", notes=FINDINGS), 10, [], 3) == (list(FINDINGS[:3]), [FINDINGS[3]])


def test_details_has_the_steps_and_the_run_and_leaves_a_plan_waiting(thread):
    daw = 'filter(`Order Date` = "2026") groupBy(Region) sum(Revenue)'
    answer = thread.say("", file("shop.csv", SHOP), daw=daw)[-1]
    assert answer.reading == "Read as: Total Revenue by Region, in 2026 · shop.csv"
    assert answer.outcome.run not in " ".join([answer.text, *answer.notes, answer.footer])
    thread.send(daw="dropColumns(Region)")
    details = thread.press("Details")[-1]
    assert ("add up Revenue" in details.footer, answer.outcome.run in details.footer) == (True, True)
    assert thread.press("Run").outcome.status == "answered"


@pytest.mark.parametrize(
    ("daw", "reading"),
    [
        (
            "groupBy(region, plan) sum(spend) top(1, within: region)",
            "Total spend by region and plan, top 1 in each region",
        ),
        ("filter(age > 40) count", "Number of rows, where age is over 40"),
        ("label(churned) prediction featureImportance", "Which columns matter most for churned"),
    ],
)
def test_a_reading_restates_the_question(daw, reading):
    assert restated(make_plan(parse(daw), Scene(table_of(customers_frame()).schema), frozenset())) == reading
