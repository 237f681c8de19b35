"""Replies on how an answer came about, from its provenance. None has a new figure."""

import json
import shlex
from pathlib import Path

from actions.history import answers, last_answer
from actions.turn import Turn, button
from engine.core.errors import UserError
from engine.core.report import Grid, SavedFile
from engine.core.wording import counted, number, sentence
from engine.daw.enrichment import supplied
from engine.daw.inventions import invents
from engine.daw.models import model_steps
from engine.daw.parser import parse
from engine.runtime.jobs.selection import count_selected
from engine.runtime.provenance.changes import changes_in_words
from engine.runtime.provenance.comparison import MOST_COMPARED, counterpart
from engine.runtime.provenance.drawing import draw_graph
from engine.runtime.provenance.export import prov_json
from engine.runtime.provenance.record import Record
from engine.runtime.store.datasets import StoredFiles, profile_of
from engine.runtime.store.files import key_of

OFFERED = {"Rerun": "rerun", "Send a script": "script", "Export the provenance": "provenance"}


def _rows(turn: Turn, answer: Record) -> str:
    """Those that it rests on. A prediction for one row rests on all that its model learned from."""
    layout, used = profile_of(answer.dataset).layout, answer.run.rows
    if (making := model_steps(parse(answer.run.daw))).steps:
        used = turn.call(count_selected, answer.job.files, answer.dataset.name, str(making)) or layout.rows
    every = counted(layout.rows, "picture" if layout.pictures else "row")
    if used < layout.rows:
        return f"{used:,} of the {every} of {answer.dataset.name}"
    return f"{'all' if layout.rows > 1 else 'the'} {every} of {answer.dataset.name}"


def _methods_sentence(last: Record, rows: str) -> str:
    used = last.report.methods or (sentence(f"The steps were to {last.plan.in_words}"),)
    return " ".join(used if invents(last.plan.sentence) else [f"The analysis started from {rows}.", *used])


def methods_of(turn: Turn, answer: Record) -> str:
    return _methods_sentence(answer, _rows(turn, answer))


def methods(turn: Turn) -> dict:
    return {"text": methods_of(turn, last_answer(turn))}


def workings(turn: Turn) -> dict:
    last = last_answer(turn)
    plan, report, rows = last.plan, last.report, _rows(turn, last)
    steps = [sentence(each.description) for each in plan.asked.steps if each.description]
    notes = [*(f"Step {place}: {each}" for place, each in enumerate(steps, 1)), f"Result: {report.headline}"]
    if last.earlier_words:
        notes.insert(0, f"Earlier changes to the table: {'; '.join(last.earlier_words)}.")
    return {
        "text": f"I worked it out from {rows}.",
        "notes": [
            *notes,
            *report.notes[:2],
            f"Methods: {_methods_sentence(last, rows)}",
            f"To repeat it where I run: dawbot rerun {last.run.id}",
        ],
        "files": [_graph(turn, last)],
        "buttons": [button(label, "run_sentence", daw=daw) for label, daw in OFFERED.items()],
        "footer": last.run.daw,
    }


def script(turn: Turn) -> dict:
    last = last_answer(turn)
    dataset, ran = last.dataset, parse(last.run.daw)
    daw = " ".join(filter(None, [dataset.corrections, dataset.changes, last.run.daw]))
    others = set(StoredFiles(turn.store, last.job.files).named_in(supplied(parse(daw)))) - {dataset.name}
    if others:
        raise UserError(f"That answer draws on more than one file, which a script can't repeat. Its steps were: {ran}")
    outward = ["--yes"] * bool(last.run.registrations)
    command = shlex.join(["dawbot", "run", "--out", "dawbot-out", *outward, "--", f"./{dataset.name}", daw])
    comment = f"# Repeats run {last.run.id}. The seed is always {last.run.seed}."
    comment += " It calls outside services afresh." * bool(outward)
    path = _kept(turn, last, f"repeat-{last.run.id}.sh", f"#!/bin/sh\n{comment}\n{command}\n")
    return {
        "text": f"This script gives the last answer again. Run it beside {dataset.name}, as you sent it, with dawbot "
        "installed.",
        "files": [SavedFile(path=path, title="The script")],
    }


def what_changed(turn: Turn) -> dict:
    last = last_answer(turn)
    if last.run.made_dataset_id:
        return {"text": last.report.headline, "files": [_graph(turn, last)]}
    before = counterpart(last, [each for each in answers(turn, most=MOST_COMPARED) if each.run.id != last.run.id])
    if before is None:
        raise UserError(
            "I have answered that question only once in this thread, so there is nothing to compare it with. Ask it "
            "of another file, or ask a variation, first."
        )
    turn.about.add(before.job.id)
    first, *rest = changes_in_words(before, last)
    return {"text": first, "notes": rest, "files": [_graph(turn, last, before)]}


def provenance(turn: Turn) -> dict:
    last = last_answer(turn)
    exported = _kept(turn, last, f"provenance-{last.run.id}.json", json.dumps(prov_json(last), indent=1))
    return {
        "text": "Here is the last answer's provenance, as a graph and as W3C PROV-JSON.",
        "files": [_graph(turn, last), SavedFile(path=exported, title="The provenance, as PROV-JSON")],
    }


def costs(turn: Turn) -> dict:
    steps = last_answer(turn).steps

    def figure(value: float | None) -> str:
        return "" if value is None else f"{value:,.2f}"

    rows = [
        (
            each.step.partition("(")[0],
            *map(figure, (each.seconds, each.cpu_seconds)),
            f"{each.memory_bytes / 1e6:,.0f}",
            figure(each.joules),
        )
        for each in steps
    ]
    joules = sum(each.joules or 0 for each in steps)
    energy = f" and an estimated {number(joules / 3600)} watt-hours" if joules else ""
    return {
        "text": f"The last answer's steps took {sum(each.seconds for each in steps):,.2f} seconds{energy}.",
        "notes": ["That leaves out reading the file, drawing charts, and what any outside service used."],
        "grids": [
            Grid(title="By step", header=("step", "seconds", "CPU seconds", "memory, MB", "joules"), rows=tuple(rows))
        ],
    }


def _graph(turn: Turn, record: Record, since: Record | None = None) -> SavedFile:
    return SavedFile(path=turn.call(draw_graph, record.run.id, since and since.run.id), title="The steps, as a graph")


def _kept(turn: Turn, record: Record, name: str, text: str) -> Path:
    turn.store.files.write(text.encode(), key := key_of(turn.conversation_id, "runs", record.run.id, name))
    return Path(key)
