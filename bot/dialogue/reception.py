"""Takes a person's event apart: a press, files, a pasted table, a question, or talk that is not for the bot."""

import re
import shutil
from dataclasses import replace
from functools import partial

from sqlalchemy import update

from actions.outcome import Outcome
from bot.dialogue import understanding
from bot.dialogue.attachments import SHEET_LINK, may_be_table, pasted_in, storable, wanted
from bot.dialogue.earlier import with_earlier_files
from bot.dialogue.exchange import Exchange
from bot.dialogue.inbox import Accepted
from bot.dialogue.transcript import persons_message
from bot.dialogue.understanding import Meaning
from bot.example import EXAMPLE
from bot.messages import Attachment, Event, History
from engine.core.schema import Schema
from engine.runtime.store.database import Store
from engine.runtime.store.datasets import StoredFiles
from engine.runtime.store.files import key_of
from engine.runtime.store.models import StoredButton
from engine.runtime.store.services import registered
from nlu.intents.classifier import classify
from nlu.translator.requests import requests_in

LARGE_BYTES = 20_000_000
EXAMPLE_NAME, EXAMPLE_UPLOAD = "example-customers.csv", "example"


def take(store: Store, exchange: Exchange, accepted: Accepted, history: History | None) -> None:
    event = accepted.event
    if event.deleted:
        exchange.send(Meaning("file_deleted", {"upload": event.deleted}))
    elif accepted.hopeless:
        exchange.say(response="utter_interrupted", outcome=Outcome(status="failed"))
    elif event.notice:
        exchange.say(text=event.notice)
    elif event.welcome:
        if exchange.state is None:
            exchange.send(Meaning("greet"))
    elif event.button:
        _take_press(store, exchange, replace(event, button=storable(event.button)))
    else:
        event = with_earlier_files(store, exchange, history, event) if history else event
        _take_message(store, exchange, replace(event, text=storable(event.text)), accepted.overheard)


def _take_press(store: Store, exchange: Exchange, event: Event) -> None:
    button = store.find(StoredButton, event.button or "")
    pending = exchange.memory.pending
    if button is None or button.conversation_id != exchange.conversation.id:
        exchange.say(response="utter_stale_button")
    elif button.pressed:
        exchange.say(response="utter_pressed_already")
    elif button.prompt and (pending is None or button.prompt != pending.id):
        exchange.say(response="utter_stale_button")
    elif (meaning := understanding.of_payload(button.payload)).intent == "edit":
        # A form may be opened and submitted any number of times.
        values = {key: list(map(storable, given)) for key, given in (event.values or {}).items()}
        exchange.heard = persons_message(exchange.conversation, button.label, [])
        exchange.send(Meaning("edit", meaning.entities | {"values": values}))
    else:
        ticked = [label for place, label in enumerate(pending.labels if pending else ()) if place in event.selected]
        if pending and meaning == Meaning("choose"):
            meaning = Meaning("choose", {"choices": ticked})
        elif pending and pending.guide and pending.guide.fork == "columns" and meaning.intent == "choose":
            meaning = Meaning("choose", meaning.entities | {"column": ticked})
        said = f"{button.label}: {', '.join(ticked)}" if ticked else button.label
        exchange.heard = persons_message(exchange.conversation, said, [])
        if meaning == Meaning("upload"):
            _take_example(store, exchange, alone=True)
        else:
            exchange.send(meaning)
        pressed = update(StoredButton).filter_by(id=button.id).values(pressed=True)
        exchange.effects.writes.append(lambda session: session.execute(pressed))


def _take_message(store: Store, exchange: Exchange, event: Event, overheard: bool) -> None:
    exchange.heard = persons_message(
        exchange.conversation, event.text, [storable(each.name) for each in event.attachments]
    )
    if event.dataset:
        exchange.send(Meaning("use_dataset", {"dataset": event.dataset}))
    if event.example:
        _take_example(store, exchange, alone=not event.text)
    text, attachments = event.text.strip(), wanted(event, _schema(store, exchange))
    if pasted := pasted_in(event):
        text = pasted[0].strip()
        attachments.append(pasted[1])
    if SHEET_LINK.search(text) and not any(map(may_be_table, attachments)):
        if not overheard:
            exchange.slots["held_question"] = SHEET_LINK.sub("", text).strip() or None
            exchange.say(response="utter_sheet_link")
        return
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
            may_be_table(each) and not read for each, read in zip(attachments, taken, strict=True)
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
    elif event.addressed and not (attachments or event.dataset or event.example):
        exchange.send(Meaning("greet"))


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


def _take_example(store: Store, exchange: Exchange, *, alone: bool) -> None:
    if opened := exchange.memory.files.get(EXAMPLE_NAME):
        exchange.send(Meaning("use_dataset", {"dataset": opened}))
        if alone:
            exchange.send(Meaning("help"))
    else:
        example = Attachment(EXAMPLE_NAME, partial(shutil.copyfile, EXAMPLE))
        _take_file(store, exchange, example, EXAMPLE_UPLOAD, alone=alone)


def _take_file(store: Store, exchange: Exchange, attachment: Attachment, upload: str, *, alone: bool) -> bool:
    """Whether the file became one of the thread's tables."""
    before, name = exchange.memory.files, storable(attachment.name)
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
