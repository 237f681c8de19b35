"""What is particular to Discord: its commands, intents, permissions and limits."""

import io
import random
import re
import zipfile
from unittest.mock import Mock

import discord
import numpy as np
import pandas as pd
import pytest

from bot.channels.discord.layout import messages
from bot.channels.discord.text import escaped
from bot.messages import Button, Delivery, Place, Reply, Unreachable
from engine.core.report import Grid, SavedFile
from tests.discord.simulated import MIB, SimulatedDiscord, running_bot
from tests.samples import customers_frame
from tests.servers import wait_for

pytestmark = pytest.mark.discord
CSV = ("customers.csv", customers_frame().to_csv(index=False).encode())
BUTTONS = (Button(id="run", label="Run", primary=True), Button(id="cancel", label="Cancel"))


@pytest.fixture
def chat(tmp_path, request):
    with SimulatedDiscord(reads_content=getattr(request, "param", True)) as chat:
        with running_bot(chat, tmp_path, in_process=True) as chat.desk:
            yield chat
            chat.desk.settle()
        assert not chat.refused


@pytest.fixture
def post(chat):
    """Posts a reply in a direct message, and returns the messages that it took."""
    direct = chat.direct()
    direct.say("hello")
    chat.desk.settle()

    def post(delivery=None, **fields):
        chat.client.channel.post(post.place, Reply(**fields), delivery or Delivery())
        return direct.messages[1:]

    post.place, post.direct = Place("discord", "", str(direct.where.id), ""), direct
    return post


def test_a_mention_opens_one_thread_named_after_the_question(chat):
    thread = chat.thread()
    thread.say("@dawbot how many rows are there?", attachments=[CSV])
    thread.wait("400 rows.")
    assert [each.name for each in thread.channel.threads] == ["how many rows are there?"]


def test_ask_takes_a_file_opens_a_thread_and_works_inside_it(chat):
    thread = chat.thread()
    shown = chat.do(chat.person.slash, thread.channel, "ask", question="how many rows are there?", file=CSV).response
    assert "customers.csv" in shown.content
    thread.wait("400 rows.")
    chat.do(chat.person.slash, thread.where, "ask", question="mean(age)")
    thread.wait("average age")
    assert len(thread.channel.threads) == 1


@pytest.mark.parametrize("chat", [False], indirect=True)
def test_without_the_content_intent_it_says_so_once_and_works_by_mention(chat):
    thread = chat.thread()
    thread.say("@dawbot count()", attachments=[CSV])
    thread.wait(button="Details")
    for _ in range(2):
        thread.say("sum(age)")
    thread.say("@dawbot mean(age)")
    thread.wait("average age")
    assert sum("mention me" in each.text for each in thread.messages) == 1
    assert sum("Details" in each.buttons for each in thread.messages) == 2


def test_without_leave_to_open_threads_it_says_what_it_needs(chat):
    thread = chat.thread(overwrites={chat.guild.default_role: discord.PermissionOverwrite(create_public_threads=False)})
    thread.say("@dawbot hello")
    thread.wait("Create Public Threads")


@pytest.mark.parametrize("lacking", ["view_channel", "send_messages_in_threads", "create_public_threads"])
def test_ask_says_privately_why_it_cannot_answer_in_a_channel(chat, lacking):
    allowed, denied = (discord.PermissionOverwrite(**{lacking: each}) for each in (True, False))
    thread = chat.thread(overwrites={chat.guild.default_role: denied, chat.person: allowed})
    told = chat.do(chat.person.slash, thread.channel, "ask", question="count()", file=CSV).response
    assert told.ephemeral and lacking.replace("_", " ") in told.content.lower()


def test_ask_says_so_in_a_server_that_the_bot_is_no_member_of(chat, monkeypatch):
    monkeypatch.setattr(chat.client, "get_guild", lambda _: None)
    told = chat.do(chat.person.slash, chat.thread().channel, "ask", question="count()").response
    assert told.ephemeral and "not a member" in told.content


def test_the_commands_are_offered_only_where_the_bot_is(chat):
    [registered] = [each.json for each in chat.env.http_requests if each.path.endswith("/commands")]
    assert {each["name"]: (each["integration_types"], each["contexts"]) for each in registered} == {
        "ask": ([0], [0, 1]),
        "Analyse this file": ([0], [0, 1]),
    }


