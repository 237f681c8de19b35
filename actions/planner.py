"""Has the operator's language model read a message, with as much of the thread as it may see."""

import json
from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import select

from actions.history import answers
from actions.memory import Request, Unanswered
from actions.models import scene_for_questions
from actions.sheets import mentions_of, sheet_names, table_for_sheet, tables_of_file
from actions.turn import Turn
from engine.daw.parser import parse, parse_expression
from engine.runtime.jobs.disclosure import impersonal_columns
from engine.runtime.store.models import Memo
from engine.runtime.store.services import StoredMemos
from nlu.intents.classifier import classify
from nlu.parsers.hosted.planner import Planner
from nlu.parsers.hosted.request import MOST_TABLES, Showable
from nlu.parsers.interface import Context, Earlier, Parsed
from nlu.translate import local_parser, translate


def context_of(turn: Turn) -> Context:
    """What every parser is told of the thread."""
    return Context(
        scene_for_questions(turn, turn.file),
        turn.file,
        earlier=[Earlier(each.job.question, each.dataset.name, parse(each.job.asked)) for each in answers(turn)],
        definitions={word: parse_expression(meant) for word, meant in turn.memory.definitions.items()},
        sheets=sheet_names(turn, turn.file),
    )


def planned(turn: Turn) -> Parsed:
    """Raises `llm.Unavailable` or `Unusable`, and then leaves the message's further requests in the queue."""
    memory, settings = turn.memory, turn.services.settings
    question = _whole_message(turn)
    for sheet in mentions_of(_unread_sheets(turn), question):
        table_for_sheet(turn, turn.file, sheet)
    context = _with_open_turns(turn, context_of(turn))
    origins = tables_of_file(turn, turn.file).items()
    sheet_of = {name: origin.titles.get(origin.sheet, origin.sheet) for name, origin in origins if origin.sheet}
    context = replace(context, sheet_of=sheet_of, unread=_unread_sheets(turn))
    planner = Planner(
        settings,
        local_parser(settings),
        _showable(turn) if settings.llm_sees == "labels" else {},
        recall=lambda key: _recalled(turn, key),
        keep=lambda replies: _keep(turn, replies),
    )
    found = translate(planner, question, context)
    further = [
        Request(question=question, file=turn.file, asked=str(each), parser=found.parser) for each in found.further
    ]
    waiting = memory.queued if question == turn.text else []
    memory.planned = [*further, *(each for each in memory.planned if each.asked in waiting)]
    memory.queued = [*(each.asked for each in further), *waiting]
    said = found.question or found.problem
    memory.unanswered = Unanswered(question=question, reply=said) if said else None
    return found


def next_planned(turn: Turn) -> Request | None:
    """The request of a broad question whose turn has come in the queue, if this is one."""
    if turn.memory.planned and turn.memory.planned[0].asked == turn.text:
        request, *turn.memory.planned = turn.memory.planned
        return request
    return None


def _whole_message(turn: Turn) -> str:
    """The dialogue cuts a message into requests for the built-in parser. A planner does better with all of it."""
    rest = turn.memory.queued
    if turn.memory.awaited or any(classify(part, turn.scene(turn.file).schema) == "undo" for part in rest):
        return turn.text
    *parts, last = [turn.text, *rest]
    return " ".join([*(part if part[-1] in ".?!" else f"{part}," for part in parts), last])


def _with_open_turns(turn: Turn, context: Context) -> Context:
    """A follow-up may be about a plan that waits, a job that runs, or a question that got no answer."""
    memory, earlier = turn.memory, list(context.earlier)
    for request in filter(None, [memory.last, memory.pending.request if memory.pending else None]):
        if request.asked and not (earlier and earlier[-1].sentence == parse(request.asked)):
            earlier.append(Earlier(request.question, request.file, parse((request.heard or request).asked)))
    last = earlier[-1].sentence if earlier else None
    if memory.unanswered:
        earlier.append(Earlier(memory.unanswered.question, turn.file, reply=memory.unanswered.reply))
    return replace(context, earlier=earlier, last=last)


def _unread_sheets(turn: Turn) -> list[str]:
    origins = tables_of_file(turn, turn.file).values()
    read = {origin.sheet for origin in origins}
    return list(dict.fromkeys(sheet for origin in origins for sheet in origin.sheets if sheet not in read))


def _showable(turn: Turn) -> Showable:
    showable = {}
    for name in list(dict.fromkeys([turn.file, *turn.scene(turn.file).files]))[:MOST_TABLES]:
        dataset = turn.dataset(name)
        memos, key = StoredMemos(turn.store, dataset), f"impersonal columns of {dataset.id}"
        if not (found := memos.found([key])):
            memos.keep(found := {key: json.dumps(turn.call(impersonal_columns, dataset.id)).encode()})
        showable[name] = json.loads(found[key])
    return showable


def _recalled(turn: Turn, key: str) -> str | None:
    """From any thread. The key is a hash of the whole request, so a reply tells nothing that its asker did not know."""
    with turn.store.reading() as session:
        found = session.scalar(select(Memo.content).filter_by(key=key).order_by(Memo.id).limit(1))
    return found.decode() if found else None


def _keep(turn: Turn, replies: Mapping[str, str]) -> None:
    StoredMemos(turn.store, turn.dataset(turn.file)).keep({key: reply.encode() for key, reply in replies.items()})
