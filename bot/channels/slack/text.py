"""Plain text made into pieces of a Slack message that cannot ping, link or format."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar
from xml.sax.saxutils import escape

Block = dict[str, Any]
Item = TypeVar("Item")


def plain(text: str) -> Block:
    return {"type": "plain_text", "text": escape(text), "emoji": False}


def defused(text: str) -> str:
    """The text for a field that Slack shows as it is, where an escape would be seen.

    Nothing there is meant to ping. An invisible word joiner makes sure, by breaking up whatever looks like a mention.
    """
    return re.sub("<(?=[!@#])", "<\N{WORD JOINER}", text)


def rich(*elements: Block) -> Block:
    return {"type": "rich_text", "elements": list(elements)}


def paragraph(text: str, *, bold: bool = False) -> Block:
    style = {"style": {"bold": True}} if bold else {}
    return {"type": "rich_text_section", "elements": [{"type": "text", "text": defused(text), **style}]}


def clipped(text: str, limit: int) -> str:
    """The text, cut short with an ellipsis if it would pass the limit once escaped."""
    if len(escape(text)) <= limit:
        return text
    text = text[:limit]
    while len(escape(text)) >= limit:
        text = text[:-1]
    return text + "…"


def pieces(text: str, limit: int) -> list[str]:
    """The text in pieces within the limit, cut after a line or a word where there is one. Blank pieces are left out."""
    found = []
    while len(text) > limit:
        cut = text.rfind("\n", 0, limit) + 1 or text.rfind(" ", 0, limit) + 1 or limit
        found.append(text[:cut])
        text = text[cut:]
    return [piece for piece in [*found, text] if piece.strip()]


def batches(sizes: Iterable[int], *, count: int, size: int) -> list[slice]:
    """Runs of neighbouring items, each within a count and a total size."""
    runs: list[slice] = []
    total = 0
    for place, own in enumerate(sizes):
        if runs and place - runs[-1].start < count and total + own <= size:
            runs[-1], total = slice(runs[-1].start, place + 1), total + own
        else:
            runs.append(slice(place, place + 1))
            total = own
    return runs


def groups(items: Sequence[Item], count: int) -> list[Sequence[Item]]:
    return [items[start : start + count] for start in range(0, len(items), count)]
