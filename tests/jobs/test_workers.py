"""Jobs in real worker processes."""

import multiprocessing
import os
import time

import pytest
from pebble import ProcessExpired

from bot.dialogue.desk import Desk
from engine.jobs.runners import Workers
from engine.jobs.supervisor import Supervisor
from engine.settings import Settings
from engine.store.database import open_store
from tests.samples import customers_frame
from tests.threads import Recorder, Thread, customers_file, file


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_worker_that_dies_or_overruns_is_replaced(tmp_path):
    workers = Workers(Settings(home=open_store(tmp_path).home, job_seconds=2))
    try:
        with pytest.raises(ProcessExpired):
            workers.submit(os._exit, 1, quick=True).result()
        with pytest.raises(TimeoutError):
            workers.submit(time.sleep, 600, quick=False).result()
        assert workers.submit(os.getpid, quick=True).result() in [
            each.pid for each in multiprocessing.active_children()
        ]
    finally:
        workers.close()


def test_a_quick_question_passes_a_waiting_model_which_can_be_stopped(tmp_path):
    channel = Recorder()
    with Desk(Settings(home=tmp_path), channel) as desk:
        thread = Thread(desk, channel)
        thread.say("What drives churn?", customers_file())
        blocker = desk._runner.submit(time.sleep, 600, quick=False)
        thread.press("Run", wait=False)
        thread.say("how many rows are there?", wait=False)
        wait_for(lambda: channel.posts[-1].outcome and channel.posts[-1].outcome.value == 400)
        thread.press("Stop")
        assert channel.edits[-1][1].text == "Stopped."
        blocker.cancel()
        thread.say("What drives churn?")
        assert thread.press("Run").files


def test_a_job_that_a_restart_interrupted_is_finished_once(tmp_path, monkeypatch):
    channel, settings = Recorder(), Settings(home=tmp_path)
    with Desk(settings, channel, in_process=True) as desk, monkeypatch.context() as patch:
        patch.setattr(Supervisor, "start", lambda *_: None)
        Thread(desk, channel).say("how many rows are there?", file("few.csv", customers_frame(25)))
    for _ in range(2):
        with Desk(settings, channel, in_process=True) as desk:
            desk.resume("test")
            desk.settle()
    assert [reply.outcome.value for reply in channel.posts if reply.outcome] == [25]
