import pandas as pd
import pytest

from daw_corpus.threads import written
from engine.daw.parser import parse
from engine.daw.work import Scene
from nlu.parsers.interface import Context, Parsed
from nlu.translate import verified
from nlu.translator.building.sketches import NO_SENTENCE
from nlu.translator.marking import thread_of
from nlu.verify.verifier import doubts_about
from tests.samples import table_of

FRAME = pd.DataFrame(
    {
        "date": pd.date_range("2025-01-01", periods=120, freq="5D"),
        "user": [f"U{row % 30}" for row in range(120)],
        "country": ["Niger", "Germany", "Australia", "Sudan"] * 30,
        "event": ["signup", "pay", "other"] * 40,
        "revenue": [1000.5 * row for row in range(120)],
        "net_revenue": [900.5 * row for row in range(120)],
        "discount": [row / 200 for row in range(120)],
        "q12_score": [1, 2, 3, 4, 5] * 24,
        "Sales 2024": [7.5 * row for row in range(120)],
    }
)
CONTEXT = Context(Scene(table_of(FRAME).schema))


@pytest.mark.parametrize(
    ("question", "daw"),
    [
        ("top five countries by revenue", "groupBy(country) sum(revenue) top(5)"),
        ("revenue in Q4 2025", 'filter(date between "2025-10-01" and "2025-12-31") sum(revenue)'),
        ("how many have a discount over 20%?", "filter(discount > 0.2) count"),
        ("did revenue pass 2 million?", "whether(sum(revenue) > 2000000)"),
        ("rows with revenue over $1,500.50 or 2.5k", "filter(revenue > 1500.5 or revenue > 2500) count"),
        ("users who never pay", 'filter(not any(event = "pay"), within: user) distinct(user)'),
        ("average q12_score and total Sales 2024", "mean(q12_score) sum(`Sales 2024`)"),
        ("Umsatz über 1.500 in Deutschland", 'filter(revenue > 1500 and country = "Germany") count'),
        ("ingresos de más de 3 millones", "whether(sum(revenue) > 3000000)"),
        ("2025年の売上は?", 'filter(date = "2025") sum(revenue)'),
        ("users with at least 2 rows", "groupBy(user) count filter(count > 1) count"),
        ("share who gave 4 or 5 on the 1-5 scale", "share(q12_score >= 4)"),
        ("revenue since 15 March 2025", 'filter(date >= "2025-03-15") sum(revenue)'),
        ("revenue in the last 90 days", 'filter(date > "2026-05-20") sum(revenue)'),
        ("German and Australian revenue", 'filter(country in ["Germany", "Australia"]) sum(revenue)'),
        ("revenue in Germny", 'filter(country = "Germany") sum(revenue)'),
        ("revenue in countries other than Sudan", 'filter(country != "Sudan") sum(revenue)'),
        ("revenue across all 4 countries", "groupBy(country) sum(revenue)"),
        ("no more than 3 on q12_score", "filter(q12_score <= 3) count"),
    ],
)
def test_a_right_reading_stays_sure(question, daw):
    assert doubts_about([parse(daw)], question, CONTEXT) == []


@pytest.mark.parametrize(
    ("question", "daw"),
    [
        ("revenue in Nigeria", 'filter(country = "Niger") sum(revenue)'),
        ("revenue in austria", 'filter(country = "Australia") sum(revenue)'),
        ("revenue in South Sudan", 'filter(country = "Sudan") sum(revenue)'),
        ("total net_revenue", "sum(revenue)"),
        ("total revenue", "sum(net_revenue)"),
        ("revenue from signup in germany", 'filter(event = "signup") sum(revenue)'),
        ("revenue in Germany in 2025", 'filter(country = "Germany") sum(revenue)'),
        ("revenue in March 2025 over 40", 'filter(date = "2025-03") sum(revenue)'),
        ("top five countries by revenue", "groupBy(country) sum(revenue) top(3)"),
        ("rows with revenue over 1234567.89", "filter(revenue > 1234568) count"),
        ("rows with revenue over 9007199254740993", "filter(revenue > 9007199254740992.0) count"),
        ("did revenue pass 2 million?", "whether(sum(revenue) > 2)"),
        ("rows with revenue over 500 in Sudan", 'filter(revenue > 50000 and country = "Sudan") count'),
        ("rows with revenue over 5000", "filter(revenue > 5) count"),
        ("revenue in Q4 2025", 'filter(date = "2025") sum(revenue)'),
        ("revenue not from Sudan", 'filter(country = "Sudan") sum(revenue)'),
        ("users who never pay", 'filter(event = "pay") distinct(user)'),
    ],
)
def test_a_reading_that_drops_or_alters_something_is_only_offered(question, daw):
    found = verified(Parsed((parse(daw),), sure=True), question, CONTEXT)
    assert (found.readings, found.sure) == ((parse(daw),), False)


def test_a_value_that_the_table_lacks_is_a_problem():
    found = verified(Parsed((parse('filter(country = "Peru") count'),), sure=True), "how many in Peru?", CONTEXT)
    assert not found.readings
    assert '"Peru"' in found.problem


def test_few_of_the_corpus_right_readings_are_doubted():
    right = [each for each in written()[::5] if each.answerable and each.daw not in NO_SENTENCE]
    contexts = (Context(thread.scene, last=thread.last) for thread in map(thread_of, right))
    doubts = [doubts_about([parse(each.daw)], each.question, next(contexts)) for each in right]
    assert sum(map(bool, doubts)) < 0.02 * len(right)
