"""What a question takes over from the answers before it, whichever way the network leans."""

from dataclasses import replace

import pandas as pd
import pytest

from daw_corpus.generator import Mark
from daw_corpus.threads import unmarked
from engine.daw.parser import parse
from engine.daw.work import Scene
from nlu.translator.building.attempt import Attempt, Thread
from nlu.translator.building.contradictions import contradicts
from nlu.translator.building.cues import corrected, with_pointer
from nlu.translator.building.sketches import ways
from nlu.translator.linking.links import Linker
from nlu.translator.linking.targets import targets_of
from nlu.translator.marking import mentions_of
from nlu.translator.network import labels
from nlu.translator.requests import requests_in
from nlu.translator.translate import translate
from nlu.translator.words import split
from tests.samples import customers_frame, table_of

FRAME = customers_frame()
SCHEMA = table_of(
    FRAME.assign(
        fuel_cost=FRAME.spend * 2,
        toll_cost=FRAME.spend / 3,
        newsletter=pd.Series(["yes", "no"] * 200),
        rating=pd.Series(["Poor", "Fair", "Good", "Fair"] * 100),
        brand=pd.Series(["Best Buy", "Corner", "Depot", "Corner"] * 100),
        status=FRAME.age % 2 + 1,
    )
).schema
CURVES = "kaplanMeier(months, status, event: 2, by: plan)"


def built(marked, sketch, *earlier, undone=False):
    """The readings, likeliest first, and whether the first can be acted on."""
    question, marks = unmarked(marked)
    before, words = [*map(parse, earlier)], [word.text for word in split(question)]
    thread = Thread(Scene(SCHEMA), None if undone or not before else before[-1], earlier=before)
    mentions = with_pointer(words, mentions_of(question, marks))
    found = sorted(ways(question, thread, [(sketch, 1.0)], mentions), key=lambda way: -way[0].chance)
    return [str(outcome) for _, outcome in found], not found[0][0].doubtful


