"""Any reply, however large or odd, keeps Slack's limits and loses no text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.channels.slack.layout import without_files
from bot.messages import Button, Reply
from engine.core.report import Grid
from tests.slack.block_kit import faults, nodes, options, texts

fragments = st.lists(st.sampled_from(["a", "é", "😀", " ", "\n", "&", "<!", ">", "<@U1>", "*", "&lt;"]), max_size=5)
short = fragments.map("".join)
strings = st.builds(lambda text, times: text * times, short, st.sampled_from([1, 1, 30, 1500]))
rows = st.lists(strings, max_size=3)
replies = st.builds(
    Reply,
    text=strings,
    notes=rows,
    grids=st.lists(st.builds(Grid, title=strings, header=rows, rows=st.lists(rows, max_size=3)), max_size=2),
    footer=strings,
    options=rows,
    buttons=st.lists(st.builds(Button, id=st.just("id"), label=strings), max_size=3),
)


def laid_out(reply):
    messages = without_files(reply)
    assert [fault for message in messages for fault in faults(message._asdict() | {"parse": "none"})] == []
    return [message.blocks for message in messages]


def ink(*strings):
    return "".join("".join(strings).split())


@given(replies)
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
def test_limits_are_kept_and_no_text_is_lost(reply):
    blocks = [block for message in laid_out(reply) for block in message]
    prose = ink(*texts([block for block in blocks if block["type"] in ("rich_text", "context")]))
    assert prose.startswith(ink(reply.text, *reply.notes, *(grid.title for grid in reply.grids), reply.footer))
    shown = ink(*texts(blocks))
    assert all(ink(label) in shown for label in [*reply.options, *(button.label for button in reply.buttons)])


def test_a_wide_and_long_grid_keeps_each_cell_under_its_header_and_beside_its_name():
    header = ("name", *(f"c{column}" for column in range(45)))
    body = [(f"r{row}", *(f"r{row}c{column}" for column in range(45))) for row in range(230)]
    found = []
    for table in nodes(laid_out(Reply(text="", grids=[Grid(title="", header=header, rows=body)])), "table"):
        names, *lines = map(texts, table["rows"])
        found += [(line[0] + name, cell) for line in lines for name, cell in zip(names[1:], line[1:], strict=True)]
    assert sorted(found) == sorted((cell, cell) for row in body for cell in row[1:])


def test_a_huge_cell_runs_on_below():
    essay = " ".join(map(str, range(5000)))
    tables = nodes(
        laid_out(Reply(text="", grids=[Grid(title="", header=("id", "essay"), rows=[("1", essay)])])), "table"
    )
    assert "".join(row[1]["text"] for table in tables for row in table["rows"][1:]) == essay


def test_thousands_of_options_share_the_last_message_with_all_the_buttons():
    buttons = [Button(id=str(n), label=str(n)) for n in range(60)]
    *_, last = laid_out(Reply(text="word " * 3000, notes=["n"] * 900, options=map(str, range(5000)), buttons=buttons))
    assert texts(options(last)) == [str(n) for n in range(5000)]
    assert len(list(nodes(last, "button"))) == 60


def test_long_labels_that_start_alike_can_be_told_apart():
    labels = [f"{'How satisfied were you with ' * 3}{what}?" for what in ("the food", "the room")]
    [blocks] = laid_out(Reply(text="Which?", options=labels))
    assert [label[:6] for label in texts(options(blocks))] == ["1. How", "2. How"]
    assert f"1. {labels[0]}\n2. {labels[1]}" in texts(blocks)


@pytest.mark.parametrize(
    ("blocks", "fault"),
    [
        ([{"type": "divider"}] * 51, "at most 50 blocks"),
        ([{"type": "section", "text": {"type": "mrkdwn", "text": "a"}}], "no markup"),
        ([{"type": "section", "text": {"type": "plain_text", "text": "<!here>"}}], "no mention"),
        ([{"type": "header", "text": {"type": "plain_text", "text": "a" * 151}}], "valid for the SDK's models"),
        ([{"type": "table", "rows": [[{"type": "raw_text", "text": ""}]]}], "no empty text"),
    ],
)
def test_the_loopback_does_refuse_bad_blocks(blocks, fault):
    assert fault in faults({"text": "a", "blocks": blocks})
