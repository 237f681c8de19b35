from dataclasses import replace

import pytest

from daw_corpus.tables import invented
from engine.daw.parser import parse
from engine.daw.work import Scene
from nlu.translator.translate import translate
from tests.samples import customers, other_files
from tests.translator.cases import cases


def scene():
    files = {"customers.csv": customers().schema, "more.csv": other_files()["more.csv"].schema}
    return Scene(customers().schema, "churned", files)


@pytest.mark.parametrize(("last", "question", "daw"), cases("model_questions.txt"))
def test_a_question_about_a_model_gives_its_sentence(last, question, daw):
    found = translate(question, scene(), last and parse(last))
    assert (str(found.readings[0]), found.sure) == (daw, True)


@pytest.mark.parametrize("columns", [3, 20, 900])
@pytest.mark.parametrize(
    ("question", "daw"),
    [
        ("predict outcome", "prediction"),
        ("how well can outcome be predicted?", "prediction"),
        ("what drives outcome?", "prediction featureImportance"),
        ("why is row 12 predicted this way?", "forRow(12) explainRow"),
    ],
)
@pytest.mark.parametrize("outcome", ["flag outcome", "num outcome", "cat outcome | val a, b, c"])
def test_the_plainest_questions_are_sure_on_a_table_of_any_width(columns, outcome, question, daw):
    table = invented("row", [*(f"num v{number}" for number in range(columns)), outcome])
    found = translate(question, Scene(table.schema, "outcome"))
    assert (str(found.readings[0]), found.sure) == (f"label(outcome) {daw}", True)


@pytest.mark.parametrize(
    ("question", "reason"),
    [("why is that one flagged?", "which row"), ("what if row 3 had a higher income", "by how much")],
)
def test_a_question_that_leaves_too_much_open_is_asked_back(question, reason):
    assert reason in translate(question, scene()).problem


@pytest.mark.parametrize("question", ["how accurate is it for smokers", "what if row 3 had a dog"])
def test_rows_or_changes_that_the_table_lacks_are_never_dropped_silently(question):
    assert not translate(question, scene()).sure


def test_an_update_is_about_the_model_s_own_file():
    found = translate("update the model with this file", replace(scene(), schema=scene().files["more.csv"]))
    assert (found.file, str(found.readings[0])) == (
        "customers.csv",
        'label(churned) onlineModel(updates: ["more.csv"])',
    )


def test_a_named_file_is_the_one_scored():
    found = translate("score more.csv", scene())
    assert (found.sure, found.readings[0].steps[-1].name) == (True, "predictions")
    assert found.file == "more.csv" or 'forFile("more.csv")' in str(found.readings[0])
