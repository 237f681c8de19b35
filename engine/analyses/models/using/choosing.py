"""The steps that say which rows a model is asked about."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from engine.analyses.models.prediction.training import Trained
from engine.analyses.models.using import views
from engine.analyses.models.using.scoring import file_subject
from engine.analyses.models.using.subject import Subject, learned_only, model_of, subject_of, table_rows
from engine.analyses.models.using.typed import check_values, typed_subject
from engine.core.errors import UserError
from engine.core.schema import Kind, Value
from engine.core.wording import counted, label, listing
from engine.daw.arguments import Column, Condition
from engine.daw.compiler import evaluate
from engine.daw.expressions import words
from engine.daw.functions import Type
from engine.daw.registry import family, operation
from engine.daw.syntax import columns_in
from engine.daw.work import Scene, Work
from engine.query.joins.matching import key_codes, schema_of_file

Count = Annotated[int, Field(ge=1)]

family(
    "subject", needs=[Trained], explanation="Says which rows the model is asked about. It learns from the same rows."
)


@operation(
    parent="subject",
    description="take the rows where {condition}",
    explanation="Narrows the rows that the model is asked about, but not those that it learns from. The condition may "
    "name the model's `prediction` or `probability`.",
    illustration="Learn from all patients, then ask how well the model does for those over 70.",
    example="label(churned) prediction among(age > 40) quality",
    check=lambda scene, condition: views.check_later(scene, condition, views.CONDITION),
)
def among(work: Work, condition: views.LaterCondition) -> Work:
    subject = subject_of(work, untested=True)
    meets = evaluate(condition, views.with_outputs(subject, condition), Type.TRUTH)
    keep = meets.fillna(False).to_numpy(bool)
    if not keep.any():
        raise UserError(f"Of {subject.words}, there is none where {words(condition)}. Try a wider condition.")
    if unsure := int(meets.isna().sum()):
        gaps = [name for name in columns_in(condition) if name in subject.frame and subject.frame[name].hasnans]
        work = work.remark(f"Left out {counted(unsure, 'row')} with no {listing(gaps, 'or') or 'value'} to judge by.")
    joiner = " and" if " where " in subject.clause and not subject.picked else " where"
    return work.put(subject.take(keep, clause=f"{subject.clause}{joiner} {words(condition)}"))


def _singled_out(work: Work, find: Callable[[Subject], np.ndarray], wanted: str, clause: str) -> Work:
    subject = work.find(Subject) or table_rows(work)
    found = find(subject)
    if not found.any():
        raise UserError(f"I can't find {wanted} among {subject.words}{work.scope}. Check it, or ask about another row.")
    subject = subject.take(found, picked=True, clause=clause)
    if learned_only(subject).any():
        work = work.remark("The model learned from this row, so it may look surer of it than it would of a new one.")
    return work.put(subject)


@operation(
    parent="subject",
    description="take row {n}",
    explanation="Picks one row by its number, counting from the first row below the headings.",
    illustration="Ask what the model says of the twelfth customer in the file.",
    example="label(churned) prediction forRow(12) predictions",
)
def for_row(work: Work, n: Count) -> Work:
    return _singled_out(work, lambda subject: subject.numbers == n, f"row {n}", "")


def _check_id(scene: Scene, value: Value, column: str | None) -> None:
    if column is None and not views.schema_of(scene).names(Kind.IDENTIFIER):
        raise UserError("These rows have no column of ids. Name the column, or ask by row number.")


@operation(
    parent="subject",
    description="take the row with the id {value}",
    explanation="Picks a row by its value in a column of ids, or in the column that is named.",
    illustration="Ask what the model says of customer C000012.",
    example='label(churned) prediction forId("C000012") predictions',
    check=_check_id,
)
def for_id(work: Work, value: Value, column: Column | None = None) -> Work:
    table = (work.find(Subject) or table_rows(work)).table
    found, clause = np.zeros(len(table), bool), ""
    for name in [column] if column in table.kinds else table.names(Kind.IDENTIFIER):
        cells, wanted = key_codes(table.frame[[name]], pd.DataFrame({name: [value]}))
        if not found.any():
            found, clause = (cells == wanted[0]).to_numpy(), f" where {name} is {label(value)}"
    return _singled_out(work, lambda _: found, f"the id {label(value)}", clause)


def _by_rank(work: Work, n: int, of: Value | None, *, lowest: bool) -> Work:
    subject = views.aimed(subject_of(work, untested=True), of)
    clause = f"{subject.clause} with the {'lowest' if lowest else 'highest'} {views.score_name(subject)}"
    return work.put(subject.take(views.ranked(subject, lowest=lowest)[:n], picked=True, clause=clause))


@operation(
    parent="subject",
    description="take the top {n} by the model's prediction[ of {of}]",
    explanation="Picks the rows with the highest predicted chance or amount. `of` names the class to rank by.",
    illustration="Find the customer most likely to leave, and ask why.",
    example="label(churned) prediction forTop(3) predictions",
    check=views.check_class,
)
def for_top(work: Work, n: Count = 1, of: Value | None = None) -> Work:
    return _by_rank(work, n, of, lowest=False)


@operation(
    parent="subject",
    description="take the bottom {n} by the model's prediction[ of {of}]",
    explanation="Picks the rows with the lowest predicted chance or amount. `of` names the class to rank by.",
    illustration="Find the house with the lowest estimate, and ask why.",
    example="label(spend) prediction forBottom predictions",
    check=views.check_class,
)
def for_bottom(work: Work, n: Count = 1, of: Value | None = None) -> Work:
    return _by_rank(work, n, of, lowest=True)


def _turned_to(work: Work, subject: Subject, remarks: list[str]) -> Work:
    narrow = f"The model learned only from rows{work.scope}, and may be wrong about others." if work.scope else ""
    return work.put(subject).remark(narrow, *remarks)


@operation(
    parent="subject",
    description="take the rows of {file}",
    explanation="Asks the model about another file's rows. Columns are matched by name, in any order, and a value that "
    "the model has never met counts as a gap.",
    illustration="Learn from last year's customers, then score this month's.",
    example='label(churned) prediction forFile("more.csv") predictions',
    check=lambda scene, file: views.turned_to(scene, schema_of_file(scene, file)),
)
def for_file(work: Work, file: str) -> Work:
    subject, remarks = file_subject(model_of(work), work.files.table(file), file)
    return _turned_to(work, subject, remarks)


@operation(
    parent="subject",
    description="take a typical row in which {conditions}",
    explanation="Makes up one row from the values given. Every other column gets its middle or commonest value.",
    illustration="Ask about a 30-year-old on the Basic plan, who is in no file.",
    example='label(churned) prediction forValues(age = 30, plan = "Basic") predictions',
    check=check_values,
)
def for_values(work: Work, *conditions: Condition) -> Work:
    subject, remarks = typed_subject(model_of(work), conditions)
    return _turned_to(work, subject, remarks)
