"""A platform that is away, a full disk, and a process that ends at an awkward moment."""

import threading
from pathlib import Path

import pytest
from sqlalchemy import event, select

from bot.channels.slack.app import Slack
from bot.dialogue import inbox, postman
from bot.dialogue.desk import Desk
from bot.dialogue.exchange import Exchange
from bot.messages import Attachment, Gone
from engine.core.settings import Settings
from engine.runtime.jobs import queue
from engine.runtime.jobs.runners import Lanes
from engine.runtime.store.models import Job, Message
from tests.faults.disks import no_room
from tests.samples import customers_frame
from tests.servers import wait_for
from tests.slack.loopback import LoopbackSlack
from tests.threads import Recorder, Thread, customers_file, file

pytestmark = pytest.mark.faults


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setattr(postman, "LONGEST_PAUSE", 0.0)
    monkeypatch.setattr("bot.dialogue.upkeep.PATIENCE_SECONDS", {True: 600, False: 600})
    monkeypatch.setattr("bot.dialogue.desk.TICK_SECONDS", 0.02)
    return Settings(home=tmp_path)


@pytest.fixture
def thread(settings):
    with Desk(settings, channel := Recorder(), in_process=True) as desk:
        thread = Thread(desk, channel)
        thread.say("", customers_file())
        yield thread


@pytest.fixture
def in_slack(settings, tmp_path, no_proxy_or_tokens):
    customers_frame().to_csv(table := tmp_path / "customers.csv", index=False)
    with LoopbackSlack() as slack:
        app = Slack(slack.settings)
        with Desk(settings, app.channel, in_process=True) as desk, app.listening(desk):
            yield slack, desk, table


def attempts(desk):
    with desk.store.reading() as session:
        return max(session.scalars(select(Message.attempts).filter_by(waiting=True)), default=0)


def test_an_outage_and_429s_delay_replies_and_lose_none(in_slack):
    slack, desk, table = in_slack
    thread, slack.down = slack.thread(), True
    thread.attach(table, "@dawbot count()")
    thread.say("groupBy(plan) count barPlot")
    wait_for(lambda: attempts(desk) > postman.MOST_FAILURES + 1)
    slack.rate_limited.update({"chat.postMessage": 1})
    slack.down = False
    thread.wait(file=".png")
    wait_for(lambda: desk.settle() and not attempts(desk))
    read, counted, *rest = thread.messages
    assert ("I read" in read.text, "400" in counted.text, [bool(each.files) for each in rest]) == (
        True,
        True,
        [False, True, False],
    )


@pytest.mark.parametrize("where", ["thread", "direct"])
def test_a_post_whose_answer_is_lost_is_not_repeated(in_slack, where):
    slack, desk, table = in_slack
    thread = getattr(slack, where)()
    slack.answers_lost.update({"chat.postMessage": 3, "files.completeUploadExternal": 1})
    thread.attach(table, "@dawbot groupBy(plan) count barPlot")
    thread.wait(button="Details")
    wait_for(lambda: not attempts(desk))
    assert [bool(each.files) for each in thread.messages] == [False, False, True, False]
    assert not slack.answers_lost.total()


def test_an_upload_that_cannot_get_through_does_not_hold_up_the_thread(in_slack, monkeypatch):
    slack, _, table = in_slack
    monkeypatch.setattr("bot.channels.slack.channel.SECONDS_FOR_SHARING", 0)
    thread, slack.uploads_blocked = slack.thread(), True
    thread.attach(table, "@dawbot groupBy(plan) count barPlot")
    thread.wait("The upload did not get through")
    thread.say("count()")
    thread.wait("400 rows.")
    assert sum("Details" in each.buttons for each in thread.messages) == 2


def test_a_lost_answer_in_a_direct_messages_thread_is_looked_for_there_after_a_restart(settings, no_proxy_or_tokens):
    with LoopbackSlack() as slack:
        direct, app = slack.direct(), Slack(slack.settings)
        with slack.unheard():
            parent = direct.say("earlier")
        with Desk(settings, app.channel, in_process=True) as desk, app.listening(desk):
            slack.answers_lost["chat.postMessage"] = 1
            slack.after_call = lambda method: setattr(slack, "down", method == "chat.postMessage")
            direct.say("hello", thread_ts=parent["ts"])
            wait_for(lambda: attempts(desk) > 1)
            direct.say("thanks")
        slack.after_call, slack.down = len, False
        with Desk(settings, Slack(slack.settings).channel, in_process=True) as desk:
            desk.resume("slack")
            direct.wait("welcome")
        assert [each.raw.get("thread_ts") for each in direct.messages] == [parent["ts"], None]


