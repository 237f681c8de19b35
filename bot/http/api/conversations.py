"""Questions in English: one at a time for a program, or as a conversation with buttons for a page."""

from typing import Annotated, Any

from fastapi import APIRouter, File, Form, HTTPException, UploadFile
from pydantic import BaseModel, Field
from sqlalchemy import select

from actions.outcome import Outcome
from bot.dialogue.transcript import PERSON
from bot.dialogue.unattended import as_text, outcome_in, through_to_the_end
from bot.http.api.centre import ID, PAGE, Centre, Group, Offset, Text, attachments
from bot.http.api.runs import FileOut, OnDataset, file_out
from bot.messages import Button, Reply
from engine.core.report import Grid
from engine.runtime.store.models import API, Conversation, Dataset, Message

router = APIRouter(tags=["questions"])
MOST_SHOWN = 400


class Asking(OnDataset):
    question: Annotated[Text, Field(examples=["How many rows are there?"])]


class Answer(Outcome, frozen=True):
    text: str
    files: list[FileOut]


class Said(BaseModel):
    id: int
    by_person: bool
    text: str
    notes: tuple[str, ...]
    grids: tuple[Grid, ...]
    files: list[FileOut]
    footer: str
    options: tuple[str, ...]
    buttons: tuple[Button, ...]
    outcome: Outcome | None


class Transcript(BaseModel):
    busy: bool = Field(description="Whether more is on its way")
    messages: list[Said] = Field(description="The latest, oldest first, each as it reads now")


@router.post("/questions")
def ask(centre: Centre, given: Asking) -> Answer:
    """Waits for the answer, taking each recommended choice. A group is one thread, so follow-ups work."""
    _, group = centre.get(Dataset, given.dataset)
    with centre.alone_in(group):
        replies = through_to_the_end(
            lambda **fields: centre.send(group, jobs=True, **fields),
            {"text": given.question, "dataset": given.dataset},
            agreeing=given.yes,
        )
    files = [file_out(file) for each in replies for file in each.files]
    return Answer(**outcome_in(replies).model_dump(), text="\n".join(map(as_text, replies)), files=files)


@router.get("/groups")
def list_groups(centre: Centre, offset: Offset = 0) -> list[str]:
    """The newest first, a hundred at a time."""
    own = select(Conversation.channel).filter_by(platform=API, workspace=centre.owner)
    with centre.store.reading() as session:
        return list(session.scalars(own.order_by(Conversation.created_at.desc()).offset(offset).limit(PAGE)))


@router.get("/groups/{group}/messages")
def get_messages(centre: Centre, group: Group) -> Transcript:
    if (conversation_id := centre.conversation_id(group)) is None:
        return Transcript(busy=False, messages=[])
    busy, shown = centre.desk.is_busy(conversation_id), dict[int, dict[str, Any]]()
    latest = (
        select(Message)
        .filter_by(conversation_id=conversation_id)
        .order_by(Message.created_at.desc(), Message.id.desc())
    )
    with centre.store.reading() as session:
        for row in list(session.scalars(latest.limit(MOST_SHOWN)))[::-1]:
            reply = Reply.model_validate(row.reply)
            if row.replaces_id is None or row.replaces_id in shown:
                key = row.replaces_id or row.id
                shown[key] = dict(reply) | {
                    "id": key,
                    "by_person": row.topic == PERSON,
                    "files": [*map(file_out, reply.files)],
                }
    return Transcript(busy=busy, messages=[Said(**each) for each in shown.values()])


@router.post("/groups/{group}/messages", status_code=202)
def send_message(
    centre: Centre,
    group: Group,
    text: Annotated[str, Form(max_length=1_000_000, pattern=r"^[^\x00]*$")] = "",
    files: Annotated[list[UploadFile] | None, File()] = None,
    button: Annotated[str | None, Form(pattern=ID)] = None,
    selected: Annotated[
        list[int] | None, Form(description="With a press: the places of the ticked options, from 0")
    ] = None,
) -> Transcript:
    """Words, files or a press. It returns once that is taken in; fetch the messages again while they are `busy`."""
    if not (text.strip() or files or button):
        raise HTTPException(422, "Send text, files or a button.")
    attached = attachments(files or ())
    with centre.waiting():
        centre.send(group, jobs=False, text=text, attachments=attached, button=button, selected=tuple(selected or ()))
    return get_messages(centre, group)
