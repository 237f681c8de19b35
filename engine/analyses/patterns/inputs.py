"""The matrix on which distances between rows are measured, and the rows as a file to hand back."""

from collections.abc import Sequence

import pandas as pd

from engine.analyses.preparation.matrix import Prepared, prepare
from engine.analyses.preparation.recipe import exclude, input_columns, recipe_of
from engine.analyses.statistics.variables import calendar_years, require_rows
from engine.core.answer import Listing
from engine.core.names import unused
from engine.core.schema import Kind
from engine.core.wording import listing
from engine.daw.work import Work


def measured(work: Work, fewest_rows: int, job: str, columns: Sequence[str] = ()) -> tuple[Work, Prepared]:
    """The prepared inputs. Categories and calendar years count only where the person picked them."""
    require_rows(len(work.table), fewest_rows, job)
    inputs, kinds = input_columns(work), work.table.kinds
    if not columns and any(step.name == "userFeatureSelection" for step in recipe_of(work).steps):
        columns = [name for name in inputs if kinds[name] is not Kind.DATE]
    numbers = [name for name in inputs if kinds[name] is Kind.NUMBER]
    years = [name for name in calendar_years(work.table.schema) if name in numbers]
    if years and len(numbers) > len(years) and not columns:
        work = exclude(work, years).remark(f"Left out {listing(years)}: a calendar year says when, not what kind.")
    work, prepared = prepare(work, list(dict.fromkeys(columns)))
    require_rows(len(prepared.index), fewest_rows, job)
    return work, prepared


def rows_file(title: str, rows: pd.DataFrame, **added: pd.Series) -> Listing:
    """The person's rows, after their row numbers and what was found for each."""
    front = {"row": rows.index + 1, **added}
    front_frame = pd.DataFrame({unused(name, rows.columns): cells for name, cells in front.items()}, rows.index)
    return Listing(title, pd.concat([front_frame, rows], axis=1), file="csv", in_chat=False)
