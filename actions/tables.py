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
from engine.files.periods_across import periods_across
from engine.files.reader import is_on_sheet
from engine.runtime.jobs.ingest import ingest
from engine.runtime.store.datasets import Origin, file_of, full_name, profile_of, unused_name
from engine.runtime.store.models import Dataset

SHEETS_OFFERED = 10


def show_table(turn: Turn, file: str, *, in_full: bool, outcome: Outcome | None = None) -> None:
    """Says what was read. In full, that is the columns too, with questions to start from."""
    profile = profile_of(turn.dataset(file))
    origin, schema = profile.origin, profile.layout
    notes = [overview.belonging(schema)] if schema.grain.entities else []
    notes += [sentence("; ".join(origin.notes))] if origin.notes else []
    buttons: list[dict[str, Any]] = []
    if across := periods_across(schema):
        first, last = across.ends
        notes.append(f"The columns {first} to {last} are a series, so you can also ask by {across.name}.")
    if in_full:
        notes += [*overview.columns_by_kind(schema), *([] if schema.pictures else [overview.gaps(schema)])]
        notes += profile.calendar
        buttons += suggestion_buttons([*suggest(turn.scene(file)), *corrections(schema)], file)
    if others := _other_sheets(origin):
        notes.append(f"The file also has {listing(others)}. Name one in a question to ask about it.")
        buttons += [
            button(f"Use {sheet}", "run_sentence", daw=str(step("useSheet", sheet)), question=f"Use {sheet}", file=file)
            for sheet in others[:SHEETS_OFFERED]
        ]
    turn.say(
        response="utter_table",
        topic=turn.dataset(file).id,
        file=full_name(turn.dataset(file)),
        size=overview.size(schema),
        notes=notes,
        buttons=buttons,
        outcome=outcome,
    )


def _other_sheets(origin: Origin) -> list[str]:
    others = [sheet for sheet in origin.sheets if sheet != origin.sheet and not is_on_sheet(origin.sheet, sheet)]
    return [origin.titles.get(sheet, sheet) for sheet in others]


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
        # A restart may have cut this turn short after the file was read.
        if not (read := self._read_from(turn, given["upload"], given["source"])):
            name = unused_name(turn.store, turn.conversation_id, given["file"])
            reading = (turn.conversation_id, turn.user, name, given["source"], given["upload"])
            turn.call(ingest, *reading, quick=not given["large"])
            read = self._read_from(turn, given["upload"], given["source"])
        name = file_of(read[0])
        memory.files = memory.files | {each.name: each.id for each in sorted(read, key=lambda each: each.name == name)}
        memory.current_file, memory.pending = name, None
        show_table(turn, name, in_full=turn.entities["alone"])

    @staticmethod
    def _read_from(turn: Turn, upload: str, source: str) -> list[Dataset]:
        """The tables of this upload that the thread does not have yet."""
        same = select(Dataset).filter_by(conversation_id=turn.conversation_id, upload=upload, source_hash=source)
        with turn.store.reading() as session:
            found = session.scalars(same.where(Dataset.name.not_in(turn.memory.files)).order_by(Dataset.created_at))
            return [each for each in found if file_of(each) not in turn.memory.files]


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
        if earlier is None and file != file_of(turn.dataset(file)):
            # The last thing done to a further sheet was to turn to it.
            file = turn.memory.current_file = file_of(turn.dataset(file))
            earlier = turn.memory.files[file]
        if earlier is None:
            turn.say(response="utter_nothing_to_undo", file=file)
            return
        turn.memory.files = turn.memory.files | {file: earlier}
        turn.memory.pending = turn.memory.last = None
        size = overview.size(turn.scene(file).schema)
        turn.say(response="utter_undone", file=file, size=size, outcome=Outcome(status="answered", goal="transform"))
