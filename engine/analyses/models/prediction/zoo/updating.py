"""A model that a new file can update."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import pandas as pd

from engine.analyses.changes.appending import append_file
from engine.analyses.models.prediction.reports.judged import planning
from engine.analyses.models.prediction.training import MOST_ROWS, Trained, train
from engine.analyses.models.prediction.verdict import amount
from engine.analyses.models.prediction.zoo.fitting import check_either, wants_classes
from engine.analyses.models.problem import Problem
from engine.analyses.preparation.recipe import amend, every_row, recipe_of
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, listing, percent
from engine.daw.compiler import evaluate
from engine.daw.functions import Type
from engine.daw.registry import operation
from engine.daw.work import Scene, Selection, Work
from engine.query.joins.matching import namesakes, schema_of_file

HOW = {
    "batch": "It learns from all the rows at once, and afresh with each new file.",
    "mini-batch": "It learns in small batches of rows, and carries on with each new file alone.",
    "online": "It learns one row at a time, and carries on with each new file alone.",
}
TRENDS = {1: "clearly better", 0: "not clearly different", -1: "clearly worse"}


def _check(scene: Scene, mode: str, updates: tuple[str, ...] | None) -> Scene:
    scene = check_either(scene)
    needed = [scene.required_label(), *recipe_of(scene).candidates(scene.schema, scene.label)]
    for file in updates or ():
        shared = namesakes(needed, schema_of_file(scene, file).names())
        if absent := [name for name in needed if name not in shared]:
            raise UserError(f"To learn from {file} I need {listing(absent)}, which it lacks. Add that and try again.")
    return planning(scene, "bar") if updates else scene


@operation(
    parent="prediction",
    description="build a model of {label} that can keep learning[, and update it with {updates}]",
    explanation="A straight-line model that learns from all rows at once (batch), a few at a time (mini-batch) or one "
    "by one (online). After an update I say how it did before and after, on rows that it had not seen.",
    illustration="Teach the model February's customers, and see whether it now predicts them better.",
    example='label(churned) onlineModel(updates: ["more.csv"])',
    check=_check,
)
def online_model(
    work: Work, mode: Literal["batch", "mini-batch", "online"] = "mini-batch", updates: tuple[str, ...] | None = None
) -> Work:
    from engine.analyses.models.zoo.online import fit_online

    files, classify = tuple(dict.fromkeys(updates or ())), wants_classes(work)
    starts: list[int] = []
    if files:
        if recipe_of(work).time:
            raise UserError("An update is judged on the new file's own rows. Ask for it without the split by time.")
        table, starts = _with_files(work, files)
        work = amend(work, narrowed=None).having(table)
    work = train(work, partial(fit_online, mode, starts), classify=classify, most_rows=MOST_ROWS).remark(HOW[mode])
    if files and mode != "batch":
        work = work.note(_on_new_values(work.get(Trained).model.problem, starts[0]))
    return _told(work, files) if files else work


def _on_new_values(problem: Problem, start: int) -> str:
    frame = problem.table.frame
    categories = [each.column for each in problem.features if each.part == "category"]
    grown = [name for name in categories if frame[name].nunique() > frame[name][frame.index < start].nunique()]
    if not grown:
        return ""
    return f"The update has new values of {listing(grown)}. To learn from those too, ask for it in batch mode."


def _with_files(work: Work, files: Sequence[str]) -> tuple[Table, list[int]]:
    """The table with the files' rows that pass the filter, numbered on from its own, and where each file starts."""
    table, selection, starts = every_row(work), work.find(Selection), []
    start = max(selection.out_of if selection else 0, int(table.frame.index.max()) + 1 if len(table) else 0)
    for file in files:
        longer = append_file(Work(table, work.files), file).table
        inputs = [str(work.label), *recipe_of(work).candidates(table, work.label)]
        measured = [name for name in inputs if table.kinds[name] in (Kind.NUMBER, Kind.DATE)]
        if unlike := [name for name in measured if longer.kinds[name] is not table.kinds[name]]:
            raise UserError(f"{file} holds another kind of value in {listing(unlike)}. Mend that and try again.")
        added = len(longer) - len(table)
        frame = longer.frame[table.names()].set_axis(table.frame.index.append(pd.RangeIndex(start, start + added)))
        table = replace(table, frame=frame, kinds={name: longer.kinds[name] for name in frame})
        if selection:
            meets = evaluate(selection.condition, table, Type.TRUTH).fillna(False).astype(bool)
            table = table.rows(meets | (table.frame.index < start))
        if not table.frame[work.label][table.frame.index >= start].count():
            raise UserError(f"No row of {file}{work.scope} has a value of {work.label}, so it has nothing to teach.")
        starts.append(start)
        start += added
    return table, starts


def _told(work: Work, files: Sequence[str]) -> Work:
    model = work.get(Trained).model
    problem, updates = model.problem, model.study["updates"]
    said = [
        f"On {counted(update['new']['rows'], 'row')} of {file}, {_moved(problem, update['new'])} "
        f"On the earlier rows, {_moved(problem, update['old'])}"
        for file, update in zip(files, updates, strict=True)
        if update["new"]["rows"]
    ]
    last = updates[-1]
    if not last["new"]["rows"]:
        return work.note(*said)
    name = "Right" if problem.classes else "Average error"
    cells = [
        (rows, when.title(), last[part][when])
        for part, rows in (("new", files[-1]), ("old", "Earlier rows"))
        for when in ("before", "after")
    ]
    chart = Chart(
        "bar",
        f"After the update, the model is {TRENDS[last['new']['trend']]} on the rows of {files[-1]}{work.scope}",
        pd.DataFrame(cells, columns=["Rows", "Update", name]),
        x="Rows",
        y=name,
        colour="Update",
        subtitle="Each row is judged by a model that had not seen it",
        x_axis=Axis(""),
        y_axis=Axis(
            unit="" if problem.classes else problem.table.units.get(problem.label, ""), fractions=bool(problem.classes)
        ),
    )
    work = work.tell(notes=(f"I updated the model with {listing(files)}.", *said, *work.answer.notes))
    return work.show(chart).remark("Before and after are judged on rows that the model in question had not seen.")


def _moved(problem: Problem, change: Mapping[str, Any]) -> str:
    trend = TRENDS[change["trend"]]
    if problem.classes:
        return (
            f"it was right {percent(change['before'])} of the time before and {percent(change['after'])} after; "
            f"the chances it gives are {trend}."
        )
    return (
        f"it was off by {amount(problem, change['before'])} on average before and {amount(problem, change['after'])} "
        f"after, which is {trend}."
    )
