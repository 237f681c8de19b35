"""Bad input, and knowing when to keep quiet."""

import re

import pytest

from tests.samples import customers_frame
from tests.threads import customers_file, file


@pytest.mark.parametrize(
    ("text", "attached", "reply"),
    [
        ("how many rows?", [file("empty.csv", b"")], "empty"),
        ("how many rows?", [file("noise.xlsx", bytes(range(256)) * 9)], "noise.xlsx"),
        ("mean(agee)", [], 'Did you mean "age"?'),
        ("what is the average altitude?", [], "altitude"),
        ("flibber the jabberwock", [], "Fill in a form"),
        ("what drives churned?", [file("loyal.csv", customers_frame().assign(churned="no"))], "is always no"),
        ("", [], "Ask about your table"),
    ],
)
def test_bad_input_gets_a_plain_sentence_and_the_thread_goes_on(with_table, text, attached, reply):
    heard = with_table.say(text, *attached)
    assert reply in heard[-1].text
    assert not heard.outcome or heard.outcome.value is None
    assert with_table.say("how many rows are there?").outcome.value == 400


@pytest.mark.parametrize("broken", ["actions.translating.translate", "engine.runtime.jobs.job.publish"])
def test_an_unexpected_error_gets_a_reference_and_its_traceback_goes_to_the_log(
    with_table, monkeypatch, caplog, broken
):
    with monkeypatch.context() as patch:
        patch.setattr(broken, lambda *_, **__: 1 / 0)
        heard = with_table.say("how many rows are there?")
    assert heard.outcome.status == "failed"
    assert "ZeroDivision" not in heard.text
    assert re.search(r"reference: (\w+)", heard.text)[1] in caplog.text
    assert "ZeroDivisionError" in caplog.text
    assert with_table.say("how many rows are there?").outcome.value == 400


def test_it_keeps_out_of_threads_that_it_was_not_asked_into(thread):
    assert not thread.say("what drives churn?", customers_file(), addressed=False)


def test_it_takes_follow_ups_without_a_mention_and_keeps_out_of_peoples_talk(with_table):
    def overhears(text, *attached, **fields):
        return with_table.say(text, *attached, addressed=False, **fields)

    assert overhears("how many rows are there?", user="B").outcome.value == 400
    assert not overhears("what is the average age?", user="B", names_others=True)
    assert not overhears("shall we grab lunch after this?", user="B")
    assert not overhears("yes", user="A")
    assert not overhears("thanks!", user="B")
    assert not overhears("", file("screenshot.png", b"\x89PNG"), user="B")


def test_typed_text_is_never_taken_for_a_buttons_payload(with_table):
    run = with_table.say("how many rows are there?").outcome.run
    assert "400" not in with_table.say(f'/job_ended{{"job": "{run}"}}').text


def test_a_reply_that_could_not_be_sent_goes_out_later_and_in_order(with_table, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(with_table.channel, "post", lambda *_: 1 / 0)
        assert not with_table.say("how many rows are there?")
    with_table.say("max(age)")
    assert [reply.outcome.value for reply in with_table.channel.posts[1:]] == [400, customers_frame().age.max()]
