"""Replies wait in the database, so that they go out in order and a failed one is tried again."""

import logging
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from bot.messages import Button, Channel, Place, Reply
from engine.store.database import Store
from engine.store.models import Message, StoredButton, new_id
from nlu.project import project_file

ATTEMPTS = 5

log = logging.getLogger(__name__)


def enqueue(session: Session, conversation_id: str, message: dict[str, Any], prompt: str | None) -> None:
    """Stores what an action uttered, in the domain's wording. Buttons on the pending `prompt` die with it."""
    text, buttons = message.get("text"), list(message.get("buttons") or [])
    if name := message.get("response"):
        wording = project_file("domain.yml")["responses"][name][0]
        text = wording["text"].format_map(message)
        for each in wording.get("buttons", []):
            agrees, outward = each["payload"] == "/affirm", name.startswith("utter_confirm_outward")
            payload = each["payload"].format_map(message)
            buttons.append(
                each | {"payload": payload, "primary": agrees and not outward, "outward": agrees and outward}
            )
    topic = message.get("topic")
    shown = []
    for each in buttons:
        shown.append(
            Button(id=new_id(), label=each["title"], primary=each["primary"], outward=each.get("outward", False))
        )
        session.add(
            StoredButton(
                id=shown[-1].id,
                conversation_id=conversation_id,
                payload=each["payload"],
                prompt=topic if topic == prompt else None,
            )
        )
    reply = Reply.model_validate(message | {"text": text, "buttons": shown})
    earlier = _about(session, conversation_id, topic) if message.get("rewrite") else []
    _add(session, conversation_id, reply, topic, earlier[0] if earlier else None)


def retire(session: Session, conversation_id: str, prompt: str) -> None:
    """Takes the buttons off the messages of a prompt that is over."""
    for message in _about(session, conversation_id, prompt):
        bare = Reply.model_validate(message.reply | {"buttons": (), "options": (), "outcome": None})
        _add(session, conversation_id, bare, prompt, message)


def _about(session: Session, conversation_id: str, topic: str | None) -> list[Message]:
    posts = select(Message).filter_by(conversation_id=conversation_id, topic=topic, replaces_id=None)
    return list(session.scalars(posts.order_by(Message.id)))


def _add(session: Session, conversation_id: str, reply: Reply, topic: str | None, replaces: Message | None) -> None:
    session.add(
        Message(
            conversation_id=conversation_id,
            reply=reply.model_dump(mode="json"),
            topic=topic,
            replaces_id=replaces.id if replaces else None,
        )
    )


def flush(store: Store, channel: Channel, conversation_id: str, place: Place) -> bool:
    """Sends what is waiting. False if something has to wait for another try."""
    with store.transaction() as session:
        waiting = select(Message).filter_by(conversation_id=conversation_id, waiting=True).order_by(Message.id)
        messages = list(session.scalars(waiting))
    for message in messages:
        message.attempts += 1
        try:
            _send(store, channel, place, message)
            message.waiting = False
        except Exception:
            log.exception("Reference %s: a reply could not be sent", message.id)
            _after_failure(message)
        store.add(message)
        if message.waiting:
            return False
    return True


def _send(store: Store, channel: Channel, place: Place, message: Message) -> None:
    reply = Reply.model_validate(message.reply)
    if message.replaces_id is None:
        message.handle = channel.post(place, reply)
    elif handle := store.get(Message, message.replaces_id).handle:
        channel.update(place, handle, reply)


def _after_failure(message: Message) -> None:
    """A reply that the platform will not take must not hold up the thread for ever, nor vanish unremarked."""
    if message.replaces_id or message.attempts > ATTEMPTS:
        message.waiting = False
    elif message.attempts == ATTEMPTS:
        sorry = project_file("domain.yml")["responses"]["utter_sorry"][0]["text"]
        message.reply = Reply(text=sorry.format(reference=message.id)).model_dump(mode="json")
