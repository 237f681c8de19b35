"""Finds the file that a message is about when it has none: that of the message replied to, or those of its thread."""

import logging
from dataclasses import replace

from sqlalchemy import select

from bot.dialogue.attachments import SHEET_LINK, may_be_table, pasted_in
from bot.dialogue.exchange import Exchange
from bot.messages import Attachment, Event, History
from engine.core.errors import Fault
from engine.runtime.store.database import Store
from engine.runtime.store.models import Dataset, SeenEvent

MOST_FILES = 5
# Nobody pointed these out, so a log or a script must not become the table that questions go to.
TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".csv.gz")

log = logging.getLogger(__name__)


def with_earlier_files(store: Store, exchange: Exchange, history: History, event: Event) -> Event:
    """Each message's files are taken unasked at most once, so that a file which was forgotten stays so."""
    if not event.addressed or _brings_its_own(event):
        return _noted(store, exchange, event)
    try:
        earlier = history.before(event)
    except Fault:
        log.warning("Could not look for earlier files", exc_info=True, extra={"conversation": exchange.conversation.id})
        return event
    replied_to = next((each for each in earlier if each.id == event.replies_to), None)
    if replied_to and (files := _files(replied_to)):
        if dataset := _read_from(store, exchange, files[-1]):
            return replace(event, dataset=dataset)
        return _noted(store, exchange, replace(event, attachments=(*files, *event.attachments)))
    unread = _unread(store, exchange, earlier)
    files = [file for each in unread for file in _tables(each)][-MOST_FILES:]
    if not (files or event.attachments or exchange.memory.files):
        if links := [link[0] for each in unread if (link := SHEET_LINK.search(each.text))]:
            return replace(event, text=f"{event.text} {links[-1]}")
        if unread and unread[0] is earlier[0]:
            # A thread is a reply to its first message, whatever kind of file that has.
            files = _files(earlier[0])
    return _noted(store, exchange, replace(event, attachments=(*files, *event.attachments)))


def _brings_its_own(event: Event) -> bool:
    """A screenshot or a PDF beside a question is not what the question is about, if the thread has a table."""
    attached = any(may_be_table(each) or not event.text for each in event.attachments)
    return bool(attached or event.example or pasted_in(event) or SHEET_LINK.search(event.text))


def _files(message: Event) -> list[Attachment]:
    pasted = pasted_in(message)
    return [*message.attachments, *([pasted[1]] if pasted else [])]


def _tables(message: Event) -> list[Attachment]:
    return [each for each in _files(message) if each not in message.attachments or each.name.lower().endswith(TABLES)]


def _unread(store: Store, exchange: Exchange, earlier: list[Event]) -> list[Event]:
    """The messages since the last one whose files the bot has had."""
    seen, unread = _seen(store, exchange), list[Event]()
    for message in earlier:
        files = _files(message)
        if any(_key(each) in seen for each in files) or (message.id in seen and _tables(message)):
            unread = []
        elif message.id not in seen:
            unread.append(message)
    return unread


def _read_from(store: Store, exchange: Exchange, file: Attachment) -> str | None:
    """The latest version of the conversation's table that came from this file, if it has one."""
    names = select(Dataset.name).filter_by(conversation_id=exchange.conversation.id)
    with store.reading() as session:
        name = session.scalar(names.where(Dataset.came_from(file.upload or ""), Dataset.name == file.name))
    return exchange.memory.files.get(name or "")


def _noted(store: Store, exchange: Exchange, event: Event) -> Event:
    if event.attachments:
        for key in set(map(_key, event.attachments)) - _seen(store, exchange):
            exchange.effects.add(SeenEvent(conversation_id=exchange.conversation.id, key=key, user=""))
    return event


def _seen(store: Store, exchange: Exchange) -> set[str]:
    with store.reading() as session:
        return set(session.scalars(select(SeenEvent.key).filter_by(conversation_id=exchange.conversation.id)))


def _key(file: Attachment) -> str:
    return f"file {file.upload}"
