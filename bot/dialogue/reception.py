"""Takes a person's event apart: a press, files, a pasted table, a question, or talk that is not for the bot."""

import mimetypes
import re
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

from sqlalchemy import update

from actions.outcome import Outcome
from bot.dialogue import understanding
from bot.dialogue.exchange import Exchange
from bot.dialogue.inbox import Accepted
from bot.dialogue.transcript import persons_message
from bot.dialogue.understanding import Meaning
from bot.messages import Attachment, Event
from engine.core.schema import Schema
from engine.files.pasted import pasted_table
from engine.files.pictures import is_picture_name
from engine.runtime.store.database import Store
from engine.runtime.store.datasets import StoredFiles
from engine.runtime.store.files import key_of
from engine.runtime.store.models import StoredButton
from engine.runtime.store.services import registered
from nlu.intents.classifier import classify
from nlu.translator.requests import requests_in

LARGE_BYTES = 20_000_000
NEVER_TABLES = ("image/", "video/", "audio/", "application/pdf")
DOCUMENTS = (".doc", ".docx", ".ppt", ".pptx", ".odt", ".odp", ".key", ".pages")


def take(store: Store, exchange: Exchange, accepted: Accepted) -> None:
    event = accepted.event
    if event.deleted:
        exchange.send(Meaning("file_deleted", {"upload": event.deleted}))
    elif accepted.hopeless:
        exchange.say(response="utter_interrupted", outcome=Outcome(status="failed"))
    elif event.notice:
        exchange.say(text=event.notice)
    elif event.button:
        _take_press(store, exchange, replace(event, button=_storable(event.button)))
    else:
        _take_message(store, exchange, replace(event, text=_storable(event.text)))


def _storable(text: str) -> str:
    """Without what a database refuses: NUL, and half of a surrogate pair."""
    return text.encode(errors="ignore").decode().replace("\0", "")


def _take_press(store: Store, exchange: Exchange, event: Event) -> None:
    button = store.find(StoredButton, event.button or "")
    pending = exchange.memory.pending
    if button is None or button.conversation_id != exchange.conversation.id:
        exchange.say(response="utter_stale_button")
    elif button.pressed:
        exchange.say(response="utter_pressed_already")
    elif button.prompt and (pending is None or button.prompt != pending.id):
        exchange.say(response="utter_stale_button")
    else:
        meaning = understanding.of_payload(button.payload)
        ticked = [label for place, label in enumerate(pending.labels if pending else ()) if place in event.selected]
        if pending and meaning == Meaning("choose"):
            meaning = Meaning("choose", {"choices": ticked})
        elif pending and pending.guide and pending.guide.fork == "columns" and meaning.intent == "choose":
            meaning = Meaning("choose", meaning.entities | {"column": ticked})
        said = f"{button.label}: {', '.join(ticked)}" if ticked else button.label
        exchange.heard = persons_message(exchange.conversation, said, [])
        exchange.send(meaning)
        pressed = update(StoredButton).filter_by(id=button.id).values(pressed=True)
        exchange.effects.writes.append(lambda session: session.execute(pressed))


def _take_message(store: Store, exchange: Exchange, event: Event) -> None:
    exchange.heard = persons_message(
        exchange.conversation, event.text, [_storable(each.name) for each in event.attachments]
    )
    if event.dataset:
        exchange.send(Meaning("use_dataset", {"dataset": event.dataset}))
    text, attachments = event.text.strip(), _wanted(event, _schema(store, exchange))
    if pasted := pasted_table(event.text):
        text, rows = pasted[0].strip(), pasted[1]
        attachments.append(Attachment("pasted table", lambda path: path.write_text(rows, encoding="utf-8")))
    if attachments:
        text = text or exchange.memory.held_question or ""
        taken = [
            _take_file(
                store,
                exchange,
                each,
                each.upload or event.id,
                alone=not (text or event.daw) and each is attachments[-1],
            )
            for each in attachments
        ]
        # A question must not be answered from another file when the one that came with it could not be read.
        if not any(taken) or any(
            _may_be_table(each) and not read for each, read in zip(attachments, taken, strict=True)
        ):
            return
    schema = _schema(store, exchange)
    if event.target and schema:
        with exchange.guarded("unreadable"):
            exchange.slots["target"] = schema[event.target].name
        if event.target not in schema:
            return
    if event.daw:
        exchange.send(Meaning("run_sentence", {"daw": event.daw}))
    elif text:
        _take_text(store, exchange, text, schema, addressed=event.addressed)
    elif event.addressed and not (attachments or event.dataset):
        exchange.send(Meaning("help"))


