"""What is special about grouping by calendar periods: some are empty, and the first and last may be cut short."""

from collections.abc import Iterator, Sequence

import pandas as pd

from engine.daw.expressions import evaluate
from engine.daw.functions import Type
from engine.daw.syntax import Call, Name, Node, columns_in
from engine.operations.figures.result import Key
from engine.tables.schema import Kind
from engine.tables.table import Table
from engine.wording import label

PERIODS = {"year": "Y", "quarter": "Q", "month": "M", "week": "W", "day": "D"}
MOST_GROUPS_FILLED = 1_000_000
CUT_SHORT = 0.1
"""The part of a period that must lie outside the dates for it to be called incomplete."""


def _period_of(key: Key) -> tuple[str, str] | None:
    """The function and the column, for a key such as month(signed_up)."""
    match key.node:
        case Call(function, (Name(column),)) if function in PERIODS:
            return function, column
    return None


def with_empty_periods(
    levels: pd.DataFrame, keys: Sequence[Key], table: Table, selected_by: Node | None
) -> pd.DataFrame:
    """The groups that have rows, and one for each period between them that has none, in the order of the keys.

    The groups given keep their index, and the new ones continue it.
    """
    dated = [(key, *period) for key in keys if (period := _period_of(key))]
    if len(dated) != 1 or levels.empty:
        return levels
    key, function, column = dated[0]
    dates = table.frame[column]
    starts = pd.period_range(dates.min(), dates.max(), freq=PERIODS[function]).start_time
    calendar = Table(pd.DataFrame({column: starts}), {column: Kind.DATE})
    for condition in _all_of(selected_by):
        if columns_in(condition) == [column]:
            calendar = calendar.rows(evaluate(condition, calendar, Type.TRUTH).fillna(False).astype(bool))
    grid = evaluate(key.node, calendar).astype(levels[key.name].dtype).to_frame(key.name)
    if len(keys) > 1:
        others = levels.drop(columns=key.name).drop_duplicates()
        if len(grid) * len(others) > MOST_GROUPS_FILLED:
            return levels
        grid = grid.merge(others, how="cross")
    return pd.concat([levels, grid]).drop_duplicates(ignore_index=True).sort_values(list(levels.columns))


def _all_of(condition: Node | None) -> Iterator[Node]:
    if isinstance(condition, Call) and condition.function == "and":
        for operand in condition.operands:
            yield from _all_of(operand)
    elif condition is not None:
        yield condition


def incomplete_periods(key: Key, table: Table) -> list[str]:
    """A warning for a first or last period that the dates cover only in part, whose total is therefore low."""
    period = _period_of(key)
    if period is None or period[0] == "day":
        return []
    function, column = period
    days = table.frame[column].dropna().dt.normalize().drop_duplicates().sort_values()
    if len(days) < 2:
        return []
    first, last = days.iloc[0], days.iloc[-1]
    opening, closing = first.to_period(PERIODS[function]), last.to_period(PERIODS[function])
    # Monthly figures dated the 1st do not leave their month incomplete, so allow the longest usual wait between dates.
    allowed = max(1.5 * days.diff().quantile(0.9), CUT_SHORT * (closing.end_time - closing.start_time))
    ends = (("first", "start on", first, first - opening.start_time), ("last", "end on", last, closing.end_time - last))
    return [
        f"The {which} {function} looks incomplete: its rows {verb} {label(day)}."
        for which, verb, day, uncovered in ends
        if opening != closing and uncovered > allowed
    ]
