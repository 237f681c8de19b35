"""A table from a free description, written by the operator's language model."""

from typing import Annotated

from pydantic import Field

from engine.analyses.synthesis.invention import imagining
from engine.analyses.synthesis.invention.replies import harvest
from engine.analyses.synthesis.operations.inventing import handed_over
from engine.core import llm
from engine.core.errors import UserError
from engine.core.settings import Settings
from engine.core.wording import counted, listing
from engine.daw.registry import operation
from engine.daw.work import Scene, Work

LONGEST_DESCRIPTION = 4000
NO_MODEL = (
    "A table from a free description needs a language model, and none is set up for me (DAWBOT_LLM_URL and "
    'DAWBOT_LLM_MODEL). List the columns instead, as in "make up 200 customers with name, city, signup date and '
    'spend", and I can make it myself.'
)


def _check(scene: Scene, description: str, refinements: tuple[str, ...], replies: str | None, **_: object) -> None:
    if not replies and not llm.is_set_up(Settings()):
        raise UserError(NO_MODEL)
    if not description.strip() or len(description) + sum(map(len, refinements)) > LONGEST_DESCRIPTION:
        raise UserError(f"Describe the table that you want, in at most {LONGEST_DESCRIPTION:,} characters.")


@operation(
    parent="invention",
    description='have a language model make up {rows} rows of "{description}"[, changed so: {refinements}]'
    "[, from its stored replies {replies}]",
    explanation="Sends your description, and nothing from any file, to the language model that was set up for me. "
    "Rows come in batches, and broken or repeated ones are dropped. Further texts refine the description. The figures "
    "are invented, however real they look. The replies are stored, so the finished sentence replays without the model.",
    illustration="Get 40 believable support tickets for a bicycle shop, then ask for angrier ones.",
    example='imagine("support tickets of a bicycle shop", "add the hours to resolve each", rows: 20)',
    outward=True,
    check=_check,
)
def imagine(
    work: Work,
    description: str,
    *refinements: str,
    rows: Annotated[int, Field(ge=1, le=1000)] = 20,
    replies: str | None = None,
) -> Work:
    if replies:
        transcript = imagining.Transcript.model_validate_json(work.files.recall(replies))
        if transcript.wishes != (description, *refinements):
            raise UserError("Those stored replies were for another description. Leave replies out to ask afresh.")
    else:
        transcript = imagining.interview(Settings(), (description, *refinements), rows)
    found = harvest(transcript.replies, rows)
    if not found.rows:
        raise UserError(
            transcript.trouble
            or "The language model's replies held no rows that I could use. Name the columns in the description, or "
            "just list them and I can make the table myself."
        )
    work = work.decide(replies=replies or work.files.keep(transcript.model_dump_json().encode()))
    table = found.table()
    work = handed_over(work, table, description).lead(
        f"The language model {transcript.model} made up {counted(len(table), 'row')}, with {listing(table.names())}."
    )
    if len(table) < rows:
        reason = transcript.trouble or "It gave no more usable ones."
        work = work.note(f"That is fewer than the {rows:,} you asked for. {reason}")
    dropped = [counted(count, f"{kind} row") for kind, count in found.dropped.items()]
    return work.note("These rows are invented. Even where a name is real, do not take its figures as facts.").remark(
        f"Dropped {listing(dropped)}." if dropped else ""
    )
