"""From a person's message or press, through real Bolt and a real WebSocket, to an event."""

import pytest

from bot.channels.slack import inbox
from bot.messages import Button, Delivery, Reply
from tests.slack.person import PERSON
from tests.slack.web_api import BOT_USER, MANIFEST, StoredFile

PLAN = Reply(text="Shall I?", buttons=(Button(id="run:7", label="Run"), Button(id="cancel:7", label="Cancel")))


@pytest.mark.parametrize(
    "copies", [("app_mention", "message"), ("message", "app_mention"), ("message",), ("app_mention",)]
)
@pytest.mark.parametrize("in_thread", [False, True])
def test_the_first_event_of_a_mention_has_its_file(bot, slack, table, tmp_path, copies, in_thread):
    thread = slack.thread()
    if in_thread:
        thread.say("Morning")
        bot.next()
    sent = thread.attach(table, "@dawbot What drives sales?", copies=copies)
    event = bot.next()
    assert (event.text, event.addressed, event.user) == ("What drives sales?", True, PERSON)
    assert (event.place, event.id) == (thread.place, f"{thread.channel}:{sent['ts']}")
    [file] = event.attachments
    file.fetch(tmp_path / "copy")
    assert (file.name, (tmp_path / "copy").read_bytes()) == ("sales.csv", table.read_bytes())


@pytest.mark.parametrize("copies", [("message",), ("app_mention",)])
def test_a_forwarded_message_brings_its_file_and_a_preview_does_not(bot, slack, table, tmp_path, copies):
    shared, previewed = (StoredFile(slack, name, table.read_bytes()).details for name in ("sales.csv", "other.csv"))
    attachments = [{"is_share": True, "files": [shared]}, {"is_share": True}, {"files": [previewed]}]
    slack.thread().say("@dawbot What drives sales?", attachments=attachments, copies=copies)
    [file] = bot.next().attachments
    file.fetch(tmp_path / "copy")
    assert (file.name, (tmp_path / "copy").read_bytes()) == ("sales.csv", table.read_bytes())


def test_a_mention_is_answered_even_if_its_message_cannot_be_looked_up(bot, slack, monkeypatch):
    monkeypatch.setattr(inbox, "SECONDS_FOR_MESSAGE_COPY", 0)
    slack.scopes.remove("channels:history")
    slack.thread().say("@dawbot hello", copies=["app_mention"])
    assert bot.next().text == "hello"


def test_a_redelivery_is_passed_on_under_the_same_id(bot, slack):
    slack.direct().say("hello")
    slack.redeliver()
    first, again = bot.rest()
    assert first == again


def test_messages_keep_their_order(bot, slack):
    texts = [str(number) for number in range(200)]
    for text in texts:
        slack.push({"type": "message", "channel": "D1", "user": PERSON, "ts": slack.new_ts(), "text": text})
    assert [event.text for event in bot.rest()] == texts


def test_a_very_large_paste_arrives_whole(bot, slack):
    rows = [[{"type": "raw_text", "text": "x" * 100}] * 20] * 700
    slack.direct().say("", attachments=[{"blocks": [{"type": "table", "rows": rows}]}])
    assert bot.next().text.count("x") == 100 * 20 * 700


def test_a_follow_up_is_in_the_same_place_and_says_whom_it_names(bot, slack):
    thread = slack.thread()
    thread.say("@dawbot hello")
    for markup in ["by region?", "<@U0OTHER> look", "<!here> look", "<!subteam^S1|@ops> look", "<!date^1^{date}|May>"]:
        thread.send(markup)
    events = bot.rest()
    assert {event.place for event in events} == {thread.place}
    assert [event.addressed for event in events] == [True, False, False, False, False, False]
    assert [event.names_others for event in events] == [False, False, True, True, True, False]


def test_each_message_in_a_channel_opens_its_own_thread(bot, slack):
    one = slack.thread()
    one.say("@dawbot hello")
    slack.thread(one.channel).say("@dawbot hello")
    assert len({event.place for event in bot.rest()}) == 2


def test_a_direct_message_is_one_conversation_answered_where_the_person_wrote(bot, slack, table):
    direct = slack.direct()
    file = direct.attach(table)
    for thread_ts in [None, file["ts"], None]:
        direct.say("mean of sales", **({"thread_ts": thread_ts} if thread_ts else {}))
        event = bot.rest()[-1]
        assert (event.place, event.addressed) == (direct.place, True)
        bot.app.channel.post(direct.place, Reply(text="4"), Delivery(under=event.under))
        assert direct.wait("4").raw.get("thread_ts") == thread_ts
    assert direct.place.thread == ""


