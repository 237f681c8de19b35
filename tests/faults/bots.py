"""A desk with real workers: its own, or those of `dawbot worker`."""

from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import psutil
import pytest

from bot.dialogue.desk import Desk
from engine.core.settings import Settings
from engine.runtime.store.models import Job
from tests.servers import busiest, dawbot, wait_for, workers_of
from tests.threads import Recorder, Thread, customers_file


@contextmanager
def running(home, settings):
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        for name, value in settings.items():
            patch.setenv(name, value)

        def hire(*arguments):
            return stack.enter_context(dawbot("worker", *arguments, home=home / "worker", settings=settings))

        machine = hire() if "DAWBOT_BROKER_URL" in settings else psutil.Process()
        channel = Recorder()
        with Desk(Settings(home=home / "bot", drain_seconds=0), channel) as desk:
            yield SimpleNamespace(desk=desk, thread=lambda: Thread(desk, channel), machine=machine, hire=hire)


def started(bot, daw, attached=None):
    thread = bot.thread()
    thread.say(daw, attached or customers_file())
    thread.press("Run", wait=False)
    thread.job = wait_for(bot.desk.jobs.running)[0].id
    return thread


def worker_in_mid_job(bot, thread, attempt=1):
    def job():
        return bot.desk.store.get(Job, thread.job)

    beats = wait_for(lambda: (now := job()).attempts == attempt and now.status == "running" and now).beats
    wait_for(lambda: job().beats > beats)
    return busiest(workers_of(bot.machine))


def endings(thread):
    assert thread.desk.settle(seconds=120)
    return [reply for reply in thread.heard if reply.outcome and reply.outcome.status != "planned"]
