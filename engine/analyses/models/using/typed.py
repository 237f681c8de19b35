"""One row made from the values that a person typed, and typical values for the rest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.models.bag import Model
from engine.analyses.models.collinearity import input_sets
from engine.analyses.models.problem import Problem
from engine.analyses.models.using.reconciling import like
from engine.analyses.models.using.subject import UNTESTED, Subject
from engine.core.errors import UserError
from engine.core.schema import Kind, Value
from engine.core.wording import label, listing
from engine.daw.expressions import words
from engine.daw.syntax import Call, Constant, Name, Node
from engine.daw.work import Scene


def _given(conditions: Sequence[Node]) -> list[tuple[str, Value]]:
    pairs: list[tuple[str, Value]] = []
    for condition in conditions:
        match condition:
            case Call("and", parts):
                pairs += _given(parts)
            case Call("=", (Name(name), Constant(value))):
                pairs.append((name, value))
            case Name(name):
                pairs.append((name, "yes"))
            case Call("not", (Name(name),)):
                pairs.append((name, "no"))
            case _:
                raise UserError(f'"{words(condition)}" is not one value. Give each column one, such as age = 40.')
    return pairs


def check_values(scene: Scene, conditions: Sequence[Node]) -> None:
    names = [name for name, _ in _given(conditions)]
    if not names or len(set(names)) < len(names):
        raise UserError("Give one value for each column that you know, such as age = 40.")
    if scene.label in names:
        raise UserError(f"{scene.label} is what the model predicts. Give values for the other columns.")


def typical_row(problem: Problem) -> pd.DataFrame:
    """One row of the model's inputs: each number's and date's middle value, each category's commonest, no text."""
    row = {}
    for name in problem.columns:
        cells = problem.table.frame[name]
        if name in problem.texts:
            row[name] = pd.Series([""])
            continue
        ordered = problem.table.kinds[name] in (Kind.NUMBER, Kind.DATE)
        row[name] = pd.Series([cells.quantile(interpolation="lower") if ordered else cells.mode().iloc[0]])
    return pd.DataFrame(row).astype(problem.table.frame[problem.columns].dtypes)


def _nearest(problem: Problem, row: pd.DataFrame, name: str) -> pd.DataFrame:
    """The training row that is closest to this one in the named column."""
    place = problem.places([name])[0]
    distances = np.abs(problem.x[:, place] - problem.features[place].encode(row[name]))
    return problem.table.frame.iloc[[int(np.nan_to_num(distances, nan=np.inf).argmin())]]


def typed_subject(model: Model, conditions: Sequence[Node]) -> tuple[Subject, list[str]]:
    """The row, and remarks on what was assumed."""
    problem, given = model.problem, dict(_given(conditions))
    row, remarks, settled = typical_row(problem), [], set(given)
    for name in (name for name in given if name in row):
        row[name], said = like(problem.table, name, pd.Series([given[name]]), "your question")
        remarks += said
    for collinear in input_sets(model):
        told = [name for name in collinear if name in given]
        if told and (left := [name for name in collinear if name not in given]):
            # A typical value of a near-duplicate would contradict the one that was typed.
            row[left] = _nearest(problem, row, told[0])[left].reset_index(drop=True)
            settled |= set(left)
            remarks.append(f"I set {listing(left)} to go with {told[0]}, as in the most similar real row.")
    if unused := [name for name in given if name not in row]:
        remarks.append(f"The model doesn't use {listing(unused, 'or')}, so that makes no difference.")
    if assumed := [f"{name} {label(row[name].iloc[0]) or 'empty'}" for name in row if name not in settled]:
        remarks.append(
            f"For the rest I took typical values, and other values could change the answer: {listing(assumed)}."
        )
    table = replace(problem.table, frame=row, kinds={name: problem.table.kinds[name] for name in row})
    clause = f" where {listing(map(words, conditions), most=20)}"
    return Subject(model, table, np.array([UNTESTED]), "typed", clause=clause), remarks
