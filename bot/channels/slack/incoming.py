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
_SLACKS_OWN = ("quip", "canvas", "list", "post", "space", "email")
_SPREADSHEETS = ("csv", "tsv", "xls", "xlsx", "xlsm", "xlsb", "ods")


def mentioned(message: Payload) -> set[str]:
    """The ids of the people and groups that the message mentions, with "here" and its like."""
    return set(_MENTION.findall(message.get("text") or ""))


def attached(message: Payload) -> list[Payload]:
    """The message's files, then those of any message that it forwards."""
    forwarded = [each for each in message.get("attachments", ()) if each.get("is_share")]
    return [file for holder in (message, *forwarded) for file in holder.get("files", ())]


def is_document(file: Payload) -> bool:
    """Whether it is a canvas, a list or a link to another service's page. Slack calls them all files."""
    kind = file.get("filetype") or (file.get("name") or "").rpartition(".")[2].lower()
    if file.get("is_external"):
        return kind not in _SPREADSHEETS
    return kind in _SLACKS_OWN or (file.get("mimetype") or "").startswith("application/vnd.slack-")


def written(message: Payload, bot_user: str) -> str:
    """The message as plain text without the bot's mention, then any pasted table as tab-separated lines."""
    text = re.sub(rf"<@{bot_user}(\|[^<>]*)?>[:,]?[ \xa0]*", "", message.get("text") or "")
    text = unescape(_WRAPPED.sub(_shown, text))
    if _SHEETS not in text and any(file.get("filetype") == "gsheet" for file in attached(message)):
        text += f" https://{_SHEETS}"
    # Slack turns cells pasted from a spreadsheet into a table block, and leaves them out of the text.
    holders = [message, *message.get("attachments", ())]
    tables = [block for holder in holders for block in holder.get("blocks", ()) if block["type"] == "table"]
    return "\n".join([straightened(text), *map(tab_separated, tables)]).strip(" \n")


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
