"""Actions on the thread's files: taking one in, and stepping back a version."""

from typing import Any

from sqlalchemy import select

from actions.outcome import Outcome
from actions.turn import Turn, TurnAction, button, suggestion_buttons
from engine.analyses.suggestions import suggest
from engine.analyses.tables.belonging import corrections
from engine.core import overview
from engine.core.wording import listing, sentence
from engine.daw.inventions import invents
from engine.daw.parser import parse
from engine.daw.syntax import step
from engine.runtime.jobs.ingest import ingest
from engine.runtime.store.datasets import profile_of, unused_name
from engine.runtime.store.models import Dataset

SHEETS_OFFERED = 10


def show_table(turn: Turn, file: str, *, in_full: bool, outcome: Outcome | None = None) -> None:
    """Says what was read. In full, that is the columns too, with questions to start from."""
    profile = profile_of(turn.dataset(file))
    origin, schema = profile.origin, profile.layout
    notes = [overview.belonging(schema)] if schema.grain.entities else []
    notes += [sentence("; ".join(origin.notes))] if origin.notes else []
    buttons: list[dict[str, Any]] = []
    if in_full:
        notes += [*overview.columns_by_kind(schema), *([] if schema.pictures else [overview.gaps(schema)])]
        notes += profile.calendar
        buttons += suggestion_buttons([*suggest(turn.scene(file)), *corrections(schema)], file)
    if others := [sheet for sheet in origin.sheets if sheet != origin.sheet]:
        notes.append(f"This is {origin.sheet}. The file also has {listing(others)}.")
        buttons += [
            button(f"Use {sheet}", "run_sentence", daw=str(step("useSheet", sheet)), question=f"Use {sheet}", file=file)
            for sheet in others[:SHEETS_OFFERED]
        ]
    turn.say(
        response="utter_table",
        topic=turn.dataset(file).id,
        file=file,
        size=overview.size(schema),
        notes=notes,
        buttons=buttons,
        outcome=outcome,
    )


def take_in(turn: Turn, made: Dataset) -> str:
    """Makes a table that a job has made the one that questions go to, and returns its name."""
    memory, asked_of = turn.memory, turn.memory.last
    memory.files, memory.current_file = memory.files | {made.name: made.id}, made.name
    if asked_of and invents(parse(asked_of.asked)):
        # A follow-up edits the last sentence only if that was about the current file.
        memory.last = asked_of.model_copy(update={"file": made.name})
    return made.name


class LoadFile(TurnAction):
    def act(self, turn: Turn) -> None:
        given, memory = turn.entities, turn.memory
        same = select(Dataset).filter_by(
            conversation_id=turn.conversation_id, upload=given["upload"], source_hash=given["source"]
        )
        with turn.store.reading() as session:
            # A restart may have cut this turn short after the file was read.
            read = session.scalar(same.where(Dataset.name.not_in(memory.files)))
        name = read.name if read else unused_name(turn.store, turn.conversation_id, given["file"])
        reading = (turn.conversation_id, turn.user, name, given["source"], given["upload"])
        memory.files = memory.files | {name: read.id if read else turn.call(ingest, *reading, quick=not given["large"])}
        memory.current_file, memory.pending = name, None
        show_table(turn, name, in_full=turn.entities["alone"])


class UseDataset(TurnAction):
    def act(self, turn: Turn) -> None:
        dataset, memory = turn.store.get(Dataset, turn.entities["dataset"]), turn.memory
        assert dataset.conversation_id == turn.conversation_id
        before, last_named = memory.current_version, memory.addressed.get(dataset.name)
        goes_on = dataset.id == last_named if last_named else dataset.parent_id is None
        if not goes_on or dataset.name not in memory.files:
            memory.files = memory.files | {dataset.name: dataset.id}
        memory.current_file, memory.addressed = dataset.name, memory.addressed | {dataset.name: dataset.id}
        if memory.current_version != before:
            memory.pending = None


class Undo(TurnAction):
    def act(self, turn: Turn) -> None:
        if not turn.memory.files:
            turn.say(response="utter_need_file")
            return
        last = turn.memory.last
        file = last.file if last and turn.dataset(last.file).parent_id else turn.file
        earlier = turn.dataset(file).parent_id
        if earlier is None:
            turn.say(response="utter_nothing_to_undo", file=file)
            return
        turn.memory.files = turn.memory.files | {file: earlier}
        turn.memory.pending = turn.memory.last = None
        size = overview.size(turn.scene(file).schema)
        turn.say(response="utter_undone", file=file, size=size, outcome=Outcome(status="answered", goal="transform"))
