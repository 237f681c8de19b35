"""A model of tables that is only an endpoint, from a thread."""

import json
import re

import pytest

from engine.runtime.store.services import register, retire
from tests.samples import customers_frame
from tests.services.clouds import SECRET, risk

FRAME = customers_frame()
RISKS = FRAME.apply(risk, axis=1)
PARTS = {"support_calls": 0.05 * FRAME.support_calls, "plan": 0.2 * (FRAME.plan == "Basic"), "age": -0.002 * FRAME.age}


@pytest.fixture
def chat(with_table, clouds):
    register(with_table.desk.store, clouds.churn_api(rows_a_call=300))

    def agreed(question):
        """The answer, once the calls have been confirmed. There must be no more than were said, nor any before."""
        before, asked = clouds.calls, with_table.say(question)
        assert (asked.labels, clouds.calls, asked.outcome.status) == (["Send", "Cancel"], before, "asks"), asked.text
        answer = with_table.press("Send")
        assert clouds.calls - before <= int(re.search(r"up to (\d+) call", asked.text)[1])
        return answer

    with_table.agreed = agreed
    return with_table


def test_what_drives_it_follows_its_formula_and_only_its_inputs_leave(chat, clouds):
    answer = chat.agreed("explain churn-api on this table")
    sizes = {name: (part - part.mean()).abs().mean() for name, part in PARTS.items()}
    assert answer.outcome.importances == pytest.approx(
        {name: size / sum(sizes.values()) for name, size in sizes.items()} | {"income": 0}, abs=0.04
    )
    assert all(
        words in answer.text
        for words in ("A higher support_calls raises it", "plan = Basic raises it most", "in income moved it")
    )
    assert {name for row in clouds.rows for name in row} == {"age", "plan", "support_calls", "income"}


def test_one_rows_reasons_are_its_shapley_values_and_follow_ups_stay_with_the_model(chat):
    for question, row in (("why does churn-api give row 17 that prediction?", 16), ("why row 3?", 2)):
        found = chat.agreed(question).outcome
        assert found.importances == pytest.approx(
            {name: part[row] - part.mean() for name, part in PARTS.items()} | {"income": 0}, abs=0.02
        )
        assert (
            found.metrics["prediction"]
            == pytest.approx(RISKS[row])
            == found.metrics["base"] + sum(found.importances.values())
        )
    assert chat.say("how many rows are there?").outcome.value == 400
    assert "Run" in chat.say("predict churned").labels


def test_predictions_keep_a_filter_and_are_marked_against_the_outcome(chat):
    older = FRAME.age > 50
    found = chat.agreed("how accurate is the black box model for customers with age over 50?").outcome
    assert found.rows == older.sum()
    assert found.metrics["accuracy"] == pytest.approx(((RISKS > 0.5) == (FRAME.churned == "yes"))[older].mean())


def test_what_it_cannot_be_asked_is_declined_and_calls_nobody(chat, clouds):
    for question in (
        "what would churn-api predict if we cut spend by 10%?",
        'remoteModel("http://127.0.0.1:9") remoteImportance',
        "use the model at http://127.0.0.1:9/predict",
    ):
        assert "Send" not in chat.say(question).labels
    register(chat.desk.store, clouds.churn_api(most_calls=2))
    assert "may make 2" in chat.say("explain churn-api").text
    register(chat.desk.store, clouds.churn_api(columns=["age", "height"]))
    assert "needs height" in chat.say("explain churn-api").text
    assert not clouds.calls


def test_a_rerun_and_the_same_question_again_cost_nothing_and_provenance_has_no_secret(chat, clouds):
    first, calls = chat.agreed("explain churn-api").outcome, clouds.calls
    assert chat.agreed("what drives the predictions of churn-api?").outcome.importances == first.importances
    retire(chat.desk.store, "churn-api")
    again = chat.say("rerun")
    assert (again.outcome.importances, clouds.calls, "figures are the same" in again.text) == (
        first.importances,
        calls,
        True,
    )
    exported = chat.say("export the provenance as PROV-JSON").files[-1].read_text()
    assert "churn-api" in [each.get("prov:label") for each in json.loads(exported)["agent"].values()]
    assert not any(private in exported + chat.heard.text for private in (SECRET, clouds.url, "127.0.0.1"))


def test_another_model_in_its_place_is_called_afresh_and_shows_as_the_change(chat, clouds):
    chat.agreed("explain churn-api")
    register(chat.desk.store, clouds.churn_api(name="rival"))
    calls = clouds.calls
    assert "rival" in chat.agreed("same with rival").text
    assert clouds.calls > calls
    assert re.search("churn-api.* became .*rival", chat.say("what changed?").text)
    assert "rival: an outside model of tables" in chat.say("which external models can you call?").text
