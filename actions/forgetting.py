"""Deleting a thread's files: when someone asks and confirms, or when the file is deleted on the platform."""

from collections.abc import Collection, Iterable

from sqlalchemy import select

from actions.memory import Memory, Pending, Request
from actions.outcome import Outcome
from actions.turn import Turn, TurnAction
from engine.core.errors import UserError
from engine.core.schema import Schema
from engine.core.wording import counted, listing
from engine.daw.parser import parse_expression
from engine.daw.registry import Goal
from engine.daw.syntax import Constant, columns_in
from engine.runtime.store.datasets import NO_FILE, profile_of
from engine.runtime.store.forgetting import Doomed, delete_rows, derived_from
from engine.runtime.store.models import API, Conversation, Dataset


def _doomed(turn: Turn, names: Collection[str] | None) -> Doomed:
    with turn.store.reading() as session:
        return derived_from(session, turn.conversation_id, names)


def _meant(turn: Turn, request: Request) -> list[str] | None:
    """The files that the request is about; None for all."""
    if request.asked == "forgetAll":
        return None
    named = [name for name in turn.memory.files if name.lower() in request.question.lower()]
    return [name for name in named if not any(name != other and name in other for other in named)] or [request.file]


def _in_words(turn: Turn, doomed: Doomed) -> str:
    files = [name for name, version in turn.memory.files.items() if doomed.survivor(version) is None]
    versions = sum(each.parent_id is not None for each in doomed.datasets.values())
    models = len({each.content_hash for each in doomed.models})
    amounts = [(versions, "changed version"), (models, "model"), (len(doomed.runs), "stored answer")]
    derived = [counted(count, noun) for count, noun in amounts if count]
    return listing(files or ["the files"]) + (f", with {listing(derived)}" if derived else "")


def propose(turn: Turn, request: Request) -> None:
    if not turn.memory.files or request.file == NO_FILE:
        raise UserError("I hold no file from this thread, so there is nothing to delete.")
    turn.memory.pending = Pending(state="confirming", request=request)
    turn.say(
        response="utter_confirm_outward_deletion",
        what=_in_words(turn, _doomed(turn, _meant(turn, request))),
        topic=turn.memory.pending.id,
        outcome=Outcome(
            status="planned" if turn.services.plan_only else "asks", goal=Goal.TRANSFORM, daw=request.asked
        ),
    )


def forget(turn: Turn, request: Request) -> None:
    _delete(turn, _meant(turn, request), "utter_deleted", daw=request.asked)


class ForgetUpload(TurnAction):
    def act(self, turn: Turn) -> None:
        shared = select(Dataset.name).filter_by(conversation_id=turn.conversation_id)
        with turn.store.reading() as session:
            names = set(session.scalars(shared.where(Dataset.came_from(turn.entities["upload"]))))
        if names:
            _delete(turn, names, "utter_deleted_too")


def _delete(turn: Turn, names: Collection[str] | None, response: str, daw: str | None = None) -> None:
    doomed, old = _doomed(turn, names), turn.memory
    what = _in_words(turn, doomed)
    stopped = [job.id for job in turn.services.jobs.running() if job.id in doomed.jobs]
    open_topics = [*stopped, *([old.pending.id] if old.pending and old.pending.request.asked == daw else [])]
    turn.effects.writes.append(lambda session: delete_rows(session, doomed, open_topics))
    turn.effects.deleted = True
    turn.memory = _what_stays(turn, doomed)
    if old.pending and old.pending.request.asked == daw:
        turn.memory.pending = None
    for job_id in stopped:
        turn.say(response="utter_stopped", topic=job_id, rewrite=True, about=[])
    notes = []
    if turn.memory.files:
        notes.append(f"I still have {listing(turn.memory.files)}.")
        if lost := [f'"{word}"' for word in old.definitions if word not in turn.memory.definitions]:
            notes.append(f"What {listing(lost)} meant came from what I deleted, so I have forgotten that too.")
    if turn.store.get(Conversation, turn.conversation_id).platform == API:
        response = "utter_deleted_here"
    turn.say(
        response=response,
        what=what,
        them="it" if len(doomed.names) == 1 else "them",
        notes=notes,
        about=[],
        outcome=Outcome(status="answered", goal=Goal.TRANSFORM, daw=daw),
    )


def _what_stays(turn: Turn, doomed: Doomed) -> Memory:
    """All that is about the other files alone."""
    old = turn.memory
    files = {name: kept for name, version in old.files.items() if (kept := doomed.survivor(version))}
    touched = [name for name, version in old.files.items() if files.get(name) != version]

    def is_untouched(request: Request) -> bool:
        return not any(name == request.file or str(Constant(name)) in request.asked for name in touched)

    model = old.model if old.model and old.model.dataset not in doomed.datasets else None
    if model and any(str(Constant(name)) in model.daw for name in touched):
        model = None
    withheld = [run for run in old.withheld if run not in doomed.runs]
    # A request to post an answer is about the last one that was held back.
    waits = old.pending and is_untouched(old.pending.request) and withheld[-1:] == old.withheld[-1:]
    return Memory(
        files=files,
        current_file=old.current_file if old.current_file in files else next(reversed(files), None),
        model=model,
        target=old.target if model or (files and old.current_file not in touched) else None,
        last=old.last if old.last and is_untouched(old.last) else None,
        pending=old.pending if waits and files else None,
        definitions=_definitions_left(turn, doomed, files.values()),
        withheld=withheld,
        cleared=[name for name in old.cleared if name in files],
        addressed={name: each for name, each in old.addressed.items() if each not in doomed.datasets},
    )


def _definitions_left(turn: Turn, doomed: Doomed, staying: Iterable[str]) -> dict[str, str]:
    """Those that apply to a table that stays, and quote no value that only a deleted one has."""

    def words_in(schemas: Iterable[Schema]) -> set[str]:
        values = (value for schema in schemas for column in schema.columns for value in column.values)
        return {str(Constant(value)) for value in values if isinstance(value, str)}

    kept = [profile_of(turn.store.get(Dataset, each)).layout for each in staying]
    deleted_words = words_in(profile_of(each).layout for each in doomed.datasets.values()) - words_in(kept)
    left = {}
    for word, meaning in turn.memory.definitions.items():
        columns = columns_in(parse_expression(meaning))
        applies = any(all(name in schema for name in columns) for schema in kept)
        if applies and not any(each in meaning for each in deleted_words):
            left[word] = meaning
    return left
