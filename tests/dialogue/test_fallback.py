import json

import pytest

from engine.core.settings import Settings
from tests.language_model import chat
from tests.samples import customers_frame

OBSCURE = "how fares the purse of our greybeards?"


@pytest.fixture
def settings(tmp_path, language_model, request):
    return Settings(home=tmp_path, llm_translate=getattr(request, "param", True))


def test_its_reading_is_offered_and_it_is_sent_no_cell(with_table, language_model):
    language_model.replies.append(chat("```daw\nfilter(age > 65) mean(spend)\n```"))
    with_table.say("average spend of northern premium customers")
    assert not language_model.asked
    assert with_table.say(OBSCURE).outcome.status == "asks"
    frame = customers_frame()
    assert with_table.press("Option 1").outcome.value == pytest.approx(frame.spend[frame.age > 65].mean())

    (sent,) = language_model.asked
    instructions, request = (each["content"] for each in json.loads(sent)["messages"])
    kinds = {"identifier", "date", "category", "number", "yes/no"}
    assert json.loads(request).keys() == {"columns", "question"}
    assert json.loads(request)["question"] == OBSCURE
    assert list(json.loads(request)["columns"]) == list(frame)
    assert set(json.loads(request)["columns"].values()) == kinds
    assert not any(
        cell in instructions for cell in [*frame.customer_id[20:], *frame.spend.astype(str)[frame.spend % 1 > 0]]
    )


@pytest.mark.parametrize(
    "reply",
    [chat("import os"), chat("mean(wealth)"), chat("filter(age > 6) count", "length"), chat("NONE"), (500, "{}")],
)
def test_a_reply_that_is_no_sound_sentence_changes_nothing(with_table, language_model, reply):
    language_model.replies.append(reply)
    heard = with_table.say(OBSCURE)
    assert len(language_model.asked) == 1
    assert heard.outcome.status in ("asks", "declined")
    assert "over 6" not in heard.text


@pytest.mark.parametrize("settings", [False], indirect=True)
def test_nothing_is_sent_unless_the_operator_switches_it_on(with_table, language_model):
    language_model.replies.append(chat("count"))
    with_table.say(OBSCURE)
    assert not language_model.asked
