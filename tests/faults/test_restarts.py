"""`dawbot slack` as a process of its own, which is killed or told to stop."""

import json
import signal
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.samples import customers_frame
from tests.servers import dawbot, free_port, wait_for, workers_of
from tests.slack.loopback import LoopbackSlack

pytestmark = pytest.mark.faults
MODEL = "@dawbot label(churned) prediction(seconds: 3)"


@pytest.fixture
def table(tmp_path):
    customers_frame().to_csv(tmp_path / "customers.csv", index=False)
    return tmp_path / "customers.csv"


@pytest.fixture
def slack():
    with LoopbackSlack() as slack:
        yield slack


@pytest.fixture
def start(slack, tmp_path):
    def start(**settings):
        return dawbot("slack", home=tmp_path / "home", settings=slack.environment | settings).until_it_says("listening")

    return start


def answers(thread):
    """Each answer's small print names its run."""
    return [message for message in thread.messages if "Details" in message.buttons]


def test_after_a_kill_each_accepted_question_is_answered_once(slack, start, table):
    training, posting, unread = slack.thread(), slack.thread(), slack.thread()
    with start() as bot:
        workers = workers_of(bot)
        training.attach(table, MODEL)
        posting.attach(table, "@dawbot")
        posting.wait("400 rows")
        training.press("Run")
        training.wait("Working on it")

        def die_with_the_post_unanswered(method):
            if method == "files.completeUploadExternal":
                slack.after_call = lambda _: None
                bot.suspend()
                dying.append(True)

        dying, slack.after_call = [], die_with_the_post_unanswered
        held = slack.hold_downloads()
        unread.attach(table, "@dawbot mean(age)")
        posting.say("groupBy(plan) mean(age) barPlot")
        wait_for(lambda: dying)
        bot.kill()
        held.set()
        wait_for(
            lambda: all(not each.is_running() or each.status() == "zombie" for each in workers), "the workers to go"
        )
    assert not (answers(training) or answers(posting) or unread.messages)
    with start():
        for thread in (training, posting, unread):
            wait_for(lambda thread=thread: answers(thread))
            thread.say("count()")
            thread.wait("400")
    assert [len(answers(thread)) for thread in (training, posting, unread)] == [2, 2, 2]
    assert sum(bool(message.files) for message in posting.messages) == 1
    assert sum("I read" in message.text for message in unread.messages) == 1
    assert not list((table.parent / "home/scratch").iterdir())


def test_sigterm_lets_the_job_in_hand_finish_and_health_is_reported_meanwhile(slack, start, table):
    thread, port = slack.thread(), free_port()
    with start(DAWBOT_HEALTH_PORT=str(port)) as bot:
        health = json.load(build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health"))
        assert health["checks"] == {"slack": True, "database": True, "disk": True}
        thread.attach(table, MODEL)
        thread.press("Run")
        thread.wait("Working on it")
        bot.send_signal(signal.SIGTERM)
        assert bot.wait(60) == 0
    assert len(answers(thread)) == 1
    logged = [json.loads(line) for line in (table.parent / "home/dawbot.log").read_text().splitlines()]
    assert [entry["status"] for entry in logged if entry["message"] == "A job ended"] == ["answered"]
