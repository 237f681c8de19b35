"""The thread's answers so far."""

from actions.turn import Turn
from engine.core.errors import UserError
from engine.runtime.provenance.record import Record, latest_records
from engine.runtime.store.models import Job

MOST_RECALLED = 60


def answers(turn: Turn, most: int = MOST_RECALLED) -> list[Record]:
    """The latest ones, oldest first."""
    posted = (Job.conversation_id == turn.conversation_id) & Job.id.not_in(turn.memory.withheld) & ~Job.headless
    return latest_records(turn.store, posted, most)


def last_answer(turn: Turn) -> Record:
    if not (found := answers(turn, most=1)):
        raise UserError("I haven't answered anything in this thread yet. Ask a question about the table first.")
    turn.about.add(found[-1].job.id)
    return found[-1]
