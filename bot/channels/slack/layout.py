"""A reply laid out as Slack messages, each within Slack's limits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape

from bot.channels.slack.controls import controls, spelled_out
from bot.channels.slack.tables import tables
from bot.channels.slack.text import Block, clipped, paragraph, plain, rich
from bot.channels.splitting import batches, headline_of, pieces
from bot.messages import Reply

_PARAGRAPH = 2_000
_SMALL_PRINT = 600  # Escaping can make it five times as long, which is Slack's 3,000.
_NOTIFICATION = 3_000
# Slack takes 50 blocks and about 13,000 characters. The rest is room for a table or the controls.
_BLOCKS, _CHARACTERS = 30, 3_000


class Message(NamedTuple):
    text: str
    """Escaped, for notifications and screen readers."""
    blocks: list[Block]


class _Part(NamedTuple):
    words: str
    block: Block


def before_files(reply: Reply) -> list[Message]:
    parts = [*_opening(reply), *_list(reply.notes)]
    messages = []
    for grid in reply.grids:
        parts += _paragraphs(grid.title, bold=True)
        for table in tables(grid):
            # A message holds one table, and Slack may draw it last wherever it stands.
            messages += _packed(parts, ending=[table], otherwise=grid.title or "Table")
            parts = []
    return messages + _packed(parts)


def after_files(reply: Reply) -> list[Message]:
    return _closing(reply, [])


def without_files(reply: Reply) -> list[Message]:
    """The whole reply in as few messages as it takes."""
    if reply.grids:
        return before_files(reply) + after_files(reply)
    return _closing(reply, [*_opening(reply), *_list(reply.notes)])


def _closing(reply: Reply, parts: list[_Part]) -> list[Message]:
    footer = [
        _Part(piece, {"type": "context", "elements": [plain(piece)]}) for piece in pieces(reply.footer, _SMALL_PRINT)
    ]
    labels = " · ".join(button.label for button in reply.buttons)
    long_labels = _paragraphs("\n".join(spelled_out(reply)))
    return _packed([*parts, *footer, *long_labels], ending=controls(reply), otherwise=labels or "Options")


def _opening(reply: Reply) -> list[_Part]:
    headline, rest = headline_of(reply)
    return _paragraphs(headline, bold=True) + _paragraphs(rest) + _paragraphs(reply.reading)


def _paragraphs(text: str, *, bold: bool = False) -> list[_Part]:
    return [_Part(piece, rich(paragraph(piece, bold=bold))) for piece in pieces(text, _PARAGRAPH)]


def _list(notes: Sequence[str]) -> Iterator[_Part]:
    items = [piece for note in notes for piece in pieces(note, _PARAGRAPH)]
    for run in batches(map(len, items), count=_BLOCKS, size=_PARAGRAPH):
        bullets = {"type": "rich_text_list", "style": "bullet", "elements": [paragraph(item) for item in items[run]]}
        yield _Part("\n".join(items[run]), rich(bullets))


def _packed(parts: list[_Part], ending: Sequence[Block] = (), otherwise: str = "") -> list[Message]:
    """The parts in messages, with the ending added to the last, which is called `otherwise` if it has no words."""
    messages = [
        _message("\n".join(part.words for part in parts[run]), [part.block for part in parts[run]])
        for run in batches((len(part.words) for part in parts), count=_BLOCKS, size=_CHARACTERS)
    ]
    if ending:
        messages = messages or [_message(otherwise, [])]
        messages[-1].blocks.extend(ending)
    return messages


def _message(words: str, blocks: list[Block]) -> Message:
    return Message(escape(clipped(words, _NOTIFICATION)), blocks)
