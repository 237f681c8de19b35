"""Catching up after a lost connection, against a platform that is only a list of messages."""

import threading

import pytest

from bot.dialogue.catching_up import CatchingUp
from bot.messages import Event, Unreachable
from tests.servers import wait_for
from tests.threads import file


class Platform:
    def __init__(self):
        self.stored, self.looks, self.connected, self.failures = [], 0, True, 0
        self.answering = threading.Event()
        self.answering.set()

    def missed(self, since, known):
        self.looks += 1
        self.answering.wait()
        if self.failures:
            self.failures -= 1
            raise Unreachable("away")
        yield [each for each in self.stored if each.sent >= since]

    def is_deleted(self, place, upload):
        return False


@pytest.fixture
def platform(thread, monkeypatch):
    for name in ("TICK_SECONDS", "RETRY_SECONDS"):
        monkeypatch.setattr(f"bot.dialogue.catching_up.{name}", 0.01)
    platform, asked = Platform(), threading.Semaphore(0)

    def is_connected():
        if not (connected := platform.connected):
            asked.release()
        return connected

    def reconnect():
        looks, platform.connected = platform.looks, False
        asked.acquire()
        platform.connected = True
        wait_for(lambda: platform.looks > looks)

    platform.reconnect = reconnect
    with CatchingUp(thread.desk, platform, "test", "W", is_connected):
        thread.say("", file("old.csv", "n\n1\n2\n"))
        wait_for(lambda: thread.heard)
        yield platform
        platform.answering.set()


def answer(thread):
    return wait_for(lambda: [each.outcome for each in thread.heard if each.reading])[0].value


def test_a_new_question_waits_for_the_file_that_was_missed(thread, platform):
    platform.stored.append(Event(thread.place, "missed", "A", attachments=(file("new.csv", "n\n10\n20\n"),)))
    platform.answering.clear()
    platform.reconnect()
    thread.say("sum(n)")
    platform.answering.set()
    assert answer(thread) == 30


def test_a_slow_history_does_not_hold_a_question_for_long(thread, platform, monkeypatch):
    monkeypatch.setattr("bot.dialogue.backlog.MOST_SECONDS", 0)
    platform.answering.clear()
    platform.reconnect()
    thread.say("sum(n)")
    assert answer(thread) == 3


def test_a_history_that_fails_is_asked_again(thread, platform):
    platform.stored.append(Event(thread.place, "missed", "A", "sum(n)"))
    platform.failures = 2
    platform.reconnect()
    assert answer(thread) == 3
