"""Which of a message's files are meant for the bot, a pasted table among them."""

import mimetypes
import re
from pathlib import Path
from zipfile import ZipFile

from bot.messages import Attachment, Event
from engine.core.schema import Schema
from engine.files.pasted import pasted_table
from engine.files.pictures import is_picture_name

NEVER_TABLES = ("image/", "video/", "audio/", "application/pdf")
DOCUMENTS = (".doc", ".docx", ".ppt", ".pptx", ".odt", ".odp", ".key", ".pages")
SHEET_LINK = re.compile(r"<?(https?://)?docs\.google\.com/spreadsheets/\S*")


def storable(text: str) -> str:
    """Without what a database refuses: NUL, and half of a surrogate pair."""
    return text.encode(errors="ignore").decode().replace("\0", "")


def pasted_in(event: Event) -> tuple[str, Attachment] | None:
    """The rest of the message, and the table that was pasted into it."""
    if not (pasted := pasted_table(storable(event.text))):
        return None
    text, rows = pasted
    return text, Attachment("pasted table", lambda path: path.write_text(rows, encoding="utf-8"), upload=event.id)


def wanted(event: Event, schema: Schema | None) -> list[Attachment]:
    """Pictures are for the bot only if it is addressed or looking at pictures, and no table comes with them."""
    pictures = [each for each in event.attachments if is_picture_name(each.name)]
    others = [each for each in event.attachments if each not in pictures and (event.addressed or may_be_table(each))]
    if not pictures or any(map(may_be_table, others)) or not (event.addressed or (schema and schema.pictures)):
        return others
    return [*others, pictures[0] if len(pictures) == 1 else _bundle(pictures, event.id)]


def _bundle(pictures: list[Attachment], event_id: str) -> Attachment:
    """Several pictures of one message are one file, so that a question is about them all."""

    def fetch(path: Path) -> None:
        with ZipFile(path, "w") as archive:
            for place, each in enumerate(pictures, 1):
                each.fetch(one := path.with_name("one"))
                name = re.sub(r"^\.|[/\\]", "_", storable(each.name))
                archive.write(one, f"{place}-{name}" if name in archive.namelist() else name)

    return Attachment(
        f"{len(pictures)} pictures.zip", fetch, upload=" ".join({each.upload or event_id for each in pictures})
    )


def may_be_table(attachment: Attachment) -> bool:
    name = attachment.name.lower()
    return not (
        name.endswith(DOCUMENTS)
        or is_picture_name(name)
        or (mimetypes.guess_type(name)[0] or "").startswith(NEVER_TABLES)
    )
