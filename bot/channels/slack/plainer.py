"""What to send in place of blocks that Slack refuses."""

import logging
import re
from collections.abc import Callable
from typing import TypeVar
from xml.sax.saxutils import escape, unescape

from slack_sdk.errors import SlackApiError

from bot.channels.slack.incoming import tab_separated
from bot.channels.slack.layout import Message
from bot.channels.slack.text import Block, plain
from bot.channels.splitting import pieces

log = logging.getLogger(__name__)

Sent = TypeVar("Sent")
_REFUSALS = ("invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long", "invalid_arguments")
_SECTION = 600  # Escaping can make it five times as long, which is Slack's 3,000.


def with_fallbacks(send: Callable[[Message], Sent], message: Message) -> Sent:
    """Tries the message, then its words in the plainest blocks with its controls, and last its words alone."""
    for form in (message, _in_sections(message)):
        try:
            return send(form)
        except SlackApiError as error:
            if error.response.get("error") not in _REFUSALS:
                raise
            # The rest of Slack's explanation may quote a cell.
            pointers = re.findall(r"json-pointer:([\w/]*)", str(error.response.data))
            log.error("Slack refused a message (%s) at %s", error.response["error"], ", ".join(pointers) or "no place")
    return send(as_text(message))


def as_text(message: Message) -> Message:
    """Says that it is plain, and so is never taken for another message with the same words."""
    rows = [block for block in message.blocks if block["type"] == "actions"]
    labels = " · ".join(button["text"]["text"] for row in rows for button in row["elements"])
    choices = f" To go on, type one of: {labels}" if labels else ""
    return Message(f"{escape(_words(message))}\n(Slack took this only as plain text.{choices})", [])


def _in_sections(message: Message) -> Message:
    controls = [block for block in message.blocks if block["type"] == "actions" or "accessory" in block]
    sections = [{"type": "section", "text": plain(piece)} for piece in pieces(_words(message), _SECTION)]
    return Message(message.text, [*sections, *controls])


def _words(message: Message) -> str:
    return "\n".join(line for block in message.blocks for line in _lines(block)) or unescape(message.text)


def _lines(node: Block) -> list[str]:
    match node["type"]:
        case "table":
            return tab_separated(node).replace("\t", " | ").splitlines()
        case "text":
            return [node["text"]]
        case "plain_text":
            return [unescape(node["text"])]
    return [line for each in node.get("elements", ()) for line in _lines(each)]
