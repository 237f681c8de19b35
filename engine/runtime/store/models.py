"""The database's tables. All that comes of a file belongs to one conversation."""

import secrets
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, ClassVar

from sqlalchemy import JSON, ColumnElement, DateTime, Double, ForeignKey, MetaData, Text, UniqueConstraint, false
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

TERMINAL = "terminal"
"""The platform of the command line's conversations."""
API = "api"
"""The platform of the API and its web page, whose conversations are kept nowhere but here."""


def new_id() -> str:
    return secrets.token_hex(8)


def now() -> datetime:
    return datetime.now(UTC)


def in_utc(stored: datetime) -> datetime:
    """SQLite gives times back without their zone."""
    return stored.replace(tzinfo=stored.tzinfo or UTC)


class Base(DeclarativeBase):
    # Named constraints, so that a migration can alter them on SQLite.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        datetime: DateTime(timezone=True),
        dict[str, Any]: JSON,
        list[Any]: JSON,
    }

    created_at: Mapped[datetime] = mapped_column(default=now, sort_order=1)

    @property
    def created(self) -> datetime:
        return in_utc(self.created_at)


class Conversation(Base):
    __tablename__ = "conversations"
    __table_args__ = (UniqueConstraint("platform", "workspace", "channel", "thread"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    platform: Mapped[str]
    workspace: Mapped[str]
    channel: Mapped[str]
    thread: Mapped[str]
    state: Mapped[str | None]
    slots: Mapped[dict[str, Any]] = mapped_column(default=dict)
    active_at: Mapped[datetime | None] = mapped_column(default=now, index=True)
    """Its last turn. None once it has been emptied for its age."""
    unswept: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether rows have been deleted whose files may still be there."""
    under: Mapped[str] = mapped_column(default="", server_default="")
    """In a direct message: the thread that the person last wrote in, if any."""

    @property
    def is_shared(self) -> bool:
        """Whether anyone but the person who asks can read it: only a channel has threads."""
        return bool(self.thread)


class InConversation(Base):
    __abstract__ = True

    conversation_id: Mapped[str] = mapped_column(ForeignKey("conversations.id", ondelete="CASCADE"), index=True)


class SeenEvent(InConversation):
    """The inbox: an event is stored before it is acknowledged, and emptied in the commit that ends its turn."""

    __tablename__ = "events"
    __table_args__ = (UniqueConstraint("conversation_id", "key"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str]
    user: Mapped[str]
    unhandled: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    restarts: Mapped[int] = mapped_column(default=0, server_default="0")
    """How many it has waited through."""
    ignored: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether it was taken for talk among people. An edit that mentions the bot has it handled again."""


class Bookmark(Base):
    """One for each workspace. What was written there later may have been missed."""

    __tablename__ = "bookmarks"

    id: Mapped[str] = mapped_column(primary_key=True)
    heard_until: Mapped[float] = mapped_column(Double)
    """In seconds since 1970."""


class Message(InConversation):
    """The outbox: replies are stored with the turn that made them, and sent in order."""

    __tablename__ = "messages"

    id: Mapped[int] = mapped_column(primary_key=True)
    reply: Mapped[dict[str, Any]]
    topic: Mapped[str | None]
    """The prompt or job that it is about."""
    about: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True))
    """The ids of the datasets and jobs that it may quote, and is deleted with. None if they were not recorded."""
    replaces_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"))
    handle: Mapped[str | None]
    parts: Mapped[list[Any]] = mapped_column(default=list, server_default="[]")
    """A reply may take several of a platform's messages. These are the ones that have gone."""
    attempts: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0, server_default="0")
    """The attempts that failed while the platform could be reached."""
    waiting: Mapped[bool] = mapped_column(default=True, index=True)
    under: Mapped[str] = mapped_column(default="", server_default="")
    """The conversation's `under` at the first attempt, so that a later one looks in the same thread."""


class StoredButton(InConversation):
    __tablename__ = "buttons"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    label: Mapped[str] = mapped_column(default="", server_default="")
    payload: Mapped[str]
    prompt: Mapped[str | None]
    """If set, the button works only while the conversation waits on this prompt."""
    pressed: Mapped[bool] = mapped_column(default=False)


