"""The thread's answers so far."""

from sqlalchemy import select

from actions.turn import Turn
from engine.core.errors import UserError
from engine.runtime.provenance.record import Record
from engine.runtime.store.models import Dataset, Job, Run

MOST_RECALLED = 60


def answers(turn: Turn, most: int = MOST_RECALLED) -> list[Record]:
    """The latest ones, oldest first."""
    query = (
        select(Job, Run, Dataset)
        .join(Run, Run.id == Job.id)
        .join(Dataset, Dataset.id == Job.dataset_id)
        .where(Job.conversation_id == turn.conversation_id, Job.id.not_in(turn.memory.withheld), ~Job.headless)
        .order_by(Job.created_at.desc())
        .limit(most)
    )
    with turn.store.reading() as session:
        return [Record(turn.store, *row) for row in session.execute(query)][::-1]


def last_answer(turn: Turn) -> Record:
    if not (found := answers(turn, most=1)):
        raise UserError("I haven't answered anything in this thread yet. Ask a question about the table first.")
    turn.about.add(found[-1].job.id)
    return found[-1]
