"""A conversation with buttons, as the web page shows it."""

from typing import Annotated

from fastapi import APIRouter, File, Form, HTTPException, Query, UploadFile
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from actions.editing import form as forms
from actions.memory import Memory
from actions.outcome import Outcome
from bot.dialogue.transcript import PERSON
from bot.http.api.centre import ID, Centre, Group, IdInPath, attachments
from bot.http.api.runs import FileOut, file_out
from bot.messages import NO_FORM, Button, Reply
from engine.core.report import Grid
from engine.runtime.store.models import Conversation, Dataset, Job, Message, StoredButton

router = APIRouter(tags=["conversations"])
Latest = Annotated[int, Query(ge=0, le=10**6, description="How many of the latest messages to give, at least")]
Start = Annotated[int | None, Query(ge=0, le=10**9, description="Give all but so many of the oldest, if that is more")]
USUALLY_SHOWN = 400


class Said(BaseModel):
    id: int
    by_person: bool
    text: str
    reading: str = Field(description="How the question was understood")
    notes: tuple[str, ...] = Field(description="For a person's message, the names of its files")
    grids: tuple[Grid, ...]
    files: list[FileOut]
    footer: str
    details: tuple[str, ...] = Field(description="What its Details button would post")
    options: tuple[str, ...]
    buttons: tuple[Button, ...]
    pressed: list[str] = Field(description="The ids of its buttons that have been pressed")
    progress: bool = Field(description="Whether it only tells how a run is getting on")
    dataset: str | None = Field(description="The dataset that it introduces")
    outcome: Outcome | None


class TableOut(BaseModel):
    name: str
    dataset: str = Field(description="Its version now")
    current: bool = Field(description="Whether questions go to it")


class Transcript(BaseModel):
    busy: bool = Field(description="Whether more is on its way")
    messages: list[Said] = Field(description="Oldest first, each as it reads now")
    earlier: int = Field(description="How many older messages are left out")
    tables: list[TableOut]


@router.get("/groups/{group}/messages")
def get_messages(centre: Centre, group: Group, latest: Latest = USUALLY_SHOWN, start: Start = None) -> Transcript:
    if (conversation_id := centre.conversation_id(group)) is None:
        return Transcript(busy=False, messages=[], earlier=0, tables=[])
    # Asked first, so that a reply which arrives in between is not missed.
    busy = centre.desk.is_busy(conversation_id)
    posts = select(Message).filter_by(conversation_id=conversation_id, replaces_id=None)
    with centre.store.reading() as session:
        earlier = max((session.scalar(select(func.count()).select_from(posts.subquery())) or 0) - latest, 0)
        earlier = earlier if start is None else min(start, earlier)
        shown = list(session.scalars(posts.order_by(Message.created_at, Message.id).offset(earlier)))
        memory = Memory.model_validate(session.get_one(Conversation, conversation_id).slots)
        messages = _as_they_read(session, conversation_id, shown)
    tables = [
        TableOut(name=name, dataset=each, current=name == memory.current_file) for name, each in memory.files.items()
    ]
    return Transcript(busy=busy, messages=messages, earlier=earlier, tables=tables)


def _as_they_read(session: Session, conversation_id: str, posts: list[Message]) -> list[Said]:
    if not posts:
        return []
    here = {"conversation_id": conversation_id}
    edits = select(Message).filter_by(**here).where(Message.replaces_id >= min(each.id for each in posts))
    rewritten = {each.replaces_id: each.reply for each in session.scalars(edits.order_by(Message.id))}
    pressed = set(session.scalars(select(StoredButton.id).filter_by(**here, pressed=True)))
    jobs = set(session.scalars(select(Job.id).filter_by(**here)))
    datasets = set(session.scalars(select(Dataset.id).filter_by(**here)))

    def said(post: Message) -> Said:
        reply = Reply.model_validate(rewritten.get(post.id, post.reply))
        return Said(
            **reply.model_dump(exclude={"files"}),
            files=[file_out(each) for each in reply.files],
            id=post.id,
            by_person=post.topic == PERSON,
            pressed=[each.id for each in reply.buttons if each.id in pressed],
            progress=post.topic in jobs,
            dataset=post.topic if post.topic in datasets else None,
        )

    return [said(each) for each in posts]


@router.get("/groups/{group}/forms/{button}")
def get_form(centre: Centre, group: Group, button: IdInPath) -> forms.Form:
    """What a button with `form` opens. To submit it, send a message with that `button` and the `values`."""
    if (form := centre.form(group, button)) is None:
        raise HTTPException(404, NO_FORM)
    return form


def _submitted(values: str | None) -> forms.Values | None:
    try:
        return TypeAdapter(forms.Values).validate_json(values) if values else None
    except ValidationError:
        raise HTTPException(422, 'Send the values as JSON, such as {"groups": ["region"]}.') from None


@router.post("/groups/{group}/messages", status_code=202)
def send_message(
    centre: Centre,
    group: Group,
    text: Annotated[str, Form(max_length=1_000_000, pattern=r"^[^\x00]*$")] = "",
    files: Annotated[list[UploadFile] | None, File()] = None,
    example: Annotated[bool, Form(description="Opens the example table")] = False,
    button: Annotated[str | None, Form(pattern=ID)] = None,
    selected: Annotated[
        list[int] | None, Form(description="With a press: the places of the ticked options, from 0")
    ] = None,
    values: Annotated[
        str | None, Form(max_length=200_000, description="With a form's button: JSON with a list for each field's key")
    ] = None,
    key: Annotated[str | None, Form(pattern=ID, description="A message sent twice with one key counts once")] = None,
    latest: Latest = USUALLY_SHOWN,
) -> Transcript:
    """Words, files or a press. It returns once that is taken in; fetch the messages again while they are `busy`."""
    if not (text.strip() or files or button or example):
        raise HTTPException(422, "Send text, files or a button.")
    sent = {"text": text, "attachments": attachments(files or ()), "example": example, "values": _submitted(values)}
    with centre.waiting():
        centre.send(group, jobs=False, key=key, button=button, selected=tuple(selected or ()), **sent)
    return get_messages(centre, group, latest)