def test_a_reply_is_about_the_file_that_it_replies_to_and_goes_with_it(chat):
    channel = chat.thread()
    shared = chat.do(chat.colleague.send, channel.channel, "fresh numbers", attachments=[CSV])
    channel.say("@dawbot count()", reply_to=shared)
    channel.wait("400")
    assert any(each.path.endswith("/typing") for each in chat.env.http_requests)
    chat.do(chat.colleague.delete, shared)
    channel.wait("deleted my copy")


def test_a_reply_turns_back_to_a_file_that_was_read_before(chat):
    thread = chat.thread()
    thread.say("@dawbot hello")
    thread.wait("Hello")
    first = thread.say("", attachments=[CSV])
    thread.say("", attachments=[("other.csv", b"a,b\n1,2\n3,4\n")])
    thread.wait("other.csv")
    thread.say("@dawbot count()", reply_to=first)
    assert "400" in thread.wait(button="Details").text and len(thread.replies) == 1


def test_a_thread_started_from_a_file_is_about_it(chat):
    thread = chat.thread()
    shared = thread.say("fresh numbers", attachments=[CSV])
    chat.do(
        chat.client.http.start_thread_with_message, thread.channel.id, shared.id, name="n", auto_archive_duration=60
    )
    thread.say("@dawbot count()")
    thread.wait("400")


@pytest.mark.parametrize("status", [413, 503])
def test_an_upload_that_cannot_get_through_does_not_hold_up_the_thread(chat, monkeypatch, status):
    monkeypatch.setattr("bot.dialogue.postman.LONGEST_PAUSE", 0)
    send = discord.PartialMessageable.send

    async def without_uploads(where, **message):
        if message["files"]:
            raise discord.HTTPException(Mock(status=status), "")
        return await send(where, **message)

    monkeypatch.setattr(discord.PartialMessageable, "send", without_uploads)
    direct = chat.direct()
    direct.say("groupBy(plan) count barPlot", attachments=[CSV])
    assert "upload did not get through" in direct.wait(button="Details").text


@pytest.fixture
def heard(chat):
    events = []
    chat.client.desk = type("Keeper", (), {"receive": staticmethod(events.append)})
    return events


@pytest.mark.parametrize("expired", [False, True])
def test_a_forwarded_message_brings_its_words_and_file(chat, heard, tmp_path, expired):
    original = chat.thread().say("count()", attachments=[CSV])
    reference = {"type": 1, "message_id": str(original.id), "channel_id": str(original.channel.id)}
    chat.do(chat.person.send_dm, reference=reference)
    event = wait_for(lambda: heard[1:])[0]
    [file] = event.attachments
    if expired:
        file = chat.client.channel.attachment(file.source | {"url": file.source["url"] + ".expired"})
    file.fetch(tmp_path / "copy")
    assert (event.text, file.name, (tmp_path / "copy").read_bytes()) == ("count()", *CSV)


@pytest.mark.parametrize(
    ("filename", "title", "name"),
    [("2024.csv", "売上2024", "売上2024.csv"), (".csv", "売上", "売上.csv"), ("t.csv", "été.csv", "été.csv")],
)
def test_a_file_keeps_a_name_that_is_not_ascii(chat, heard, filename, title, name):
    backend = chat.env.backend
    file = backend.cdn.store_attachment(backend.snowflake(), 1, filename, CSV[1], None)
    chat.do(chat.person.send_dm, attachments=[file | {"title": title}])
    assert [each.name for each in wait_for(lambda: heard)[0].attachments] == [name]


def test_a_reply_waits_out_an_outage(chat):
    direct = chat.direct()
    chat.do(chat.env.inject_error, "POST", "/channels/*/messages", status=503, times=2)
    direct.say("count()", attachments=[CSV])
    direct.wait(button="Details")
    assert len(direct.messages) == 2


def test_a_part_that_arrived_unnoticed_is_not_sent_again(chat, post):
    text = "\n".join(f"Line {n} " + "word " * 100 for n in range(10))
    first = post(delivery := Delivery("key"), text=text)
    assert len(first) > 2
    assert len(post(Delivery("key", delivery.parts[:-1], unsure=True), text=text)) == len(first)
    chat.do(chat.env.inject_error, "POST", "/channels/*/messages", status=429)
    with pytest.raises(Unreachable):
        post(text="later")


