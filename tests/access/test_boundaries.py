"""What one conversation has, no other can reach; and what is about people is not posted unasked."""

import json
import logging
import re
import stat
import warnings
from dataclasses import replace

import pandas as pd
import pytest

from bot.dialogue.desk import Desk
from bot.messages import Place
from engine.core.errors import UserError
from engine.core.logs import JsonLines, _log_warning
from engine.core.settings import Settings
from engine.runtime.store.datasets import StoredFiles, blank
from engine.runtime.store.models import Conversation
from tests.samples import customers_frame
from tests.threads import Recorder, Thread, customers_file, file

NAMES = ["Maria Garcia", "John Smith", "Anna Becker", "David Brown", "Laura Martin"]


@pytest.mark.parametrize("difference", ["platform", "workspace", "channel", "thread"])
def test_files_buttons_and_runs_stay_in_their_conversation(with_table, difference):
    run = with_table.say("count()").outcome.run
    with_table.say("kmeans(k: 2)")
    other = Thread(with_table.desk, with_table.channel)
    other.place = replace(with_table.place, **{difference: "other"})
    assert "need a table" in other.say("count()").text
    other.say("", file("own.csv", "a,b\n1,2\n3,4\n"))
    for forged in (with_table.button("Run"), run, "", "x' OR 1=1 --", "\0", f'/job_ended{{"job": "{run}"}}'):
        assert not other.send(button=forged).outcome
    for daw in ('useFile("customers.csv") count', 'appendFile("customers.csv")', "workings()", "postRows"):
        heard = other.say(daw)
        assert not re.search(r"\b400\b", heard.text)
        assert heard.outcome.status == ("answered" if daw == "workings()" else "declined")
    assert with_table.send(button=with_table.button("Run")).outcome.status == "answered"


def test_stored_replies_of_a_service_stay_in_their_conversation(thread):
    store = thread.desk.store
    ids = [store.add(Conversation(platform="test", workspace="W", channel=name, thread="")).id for name in "ab"]
    own, other = (StoredFiles(store, {}, blank(store, each, "A")) for each in ids)
    key = own.keep(b"reply")
    assert own.recall(key) == b"reply"
    with pytest.raises(UserError):
        other.recall(key)


@pytest.mark.parametrize(
    ("listed", "channel", "thread_id", "answered"),
    [("C1, C2", "C2", "T", True), ("C1", "C2", "T", False), ("C1", "D9", "", False), ("C1,dm", "D9", "", True)],
)
def test_an_allow_list_keeps_the_bot_and_its_store_out_of_other_channels(
    tmp_path, monkeypatch, listed, channel, thread_id, answered
):
    monkeypatch.setenv("DAWBOT_CHANNELS", listed)
    with Desk(Settings(home=tmp_path), recorder := Recorder(), in_process=True) as desk:
        thread = Thread(desk, recorder)
        thread.place = Place("slack", "W", channel, thread_id)
        assert ("400" if answered else "not switched on") in thread.say("count()", customers_file()).text
        assert any(tmp_path.glob("conversations/*")) == answered


@pytest.fixture
def in_channel(thread):
    shared = Thread(thread.desk, thread.channel, shared=True)
    shared.say("", file("staff.csv", customers_frame().assign(manager=NAMES * 80)))
    return shared


@pytest.mark.parametrize(
    "daw",
    [
        "showRows()",
        "row(3) showRows(spend)",
        "groupBy(manager) mean(income)",
        'filter(age > 70) export("csv")',
        "mode(manager)",
    ],
)
def test_rows_about_people_wait_for_a_yes(in_channel, daw):
    asked = in_channel.say(daw)
    assert (asked.labels, asked.files, asked[-1].grids) == (["Post it", "Cancel"], [], ())
    assert not any(name in asked.text for name in NAMES)
    assert in_channel.press("Post it").outcome.status == "answered"
    assert in_channel.say("showRows(manager)").outcome.status == "answered"


def test_an_answer_that_was_turned_down_is_not_quoted_later(in_channel):
    in_channel.say("count()")
    in_channel.say("mode(manager)")
    assert "Cancelled" in in_channel.say("no").text
    later = [in_channel.say(text).text for text in ("recap()", "workings()", "yes", "postRows")]
    assert not any(name in text for name in NAMES for text in later)


@pytest.mark.parametrize("daw", ["groupBy(plan) mean(income)", "pearson()", "distinct(manager)", "histogram(age)"])
def test_figures_about_groups_are_posted_at_once(in_channel, daw):
    assert in_channel.say(daw).outcome.status == "answered"


def test_rows_of_things_or_in_private_are_posted_at_once(in_channel, with_table):
    parts = pd.DataFrame({"part": [f"P{n}" for n in range(30)], "age": range(30), "weight": range(30, 60)})
    assert in_channel.say("showRows()", file("parts.csv", parts)).outcome.status == "answered"
    assert with_table.say("showRows()").outcome.status == "answered"


def test_the_log_has_no_cell_and_no_token(with_table, monkeypatch, caplog):
    def leak(*_):
        logging.getLogger("some_sdk").error("Bearer xoxb-Zanzibar")
        warnings.warn("unknown category Zanzibar", stacklevel=1)
        float("Zanzibar")

    monkeypatch.setattr(warnings, "showwarning", _log_warning)
    monkeypatch.setattr("engine.runtime.jobs.job.publish", leak)
    with_table.say("count()")
    lines = [JsonLines().format(record) for record in caplog.records]
    assert len(lines) == 3
    assert "Zanzibar" not in "".join(lines)
    error = json.loads(lines[-1])["error"]
    assert (error["type"], error["stack"][-1].endswith("leak")) == ("ValueError", True)


def test_no_other_account_can_read_any_stored_file(with_table, settings):
    with_table.say("histogram(age)")
    files = [path for path in settings.home.rglob("*") if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [*files, *settings.home.iterdir()]} == {0}
