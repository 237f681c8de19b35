"""A second file's rows as a model's subject, and any subject's rows with their predictions."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from engine.analyses.models.bag import Model
from engine.analyses.models.using.reconciling import like
from engine.analyses.models.using.subject import UNTESTED, Subject
from engine.analyses.models.using.views import PREDICTION, PROBABILITY, predicted
from engine.core.answer import Listing
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, label, listing
from engine.files.options import ReadOptions
from engine.files.reader import Reading, read_file
from engine.query.joins.matching import key_codes, namesakes

MOST_CLASSES_NAMED = 4

# Where this many of the training rows repeat one another, so do new ones, by chance.
REPEATS_BY_CHANCE = 0.2


def read_for(model: Model, path: Path, options: ReadOptions) -> Reading:
    """A file to score. In a few rows a category can pass for numbers and lose its words, so it is read again."""
    reading, ours = read_file(path, path.name, options), model.problem.table.kinds
    kinds = {
        other: Kind.CATEGORY
        for name, other in namesakes(model.inputs, reading.table.names()).items()
        if ours[name] is Kind.CATEGORY and reading.table.frame[other].dtype.kind in "ifM"
    }
    if kinds:
        reading = read_file(path, path.name, options.model_copy(update={"kinds": kinds | options.kinds}))
    own = reading.table.frame.drop(columns=[name for name in reading.table.derived if name not in model.inputs])
    return replace(reading, table=replace(reading.table, frame=own))


def file_subject(model: Model, table: Table, file: str) -> tuple[Subject, list[str]]:
    """The file's rows, and remarks on values that the model can't use and rows that it has met before."""
    problem, needed = model.problem, model.inputs
    theirs = namesakes([*problem.columns, problem.label], table.names())
    if absent := [name for name in needed if name not in theirs]:
        raise UserError(f"The model needs {listing(absent, most=20)}, which {file} lacks. Add that and try again.")
    if not len(table):
        raise UserError(f"There are no rows in {file}. Send a file with the rows to score.")
    typed = {name: problem.table.frame[name].iloc[:0].reindex(table.frame.index) for name in problem.columns}
    remarks = []
    for name in needed:
        ours, unit = problem.table.units.get(name), table.units.get(theirs[name])
        if ours and unit and ours != unit:
            raise UserError(f"The model learned {name} in {ours}, and {file} has it in {unit}. Convert it first.")
        typed[name], said = like(problem.table, name, table.frame[theirs[name]], file)
        remarks += said
    for name in theirs.keys() - needed:
        # The outcome of new rows may be a placeholder, and predicting does not need it.
        with suppress(UserError):
            if table.frame[theirs[name]].count():
                typed[name] = like(problem.table, name, table.frame[theirs[name]], file)[0]
    frame = table.frame.drop(columns=[name for name in (*typed, problem.label) if name in table.kinds])
    frame = pd.concat([frame, pd.DataFrame(typed)], axis=1)
    kinds = {name: (problem.table if name in typed else table).kinds[name] for name in frame}
    rows = Table(frame, kinds, {**table.units, **problem.table.units})
    subject = Subject(model, rows, np.full(len(table), UNTESTED), "file", file, as_sent=table.frame)
    if met := int(familiar(subject).sum()):
        remarks.append(
            f"The training data also has {met:,} of the {counted(len(table), 'row')} of {file}. The model may look "
            "surer of those than of new rows, and they can't show how good it is."
        )
    return subject, remarks


def familiar(subject: Subject) -> np.ndarray:
    """Which rows of a second file are also in the training data."""
    problem, name = subject.model.problem, subject.id_column
    if subject.source != "file":
        return np.zeros(len(subject), bool)
    places = problem.places(subject.model.inputs)
    entity = problem.entity if problem.outcome_is_fixed else None
    if entity and entity.key in subject.frame:
        # Another visit of a known patient is no fair test either. Files may reuse numbers, so the rest must match.
        name, places = entity.key, problem.places(set(entity.constant) & set(subject.model.inputs))
    ours, theirs = (pd.DataFrame(x[:, places].astype(float)) for x in (problem.x, subject.x))
    if (entity and name == entity.key) or ours.duplicated().mean() > REPEATS_BY_CHANCE:
        if name not in problem.table.kinds:
            return np.zeros(len(subject), bool)
        ids = key_codes(problem.table.frame[[name]], subject.frame[[name]])
        ours["id"], theirs["id"] = ids
    known, new = (pd.util.hash_pandas_object(rows.fillna(np.inf), index=False) for rows in (ours, theirs))
    return new.isin(known).to_numpy()


def with_predictions(subject: Subject) -> pd.DataFrame:
    """The rows' own columns, then `prediction` and each `probability_<class>`. An own column so named gives way."""
    own = subject.frame if subject.as_sent is None else subject.as_sent.loc[subject.frame.index]
    added = {PREDICTION: predicted(subject)}
    for place, value in enumerate(subject.model.problem.classes):
        added[f"{PROBABILITY}_{label(value)}"] = pd.Series(subject.outputs[:, place], own.index)
    renamed = {name: unused_name(name, [*own, *added]) for name in own if name in added}
    return pd.concat([own.rename(columns=renamed), pd.DataFrame(added)], axis=1)


def unused_name(name: str, taken: list[str]) -> str:
    return next(each for each in (name, *(f"{name}_{n}" for n in range(2, len(taken) + 2))) if each not in taken)


def rows_listing(title: str, subject: Subject) -> Listing:
    """The rows with their numbers, ids, predictions and outcomes first, which is what chat has room for."""
    frame, problem = with_predictions(subject), subject.model.problem
    chances = list(frame.columns[frame.shape[1] - len(problem.classes) :])
    if len(chances) == 2 or subject.aim is not None:
        shown = [chances[subject.focus]]
    else:
        shown = chances if len(chances) <= MOST_CLASSES_NAMED else []
    first = [name for name in (subject.id_column, PREDICTION, *shown, problem.label) if name in frame]
    frame = frame[list(dict.fromkeys([*first, *frame]))].copy()
    frame.insert(0, unused_name("row", list(frame)), subject.numbers)
    return Listing(title, frame, fractions=tuple(chances))
