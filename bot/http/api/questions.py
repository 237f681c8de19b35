"""Questions in English, one at a time, for a program."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from actions.outcome import Outcome
from bot.dialogue.unattended import as_text, outcome_in, through_to_the_end
from bot.http.api.centre import Centre, Text
from bot.http.api.runs import FileOut, OnDataset, file_out
from engine.runtime.store.models import Dataset

router = APIRouter(tags=["questions"])


class Asking(OnDataset):
    question: Annotated[Text, Field(examples=["How many rows are there?"])]


class Answer(Outcome, frozen=True):
    text: str
    files: list[FileOut]


@router.post("/questions")
def ask(centre: Centre, given: Asking) -> Answer:
    """Waits for the answer, taking each recommended choice. A group is one thread, so follow-ups work: naming the same
    dataset again goes on from the last change to it."""
    _, group = centre.get(Dataset, given.dataset)
    with centre.alone_in(group):
        replies = through_to_the_end(
            lambda **fields: centre.send(group, jobs=True, **fields),
            {"text": given.question, "dataset": given.dataset},
            agreeing=given.yes,
        )
    files = [file_out(file) for each in replies for file in each.files]
    return Answer(**outcome_in(replies).model_dump(), text="\n".join(map(as_text, replies)), files=files)