def test_a_reply_that_is_refused_gives_way_to_an_apology_and_the_thread_goes_on(thread, monkeypatch):
    post = thread.channel.post
    monkeypatch.setattr(
        thread.channel, "post", lambda at, reply, *more: 1 / 0 if "400 rows." in reply.text else post(at, reply, *more)
    )
    thread.say("count()")
    thread.say("min(age)")
    wait_for(lambda: thread.heard.outcome and not attempts(thread.desk))
    assert ("reference" in thread.heard[-2].text, thread.heard.outcome.value) == (True, 18)


def test_replies_to_a_conversation_that_is_gone_are_not_tried_for_ever(thread, monkeypatch):
    def post(*_):
        raise Gone("channel_not_found")

    monkeypatch.setattr(thread.channel, "post", post)
    thread.say("count()")
    assert not attempts(thread.desk)


def test_a_full_disk_is_named_and_nothing_is_lost(thread, monkeypatch):
    def onto_a_full_disk(*_):
        Path("/dev/full").write_bytes(b"x" * 10_000)

    assert "disk where I keep files is full" in thread.say("", Attachment("more.csv", onto_a_full_disk)).text
    with monkeypatch.context() as patch:
        patch.setattr("engine.charts.render.render", onto_a_full_disk)
        assert "disk where I keep files is full" in thread.say("histogram(age)").text
    with monkeypatch.context() as patch:
        patch.setattr("engine.runtime.store.files.RESERVED_BYTES", 2**62)
        assert "disk where I keep files is full" in thread.say("count()").text
    assert thread.say("count()").outcome.value == 400


def test_a_full_database_is_named_too(thread):
    def no_more_pages(connection):
        connection.exec_driver_sql(f"PRAGMA max_page_count = {limit}")

    limit = 1
    event.listen(thread.desk.store.engine, "begin", no_more_pages)
    assert "disk where I keep files is full" in thread.say("count() " + " " * 100_000).text
    limit = 2**30
    assert thread.say("count()").outcome.value == 400


def test_a_file_that_is_deleted_while_the_database_is_full_is_forgotten_later(thread):
    thread.say("", file("more.csv", "a,b\n1,2\n"), id="more")
    with no_room(thread.desk.store):
        thread.desk.withdraw("test", "W", "more")
    wait_for(lambda: "I deleted my copy too" in thread.heard.text)


def restarted(settings, thread):
    with Desk(settings, thread.channel, in_process=True) as thread.desk:
        thread.desk.resume("test", "W")
        thread.desk.settle()


def test_a_turn_that_dies_before_its_commit_starts_one_job(thread, settings, monkeypatch):
    thread.say("kmeans(k: 2)")
    with monkeypatch.context() as patch:
        patch.setattr(Exchange, "deliver", lambda _: 1 / 0)
        assert not thread.press("Run")
    for _ in range(2):
        restarted(settings, thread)
    assert [reply.outcome.status for reply in thread.heard if reply.outcome] == ["planned", "answered"]


def test_a_message_that_keeps_bringing_the_bot_down_is_set_aside(thread, settings, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Exchange, "deliver", lambda _: 1 / 0)
        thread.say("", file("poison.csv", "a\n1\n"))
        for _ in range(inbox.MOST_RESTARTS):
            restarted(settings, thread)
    restarted(settings, thread)
    assert "send it once more" in thread.heard[-1].text


def test_a_second_process_waits_for_the_first_and_leaves_other_workspaces_alone(thread, settings, monkeypatch):
    assert thread.desk.resume("test", "W")
    with monkeypatch.context() as patch:
        patch.setattr(thread.channel, "post", lambda *_: 1 / 0)
        thread.say("count()")
        stop = threading.Event()
        stop.set()
        with Desk(settings, other := Recorder(), in_process=True) as second:
            assert not second.resume("test", "W", stop)
            assert second.resume("test", "elsewhere", stop)
            second.settle()
    assert not other.posts


def test_people_take_turns_and_each_thread_keeps_its_order(thread, monkeypatch):
    threads = [Thread(thread.desk, thread.channel) for _ in range(4)]
    for each in threads:
        each.say("", customers_file())
    monkeypatch.setattr(Lanes, "wake", lambda *_: None)
    store, pool = thread.desk.store, thread.desk.jobs.pool
    asked = [(0, "busy"), (0, "busy"), (1, "busy"), (1, "busy"), (2, "second"), (3, "third")]
    for number, (place, user) in enumerate(asked):
        threads[place].say(f"filter(age > {number}) count", user=user, wait=False)
        wait_for(lambda number=number: len(thread.desk.jobs.running()) > number)
    assert [store.get(Job, key).user for key in queue.places(store, pool)][:3] == ["busy", "second", "third"]
    order = []
    while job := queue.claim(store, pool, quick=True):
        order.append(int(job.asked[13]))
        queue.change_job(store, job.id, status="cancelled")
    assert order == [0, 4, 5, 1, 2, 3]
