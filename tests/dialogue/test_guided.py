"""After a "no": the guided path to a goal that the table allows."""

import random

import numpy as np
import pytest

from tests.samples import customers_frame
from tests.threads import Thread, customers_file, file

pytestmark = pytest.mark.usefixtures("either_reader")

NUMBERS = ["age", "spend", "support_calls", "months"]
CATEGORIES = ["region", "plan", "churned"]


def guided(thread, replies, columns=None, target=None):
    """The answer to the last of these replies."""
    frame = customers_frame()
    heard = thread.say("I don't know what to ask", file("t.csv", frame[columns] if columns else frame), target=target)
    for reply in filter(None, replies.split("|")):
        heard = thread.say(reply)
    return heard


def test_the_papers_use_case_b(thread):
    rng, rows = np.random.default_rng(0), 300
    patients = customers_frame(rows)[["age"]].assign(
        glucose=rng.normal(100, 20, rows).round(),
        bmi=np.where(rng.random(rows) < 0.2, np.nan, rng.normal(27, 4, rows).round(1)),
        smoker=rng.choice(["never", "former", "current"], rows),
        married=rng.choice(["yes", "no"], rows),
        work_type=rng.choice(["office", "manual", "retired"], rows),
    )
    patients["stroke"] = np.where(patients.age + rng.normal(0, 6, rows) > 62, "yes", "no")

    assert thread.say("are there natural groups?", file("stroke.csv", patients), target="stroke").labels[0] == "Run"
    for reply, question in [
        ("no", "Do you want to predict stroke?"),
        ("yes", "or the factors that influence it?"),
        ("influencing factors", "all the columns, or only some?"),
        ("only some", "automatically, or will you pick them by hand?"),
        ("manually", "Which columns shall I leave out?"),
        ("married and work type", "I will leave out married and work_type"),
    ]:
        assert question in thread.say(reply).text
    assert thread.say("yes").labels[0] == "Fill the gaps"
    result = thread.say("fill them")
    assert "autoClassification" in result.outcome.daw
    importances = result.outcome.importances
    assert set(importances) == {"age", "glucose", "bmi", "smoker"}
    assert max(importances, key=importances.get) == "age"
    assert result.files


@pytest.mark.parametrize(
    ("replies", "columns", "target", "steps"),
    [
        ("yes|a prediction|all", None, "churned", ["label(churned)", "autoClassification"]),
        ("yes|what drives it|yes", None, "spend", ["label(spend)", "autoRegression", "featureImportance"]),
        ("no|no|no|yes|spnd|factors|all but income", None, "churned", ["label(spend)", "ignore(income)"]),
        ("yes|prediction|some|the best three", None, "churned", ["selectKBest(k: 3)"]),
        ("yes|prediction|no|you choose", None, "churned", ["label(churned)", "lasso|selectKBest"]),
        ("yes|all of them", NUMBERS, None, ["pearson|spearman"]),
        ("yes", CATEGORIES, None, ["apriori"]),
        ("yes|categories|everything", None, None, ["apriori"]),
        ("relationships|numbers|only age and spend", None, None, ["pearson(age, spend)"]),
        ("4 clusters|some|by hand|agee, incme", None, None, ["ignore(age, income)", "kmeans(k: 4)"]),
        ("relationships|back|groups|not sure", None, None, ["kmeans"]),
    ],
)
def test_the_answers_and_the_table_settle_the_plan(thread, replies, columns, target, steps):
    heard = guided(thread, replies, columns, target)
    assert heard.outcome.status in ("planned", "answered")
    assert [step for step in steps if not any(each in heard.outcome.daw for each in step.split("|"))] == []


def test_four_noes_end_in_suggestions(thread):
    assert len(guided(thread, "no|no|no|no", target="churned").labels) == 3
    assert "Nothing is waiting" in thread.say("yes").text


def test_a_table_too_small_for_any_goal_says_so(thread):
    assert "too small" in thread.say("guide me", file("t.csv", customers_frame(5))).text


def test_explain_and_example_put_the_same_question_again(thread):
    asked = guided(thread, "groups")
    explained, shown = thread.say("what does that mean?"), thread.say("give me an example")
    assert asked.labels == explained.labels == shown.labels
    assert len({asked.text, explained.text, shown.text}) == 3


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("don't drop age", "nothing is yet"),
        ("age and altitude", "altitude"),
        ("churned", "never an input"),
    ],
)
def test_a_doubtful_list_of_columns_is_asked_for_again(thread, reply, problem):
    heard = guided(thread, f"yes|prediction|some|by hand|{reply}", target="churned")
    assert problem in heard.text
    assert "ignore(age) " in thread.say("age").outcome.daw


def test_columns_can_be_ticked(thread):
    options = guided(thread, "groups|some|by hand")[-1].options
    assert "at least one" in thread.press("Leave out").text
    assert "ignore(plan) " in thread.press("Leave out", selected=(options.index("plan"),)).outcome.daw


@pytest.mark.parametrize("replies", ["", "groups", "no|no|yes", "groups|some|by hand"])
def test_a_new_question_leaves_the_path(thread, replies):
    guided(thread, replies)
    assert thread.say("what is the average age?").outcome.value == pytest.approx(customers_frame().age.mean())


def test_after_a_no_the_plan_can_still_be_edited(with_table):
    with_table.say("What drives churn?")
    with_table.say("no")
    edited = with_table.say("only for the Basic plan").outcome
    assert (edited.goal, edited.rows) == ("drivers", (customers_frame().plan == "Basic").sum())


def test_any_run_of_buttons_ends_in_a_plan_or_an_answer(thread):
    rng = random.Random(0)
    for _ in range(6):
        walk = Thread(thread.desk, thread.channel)
        heard = walk.say("guide me", customers_file(), target=rng.choice([None, "churned", "spend"]))
        while heard.outcome.status == "asks":
            ticked = tuple(rng.sample(range(len(heard[-1].options)), 3)) if heard[-1].options else ()
            heard = walk.press(rng.choice(heard.labels[:-1]), selected=ticked)
        assert heard.outcome.status in ("planned", "answered"), heard.text
