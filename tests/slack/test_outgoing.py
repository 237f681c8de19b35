"""From a reply to what people see. The loopback Slack refuses any message that is past a limit or could ping."""

import pytest

from bot.channels.slack import channel
from bot.channels.slack.pacing import BURST, Pacer
from bot.messages import Button, Delivery, Reply
from engine.core.report import Grid, SavedFile
from tests.slack.block_kit import nodes

BUTTONS = (Button(id="run", label="Run", primary=True), Button(id="cancel", label="Cancel"))
GRID = Grid(title="By region", header=("region", "sales"), rows=(("north", "1,200.5"), ("south", "")))


@pytest.fixture
def thread(slack):
    thread = slack.thread()
    thread.say("hello")
    return thread


@pytest.fixture
def post(bot, thread):
    return lambda **fields: bot.app.channel.post(thread.place, Reply(**fields), Delivery())


@pytest.fixture
def chart(tmp_path):
    def chart(name="chart.png", title="North sells most"):
        (tmp_path / name).write_bytes(b"\x89PNG" + name.encode())
        return SavedFile(path=tmp_path / name, title=title)

    return chart


def test_a_whole_answer_arrives_in_order_though_sharing_is_slow(slack, thread, post, chart):
    slack.sharing_seconds = 0.4
    files = (chart(), chart("rows.csv"))
    post(text="North leads.", notes=("One.", "Two."), grids=(GRID,), files=files, footer="2 rows", buttons=BUTTONS)
    words, shared, last = thread.messages
    assert words.text == "North leads.\nOne.\nTwo.\nBy region"
    assert words.table == [["region", "sales"], ["north", "1,200.5"], ["south", " "]]
    assert shared.files == {file.path.name: file.path.read_bytes() for file in files}
    assert [file["alt_txt"] for file in shared.raw["files"]] == ["North sells most", None]
    assert last.text == "2 rows"
    assert [(label, button.get("style")) for label, button in last.buttons.items()] == [
        ("Run", "primary"),
        ("Cancel", None),
    ]


def test_a_headline_is_bold_notes_are_bullets_and_figures_line_up(thread, post):
    post(text="North leads.", notes=("One.",), grids=(GRID,))
    post(text="Working on it.")
    answer, remark = (message.raw["blocks"] for message in thread.messages)
    bold = [node["text"] for node in nodes([answer, remark], "text") if "style" in node]
    assert bold == ["North leads.", "By region", "region", "sales"]
    assert next(nodes(answer, "rich_text_list"))["style"] == "bullet"
    assert [column["align"] for column in answer[-1]["column_settings"]] == ["left", "right"]


def test_names_from_a_table_stay_text_everywhere(thread, post, chart):
    name = "<!channel> <@U1> *a* _b_ :x: <http://a.example|c> &amp;"
    grid = Grid(title=name, header=(name,), rows=((name,),))
    controls = {"options": (name[:20],), "buttons": (Button(id="1", label=name[:20]),)}
    post(text=name, notes=(name,), grids=(grid,), files=(chart(title=name),), footer=name, **controls)
    words, shared, last = thread.messages
    assert (words.text, words.table, last.text) == ("\n".join([name] * 3), [[name], [name]], name)
    assert list(last.options) == list(last.buttons) == [name[:20]]
    assert "<!" not in str(shared.raw["files"])


def test_only_pictures_that_slack_shows_have_alternative_text(thread, post, chart):
    post(text="Charts", files=[chart(f"chart.{suffix}") for suffix in ("png", "jpg", "gif", "svg", "tiff")])
    assert [file["alt_txt"] for file in thread.messages[-1].raw["files"]] == ["North sells most"] * 3 + [None] * 2


def test_many_files_all_come_before_the_buttons(thread, post, chart):
    post(text="Charts", files=[chart(f"{n}.png") for n in range(12)], buttons=BUTTONS)
    assert [name for message in thread.messages for name in message.files] == [f"{n}.png" for n in range(12)]
    assert thread.messages[-1].buttons


def test_buttons_do_not_wait_for_ever(slack, thread, post, chart, monkeypatch):
    monkeypatch.setattr(channel, "SECONDS_FOR_SHARING", 0)
    slack.sharing_seconds = 600
    post(text="Chart", files=(chart(),), buttons=BUTTONS)
    assert thread.messages[-1].buttons


def test_a_refused_upload_is_explained_and_the_rest_still_comes(slack, thread, post, chart):
    slack.scopes.remove("files:write")
    post(text="Chart", files=(chart(),), buttons=BUTTONS)
    _, apology, last = thread.messages
    assert "couldn't attach chart.png. This Slack app lacks the files:write scope" in apology.text
    assert last.buttons


@pytest.mark.parametrize("refused", [{"table"}, {"rich_text", "context"}, {"rich_text", "section", "context"}])
def test_blocks_that_slack_refuses_give_way_to_plain_text(bot, slack, thread, post, caplog, refused):
    slack.unsupported_blocks |= refused
    post(text="North <leads>.", notes=("One.",), grids=(GRID,), footer="2 rows", buttons=BUTTONS)
    words, last = thread.messages
    assert words.text.startswith("North <leads>.\nOne.\nBy region\nregion | sales\nnorth | 1,200.5\nsouth |")
    assert last.text.startswith("2 rows")
    assert "Run · Cancel" in last.text if "section" in refused else list(last.buttons) == ["Run", "Cancel"]
    assert "at /blocks/" in caplog.text and "north" not in caplog.text
    bot.app.channel.update(thread.place, last.raw["ts"], Reply(text="Done"))
    assert last.text.startswith("Done")


def test_plain_text_that_arrived_unnoticed_is_not_sent_again(bot, slack, thread):
    slack.unsupported_blocks |= {"rich_text", "section"}
    for unsure in (False, True):
        bot.app.channel.post(thread.place, Reply(text="North leads."), Delivery("key", unsure=unsure))
    assert len(thread.messages) == 1


def test_rate_limited_calls_are_retried_and_nothing_comes_twice(slack, thread, post, chart):
    slack.rate_limited.update({"chat.postMessage": 2, "files.completeUploadExternal": 1, "files.info": 1})
    post(text="Chart", files=(chart(),), buttons=BUTTONS)
    assert [bool(message.files) for message in thread.messages] == [False, True, False]
    assert slack.rate_limited.total() == 0


def test_a_burst_goes_at_once_and_then_one_post_a_second():
    pacer = Pacer()
    assert [pacer.delay("C1", now=100) for _ in range(BURST + 2)] == [0] * BURST + [1, 2]
    assert pacer.delay("C2", now=100) == 0
    assert [pacer.delay("C1", now=900) for _ in range(BURST + 1)] == [0] * BURST + [1]


def test_progress_is_rewritten_in_place(bot, thread, post):
    handle = post(text="Step 1", buttons=BUTTONS)
    bot.app.channel.update(thread.place, handle, Reply(text="Step 2"))
    [message] = thread.messages
    assert (message.text, message.buttons, message.raw["text"]) == ("Step 2", {}, "Step 2")


def test_an_update_may_take_fewer_or_more_messages(bot, thread, post):
    handle = post(text="Plan", grids=(GRID,), buttons=BUTTONS)
    bot.app.channel.update(thread.place, handle, Reply(text="Plan", grids=(GRID,)))
    assert [(bool(message.table), message.buttons) for message in thread.messages] == [(True, {})]
    bot.app.channel.update(thread.place, post(text="Working"), Reply(text="Done", grids=(GRID,), footer="2 rows"))
    assert [message.text for message in thread.messages[1:]] == ["Done\nBy region", "2 rows"]
