"""The base of every action, and what an action has to hand during its turn."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rasa_sdk import Action, Tracker
from rasa_sdk.events import SlotSet
from rasa_sdk.executor import CollectingDispatcher
from sqlalchemy.orm import Session

from actions.memory import Memory, Request
from actions.outcome import Outcome
from engine.core.errors import UnreadableFile, UserError
from engine.core.report import Suggestion
from engine.core.settings import Settings
from engine.daw.syntax import Constant
from engine.daw.work import Scene
from engine.runtime.jobs.supervisor import Supervisor
from engine.runtime.store.database import Store
from engine.runtime.store.datasets import NO_FILE, StoredFiles, blank
from engine.runtime.store.models import Base, Dataset


@dataclass(frozen=True)
class Services:
    settings: Settings
    store: Store
    jobs: Supervisor
    plan_only: bool = False
    """Whether even a quick question stops at its plan."""


@dataclass
class Effects:
    """What a turn does besides talking. It counts only with the commit, so a turn cut short can be taken again."""

    writes: list[Callable[[Session], object]] = field(default_factory=list)
    afterwards: list[Callable[[], object]] = field(default_factory=list)
    deleted: bool = False
    """Whether it leaves files that no row points to."""
    about: set[str] = field(default_factory=set)
    """The datasets and jobs that its actions may have quoted."""

    def add(self, row: Base) -> None:
        self.writes.append(lambda session: session.add(row))


def button(title: str, intent: str, *, primary: bool = False, **entities: object) -> dict[str, Any]:
    return {"title": title, "payload": f"/{intent}{json.dumps(entities)}", "primary": primary}


def suggestion_buttons(suggestions: list[Suggestion] | tuple[Suggestion, ...], file: str) -> list[dict[str, Any]]:
    return [
        button(each.question, "run_sentence", daw=each.daw, question=each.question, file=file) for each in suggestions
    ]


class Turn:
    def __init__(self, services: Services, dispatcher: CollectingDispatcher, tracker: Tracker) -> None:
        self.services = services
        self.store = services.store
        self.conversation_id = tracker.sender_id
        self.memory = Memory.model_validate(tracker.current_slot_values())
        self.text: str = tracker.latest_message["text"]
        self.user: str = tracker.latest_message["metadata"]["user"]
        self.overheard: bool = tracker.latest_message["metadata"]["overheard"]
        """Whether the message may have been meant for a colleague."""
        self.effects: Effects = tracker.latest_message["metadata"]["effects"]
        self.entities: dict[str, Any] = {each["entity"]: each["value"] for each in tracker.latest_message["entities"]}
        self.about: set[str] = set()
        """The datasets and jobs that this action has looked at. What it says is deleted with any of them."""
        self.say = dispatcher.utter_message
        """Takes a `response` of the domain with its variables, or a `text`; any field of a reply; and a `topic`, which
        is the prompt or the job that it is about. With `rewrite`, it replaces the topic's earlier message."""

    @property
    def file(self) -> str:
        """The file that questions go to. Before there is one, only a table can be made up."""
        return self.memory.current_file or NO_FILE

    def dataset(self, file: str) -> Dataset:
        if file == NO_FILE:
            return blank(self.store, self.conversation_id, self.user)
        self.about.add(self.memory.files[file])
        return self.store.get(Dataset, self.memory.files[file])

    def call(self, task: Callable[..., Any], *arguments: Any, quick: bool = True) -> Any:
        """Has a worker run the task, and waits for its value."""
        return self.services.jobs.call(self.user, task, *arguments, quick=quick)

    @property
    def files(self) -> StoredFiles:
        return StoredFiles(self.store, self.memory.files)

    def scene(self, file: str) -> Scene:
        if file in self.memory.files:
            self.about.add(self.memory.files[file])
        return self.files.scene(file)


def _requests(memory: Memory) -> set[Request]:
    return {each for each in (memory.last, memory.pending and memory.pending.request) if each}


class TurnAction(Action):
    """A subclass `DoSomething` is the domain's `action_do_something`."""

    def __init__(self, services: Services) -> None:
        self._services = services

    def name(self) -> str:
        return "action" + "".join(
            f"_{letter.lower()}" if letter.isupper() else letter for letter in type(self).__name__
        )

    async def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any) -> list[dict[str, Any]]:
        turn = Turn(self._services, dispatcher, tracker)
        said, requests = len(dispatcher.messages), _requests(turn.memory)
        try:
            self.act(turn)
        except UserError as error:
            turn.say(
                text=str(error),
                outcome=Outcome(status="unreadable" if isinstance(error, UnreadableFile) else "declined"),
            )
        for request in _requests(turn.memory) - requests:
            named = [name for name in turn.memory.files if name == request.file or str(Constant(name)) in request.asked]
            turn.about.update(turn.memory.files[name] for name in named)
        about = sorted(turn.about) or turn.memory.current_version
        turn.effects.about.update(about)
        for message in dispatcher.messages[said:]:
            message.setdefault("about", about)
        slots = turn.memory.model_dump(mode="json")
        return [SlotSet(key, value) for key, value in slots.items() if value != tracker.slots.get(key)]

    def act(self, turn: Turn) -> None:
        raise NotImplementedError
