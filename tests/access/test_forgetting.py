"""What is forgotten is nowhere in the home folder, the database's own pages included."""

from datetime import timedelta

import pytest
from sqlalchemy import update

from bot.dialogue.desk import Desk
from engine.runtime.jobs.runners import Lanes
from engine.runtime.store.models import Conversation, now
from tests.samples import customers_frame
from tests.servers import wait_for
from tests.threads import Thread, customers_file, file

SECRET = "Zanzibarian"


def secret_file(name="secret.csv"):
    return file(name, customers_frame().assign(plan=lambda frame: frame.plan.replace("Basic", SECRET)))


def holders(home):
    return [path.name for path in home.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def stored(home):
    return [path for path in home.glob("conversations/**/*") if path.is_file()]


def test_forgetting_asks_first_and_takes_all_that_was_derived(thread, settings):
    thread.say("average spend by plan", secret_file())
    for daw in ("label(churned) logisticRegression", "dropColumns(income)", "synthesize(rows: 50)"):
        thread.say(daw)
        thread.press("Run")
    thread.say(f'filter(plan = "{SECRET}") count')
    thread.say("script()")
    old_button = thread.button("")
    asked = thread.say("please forget secret.csv")
    assert asked.labels == ["Delete", "Cancel"]
    assert not any(each.primary for each in asked[-1].buttons)
    assert holders(settings.home)
    done = thread.press("Delete")
    assert all(
        words in done.text
        for words in ("secret.csv", "1 changed version", "1 model", "5 stored answers", "still in this chat")
    )
    assert (holders(settings.home), stored(settings.home)) == ([], [])
    assert "out of date" in thread.send(button=old_button).text
    assert "need a table" in thread.say("how many rows are there?").text


@pytest.mark.parametrize("reply", ["no", "cancel", "how many rows are there?", "change"])
def test_nothing_is_deleted_without_a_yes(with_table, reply):
    with_table.say("forget this file")
    with_table.say(reply)
    with_table.say("yes")
    assert with_table.say("count()").outcome.value == 400


def test_another_file_stays_but_goes_back_to_before_it_took_in_the_forgotten_one(with_table, settings):
    with_table.say("max(age)")
    with_table.say("", file("regions.csv", f"region,boss\nNorth,{SECRET}\nSouth,b\nEast,c\nWest,d\n"), id="second")
    with_table.say('useFile("customers.csv") joinFile("regions.csv")')
    with_table.press("Run")
    with_table.say("groupBy(boss) count")
    with_table.desk.withdraw("test", "W", "second")
    with_table.desk.settle()
    assert "I still have customers.csv" in with_table.heard[-1].notes[0]
    assert not holders(settings.home)
    assert "can't find" in with_table.say("groupBy(boss) count").text
    assert "79" in with_table.say("recap()").text
    assert with_table.say("count()").outcome.value == 400


def test_the_same_file_in_another_thread_is_untouched(thread):
    other = Thread(thread.desk, thread.channel)
    for each in (other, thread):
        each.say("", customers_file())
    thread.say("delete everything we uploaded")
    assert "I deleted" in thread.say("yes").text
    assert other.say("count()").outcome.value == 400


def test_a_job_on_the_file_is_stopped_with_it(thread, settings, monkeypatch):
    thread.say(f'filter(plan = "{SECRET}") kmeans(k: 2)', secret_file(), id="first")
    monkeypatch.setattr(Lanes, "wake", lambda *_: None)
    thread.press("Run", wait=False)
    wait_for(lambda: "Working on it" in thread.heard[-1].text)
    thread.desk.withdraw("test", "W", "first")
    assert thread.desk.settle(seconds=60)
    assert thread.channel.edits[-1][1].text == "Stopped."
    assert not holders(settings.home)


def test_a_file_that_could_not_be_read_is_not_kept(thread, settings):
    thread.say("", file("broken.xlsx", b"PK\x03\x04" + SECRET.encode()))
    assert not holders(settings.home)


@pytest.mark.parametrize(("days", "kept"), [(None, True), (31, True), (29, False)])
def test_retention_empties_threads_that_have_been_quiet(thread, settings, days, kept):
    thread.say("average spend by plan", secret_file())
    with thread.desk.store.transaction() as session:
        session.execute(update(Conversation).values(active_at=now() - timedelta(days=30)))
    with Desk(settings.model_copy(update={"retention_days": days}), thread.channel, in_process=True) as thread.desk:
        assert bool(holders(settings.home)) == kept
        assert ("400" if kept else "need a table") in thread.say("count()").text
