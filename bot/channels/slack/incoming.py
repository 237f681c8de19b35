"""What a person wrote, taken out of Slack's markup."""

import csv
import io
import re
from typing import Any
from xml.sax.saxutils import unescape

from bot.channels.typography import straightened

Payload = dict[str, Any]

_WRAPPED = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_MENTION = re.compile(r"<(?:@|!(?!date\^))([^<>|]+)")
_SHEETS = "docs.google.com/spreadsheets/"
_DOCUMENTS = ("quip", "canvas", "list", "post", "space", "email", "gdoc", "gpres", "gdraw", "gform", "gsheet")
_DOCUMENT_TYPES = ("application/vnd.slack-", "application/vnd.google-apps.")


def mentioned(message: Payload) -> set[str]:
    """The ids of the people and groups that the message mentions, with "here" and its like."""
    return set(_MENTION.findall(message.get("text") or ""))


def attached(message: Payload) -> list[Payload]:
    """The message's files and those of any that it forwards, less canvases, lists and Google's documents."""
    return [file for file in _files(message) if not _is_document(file)]


def written(message: Payload, bot_user: str) -> str:
    """The message as plain text without the bot's mention, then any pasted table as tab-separated lines."""
    text = re.sub(rf"<@{bot_user}(\|[^<>]*)?>[:,]?[ \xa0]*", "", message.get("text") or "")
    text = unescape(_WRAPPED.sub(_shown, text))
    if _SHEETS not in text and any(file.get("filetype") == "gsheet" for file in _files(message)):
        text += f" https://{_SHEETS}"
    # Slack turns cells pasted from a spreadsheet into a table block, and leaves them out of the text.
    holders = [message, *message.get("attachments", ())]
    tables = [block for holder in holders for block in holder.get("blocks", ()) if block["type"] == "table"]
    return "\n".join([straightened(text), *map(tab_separated, tables)]).strip(" \n")


def _files(message: Payload) -> list[Payload]:
    forwarded = [each for each in message.get("attachments", ()) if each.get("is_share")]
    return [file for holder in (message, *forwarded) for file in holder.get("files", ())]


def _is_document(file: Payload) -> bool:
    return file.get("filetype") in _DOCUMENTS or file.get("mimetype", "").startswith(_DOCUMENT_TYPES)


def _shown(wrapped: re.Match[str]) -> str:
    target, label = wrapped.groups()
    if target[0] in "@#":
        return target[0] + (label or target[1:])
    if _SHEETS in target:
        return target
    return label or re.sub("^!", "@", target)


def tab_separated(table: Payload) -> str:
    out = io.StringIO()
    rows = ([re.sub(r"[\t\r\n]+", " ", _words(cell or {})) for cell in row] for row in table["rows"])
    csv.writer(out, delimiter="\t", lineterminator="\n").writerows(rows)
    return out.getvalue()


def _words(node: Payload) -> str:
    if "elements" in node:
        return ("" if node["type"] == "rich_text_section" else " ").join(map(_words, node["elements"]))
    return next((str(node[key]) for key in ("text", "value", "url", "name", "user_id") if key in node), "")
