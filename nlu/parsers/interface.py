"""What every parser is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from engine.daw.syntax import Node, Sentence
from engine.daw.work import Scene


@dataclass(frozen=True)
class Earlier:
    """A question that the thread has already put."""

    question: str
    file: str
    sentence: Sentence | None = None
    reply: str = ""
    """What was said in the place of a sentence: a question back, or why it was declined."""


@dataclass(frozen=True)
class Context:
    """The schema and the thread."""

    scene: Scene
    file: str = ""
    """The thread's name for the scene's table."""
    last: Sentence | None = None
    """The sentence that a follow-up changes."""
    earlier: Sequence[Earlier] = ()
    """Oldest first."""
    definitions: Mapping[str, Node] = field(default_factory=dict)
    sheets: Sequence[str] = ()
    """What a person may call the tables of this one's file, read or not."""
    sheet_of: Mapping[str, str] = field(default_factory=dict)
    """Which sheet each of that file's tables in the scene is."""
    unread: Sequence[str] = ()
    """Its sheets that are not in the scene yet."""


@dataclass(frozen=True)
class Parsed:
    """With no readings, question or problem, the message was not understood, or is not about the data."""

    readings: tuple[Sentence, ...] = ()
    """Rival sentences, the likeliest first. None is enriched."""
    sure: bool = False
    """Whether the first is likely enough to be acted on. If not, they are offered."""
    problem: str | None = None
    """Why a question that was understood cannot be answered."""
    file: str | None = None
    """Another of the thread's files, which the readings are about."""
    question: str | None = None
    """What the person must say before there can be a reading."""
    further: tuple[Sentence, ...] = ()
    """For a broad request: the sentences to run after the first reading, in turn."""
    ordinary: tuple[str, ...] = ()
    """Words that the verifier queried, and that the parser says are no value, number or negation here."""
    parser: str = ""


class Parser(Protocol):
    @property
    def name(self) -> str:
        """What a run records of who read its question."""

    def read(self, question: str, context: Context) -> Parsed: ...
