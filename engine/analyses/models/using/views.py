"""A subject's outputs as people meet them: as columns to name in a condition, as a ranking and as a table."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.automatic import Predicts
from engine.analyses.models.prediction.training import again
from engine.analyses.models.prediction.verdict import class_name
from engine.analyses.models.using.subject import Subject
from engine.core.errors import UserError, unknown
from engine.core.schema import ColumnFacts, Kind, Schema, Value
from engine.core.table import Table
from engine.core.wording import label
from engine.daw.arguments import ExpressionOf
from engine.daw.functions import Type
from engine.daw.registry import symbol
from engine.daw.syntax import Node, Step, columns_in
from engine.daw.work import Scene, Work
from engine.query.joins.matching import namesakes

PREDICTION, PROBABILITY = "prediction", "probability"
CONDITION = ExpressionOf("a condition", (Type.TRUTH,))
KEY = ExpressionOf("a column or a formula", tuple(set(Type) - {Type.LIST}))


class _Later(ExpressionOf):
    """Left for `check_later`, since the table's own schema lacks the model's outputs and another file's columns."""

    def read(self, node: Node, schema: Schema) -> Node:
        return node


LaterCondition = Annotated[Node, _Later(CONDITION.words, CONDITION.types)]
LaterKey = Annotated[Node, _Later(KEY.words, KEY.types)]


@dataclass(frozen=True)
class OtherRows:
    """In a scene: the columns of the file that the model is being asked about."""

    schema: Schema


def turned_to(scene: Scene, theirs: Schema) -> Scene:
    """The scene with another file as the subject. A column that both have may go by either's name."""
    shared = namesakes(scene.schema.names(), theirs.names())
    ours = (scene.schema[name].model_copy(update={"distinct": None}) for name in shared)
    return scene.put(OtherRows(theirs.plus(*ours)))


def schema_of(scene: Scene) -> Schema:
    """The subject's columns, with the model's outputs where no column has their names."""
    other = scene.find(OtherRows)
    schema = other.schema if other else scene.schema
    made = [ColumnFacts(name=PREDICTION, kind=Kind.NUMBER, numeric=True)]
    if scene.get(Predicts).classes:
        outcome = scene.schema[scene.required_label()].model_copy(update={"name": PREDICTION})
        made = [outcome, ColumnFacts(name=PROBABILITY, kind=Kind.NUMBER, numeric=True)]
    return schema.plus(*(each for each in made if each.name not in schema))


def check_later(scene: Scene, node: Node, wanted: ExpressionOf) -> None:
    try:
        wanted.read(node, schema_of(scene))
    except UserError as error:
        raise (error if str(error).endswith((".", "?")) else UserError(f"I can't use {node}: {error}.")) from None


def check_class(scene: Scene, of: Value | None, **_: object) -> None:
    if of is not None and not scene.get(Predicts).classes:
        raise UserError(
            f"This model estimates {scene.label} as an amount, so it has no class {label(of)}. Leave it out."
        )


def with_outputs(subject: Subject, node: Node) -> Table:
    """The subject's table, with those of `prediction` and `probability` that the expression names and it lacks."""
    problem, table = subject.model.problem, subject.table
    wanted = [name for name in columns_in(node) if name not in table.kinds]
    if absent := [name for name in wanted if name not in (PREDICTION, PROBABILITY)]:
        raise unknown("a column", absent[0], table.names())
    if not wanted:
        return table
    made = {PREDICTION: predicted(subject), PROBABILITY: scores(subject)}
    kinds = {
        PREDICTION: problem.table.kinds[problem.label] if problem.classes else Kind.NUMBER,
        PROBABILITY: Kind.NUMBER,
    }
    frame = table.frame.assign(**{name: made[name] for name in wanted})
    return replace(table, frame=frame, kinds={**kinds, **table.kinds})


def predicted(subject: Subject) -> pd.Series:
    """Each row's predicted class or amount, typed like the outcome's own column."""
    problem = subject.model.problem
    if not problem.classes:
        return pd.Series(subject.decided, subject.frame.index)
    classes = pd.Series(problem.classes, dtype=problem.table.frame[problem.label].dtype)
    return classes.iloc[subject.decided].set_axis(subject.frame.index)


def aimed(subject: Subject, of: Value | None) -> Subject:
    """The subject with this class in focus."""
    if of is None:
        return subject
    problem = subject.model.problem
    spellings = [label(each) for each in problem.classes]
    for fold in (str, str.casefold):
        if fold(label(of)) in (known := [fold(each) for each in spellings]):
            return replace(subject, aim=known.index(fold(label(of))))
    raise unknown(f"a value of {problem.label}", label(of), spellings)


def _unaimed(subject: Subject) -> bool:
    return len(subject.model.problem.classes) > 2 and subject.aim is None


def scores(subject: Subject) -> np.ndarray:
    """What rows are ranked by: the amount or the chance in focus; of several classes, that of each row's own."""
    return subject.outputs.max(axis=1) if _unaimed(subject) else subject.outputs[:, subject.focus]


def score_name(subject: Subject) -> str:
    problem = subject.model.problem
    if not problem.classes:
        return f"predicted {problem.label}"
    return (
        f"certainty about {problem.label}" if _unaimed(subject) else f"chance of {class_name(problem, subject.focus)}"
    )


def ranked(subject: Subject, *, lowest: bool) -> np.ndarray:
    """The rows' places, from the highest score or the lowest; ties keep their order."""
    return np.argsort(scores(subject) * (1 if lowest else -1), kind="stable")


def offer(work: Work, question: str, *steps: Step) -> Work:
    """Offers these steps on the same model, cut-off and rows."""
    kept = (each for each in work.so_far if symbol(each.name).is_a("subject", "cutoff"))
    return again(work, question, *kept, *steps)


def rows_of(work: Work, subject: Subject) -> str:
    """The subject in words, with the filter that its rows passed before the model."""
    if subject.source != "table" or len(subject) == 1:
        return subject.words
    joined = " where " in subject.clause and work.scope
    return subject.words + (work.scope.replace(" where", " and", 1) if joined else work.scope)
