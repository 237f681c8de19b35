"""Block Kit as Slack takes it: which blocks it refuses, and what a reader sees. Shares nothing with the product."""

import re
from xml.sax.saxutils import unescape

from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block


def nodes(tree, *types):
    """Every object in the tree, in reading order; or only those of the given types."""
    if isinstance(tree, dict):
        if not types or tree.get("type") in types:
            yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for child in tree:
            yield from nodes(child, *types)


def seen(node):
    """The characters that a reader sees of one piece of text."""
    return unescape(node["text"]) if node["type"] == "plain_text" else node["text"].replace("\N{WORD JOINER}", "")


def texts(tree):
    return [seen(node) for node in nodes(tree, "plain_text", "text", "raw_text")]


def options(blocks):
    menus = nodes(blocks, "multi_static_select")
    return [option for menu in menus for group in menu.get("option_groups", [menu]) for option in group["options"]]


def faults(message):
    """Why Slack would refuse the message, and whatever in it could ping, link or format."""
    blocks = message.get("blocks", [])
    tables = list(nodes(blocks, "table"))
    words = [node["text"] for node in nodes(blocks, "plain_text", "text", "raw_text")]
    escaped = [message["text"], *(node["text"] for node in nodes(blocks, "plain_text"))]
    action_ids = [node["action_id"] for node in nodes(blocks) if "action_id" in node]
    menus = list(nodes(blocks, "multi_static_select"))
    rules = {
        "at most 50 blocks": len(blocks) <= 50,
        "a fallback text of at most 4,000": 0 < len(message["text"]) <= 4000,
        "13,000 characters": sum(map(len, texts([b for b in blocks if b["type"] in ("rich_text", "table")]))) <= 13000,
        "no empty text": all(words),
        "no empty elements": all(node["elements"] for node in nodes(blocks) if "elements" in node),
        "one table": len(tables) <= 1,
        "100 rows of 20 cells": all(len(t["rows"]) <= 100 and len(t["rows"][0]) <= 20 for t in tables),
        "rows of one length": all(len({len(row) for row in table["rows"]}) == 1 for table in tables),
        "10,000 characters a table": sum(len(node["text"]) for node in nodes(tables, "text", "raw_text")) <= 10000,
        "3,000 characters a text object": all(len(node["text"]) <= 3000 for node in nodes(blocks, "plain_text")),
        "labels of 75": all(len(each["text"]["text"]) <= 75 for each in [*nodes(blocks, "button"), *options(blocks)]),
        "100 options a group": all(len(node.get("options", ())) <= 100 for node in nodes(menus)),
        "25 buttons, and only buttons": all(
            len(row["elements"]) <= 25 and {e["type"] for e in row["elements"]} == {"button"}
            for row in nodes(blocks, "actions")
        ),
        "unique action ids": len(action_ids) == len(set(action_ids)),
        "valid for the SDK's models": all(map(_parses, blocks)),
        "text is escaped": not any(re.search(r"[<>]|&(?!amp;|lt;|gt;)", text) for text in escaped),
        "no mention": not any(re.search("<[!@#]", text) for text in words),
        "no markup": not any(nodes(blocks, "mrkdwn", "markdown", "link", "user", "usergroup", "broadcast", "channel")),
        "no emoji": all(node.get("emoji") is False for node in nodes(blocks, "plain_text")),
        "no automatic links": message.get("parse") == "none" and not message.get("link_names"),
    }
    return [rule for rule, kept in rules.items() if not kept]


def _parses(block):
    try:
        return bool(Block.parse(block).to_dict())
    except SlackObjectFormationError:
        return False
