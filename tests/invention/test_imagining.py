import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from engine.analyses.synthesis.invention.imagining import interview
from engine.core.errors import UserError
from engine.core.settings import Settings
from tests.language_model import chat
from tests.samples import answer, attempt, said

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def rows(start, stop):
    return "\n".join(json.dumps({"item": f"pump {n}", "price": n + 0.5, "stock": n}) for n in range(start, stop))


def test_rows_come_in_batches_are_marked_as_invented_and_replay_without_the_service(language_model):
    language_model.replies += [chat(rows(0, 25)), chat(f"Here you are:\n```json\n{rows(25, 40)}\n```")]
    finished = attempt('imagine("bicycle parts", "cheaper", rows: 30)')
    found = finished.work.answer
    assert found.listings[0].frame.price.tolist() == [n + 0.5 for n in range(30)]
    assert "invented" in said(found)
    assert "cheaper" in language_model.asked[0]
    assert "Write 5 new rows" in language_model.asked[1]
    assert answer(str(finished.sentence)).listings[0].frame.equals(found.listings[0].frame)
    assert len(language_model.asked) == 2


def test_malformed_repeated_and_cut_off_rows_are_dropped(language_model):
    broken = '\n{"item": "x", "price": "lots", "stock": 1}\n{"item": oops}\n{"other": 1}\n'
    language_model.replies += [chat(rows(0, 6) + broken + rows(5, 7)[:-9], "length"), chat(rows(6, 10))]
    found = answer('imagine("bicycle parts", rows: 10)')
    assert found.listings[0].frame.stock.tolist() == list(range(10))
    assert "3 malformed rows and 1 repeated row" in said(found)


def test_a_rate_limit_is_waited_out_and_a_lasting_one_keeps_the_rows_so_far(language_model):
    language_model.replies += [(429, "{}"), chat(rows(0, 25)), (429, "{}")]
    found = answer('imagine("bicycle parts", rows: 40)')
    assert len(found.listings[0].frame) == 25
    assert "over its limit" in said(found)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [(chat("I would rather not."), "no rows"), ((401, "{}"), "DAWBOT_LLM_KEY"), ((200, "<html>"), "other than a chat")],
)
def test_a_useless_service_gets_a_clear_message(language_model, reply, reason):
    language_model.replies.append(reply)
    with pytest.raises(UserError, match=reason):
        answer('imagine("bicycle parts")')


def test_without_a_model_the_way_forward_is_named(monkeypatch):
    monkeypatch.delenv("DAWBOT_LLM_URL", raising=False)
    with pytest.raises(UserError, match="List the columns instead"):
        answer('imagine("bicycle parts")')


@pytest.mark.deep
def test_a_real_small_model_is_spoken_to(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        MODEL,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    for name, value in {"URL": f"http://127.0.0.1:{port}/v1", "MODEL": MODEL, "SECONDS": "200"}.items():
        monkeypatch.setenv(f"DAWBOT_LLM_{name}", value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr("engine.analyses.synthesis.invention.imagining.TOKENS", 120)
    with (tmp_path / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            while socket.socket().connect_ex(("127.0.0.1", port)):
                assert server.poll() is None, (tmp_path / "log").read_text()
                time.sleep(0.5)
            said = interview(Settings(), ('fruit, like {"fruit": "apple", "colour": "red", "price": 2}',), 2)
        finally:
            server.kill()
    assert not said.trouble
    assert said.replies[0]
    print(said.replies)
