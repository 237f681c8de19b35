"""Dropping rows: by a condition, for their gaps, or as repeats."""

from dataclasses import replace

import pandas as pd

from engine.analyses.changes.version import changed, previewed
from engine.core.errors import UserError
from engine.core.wording import counted, listing, percent
from engine.daw.arguments import Column, Condition
from engine.daw.compiler import evaluate
from engine.daw.functions import Type
from engine.daw.registry import operation
from engine.daw.syntax import Node, columns_in
from engine.daw.work import Scene, Work
from engine.query.wording.phrases import statement


def _dropping(work: Work, drop: pd.Series, which: str, columns: list[str], *notes: str) -> Work:
    """`which` says what rows go, as in "with no age"; `columns` are those to show of them."""
    before, dropped = work.table, int(drop.sum())
    if dropped and dropped == len(before):
        raise UserError(f"That would drop all {counted(dropped, 'row')}, so I have left the table as it is.")
    if not dropped:
        return changed(work, before, f"There are no rows {which}, so all {len(before):,} stay.", *notes)
    headline = (
        f"Dropped {counted(dropped, 'row')} {which}, {percent(dropped / len(before))} of {len(before):,}. "
        f"The table now has {counted(len(before) - dropped, 'row')}."
    )
    work = changed(work, before.rows(~drop), headline, *notes)
    title = "The first rows dropped, by their old numbers"
    return previewed(work, title, before.frame.loc[drop.index[drop][:100]], [*before.names()[:1], *columns])


def _judged(work: Work, condition: Node) -> tuple[pd.Series, str]:
    """Which rows are known to meet the condition, and in words those for which it is unknown."""
    meets = evaluate(condition, work.table, Type.TRUTH)
    gaps = listing((name for name in columns_in(condition) if work.table.frame[name].hasnans), "or") or "value"
    unsure = int(meets.isna().sum())
    return meets.fillna(False).astype(bool), f"{counted(unsure, 'row')} with no {gaps} to judge by" if unsure else ""


@operation(
    parent="tableChange", description="drop every row except those where {condition}", example="keepRows(age >= 21)"
)
def keep_rows(work: Work, condition: Condition) -> Work:
    meets, unsure = _judged(work, condition)
    which = f"other than those where {statement(condition)}"
    return _dropping(work, ~meets, which, columns_in(condition), unsure and f"Those dropped include {unsure}.")


@operation(parent="tableChange", description="drop the rows where {condition}", example="dropRows(income < 25000)")
def drop_rows(work: Work, condition: Condition) -> Work:
    meets, unsure = _judged(work, condition)
    return _dropping(work, meets, f"where {statement(condition)}", columns_in(condition), unsure and f"Kept {unsure}.")


def _check_gaps(scene: Scene, columns: tuple[str, ...]) -> Scene:
    whole = (scene.schema[name].model_copy(update={"missing": 0}) for name in columns or scene.schema.names())
    return replace(scene, schema=scene.schema.plus(*whole))


@operation(
    parent="tableChange",
    description="drop the rows that have a gap[ in {columns}]",
    example="dropGaps(income)",
    check=_check_gaps,
)
def drop_gaps(work: Work, *columns: Column) -> Work:
    blank = work.table.frame[list(dict.fromkeys(columns)) or work.table.names()].isna()
    gaps = blank.sum().loc[lambda counts: counts > 0].sort_values(ascending=False, kind="stable")
    which = f"with no {listing(columns or gaps.index, 'or', most=4)}" if columns or len(gaps) else "with a gap"
    where = listing(f"{rows:,} in {name}" for name, rows in gaps.items())
    return _dropping(
        work, blank.any(axis=1), which, list(gaps.index), f"The gaps were: {where}." if len(gaps) > 1 else ""
    )


@operation(
    parent="tableChange",
    description="drop the rows that repeat an earlier one[ in {columns}]",
    explanation="Keeps the first of each set of rows that are the same in every column, or in the columns you name. "
    "A row that is blank in all the named columns is not a repeat of anything.",
    example="dropDuplicates(customer_id)",
)
def drop_duplicates(work: Work, *columns: Column) -> Work:
    frame, names = work.table.frame, list(dict.fromkeys(columns))
    if not names:
        return _dropping(work, frame.duplicated(), "repeating an earlier row exactly", work.table.names())
    blank = frame[names].isna().all(axis=1)
    repeats = frame.duplicated(names) & ~blank
    differing = int((repeats & ~frame.duplicated()).sum()) if repeats.any() else 0
    return _dropping(
        work,
        repeats,
        f"repeating an earlier row's {listing(names)}",
        names,
        f"I kept the first of each; {differing:,} of those dropped differed in other columns." if differing else "",
        f"Kept {counted(int(blank.sum()), 'row')} with no {listing(names, 'or')}." if blank.any() else "",
    )
