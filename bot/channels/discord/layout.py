"""A reply laid out as Discord messages, each within Discord's limits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import discord

from bot.channels.discord.controls import spelled_out, views
from bot.channels.discord.tables import tables
from bot.channels.discord.text import MESSAGE, lines, width
from bot.channels.discord.uploads import fitted
from bot.channels.splitting import batches, headline_of
from bot.messages import Reply
from engine.core.report import SavedFile

FILE_BYTES = 10 * 2**20
_FILES, _REQUEST_BYTES = 10, 24 * 2**20


@dataclass(frozen=True)
class Message:
    content: str = ""
    files: Sequence[SavedFile] = ()
    view: discord.ui.View | None = field(default=None, compare=False)


def messages(reply: Reply, folder: Path | None = None, file_bytes: int = FILE_BYTES) -> list[Message]:
    """Discord shows a message's words, then its files, then its controls, so a usual answer takes just one."""
    headline, rest = headline_of(reply)
    blocks = [*lines(headline, "**{}**"), *lines(rest), *lines(reply.reading, "> {}")]
    blocks += [line for note in reply.notes for line in lines(note, "- {}")]
    for grid in reply.grids:
        blocks += [*lines(grid.title, "**{}**"), *tables(grid)]
    files: list[SavedFile] = []
    for file in reply.files:
        assert folder is not None
        files += (parts := fitted(file, min(file_bytes, _REQUEST_BYTES), folder))
        blocks += lines(_on_fitting(file, parts, min(file_bytes, _REQUEST_BYTES)))
    blocks += [*lines(reply.footer, "-# {}"), *lines("\n".join(spelled_out(reply)))]
    runs = batches((width(each) + 1 for each in blocks), count=MESSAGE, size=MESSAGE)
    found = [Message("\n".join(blocks[run])) for run in runs] or [Message("…")]
    for run in batches((each.path.stat().st_size for each in files), count=_FILES, size=_REQUEST_BYTES):
        found.append(Message(files=files[run]) if found[-1].files else replace(found.pop(), files=files[run]))
    for view in views(reply):
        found.append(Message(view=view) if found[-1].view else replace(found.pop(), view=view))
    return found


def _on_fitting(file: SavedFile, parts: Sequence[SavedFile], limit: int) -> str:
    too_large = f"{file.path.name} is over Discord's limit of {limit / 2**20:.0f} MB"
    if not parts:
        return f"{too_large}, so I couldn't attach it. Ask for it as CSV, or for fewer rows or columns."
    return f"{too_large}, so it comes in {len(parts)} zipped parts, each with the header." if parts[1:] else ""