@pytest.mark.parametrize(
    "fields",
    [
        {"bot_id": "B0OTHER"},
        {"subtype": "file_share", "user": BOT_USER},
        {"subtype": "bot_message", "user": None},
        {"subtype": "message_changed", "message": {"text": "<@U0BOT> hello", "user": PERSON}},
        {"subtype": "message_deleted"},
        {"subtype": "channel_join"},
        {"user": "USLACKBOT"},
    ],
)
def test_what_no_person_just_wrote_is_acknowledged_and_ignored(bot, slack, fields):
    slack.thread().say("@dawbot hello", **fields)
    assert bot.rest() == []


def test_a_reply_also_sent_to_the_channel_counts(bot, slack):
    slack.thread().say("and by region?", subtype="thread_broadcast", thread_ts="1.2")
    assert bot.next().place.thread == "1.2"


@pytest.mark.parametrize("subscription", MANIFEST["settings"]["event_subscriptions"]["bot_events"])
def test_every_subscribed_event_is_acknowledged(slack, subscription):
    kind, _, channel_type = subscription.partition(".")
    more = {"file_id": "F1", "assistant_thread": {"channel_id": "D1", "thread_ts": "1.1"}}
    slack.event(
        {"type": kind, "channel_type": channel_type, "channel": "C1", "ts": "1.2", "subtype": "unheard_of"} | more
    )
    assert slack.envelopes[-1]["envelope_id"] in slack.acked_at


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<@U0BOT>: age &gt; 40 &amp; pay &lt; 5", "age > 40 & pay < 5"),
        ("hey <@U0BOT|dawbot>\xa0count rows", "hey count rows"),
        ("&amp;lt;b&amp;gt; and &lt;@U0BOT&gt;", "&lt;b&gt; and <@U0BOT>"),
        ("mean of <http://price.usd|price.usd> or price.usd", "mean of price.usd or price.usd"),
        ("<mailto:a@b.example|a@b.example> <https://b.example/?a=1&amp;b=2>", "a@b.example https://b.example/?a=1&b=2"),
        ("<#C1|sales> <@U2> <!channel>", "#sales @U2 @channel"),
        ("plan is “Pro” and it’s new", 'plan is "Pro" and it\'s new'),
        ("<@U0BOT>\n\tsize\n“a”\t1\nb\t", "\tsize\n“a”\t1\nb\t"),
    ],
)
def test_markup_is_taken_off(bot, slack, markup, text):
    slack.direct().send(markup)
    assert bot.next().text == text


@pytest.mark.parametrize("nested", [True, False])
def test_pasted_cells_become_tab_separated_lines(bot, slack, nested):
    def rich(*elements):
        return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": list(elements)}]}

    rows = [
        [rich({"type": "text", "text": "web "}, {"type": "text", "text": "site"}), {"type": "raw_text", "text": "n"}],
        [rich({"type": "link", "url": "http://a.example", "text": "a.example"}), {"type": "raw_number", "value": 0}],
        [{"type": "raw_text", "text": "two\nlines"}, None],
    ]
    blocks = {"blocks": [{"type": "table", "rows": rows}]}
    slack.thread().say("@dawbot sum n", **({"attachments": [blocks]} if nested else blocks))
    assert bot.next().text == "sum n\nweb site\tn\na.example\t0\ntwo lines\t"


@pytest.mark.parametrize("kind", ["thread", "direct"])
def test_a_press_comes_from_the_place_of_its_message(bot, slack, kind):
    conversation = getattr(slack, kind)()
    conversation.say("@dawbot hello")
    place = bot.next().place
    bot.app.channel.post(place, PLAN, Delivery())
    press = conversation.press("Run", user="U0OTHER")
    slack.redeliver()
    conversation.press(press, user="U0OTHER")
    first, redelivered, second = bot.rest()
    assert (first.place, first.button, first.user, first.addressed) == (place, "run:7", "U0OTHER", True)
    assert first.id == redelivered.id != second.id


@pytest.mark.parametrize(("count", "ticks"), [(3, ()), (3, (0, 2)), (450, (0, 99, 100, 449))])
def test_ticks_come_with_the_press_and_not_before(bot, slack, count, ticks):
    direct = slack.direct()
    bot.app.channel.post(
        direct.place, PLAN.model_copy(update={"options": tuple(f"c{n}" for n in range(count))}), Delivery()
    )
    direct.press("Cancel", ticking=[f"c{n}" for n in reversed(ticks)])
    [event] = bot.rest()
    assert (event.button, event.selected) == ("cancel:7", ticks)
