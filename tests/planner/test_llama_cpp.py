"""The protocol, against a real llama.cpp server. Its model is far too small to plan, so no test relies on a reading."""

import os
import subprocess
import time

import httpx
import pytest

from engine.core import llm
from engine.core.settings import Settings
from nlu.parsers.hosted import planner
from tests.samples import customers_frame
from tests.servers import free_port

pytestmark = pytest.mark.llama
KEY, EASY = "a-key-for-this-test", "what is the average spend?"
STARTING_SECONDS = 60


@pytest.fixture(scope="module")
def address(no_proxy_or_tokens):
    port = free_port()
    command = ["llama-server", "--model", os.environ["TEST_GGUF"], "--port", str(port), "--api-key", KEY]
    command += ["--host", "127.0.0.1", "--ctx-size", "2048", "--parallel", "1", "--threads", "1", "--log-disable"]
    with subprocess.Popen(command) as server:
        try:
            deadline = time.monotonic() + STARTING_SECONDS
            while not _is_ready(port):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_ready(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/health").is_success
    except httpx.TransportError:
        return False


@pytest.fixture
def settings(tmp_path, address):
    return Settings(
        home=tmp_path, llm_url=address, llm_model="smol", llm_key=KEY, llm_translate=True, llm_translate_seconds=120
    )


def ask(settings, request, *then, tokens):
    return llm.complete(settings, "Be brief.", request, then=then, tokens=tokens, temperature=0, seconds=120, retries=0)


def test_it_follows_an_exchange_of_several_turns(settings):
    reply = ask(settings, "What is the capital of Italy?", "Rome.", "What is the capital of France?", tokens=30)
    assert ("Paris" in reply.text, reply.cut_short) == (True, False)


def test_a_reply_that_is_cut_short_is_known_to_be(settings):
    assert ask(settings, "Tell me a long story.", tokens=3).cut_short


def test_a_wrong_key_is_named(settings):
    with pytest.raises(llm.Unavailable, match="refused my key"):
        ask(settings.model_copy(update={"llm_key": None}), "Hello", tokens=3)


def test_a_context_too_short_for_the_prompt_is_named_and_the_question_is_still_answered(with_table):
    heard = with_table.say(EASY)
    assert "too short a context" in heard.text
    assert heard.outcome.value == pytest.approx(customers_frame().spend.mean())


def test_a_question_makes_the_round_trip_under_a_short_prompt(with_table, monkeypatch):
    monkeypatch.setattr(planner, "instructions", lambda: "Reply with one word.")
    monkeypatch.setattr(planner, "REPLY_TOKENS", 12)
    replies, complete = [], llm.complete

    def noted(*given, **named):
        replies.append(complete(*given, **named))
        return replies[-1]

    monkeypatch.setattr(llm, "complete", noted)
    heard = with_table.say(EASY)
    assert replies[0].text
    assert heard.outcome.parser == "built-in" or heard.outcome.status == "asks"
