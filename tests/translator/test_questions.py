import pytest

from engine.daw.parser import parse
from engine.daw.work import Scene
from nlu.translator.translate import Translation, translate
from tests.samples import answer, customers, other_files
from tests.translator.cases import cases


def asked(question, last=None, label=None, sheets=()):
    files = {"customers.csv": customers().schema} | {name: table.schema for name, table in other_files().items()}
    return translate(question, Scene(customers().schema, label, files), last and parse(last), sheets)


@pytest.mark.parametrize(("last", "question", "daw"), cases("questions.txt"))
def test_a_question_gives_its_sentence(last, question, daw):
    found = asked(question, last)
    assert (str(found.readings[0]), found.sure) == (daw, True)


@pytest.mark.parametrize(("last", "question", "daw"), cases("hard_questions.txt"))
def test_a_hard_question_is_never_answered_wrongly(last, question, daw):
    found = asked(question, last)
    assert not found.sure or str(found.readings[0]) == daw


def test_the_figure_is_the_one_that_pandas_gives():
    frame = customers().frame
    expected = frame[(frame.age > 50) & (frame.plan != "Basic")].spend.mean()
    found = asked("average spend of customers over 50 who are not on Basic")
    assert answer(str(found.readings[0])).value == pytest.approx(expected)


def test_a_word_that_fits_two_columns_offers_both():
    found = asked("average pay")
    assert not found.sure
    assert {"mean(income)", "mean(spend)"} <= set(map(str, found.readings))


def test_the_known_target_serves_when_the_question_names_none():
    assert str(asked("which features matter most", label="spend").readings[0]) == "label(spend) featureImportance"
    assert str(asked("what drives churn", label="spend").readings[0]).startswith("label(churned) prediction")


def test_without_a_target_the_likeliest_are_offered():
    found = asked("build a model")
    assert not found.sure
    assert str(found.readings[0]) == "label(churned) prediction"
    assert len(found.readings) > 1


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("average shoe size by region", 'column called "shoe size"'),
        ("how many customers are in region Atlantis", "Atlantis"),
        ("log scale", "nothing to change"),
        ("how many signed up before 03/04/2022", "either of two days"),
    ],
)
def test_what_cannot_be_answered_gets_its_reason(question, reason):
    found = asked(question)
    assert reason in found.problem
    assert not found.readings


@pytest.mark.parametrize(
    "question",
    [
        "how many left-handed customers churned",
        "average spend for smokers",
        "how many vegans",
        "total spend for tourists",
        "average income in the North and Narnia",
        "how many customers have a dog and are over 40",
        "mean spend where loyalty points are above 300",
    ],
)
def test_a_condition_that_the_table_cannot_meet_is_never_dropped_silently(question):
    assert not asked(question).sure


@pytest.mark.parametrize(
    "message", ["", "   ", "thanks!", "anyone for lunch?", "Sam, can you call me later", "x " * 500]
)
def test_idle_talk_is_no_question(message):
    assert asked(message) == Translation()


def test_another_file_is_read_by_its_own_columns():
    found = asked("total offices in regions.csv")
    assert (found.file, str(found.readings[0])) == ("regions.csv", "sum(offices)")


def test_a_sheet_is_chosen_by_name_or_place():
    assert str(asked("use the returns sheet", sheets=["Orders", "Returns"]).readings[0]) == 'useSheet("Returns")'
    assert str(asked("use the second sheet", sheets=["Orders", "Returns"]).readings[0]) == "useSheet(2)"
