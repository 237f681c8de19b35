"""The list of a token's groups, each of which is one conversation."""

from datetime import datetime
from typing import Any

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field
from sqlalchemy import Select, func, select

from bot.dialogue.transcript import PERSON
from bot.http.api.centre import PAGE, Centre, Group, Offset
from engine.runtime.store.models import API, Conversation, Job, Message, in_utc

router = APIRouter(tags=["conversations"])
QUESTION_LENGTH = 200


class Summary(BaseModel):
    group: str
    files: list[str] = Field(description="The names of its tables")
    question: str = Field(description="The first that was asked, if any")
    active_at: datetime


@router.get("/groups")
def list_groups(centre: Centre, offset: Offset = 0) -> list[str]:
    """The names alone: the newest first, a hundred at a time."""
    own = select(Conversation.channel).filter_by(platform=API, workspace=centre.owner)
    with centre.store.reading() as session:
        return list(session.scalars(own.order_by(Conversation.created_at.desc()).offset(offset).limit(PAGE)))


@router.get("/conversations")
def list_conversations(centre: Centre, offset: Offset = 0) -> list[Summary]:
    """Each group with its files and first question: the latest in use first, a hundred at a time."""
    latest_first = _summaries(centre).order_by(Conversation.active_at.desc().nulls_last(), Conversation.id)
    with centre.store.reading() as session:
        return [_summary(*row) for row in session.execute(latest_first.offset(offset).limit(PAGE))]


@router.get("/conversations/{group}")
def get_conversation(centre: Centre, group: Group) -> Summary:
    with centre.store.reading() as session:
        found = session.execute(_summaries(centre).where(Conversation.channel == group)).first()
    if found is None:
        raise HTTPException(404, "There is no conversation of that name.")
    return _summary(*found)


def _summaries(centre: Centre) -> Select[Conversation, Any]:
    # A question that led to a run says more than a greeting does.
    ran = select(Job.question).where(Job.conversation_id == Conversation.id, Job.question != "")
    text = Message.reply["text"].as_string()
    said = select(text).where(Message.conversation_id == Conversation.id, Message.topic == PERSON, text != "")
    question = func.coalesce(
        ran.order_by(Job.created_at).limit(1).scalar_subquery(),
        said.order_by(Message.id).limit(1).scalar_subquery(),
        "",
    )
    return select(Conversation, question).where(Conversation.platform == API, Conversation.workspace == centre.owner)


def _summary(conversation: Conversation, question: str) -> Summary:
    return Summary(
        group=conversation.channel,
        files=list(conversation.slots.get("files") or {}),
        question=question[:QUESTION_LENGTH],
        active_at=in_utc(conversation.active_at or conversation.created_at),
    )
