"""One event in one conversation: restores the dialogue from the database, runs it, and stores what came of it."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rasa_sdk import Tracker
from rasa_sdk.executor import CollectingDispatcher
from sqlalchemy.exc import OperationalError

from actions.memory import Memory
from actions.outcome import Outcome, Status
from actions.turn import Effects, TurnAction
from bot.dialogue import outbox
from bot.dialogue.machine import Dialogue
from bot.dialogue.understanding import Meaning
from engine.core.errors import for_the_person
from engine.runtime.store.database import Store
from engine.runtime.store.models import Conversation, Message, new_id, now
from nlu.intents.server import Interpreter
from nlu.project import project_file

log = logging.getLogger(__name__)


class Exchange:
    def __init__(
        self,
        store: Store,
        actions: Mapping[str, TurnAction],
        conversation: Conversation,
        flush: Callable[[], None],
        *,
        user: str,
        overheard: bool,
        interpreter: Interpreter,
    ) -> None:
        self.interpreter = interpreter
        self.conversation = conversation
        self.state = conversation.state
        self.slots = dict(conversation.slots)
        self.effects = Effects()
        self.heard: Message | None = None
        """What the person said, if the conversation is kept here."""
        self._flush = flush
        self._store = store
        self._actions = actions
        self._metadata = {"user": user, "overheard": overheard, "effects": self.effects}
        self._dispatcher = CollectingDispatcher()
        self._meaning = Meaning("")
        self.say = self._dispatcher.utter_message

    @property
    def memory(self) -> Memory:
        return Memory.model_validate(self.slots)

    @property
    def has_reacted(self) -> bool:
        """Whether the turn has said or started anything."""
        return bool(self._dispatcher.messages or self.effects.afterwards)

    def send(self, meaning: Meaning) -> None:
        if meaning.first:
            self.send(meaning.first)
        self._meaning = meaning
        self.slots |= {slot: meaning.entities.get(entity) for slot, entity in _entity_slots().items()}
        if meaning.text and not self._metadata["overheard"] and self.interpreter.owes_notice(self.conversation.id):
            self.say(response="utter_rasa_down")
        Dialogue(self).send(meaning.intent)

    def perform(self, name: str) -> None:
        if name not in self._actions:
            self.say(response=name)
            return
        message = {
            "text": self._meaning.text,
            "intent": {"name": self._meaning.intent},
            "entities": [{"entity": entity, "value": value} for entity, value in self._meaning.entities.items()],
            "metadata": self._metadata,
        }
        tracker = Tracker(self.conversation.id, dict(self.slots), message, [], False, None, {}, None)
        with self.guarded():
            events = asyncio.run(self._actions[name].run(self._dispatcher, tracker, project_file("domain.yml")))
            self.slots |= {event["name"]: event["value"] for event in events}

    def resting_state(self) -> str:
        memory = self.memory
        return memory.pending.state if memory.pending else "ready" if memory.files else "no_table"

    @contextmanager
    def guarded(self, status: Status = "declined") -> Iterator[None]:
        """Turns an error into a reply, and leaves the thread as it was."""
        try:
            yield
        except OperationalError:
            raise
        except Exception as error:
            if told := for_the_person(error):
                self.say(text=str(told), outcome=Outcome(status=status))
                return
            reference = new_id()
            log.exception("Reference %s: a turn failed", reference, extra={"reference": reference})
            self.say(response="utter_sorry", reference=reference, outcome=Outcome(status="failed"))

    def announce(self, **message: Any) -> None:
        """Says something at once, ahead of the turn's own replies."""
        with self._store.transaction() as session:
            outbox.enqueue(session, self.conversation.id, {"about": []} | message, None)
        self._flush()

    def deliver(self) -> None:
        """Commits the state, the replies and the turn's other effects together."""
        conversation = self.conversation
        before, after = _prompt(conversation.slots), _prompt(self.slots)
        messages = [{"about": self.memory.current_version} | each for each in self._dispatcher.messages]
        with self._store.transaction() as session:
            session.add(conversation)
            conversation.state, conversation.slots, conversation.active_at = self.state, dict(self.slots), now()
            if self.heard:
                # Before the turn's own writes, so that a deletion takes the words that asked for it too.
                self.heard.about = sorted(
                    {each for message in messages for each in message["about"]} | self.effects.about
                )
                session.add(self.heard)
            for write in self.effects.writes:
                write(session)
            if before and before != after:
                outbox.retire(session, conversation.id, before)
            for message in messages:
                outbox.enqueue(session, conversation.id, message, after)
        for then in self.effects.afterwards:
            then()


def _entity_slots() -> dict[str, str]:
    """The slots that the domain fills from an entity, each with that entity."""
    return {
        name: mapping["entity"]
        for name, slot in project_file("domain.yml")["slots"].items()
        for mapping in slot["mappings"]
        if mapping["type"] == "from_entity"
    }


def _prompt(slots: dict[str, Any]) -> str | None:
    return (slots.get("pending") or {}).get("id")