def test_names_from_a_table_stay_text(post):
    name = "@everyone <@1> <#2> **a** _b_ ||c|| `d` :x: [e](https://a.example) \\ ```"
    [shown] = post(
        text=f"# {name}",
        notes=(f"> {name}", "1. one", "- two"),
        footer=name,
        grids=(Grid(title=name, header=("```",), rows=(("```",),)),),
    )
    assert shown.text.split("\n")[:5] == [f"# {name}", f"> {name}", "1. one", "- two", name]
    assert shown.raw.content.count("```") == 2
    assert (shown.raw.mention_everyone, shown.raw.mentions) == (False, [])
    assert not re.search(r"[*_|`<\[@]|://", re.sub(r"\\.", "", escaped(name)).replace("//", ""))


def test_any_text_and_table_fit_with_nothing_lost():
    rng = random.Random(0)

    def words(most):
        return "".join(rng.choices(["a", "b c", "*", "😀", "漢", "\n", "_"], k=rng.randint(1, most)))

    for _ in range(60):
        columns, rows = rng.randint(1, 25), rng.randint(0, 30)
        grid = Grid(
            title=words(300),
            header=tuple(words(60) for _ in range(columns)),
            rows=tuple(tuple(words(20) + "Z" for _ in range(columns)) for _ in range(rows)),
        )
        laid_out = messages(
            Reply(text=words(5000) + "Q", notes=(words(3000) + "Q",), grids=(grid,), footer=words(3000) + "Q")
        )
        whole = "".join(each.content for each in laid_out)
        assert all(
            0 < len(each.content.encode("utf-16-le")) <= 4000 and each.content.count("```") % 2 == 0
            for each in laid_out
        )
        assert whole.count("Q") == 3
        assert whole.count("Z") >= rows * columns


def test_a_wide_table_is_cut_into_narrow_ones_that_repeat_the_first_column(post):
    grid = Grid(
        title="Wide", header=("shop", *(f"column number {n}" for n in range(7))), rows=(("north", *["1,200"] * 7),)
    )
    [shown] = post(text="Sales", grids=(grid,))
    assert (shown.text.count("north"), shown.text.count("1,200")) == (3, 7)
    assert max(map(len, shown.text.split("\n"))) <= 64


def test_a_large_table_comes_in_zipped_parts_that_add_up_and_other_files_are_explained(post, tmp_path):
    frame = pd.DataFrame({"text": [np.random.default_rng(n).bytes(600).hex() + '\n"x"' for n in range(18_000)]})
    frame.to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "model.zip").write_bytes(np.random.default_rng(0).bytes(11 * MIB))
    files = [SavedFile(path=tmp_path / name, title="t" * 2000) for name in ("rows.csv", "model.zip")]
    shown = post(text="Here", files=files, buttons=BUTTONS)
    parts = [zipfile.ZipFile(io.BytesIO(content)) for each in shown for content in each.files.values()]
    assert len(parts) == 2
    assert pd.concat([pd.read_csv(each.open(each.namelist()[0])) for each in parts], ignore_index=True).equals(frame)
    assert "model.zip is over Discord's limit" in shown[0].text
    assert shown[-1].buttons


def test_many_files_buttons_and_options_fit(post, tmp_path):
    for n in range(12):
        (tmp_path / f"{n}.png").write_bytes(b"x" * (9 * MIB if n < 3 else 9))
    buttons = tuple(Button(id=str(n), label=f"{n} " + "long " * 30) for n in range(30))
    shown = post(
        text="Many", files=[SavedFile(path=tmp_path / f"{n}.png", title="") for n in range(12)], buttons=buttons
    )
    assert [name for each in shown for name in each.files] == [f"{n}.png" for n in range(12)]
    assert sum(len(each.buttons) for each in shown) == 30
    menu = post(text="Pick", options=tuple(f"c{n}" for n in range(130)), buttons=BUTTONS)[-1]
    assert (len(menu.options), list(menu.buttons), "30 more" in menu.text) == (100, ["Run", "Cancel"], True)


def test_ticks_in_several_menus_come_with_the_press(chat, post, heard):
    post(text="Pick", options=tuple(f"c{n}" for n in range(60)), buttons=BUTTONS)
    post.direct.press("Run", ticking=["c1", "c30", "c59"])
    assert (wait_for(lambda: heard)[0].button, heard[0].selected) == ("run", (1, 30, 59))
    assert not chat.client.persistent_views
