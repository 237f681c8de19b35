"""Measures, wraps and shortens text, so that a page can be laid out without drawing it twice."""

import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache
from itertools import dropwhile

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from engine.charts.fonts import families_for, is_attached
from engine.charts.theme import BODY, LEADING

LONGEST = 600
_SIGN = 30
"""The least that a vowel sign beside its letter takes, in hundredths of the size."""
UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


def clean(text: str) -> str:
    """The text on one line, without what an image file cannot hold."""
    text = UNPRINTABLE.sub(" ", text).strip()
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]}…{text[-LONGEST // 2 :]}"


@lru_cache(maxsize=8192)
def _advance(letter: str, bold: bool) -> float:
    """The room that a letter takes at size 1. It is measured between bars, as a space has no ink of its own."""
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return 0
    font = FontProperties(family=families_for(letter), size=100, weight="bold" if bold else "normal")
    # A vowel sign by itself would be given a circle to lean on.
    carrier = "\N{DOTTED CIRCLE}" if is_attached(letter) else ""
    with_it, without = (
        text_to_path.get_text_width_height_descent(f"|{carrier}{each}|", font, False)[0] for each in (letter, "")
    )
    return max(with_it - without, _SIGN if carrier else 0) / 100


def width(text: str, size: float = BODY, bold: bool = False) -> float:
    """Of the longest line. Letters are measured one by one, which is quick; kerning only draws them closer."""
    return size * max(sum(_advance(letter, bold) for letter in line) for line in text.split("\n"))


def height(text: str, size: float = BODY) -> float:
    return (text.count("\n") + 1) * size * LEADING if text else 0


def shorten(text: str, room: float, size: float = BODY, bold: bool = False) -> str:
    """One line that fits. The middle goes, since long names often differ only at the end."""
    if width(text, size, bold) <= room:
        return text

    def keeping(count: int) -> str:
        head, tail = text[: _whole(text, count - count // 2)], text[len(text) - count // 2 :]
        return f"{head.rstrip()}…{''.join(dropwhile(is_attached, tail)).lstrip()}"

    counts = range(1, min(len(text), int(4 * room / size)))
    return keeping(bisect_right(counts, room, key=lambda count: width(keeping(count), size, bold)))


def wrap(text: str, room: float, size: float = BODY, *, lines: int = 3, bold: bool = False) -> str:
    """The text in at most so many lines that fit, shortened only if it must be."""
    rest, done = clean(text), list[str]()
    while len(done) < lines - 1 and width(rest, size, bold) > room:
        ends = range(1, min(len(rest), int(4 * room / size)))
        most = max(1, bisect_right(ends, room, key=lambda end: width(rest[:end], size, bold)))
        space = rest.rfind(" ", 0, most + 1)
        joint = max(rest.rfind(mark, 0, most) for mark in "_-/") + 1
        end = space if space > 0 else joint or _whole(rest, most) or most
        done.append(rest[:end])
        rest = rest[end:].lstrip()
    return "\n".join([*done, shorten(rest, room, size, bold)])


def _whole(text: str, end: int) -> int:
    """This place to cut at, or the last before it that parts no letter from its signs."""
    while 0 < end < len(text) and is_attached(text[end]):
        end -= 1
    return end


def is_intact(wrapped: str, text: str) -> bool:
    """Whether wrapping broke no word and left nothing out."""
    return wrapped.split() == text.split()
