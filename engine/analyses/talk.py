"""Steps about the conversation, not the table. The thread answers them from its own runs, and no job starts."""

from typing import Annotated

from pydantic import Field

from engine.core.errors import UserError
from engine.daw.arguments import Expression
from engine.daw.registry import Goal, family, operation
from engine.daw.work import Work

family(
    "talk",
    goal=Goal.DESCRIBE,
    explanation="Answered from what this thread has already run, so it adds no new finding.",
    illustration="After a few questions, ask how a figure was reached, or for the main points to pass on.",
)


def _outside_a_thread() -> Work:
    raise UserError("That step is about earlier answers, so it needs a conversation. Ask it there, after a question.")


@operation(
    parent="talk",
    goal=Goal.TRANSFORM,
    description='take "{word}" to mean {meaning}',
    explanation="Gives a column, a formula or a condition a word of your own, for the rest of the thread.",
    example='define("loyal", months >= 24)',
)
def define(work: Work, word: Annotated[str, Field(pattern=r"\S", max_length=80)], meaning: Expression) -> Work:
    return _outside_a_thread()


@operation(
    parent="talk",
    description="sum up this thread in {points} points",
    explanation="Gives the main findings so far as plain bullets, with only figures that were already posted.",
    example="recap(points: 3)",
)
def recap(work: Work, points: Annotated[int, Field(ge=1, le=20)] = 3) -> Work:
    return _outside_a_thread()


@operation(
    parent="talk",
    description="write this thread up",
    explanation="Sends the findings that were posted here, with their charts and methods, as a Word document to "
    "forward, and their tables as an Excel workbook. `title` is the document's.",
    example='writeUp("October review")',
)
def write_up(work: Work, title: Annotated[str, Field(pattern=r"\S", max_length=200)] | None = None) -> Work:
    return _outside_a_thread()


@operation(
    parent="talk",
    description="write a methods sentence for the last answer",
    explanation="States what was run for the last answer, on how many rows, and which were left out.",
    example="methods",
)
def methods(work: Work) -> Work:
    return _outside_a_thread()


@operation(
    parent="talk",
    description="show how the last answer was reached",
    explanation="Shows the last answer's steps and counts, a methods sentence, its graph, and a command that "
    "repeats it.",
    example="workings",
)
def workings(work: Work) -> Work:
    return _outside_a_thread()


@operation(
    parent="talk",
    description="send a script that repeats the last answer",
    explanation="Sends a shell script that gives the last answer again from the file as it was sent.",
    example="script",
)
def script(work: Work) -> Work:
    return _outside_a_thread()


@operation(
    parent="talk",
    description="run what the last answer suggested",
    explanation="Does the same as pressing the first button under the last answer.",
    example="showSuggested",
)
def show_suggested(work: Work) -> Work:
    return _outside_a_thread()


@operation(
    parent="talk",
    goal=Goal.TRANSFORM,
    description="delete this file and all that was made from it",
    explanation="Deletes the file, its changed versions, its models and its stored answers, for good. What has been "
    "posted stays in the chat, where only its owners can delete it.",
    illustration="You attached the payroll by mistake.",
    example="forget()",
    outward=True,
)
def forget(work: Work) -> Work:
    return _outside_a_thread()


@operation(
    parent="forget",
    description="delete every file of this thread and all that was made from them",
    example="forgetAll",
)
def forget_all(work: Work) -> Work:
    return _outside_a_thread()


@operation(
    parent="talk",
    description="post the answer that tells of single people",
    explanation="Everyone in this channel can read what I post, so I ask before I show rows of a table that has "
    "personal columns. To see them in private, send me the file in a direct message.",
    illustration="A list of the staff most likely to leave may not be for the whole team's eyes.",
    example="postRows",
    outward=True,
)
def post_rows(work: Work) -> Work:
    return _outside_a_thread()


@operation(
    parent="talk",
    description="run the last answer again, exactly as it ran",
    explanation="Repeats the finished sentence on the same version of the table, with the same seed. A model is fitted "
    "afresh, and no service is called: its stored replies are used. Says whether the figures are the same.",
    example="rerun()",
)
def rerun(work: Work) -> Work:
    return _outside_a_thread()


@operation(
    parent="talk",
    description="show what changed between the last two answers of a kind",
    explanation="Names the data and the steps that differ, the steps that depend on them, and the figures that moved.",
    example="whatChanged",
)
def what_changed(work: Work) -> Work:
    return _outside_a_thread()


@operation(
    parent="talk",
    description="send the last answer's provenance",
    explanation="Sends its graph, and a file in W3C PROV-JSON with its data's hashes, its steps and what each cost.",
    example="provenance()",
)
def provenance(work: Work) -> Work:
    return _outside_a_thread()


@operation(
    parent="talk",
    description="show what each step of the last answer cost",
    explanation="Gives each step's time, processor time and memory as measured, and its energy as estimated "
    "from those.",
    example="costs()",
)
def costs(work: Work) -> Work:
    return _outside_a_thread()


@operation(
    parent="talk",
    description="list the outside services that I can use",
    explanation="Only whoever runs me can add one. Name it in a question to use it.",
    example="services()",
)
def services(work: Work) -> Work:
    return _outside_a_thread()