class Dataset(InConversation):
    """One version of a file's table: the source, read with these corrections, after these changes."""

    __tablename__ = "datasets"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    parent_id: Mapped[str | None] = mapped_column(ForeignKey("datasets.id"))
    user: Mapped[str]
    name: Mapped[str]
    upload: Mapped[str | None] = mapped_column(index=True)
    """What the platform will call the file or its message if it is deleted there; for several, with spaces between."""
    source_hash: Mapped[str]
    content_hash: Mapped[str]
    corrections: Mapped[str]
    changes: Mapped[str]
    profile: Mapped[dict[str, Any]]

    @classmethod
    def came_from(cls, upload: str) -> ColumnElement[bool]:
        return (" " + cls.upload + " ").contains(f" {upload} ", autoescape=True) | (cls.id == upload)


class StoredModel(InConversation):
    __tablename__ = "models"

    id: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    daw: Mapped[str]
    """The steps that make it, and the version of any other file that they name."""
    content_hash: Mapped[str]
    fingerprint: Mapped[str]
    """Of the code and the libraries that made it."""


class JobStatus(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    ANSWERED = "answered"
    PAUSED = "paused"
    REFUSED = "refused"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (JobStatus.QUEUED, JobStatus.RUNNING)


class Job(InConversation):
    __tablename__ = "jobs"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    user: Mapped[str]
    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"))
    files: Mapped[dict[str, Any]]
    """The dataset that each of the conversation's file names meant."""
    question: Mapped[str]
    asked: Mapped[str]
    daw: Mapped[str]
    parser: Mapped[str] = mapped_column(default="", server_default="")
    """Which one read the question. Empty if it came as DAW, or before this was recorded."""
    quick: Mapped[bool]
    status: Mapped[str] = mapped_column(default=JobStatus.QUEUED, index=True)
    pool: Mapped[str] = mapped_column(default="", server_default="")
    """The workers that may take it."""
    headless: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether a program started it. It then takes the recommended choices, and its end is told to no thread."""
    rerun_of: Mapped[str | None]
    attempts: Mapped[int] = mapped_column(default=0)
    started_at: Mapped[datetime | None] = mapped_column(index=True)
    beats: Mapped[int] = mapped_column(default=0, server_default="0")
    """Counted up by its worker as a sign of life, since the clocks of two machines may disagree."""
    progress: Mapped[str] = mapped_column(default="")
    ending: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """A paused job's question, or the reason that one was refused."""

    @property
    def age(self) -> float:
        """In seconds."""
        return (now() - self.created).total_seconds()


class Run(InConversation):
    """An answered job's result and provenance. It has its job's id, and the job says who asked what."""

    __tablename__ = "runs"

    id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    dataset_hash: Mapped[str]
    daw: Mapped[str]
    seed: Mapped[int]
    versions: Mapped[dict[str, Any]]
    steps: Mapped[list[Any]]
    rows: Mapped[int]
    report: Mapped[dict[str, Any]]
    """File paths in it are the files' keys."""
    made_dataset_id: Mapped[str | None] = mapped_column(ForeignKey("datasets.id"))

    @property
    def registrations(self) -> list[str]:
        """Of the services that it called."""
        return [each for step in self.steps for each in step.get("services", {}).values()]


class Memo(InConversation):
    """A service's reply, or a slow step's result for one picture, under a hash of all that it depends on."""

    __tablename__ = "memos"

    id: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"), index=True)
    key: Mapped[str] = mapped_column(index=True)
    content: Mapped[bytes]


class Registration(Base):
    """An outside service. A row never changes its address, so a run that names it says exactly what was called."""

    __tablename__ = "services"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str]
    described: Mapped[dict[str, Any]]
    secret: Mapped[str | None]
    retired: Mapped[bool] = mapped_column(default=False)


class Token(Base):
    __tablename__ = "tokens"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str]
    owner: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)


class Template(Base):
    """A task sheet, which is one step of DAW, or a pipeline, which is a sentence."""

    __tablename__ = "templates"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    owner: Mapped[str] = mapped_column(index=True)
    kind: Mapped[str]
    name: Mapped[str]
    daw: Mapped[str]
