"""Writes the thread's findings up as a document to forward, and offers to."""

from pathlib import Path
from typing import Any

from sqlalchemy import func, select

from actions.history import answers
from actions.runs import answer_of
from actions.tracing import methods_of
from actions.turn import Turn, button
from engine.core.errors import UserError
from engine.core.report import SavedFile
from engine.core.wording import counted, sentence, upper_first
from engine.daw.parser import parse
from engine.runtime.jobs.writing_up import Finding, write_up
from engine.runtime.provenance.record import Record
from engine.runtime.store.models import Run
from engine.runtime.store.results import NO_FINDINGS

MOST_WRITTEN_UP = 200
OFFERED_EVERY = 3
TITLES = {".docx": "The write-up", ".xlsx": "Its tables"}


def _findings(turn: Turn, records: list[Record]) -> list[Record]:
    """Those that were posted, in order, and of one question asked twice the later."""
    latest = {}
    for each in records:
        # A run that is about to be held back is not yet among the withheld.
        waits = each.report.personal and each.dataset.name not in turn.memory.cleared
        if not waits and each.plan.goal not in NO_FINDINGS:
            latest[each.dataset.name, each.job.asked] = each
    return list(latest.values())


def _question(record: Record) -> str:
    """As it was asked, unless that was in DAW or only makes sense after the question before it."""
    question = record.job.question.strip()
    try:
        in_daw = parse(question) == parse(record.job.asked)
    except UserError:
        in_daw = False
    follows = len(question.split()) < 3 or question.lower().startswith(("and ", "what about", "same ", "now "))
    if in_daw or follows:
        return sentence(record.plan.in_words).removesuffix(".")
    return upper_first(question)


def _finding(turn: Turn, record: Record) -> Finding:
    notes = answer_of(record, record.plan)["notes"]
    if turn.memory.files.get(record.dataset.name) != record.dataset.id:
        notes.append(f"This is from an earlier version of {record.dataset.name}, which has since been changed.")
    changed = f" Earlier changes to the table: {'; '.join(record.earlier_words)}." if record.earlier_words else ""
    methods = f"{methods_of(turn, record)}{changed} (Run {record.run.id}.)"
    return Finding(run=record.run.id, question=_question(record), notes=notes, methods=methods)


def written_up(turn: Turn, title: str | None = None) -> dict[str, Any]:
    recalled = answers(turn, most=MOST_WRITTEN_UP)
    if not (records := _findings(turn, recalled)):
        raise UserError("There is nothing to write up yet. Ask a question about the table first.")
    turn.about.update(each.job.id for each in records)
    paths = list(map(Path, turn.call(write_up, [_finding(turn, each) for each in records], title)))
    notes = [f"It covers the latest {MOST_WRITTEN_UP} answers."] if len(recalled) == MOST_WRITTEN_UP else []
    if turn.memory.withheld:
        notes.append(f"It leaves out {counted(len(turn.memory.withheld), 'answer')} that I held back.")
    workbook = ", and a workbook of its tables" if len(paths) > 1 else ""
    return {
        "text": f"Here is a write-up of {counted(len(records), 'finding')}, with charts and methods{workbook}.",
        "notes": notes,
        "files": [SavedFile(path=path, title=TITLES[path.suffix]) for path in paths],
    }


def offer(turn: Turn, latest: Record) -> list[dict[str, Any]]:
    """The button under every third answer. It goes on working, so it need not be under each."""
    if latest.run.made_dataset_id:
        return []
    posted = (Run.conversation_id == turn.conversation_id) & Run.id.not_in(turn.memory.withheld)
    with turn.store.reading() as session:
        count = session.execute(select(func.count()).where(posted, Run.made_dataset_id.is_(None))).scalar_one()
    return [] if count % OFFERED_EVERY else [button("Write this up", "run_sentence", daw="writeUp")]
