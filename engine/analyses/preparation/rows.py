"""The steps that deal with gaps and with extreme rows."""

from typing import Annotated, Literal

import pandas as pd
from pydantic import Field

from engine.analyses.preparation.recipe import amend, input_columns, leave_out, recipe_of
from engine.core.answer import Pause, Question
from engine.core.characteristics import OUTLIER_SHARE, outlying
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.wording import counted, listing, percent
from engine.daw.arguments import DateColumn
from engine.daw.registry import family, operation
from engine.daw.syntax import Name, step
from engine.daw.work import Work

MOSTLY_EMPTY = 0.5
FEW_ROWS = 0.05
TOO_MANY_TO_ASSUME = 0.1

family(
    "missingValues",
    parent="preparation",
    choose="missingValuesHandle",
    illustration="A few customers gave no income: they can be left out, or be given a typical one.",
)


def _gaps(work: Work) -> pd.DataFrame:
    """Which cells are empty, in the inputs that have gaps and have not been set aside for it."""
    empty = work.table.frame[[name for name in input_columns(work) if name not in recipe_of(work).sparse]].isna()
    return empty.loc[:, empty.any()]


def _extent(gaps: pd.DataFrame) -> str:
    rows = gaps.any(axis=1)
    return f"{percent(rows.mean())} of rows ({rows.sum():,} of {len(rows):,}) have gaps, in {listing(gaps, most=4)}"


@operation(
    parent="missingValues",
    description="deal with empty cells",
    explanation="Columns that are more than half empty are set aside. Then, if under 5% of rows have gaps they are "
    "left out, up to 10% they are filled, and beyond that you are asked. A model keeps all these rows and columns "
    "unless you say otherwise, since a gap can be telling.",
    example="label(churned) missingValuesHandle classification",
)
def missing_values_handle(work: Work, action: Literal["fill", "drop"] | None = None) -> Work:
    shares = _gaps(work).mean()
    if sparse := list(shares.index[shares > MOSTLY_EMPTY]):
        work = amend(work, sparse=recipe_of(work).sparse | set(sparse))
        work = work.remark(f"More than half empty, so of use to a prediction model only: {listing(sparse)}.")
    gaps = _gaps(work)
    if gaps.empty:
        return work
    share = gaps.any(axis=1).mean()
    if action is None and share < FEW_ROWS:
        return amend(work, gaps="drop if few")
    if action is None and share > TOO_MANY_TO_ASSUME:
        raise Pause(
            Question(
                text=f"{_extent(gaps)}. Shall I fill the gaps or leave those rows out?",
                argument="action",
                choices={"Fill the gaps": '"fill"', "Leave those rows out": '"drop"'},
                recommended=("Fill the gaps",),
            )
        )
    work = amend(work, step("missingValuesHandle", action=action or "fill")).decide(action=action or "fill")
    return _drop_gaps(work) if action == "drop" else amend(work, gaps="fill")


@operation(
    parent="missingValues",
    description="estimate what belongs in empty cells",
    explanation="A missing number is estimated from the row's other numbers, over a few rounds. A missing category "
    "becomes the commonest one, except in a model, where being missing is a category of its own.",
    example="label(churned) fillMissingValues classification",
)
def fill_missing_values(work: Work) -> Work:
    return amend(work, step("fillMissingValues"), gaps="estimate")


@operation(
    parent="missingValues",
    description="leave out rows that have empty cells",
    explanation="Rows with a gap in any input are left out. A model does not learn from them, but is still tested on "
    "them.",
    example="label(churned) removeMissingValues classification",
)
def remove_missing_values(work: Work) -> Work:
    return _drop_gaps(amend(work, step("removeMissingValues")))


def _drop_gaps(work: Work) -> Work:
    gaps = _gaps(work)
    if gaps.empty:
        return work
    if gaps.any(axis=1).all():
        raise UserError(f"Every row has a gap, in {listing(gaps, 'or')}. Fill the gaps, or leave those columns out.")
    return amend(leave_out(work, gaps.any(axis=1)), gaps="drop").remark(f"{_extent(gaps)}: I left them out.")


@operation(
    parent="preparation",
    description="leave out rows with extreme numbers",
    explanation="A number is extreme when it lies more than three standard deviations from its column's mean, and a "
    "row is left out when more than a share of its numbers are (a tenth, unless given). A model is still tested on "
    "such rows.",
    illustration="One customer's income was typed with three zeros too many, and would drag every average with it.",
    example="label(churned) outliersRemove classification",
)
def outliers_remove(work: Work, share: Annotated[float, Field(ge=0, lt=1)] = OUTLIER_SHARE) -> Work:
    numbers = [name for name in input_columns(work) if work.table.kinds[name] is Kind.NUMBER]
    odd = outlying(work.table.frame[numbers], share)
    work = amend(work, step("outliersRemove", share=share), outlier_share=share)
    if not odd.any():
        return work.remark("No row is an outlier.")
    return leave_out(work, odd).remark(
        f"{percent(odd.mean())} of rows are outliers ({odd.sum():,} of {counted(len(odd), 'row')}): I left them out."
    )


@operation(
    parent="preparation",
    description="test the model only on rows later, by {date}, than those it learns from",
    explanation="For questions about the future. The later half of the rows is predicted in stretches, each by a model "
    "that has seen only what came before it.",
    illustration="To know how well next quarter's cancellations can be foreseen, test on quarters the model never saw.",
    example="label(churned) splitByTime(signed_up) prediction",
)
def split_by_time(work: Work, date: DateColumn) -> Work:
    return amend(work, step("splitByTime", Name(date)), time=date)
