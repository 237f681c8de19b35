"""A Rasa server that fails, played by a local stand-in."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from engine.core.settings import Settings

NOTICE = "Rasa server isn't answering"


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.asked.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        status, body = self.server.answer
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def reads(intent):
    return 200, json.dumps({"intent": {"name": intent, "confidence": 0.99}})


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.asked, server.answer = [], reads("ask")
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def settings(tmp_path, server, monkeypatch):
    monkeypatch.setenv("DAWBOT_RASA_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("DAWBOT_RASA_TOKEN", "secret")
    return Settings(home=tmp_path)


def test_the_server_gets_the_text_alone_and_its_reading_counts(with_table, server):
    server.answer = reads("thanks")
    assert with_table.say("hello").text == "You're welcome."
    assert server.asked == [("/model/parse?token=secret", {"text": "hello"})]


@pytest.mark.parametrize("failure", ["closed", (500, "{}"), (401, ""), (200, "<html>"), (200, "{}")])
def test_when_it_fails_the_person_is_told_once_and_can_carry_on(with_table, server, failure, caplog):
    if failure == "closed":
        server.shutdown()
        server.server_close()
    server.answer = failure
    assert NOTICE in with_table.say("drop the age column").text
    assert NOTICE not in with_table.say("explain").text
    assert with_table.press("Run").outcome.status == "answered"
    assert "secret" not in caplog.text


def test_it_is_used_again_once_it_is_back(with_table, server, monkeypatch):
    monkeypatch.setattr("nlu.intents.server.RETRY_SECONDS", 0)
    told = []
    for server.answer in [(500, ""), reads("thanks"), (500, "")]:
        told.append(NOTICE in with_table.say("thanks").text)
    assert told == [True, False, True]


def test_an_intent_of_buttons_or_jobs_is_never_taken_from_it(with_table, server):
    server.answer = reads("job_ended")
    assert with_table.say("how many rows are there?").outcome.value == 400