def _take_text(store: Store, exchange: Exchange, text: str, schema: Schema | None, *, addressed: bool) -> None:
    def meaning_of(said: str) -> Meaning | None:
        pending = exchange.memory.pending
        return understanding.of_text(said, pending, schema, addressed=addressed, parse=exchange.interpreter.parse)

    meaning = meaning_of(text)
    if meaning and meaning.intent in ("explain", "change") and _names_a_service(store, text):
        meaning = Meaning("ask", text=text)
    if schema and not schema.pictures and meaning == Meaning("ask", text=text):
        if not exchange.memory.awaited:
            # The person has moved on from what was left of an earlier message.
            exchange.slots["queued"] = []
        first, *rest = requests_in(text, schema, lambda part: classify(part, schema) == "undo")
        if rest and (opening := meaning_of(first)):
            meaning, exchange.slots["queued"] = opening, [*rest, *exchange.memory.queued]
    if meaning:
        exchange.send(meaning)


def _names_a_service(store: Store, text: str) -> bool:
    return not registered(store).keys().isdisjoint(re.findall(r"[\w-]+", text.lower()))


def take_queued(store: Store, exchange: Exchange) -> None:
    """Takes up a message's further requests, as far as none has to wait for a job or for a person."""
    while (memory := exchange.memory).queued and not (memory.pending or memory.awaited):
        text, *exchange.slots["queued"] = memory.queued
        schema = _schema(store, exchange)
        exchange.send(Meaning("undo" if classify(text, schema) == "undo" else "ask", text=text))


def _wanted(event: Event, schema: Schema | None) -> list[Attachment]:
    """Pictures are for the bot only if it is addressed or looking at pictures, and no table comes with them."""
    pictures = [each for each in event.attachments if is_picture_name(each.name)]
    others = [each for each in event.attachments if each not in pictures and (event.addressed or _may_be_table(each))]
    if not pictures or any(map(_may_be_table, others)) or not (event.addressed or (schema and schema.pictures)):
        return others
    return [*others, pictures[0] if len(pictures) == 1 else _bundle(pictures, event.id)]


def _bundle(pictures: list[Attachment], event_id: str) -> Attachment:
    """Several pictures of one message are one file, so that a question is about them all."""

    def fetch(path: Path) -> None:
        with ZipFile(path, "w") as archive:
            for place, each in enumerate(pictures, 1):
                each.fetch(one := path.with_name("one"))
                name = re.sub(r"^\.|[/\\]", "_", _storable(each.name))
                archive.write(one, f"{place}-{name}" if name in archive.namelist() else name)

    return Attachment(
        f"{len(pictures)} pictures.zip", fetch, upload=" ".join({each.upload or event_id for each in pictures})
    )


def _may_be_table(attachment: Attachment) -> bool:
    name = attachment.name.lower()
    return not (
        name.endswith(DOCUMENTS)
        or is_picture_name(name)
        or (mimetypes.guess_type(name)[0] or "").startswith(NEVER_TABLES)
    )


def _take_file(store: Store, exchange: Exchange, attachment: Attachment, upload: str, *, alone: bool) -> bool:
    """Whether the file became one of the thread's tables."""
    before, name = exchange.memory.files, _storable(attachment.name)
    with exchange.guarded("unreadable"), store.files.scratch() as scratch:
        store.files.require_room()
        attachment.fetch(path := scratch / "upload")
        if large := path.stat().st_size >= LARGE_BYTES:
            exchange.announce(response="utter_reading", file=name)
        source = store.files.keep(path, key_of(exchange.conversation.id, "sources"))
        exchange.send(
            Meaning("upload", {"file": name, "source": source, "upload": upload, "large": large, "alone": alone})
        )
    # A file that could not be read is not kept.
    exchange.effects.deleted |= exchange.memory.files == before
    return exchange.memory.files != before


def _schema(store: Store, exchange: Exchange) -> Schema | None:
    memory = exchange.memory
    return StoredFiles(store, memory.files).scene(memory.current_file).schema if memory.current_file else None
