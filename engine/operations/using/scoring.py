"""A second file's rows as a model's subject, and any subject's rows with their predictions."""

import numpy as np

from engine.errors import UserError
from engine.models.bag import Model
from engine.operations.changes.matching import namesakes
from engine.operations.using.reconciling import like
from engine.operations.using.subject import UNTESTED, Subject
from engine.tables.table import Table
from engine.wording import listing


def file_subject(model: Model, table: Table, file: str) -> tuple[Subject, list[str]]:
    problem = model.problem
    theirs = namesakes([*problem.columns, problem.label], table.names())
    if absent := [name for name in problem.columns if name not in theirs]:
        raise UserError(f"The model needs {listing(absent)}, which {file} lacks. Add that and try again.")
    typed, remarks = {}, []
    for name, other in theirs.items():
        typed[name], said = like(problem.table, name, table.frame[other], file)
        remarks += said
    kinds = {**table.kinds, **{name: problem.table.kinds[name] for name in typed}}
    rows = Table(table.frame.assign(**typed), kinds, {**table.units, **problem.table.units})
    return Subject(model, rows, np.full(len(table), UNTESTED), "file", file), remarks