@pytest.mark.parametrize(
    ("marked", "sketch", "earlier", "daw"),
    [
        ("and the mean {x age}?", "mean(X)", ['filter(plan = "Plus") count'], 'filter(plan = "Plus") mean(age)'),
        ("and the overall mean {x age}?", "mean(X)", ['filter(plan = "Plus") count'], "mean(age)"),
        ("mean {x age}?", "mean(X)", ['filter(plan = "Plus") count'], "mean(age)"),
        (
            "and how many {where churned}",
            "count",
            ['filter(age > 60 and churned = "no") count'],
            'filter(age > 60 and churned = "yes") count',
        ),
        ("how many are still with us", "count", [], 'filter(churned = "no") count'),
        ("how many {x newsletter}", "sum(X)", [], 'filter(newsletter = "yes") count'),
        (
            "best {by region}?",
            "groupBy(BY) count top(1)",
            ['filter(churned = "yes") count'],
            'groupBy(region) share(churned = "yes") bottom(1)',
        ),
        ("cox with {using age}", "cox(TIME, STATUS, using)", [CURVES, "count"], "cox(months, status, age, event: 2)"),
        (
            "allowing for {using age}?",
            "again compare(adjusting: [using])",
            [CURVES],
            "cox(months, status, plan, age, event: 2)",
        ),
        ("and the median?", "kaplanMeier(TIME, STATUS)", [f"filter(age > 60) {CURVES}"], f"filter(age > 60) {CURVES}"),
        ("not {without age}", "again", ["compare(spend, by: plan, adjusting: [age])"], "compare(spend, by: plan)"),
        (
            "longer, {n 40}",
            "again(N)",
            ["label(churned) among(age > 60) rankRows"],
            "label(churned) among(age > 60) rankRows(n: 40)",
        ),
        ("the second chart", "again", ["histogram(age)", "count", "histogram(spend)", CURVES], "histogram(spend)"),
        ("the {earlier scatter}", "again", ["scatterplot(age, spend)", CURVES], "scatterplot(age, spend)"),
        ("is that real", "again compare", ["mean(age) mean(months) difference"], "pairedTest(age, months)"),
        ("no {without plan} split", "again", ["groupBy(plan) count top(2) barPlot"], "count"),
        ("any {without plan}", "again", ['filter(plan = "Plus" and age > 60) count'], "filter(age > 60) count"),
        ("same by {by plan}", "again(by)", ["groupBy(churned) mean(age)"], "groupBy(plan, churned) mean(age)"),
        ("same by {by plan}", "again(by)", ["groupBy(region) mean(age)"], "groupBy(plan) mean(age)"),
        ("list their rows", "showRows", ["filter(age > 60) count"], "filter(age > 60) showRows"),
        (
            "how many of them {where churned}",
            "count",
            ["filter(age > 60) count"],
            'filter(age > 60 and churned = "yes") count',
        ),
        ("count those who {where churned}", "count", ["filter(age > 60) count"], 'filter(churned = "yes") count'),
        ("project that", "forecast(x)", ["groupBy(month(signed_up)) sum(spend)"], 'forecast(spend, combine: "sum")'),
        ("{x income} of the poorest, just {n 1}", "sortBy(X) showRows(shown, limit: N)", [], "min(income)"),
        (
            "errors when predicting {where Plus} for {where churn}",
            "label(TARGET) mistakes",
            ["label(churned) quality"],
            'label(churned) among(plan = "Plus") mistakes',
        ),
        ("top {n 2}", "again top(N)", ["groupBy(plan) count", "describe(age)"], "groupBy(plan) count top(2)"),
        (
            "without {without age}",
            "again",
            ["label(churned) prediction", "pearson(age, income)"],
            "label(churned) ignore(age) prediction",
        ),
        ("what's {x income}?", "mean(X)", [], "describe(income)"),
        ("the worst {x fuel cost}", "min(X)", [], "max(fuel_cost)"),
        ("best {x income}", "sortBy(X) showRows", [], "sortBy(income, descending: true) showRows"),
        ("we still have to report the mean {x age}", "mean(X)", [], "mean(age)"),
        ("how many different values has {x churned}", "distinct(X)", [], "distinct(churned)"),
        (
            "errors you predict for {where Plus} people who {where churned}",
            "label(TARGET) mistakes",
            ["label(churned) quality"],
            'label(churned) among(plan = "Plus" and churned = "yes") mistakes',
        ),
        ("peak {x fuel cost} at {where Best Buy}", "max(X)", [], 'filter(brand = "Best Buy") max(fuel_cost)'),
        ("drop those", "dropGaps(x)", ["fillGaps(income)"], "dropGaps(income)"),
        ("rerun", "again", ["kmeans(k: 3)", "dropDuplicates"], "kmeans(k: 3)"),
        ("the by-plan chart", "again", [CURVES, "groupBy(region) count"], CURVES),
        (
            "first {n 30}",
            "again top(N)",
            ["label(churned) among(age > 60) forTop explainRow"],
            "label(churned) among(age > 60) rankRows(n: 30)",
        ),
        (
            "{unit years}, and {x income} and {x spend} are {unit euros}",
            "setUnit(X, UNIT)",
            ["describe(age)"],
            'setUnit(age, "years") setUnit(income, "euros") setUnit(spend, "euros")',
        ),
        (
            "{x churn} if we scrapped the {change newsletter}",
            "label(TARGET) whatIf(CHANGE)",
            [],
            'label(churned) whatIf(newsletter = "no")',
        ),
    ],
)
def test_the_thread_settles_what_is_left_unsaid(marked, sketch, earlier, daw):
    readings, sure = built(marked, sketch, *earlier)
    assert (readings[0], sure) == (daw, True)


@pytest.mark.parametrize(
    ("marked", "sketch", "earlier", "offered"),
    [
        (
            "and how many in the {where North}",
            "count",
            ['filter(plan = "Plus") count'],
            ['filter(plan = "Plus" and region = "North") count', 'filter(region = "North") count'],
        ),
        (
            "worst {by region}?",
            "groupBy(BY) count top(1)",
            ["mean(spend)"],
            ["groupBy(region) mean(spend) top(1)", "groupBy(region) mean(spend) bottom(1)"],
        ),
        ("min {x income}, your best guess", "min(X)", [], ["min(income)", "max(income)"]),
        ("mean {x cost}", "mean(X)", [], ["mean(fuel_cost + toll_cost)", "mean(fuel_cost)", "mean(toll_cost)"]),
    ],
)
def test_what_the_thread_leaves_open_is_offered(marked, sketch, earlier, offered):
    readings, sure = built(marked, sketch, *earlier)
    assert not sure
    assert set(readings[: len(offered)]) == set(offered)


