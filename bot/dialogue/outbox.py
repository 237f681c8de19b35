"""Replies are stored with the turn that made them. The postman sends them from there."""

from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from bot.messages import Button, Reply
from engine.runtime.store.models import Message, StoredButton, new_id
from nlu.project import project_file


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
        shown.append(Button.model_validate(each | {"id": new_id(), "label": each["title"]}))
        session.add(
            StoredButton(
                id=shown[-1].id,
                conversation_id=conversation_id,
                label=each["title"],
                payload=each["payload"],
                prompt=topic if topic == prompt else None,
            )
        )
    reply = Reply.model_validate(message | {"text": text, "buttons": shown})
    earlier = _about(session, conversation_id, topic) if message.get("rewrite") else []
    _add(session, conversation_id, reply, topic, earlier[0] if earlier else None, message.get("about"))


def retire(session: Session, conversation_id: str, prompt: str) -> None:
    """Takes the buttons off the messages of a prompt that is over."""
    for message in _about(session, conversation_id, prompt):
        bare = Reply.model_validate(message.reply | {"buttons": (), "options": (), "outcome": None})
        _add(session, conversation_id, bare, prompt, message, message.about)


def _about(session: Session, conversation_id: str, topic: str | None) -> list[Message]:
    posts = select(Message).filter_by(conversation_id=conversation_id, topic=topic, replaces_id=None)
    return list(session.scalars(posts.order_by(Message.id)))


def _add(
    session: Session,
    conversation_id: str,
    reply: Reply,
    topic: str | None,
    replaces: Message | None,
    about: list[str] | None,
) -> None:
    if replaces:
        # Only the latest wording matters, so progress does not pile up during an outage.
        session.execute(delete(Message).filter_by(conversation_id=conversation_id, replaces_id=replaces.id, attempts=0))
    session.add(
        Message(
            conversation_id=conversation_id,
            reply=reply.model_dump(mode="json"),
            topic=topic,
            about=about,
            replaces_id=replaces.id if replaces else None,
        )
    )
