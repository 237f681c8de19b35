"""Cutting text, lists and tables to fit a platform's limits."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from bot.messages import Reply

_HEADLINE = 300
Item = TypeVar("Item")
_FIGURE = re.compile(r"[-+−<>$€£ ]*\d[\d.,e+-]*\s?[%×]?")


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


def is_figures(column: Sequence[str]) -> bool:
    """Whether the column is to line up on the right."""
    return 2 * sum(bool(_FIGURE.fullmatch(cell)) for cell in column) > sum(map(bool, column))


def fitted_labels(labels: Sequence[str], clip: Callable[[str], str]) -> list[str]:
    """A label that is blank or too long for its control gets a number, under which `in_full` gives it."""
    return [
        label if label.strip() and clip(label) == label else clip(f"{number}. {label}")
        for number, label in enumerate(labels, 1)
    ]


def in_full(labels: Sequence[str], clip: Callable[[str], str]) -> list[str]:
    return [f"{number}. {label}" for number, label in enumerate(labels, 1) if clip(label) != label]


def headline_of(reply: Reply) -> tuple[str, str]:
    """The first line, if it heads an answer, and the rest of the text. A remark by itself has no headline."""
    first, _, rest = reply.text.partition("\n")
    heads = len(first) <= _HEADLINE and (reply.reading or reply.notes or reply.grids or reply.files or reply.footer)
    return (first, rest) if heads else ("", reply.text)
