"""What a thread remembers: the slots of `domain.yml`, with their types."""

from typing import Literal

from pydantic import BaseModel, Field

from engine.daw.executor import Paused
from engine.runtime.store.models import new_id


class Request(BaseModel, frozen=True):
    question: str
    file: str
    asked: str
    """The DAW sentence before enrichment."""
    daw: str = ""
    """The enriched one, once it has been planned."""
    heard: "Request | None" = None
    """As it was before the thread's model was put in front of it: what a follow-up edits."""
    parser: str = ""
    """Which one read the question, unless it came as DAW."""


class Unanswered(BaseModel, frozen=True):
    question: str
    reply: str


class ThreadModel(BaseModel, frozen=True):
    file: str
    dataset: str
    asked: str
    daw: str
    """The steps that make it: as asked, and as they ran."""


class Guide(BaseModel, frozen=True):
    """How far the thread is along the guided path."""

    fork: str = ""
    """The question that was put."""
    answers: dict[str, str] = {}
    label: str | None = None
    """The outcome that is offered first."""
    target: str | None = None
    """The one that was named in its place."""
    columns: tuple[str, ...] = ()
    number: int | None = None
    """How many columns to select."""
    groups: int | None = None
    editing: bool = False
    """Whether a plan or an answer came before, which a reply may edit."""
    before: "Guide | None" = None


class Pending(BaseModel, frozen=True):
    """What the bot is waiting to hear. Its buttons work only while it is the thread's pending prompt."""

    id: str = Field(default_factory=new_id)
    state: Literal["confirming", "changing", "asking", "guiding"]
    request: Request
    options: dict[str, str] = {}
    """When asking how a question or a file is to be read: each choice's label, and the sentence that it stands for."""
    titles: list[str] = []
    """What the options' buttons say, where that is not their labels."""
    paused: Paused | None = None
    """When a step asks."""
    guide: Guide | None = None
    readings: bool = False
    """Whether the options are readings of a question, all of which may be wrong."""
    explained: bool = False

    @property
    def labels(self) -> list[str]:
        return list(self.paused.question.choices if self.paused else self.options)

    @property
    def several(self) -> bool:
        return self.paused is not None and self.paused.question.several


class Memory(BaseModel):
    files: dict[str, str] = {}
    """Each file's name, and the dataset that is its current version."""
    current_file: str | None = None
    target: str | None = None
    last: Request | None = None
    model: ThreadModel | None = None
    pending: Pending | None = None
    held_question: str | None = None
    """Asked before there was a table."""
    stumped: bool = False
    """Whether the latest question was declined, so that "that" may mean it and not the last answer."""
    definitions: dict[str, str] = {}
    """The thread's own words, each with the DAW expression that it stands for."""
    queued: list[str] = []
    """The further requests of a message, to be taken up in turn."""
    awaited: str | None = None
    """The job that they wait for."""
    planned: list[Request] = []
    """Those among them that the planner has read already."""
    unanswered: Unanswered | None = None
    """The latest question, if the planner asked back or declined."""
    planner_trouble: str | None = None
    """Why the planner is not answering, once the thread has been told."""
    withheld: list[str] = []
    """The runs that tell of single people, and wait for someone to agree to their being posted."""
    cleared: list[str] = []
    """The files for which that has been agreed."""
    addressed: dict[str, str] = {}
    """For each file, the dataset that a program last named. Naming it again goes on from where the thread is."""
    column: list[str] | None = None
    number: int | None = None
    choice: list[str] | None = None
    """These three hold the latest message's entities."""

    @property
    def current_version(self) -> list[str]:
        """The dataset that questions go to, if there is one."""
        return [self.files[self.current_file]] if self.current_file in self.files else []
