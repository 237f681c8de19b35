import pytest

from bot.dialogue.desk import Desk
from engine.settings import Settings
from tests.threads import Recorder, Thread, customers_file


@pytest.fixture
def settings(tmp_path):
    return Settings(home=tmp_path)


@pytest.fixture
def thread(settings):
    channel = Recorder()
    with Desk(settings, channel, in_process=True) as desk:
        yield Thread(desk, channel)


@pytest.fixture
def with_table(thread):
    thread.say("", customers_file())
    return thread