def test_a_follow_up_after_an_undo_repeats_nothing_unless_it_says_so():
    assert built("rerun", "again", "kmeans", "dropDuplicates", undone=True)[0] == ["kmeans"]
    assert built("and for our branch?", "again", "mean(age)")[0][0].startswith("I can't find a column called")
    assert "nothing to change" in built("as before", "again", "kmeans", "dropDuplicates", undone=True)[0][0]


@pytest.mark.parametrize(
    ("marked", "relation"), [("ok take out {where Plus}", "not"), ("how many take out {where Plus}", "is")]
)
def test_take_out_excludes_only_as_an_order(marked, relation):
    question, marks = unmarked(marked)
    marked_up = [
        replace(each, roles=dict.fromkeys(labels()["role"], 0.0) | each.roles) for each in mentions_of(question, marks)
    ]
    assert corrected(question.lower().split(), marked_up)[0].relations == {relation: 1.0}


def test_a_word_of_degree_is_no_value():
    question = "how poor is our churn"
    mentions = mentions_of(question, [Mark(4, 8, "where", "new", "is")])
    assert corrected(question.split(), mentions) == []


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("how old is the oldest", "max(age)", "min(age)"),
        ("the oldest signup", "min(signed_up)", None),
        ("slowest region", "groupBy(region) mean(months) top(1)", "groupBy(region) mean(months) bottom(1)"),
        ("cheapest five", "sortBy(spend) showRows", "sortBy(spend, descending: true) showRows"),
        ("lowest and highest spend", "min(spend) max(spend)", "min(spend)"),
        ("median spend", "median(spend)", "mean(spend)"),
        ("average spend", "mean(spend)", "sum(spend)"),
    ],
)
def test_a_sentence_that_goes_against_a_word_is_noticed(question, right, wrong):
    attempt = Attempt(question, Scene(SCHEMA), Linker(question.split(), targets_of(SCHEMA)), None, (), ())
    assert not contradicts(attempt, parse(right))
    assert wrong is None or contradicts(attempt, parse(wrong))


@pytest.mark.parametrize(
    ("question", "last", "daw"),
    [
        ("how many are left?", "describe", 'filter(churned = "no") count'),
        ("take out Basic", "sum(spend)", 'filter(plan != "Basic") sum(spend)'),
        ("could anyone be re-identified?", "synthesize", "synthesize privacyCheck"),
        ("put them on a pca", "kmeans(k: 3)", "kmeans(k: 3) pca2"),
        ("export everything with their segment", "kmeans(k: 3)", 'kmeans(k: 3) export("csv")'),
        ("no, remove those", "fillGaps(income)", "dropGaps(income)"),
        ("ignore anyone who churned", "mean(age)", 'filter(churned = "no") mean(age)'),
        ("and the year before, 2023?", 'filter(signed_up = "2024") count', 'filter(signed_up = "2023") count'),
        ("we're not allowed to use age", "label(churned) prediction", "label(churned) ignore(age) prediction"),
    ],
)
def test_plain_wording_overrules_the_network(question, last, daw):
    assert str(translate(question, Scene(SCHEMA), parse(last)).readings[0]) == daw


def test_adjusting_after_survival_curves_is_a_cox_model():
    found = translate("does the plan effect hold once we are controlling for age", Scene(SCHEMA), parse(CURVES))
    assert str(found.readings[0]) == "cox(months, status, plan, age, event: 2)"


def test_a_forecast_of_the_plain_count_looks_for_no_such_column():
    found = translate("forecast the plain count for the next 3 months", Scene(SCHEMA))
    assert found.readings[0].steps[0].name == "forecast" and not found.readings[0].steps[0].arguments


def test_what_is_to_be_sent_as_well_is_a_request_of_its_own():
    parts = requests_in("average spend by plan, and send it as Excel and a script to redo it", SCHEMA, lambda _: False)
    assert parts == ["average spend by plan", "and send it as Excel", "and a script to redo it"]
