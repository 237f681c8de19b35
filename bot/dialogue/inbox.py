"""Events are stored before they are acknowledged, so that a restart loses none and repeats none."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from bot.messages import Channel, Event, Place
from engine.runtime.store.database import Store
from engine.runtime.store.models import Conversation, SeenEvent, now

MOST_RESTARTS = 3
_STORED = [each.name for each in fields(Event) if each.name not in ("place", "id", "user", "attachments")]


@dataclass(frozen=True)
class Accepted:
    conversation_id: str
    event: Event
    overheard: bool
    """Whether it may have been meant for a colleague."""
    hopeless: bool = False
    """Whether the bot has gone down so often with it in hand that it may be the cause."""


def place_of(conversation: Conversation) -> Place:
    return Place(conversation.platform, conversation.workspace, conversation.channel, conversation.thread)


def accept(store: Store, event: Event) -> Accepted | None:
    """None for an event that has been seen, or that is none of the bot's business."""
    if event.names_others and not event.addressed:
        return None
    here = select(Conversation.id).filter_by(**asdict(event.place))
    with store.reading() as session:
        if not event.addressed and session.scalar(here) is None:
            return None
    with store.transaction() as session:
        if (conversation_id := session.scalar(here)) is None:
            session.add(conversation := Conversation(**asdict(event.place)))
            session.flush()
            conversation_id = conversation.id
        seen = select(SeenEvent.id).filter_by(conversation_id=conversation_id).limit(1)
        earlier = session.scalar(select(SeenEvent).filter_by(conversation_id=conversation_id, key=event.id))
        if earlier and not (earlier.ignored and event.addressed):
            return None
        if earlier:
            session.delete(earlier)
            session.flush()
        under = {} if event.under is None else {"under": event.under}
        session.execute(update(Conversation).filter_by(id=conversation_id).values(active_at=now(), **under))
        overheard = not event.addressed and bool(session.scalar(seen.where(SeenEvent.user.not_in([event.user, ""]))))
        stored = {name: getattr(event, name) for name in _STORED}
        stored |= {"attachments": [each.source for each in event.attachments], "overheard": overheard}
        session.add(SeenEvent(conversation_id=conversation_id, key=event.id, user=event.user, unhandled=stored))
    return Accepted(conversation_id, event, overheard)


def close(session: Session, accepted: Accepted, *, ignored: bool) -> None:
    seen = update(SeenEvent).filter_by(conversation_id=accepted.conversation_id, key=accepted.event.id)
    session.execute(seen.values(unhandled=None, ignored=ignored))


def left_over(store: Store, channel: Channel, here: ColumnElement[bool]) -> Iterator[Accepted]:
    """The events that an earlier process accepted and did not finish, oldest first."""
    waiting = select(SeenEvent, Conversation).join(Conversation).where(here, SeenEvent.unhandled.is_not(None))
    with store.transaction() as session:
        rows = session.execute(waiting.order_by(SeenEvent.id)).all()
        # Only the first of a conversation's can have been in hand.
        for row in {row.conversation_id: row for row, _ in rows[::-1]}.values():
            row.restarts += 1
    for row, conversation in rows:
        stored = dict(row.unhandled or {})
        overheard, sources = stored.pop("overheard"), stored.pop("attachments")
        stored |= {
            "selected": tuple(stored["selected"]),
            "attachments": tuple(map(channel.attachment, filter(None, sources))),
        }
        event = Event(place_of(conversation), row.key, row.user, **stored)
        yield Accepted(conversation.id, event, overheard, row.restarts > MOST_RESTARTS or None in sources)
