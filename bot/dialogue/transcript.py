"""The person's side of a conversation, kept where no platform keeps it: the API and its web page."""

from bot.messages import Reply
from engine.runtime.store.models import API, Conversation, Message, now

PERSON = "person"
"""The topic of a person's messages."""
MOST_CHARACTERS = 20_000


def persons_message(conversation: Conversation, text: str, attached: list[str]) -> Message | None:
    """What the person said, with the names of their files as its notes."""
    if conversation.platform != API or not (text.strip() or attached):
        return None
    said = Reply(text=text[:MOST_CHARACTERS], notes=tuple(attached)).model_dump(mode="json")
    return Message(conversation_id=conversation.id, reply=said, topic=PERSON, waiting=False, created_at=now())
