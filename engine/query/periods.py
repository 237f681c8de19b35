"""What is special about grouping by calendar periods: some are empty, and the first and last may be cut short."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, label
from engine.daw.compiler import evaluate
from engine.daw.functions import Type
from engine.daw.syntax import Call, Name, Node, columns_in, conjuncts
from engine.daw.work import Selection, Work
from engine.query.result import CutShort, Figures, Key

PERIODS = {"year": "Y", "quarter": "Q", "month": "M", "week": "W", "day": "D"}
MOST_GROUPS_FILLED = 1_000_000
CUT_SHORT = 0.1
"""The part of a period that must lie outside the dates for it to be called incomplete."""
YEARS = range(1800, 2200)
ALIKE = 0.85
"""The least that the smallest of the inner years may have of the largest's rows, for them to be a yardstick."""
FEWEST_ROWS_A_YEAR = 4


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
    for condition in conjuncts(selected_by) if selected_by else ():
        if columns_in(condition) == [column]:
            calendar = calendar.rows(evaluate(condition, calendar, Type.TRUTH).fillna(False).astype(bool))
    grid = evaluate(key.node, calendar).astype(levels[key.name].dtype).to_frame(key.name)
    if len(keys) > 1:
        others = levels.drop(columns=key.name).drop_duplicates()
        if len(grid) * len(others) > MOST_GROUPS_FILLED:
            return levels
        grid = grid.merge(others, how="cross")
    return pd.concat([levels, grid]).drop_duplicates(ignore_index=True).sort_values(list(levels.columns))


def is_period(key: Key, groups: pd.Series) -> bool:
    """Whether these groups are points in time: dates, their parts, or years written as numbers."""
    if key.dated or not (key.ordered and isinstance(key.node, Name)):
        return key.dated
    years = groups.dropna().unique()
    return len(years) > 0 and all(each in YEARS for each in years) and max(years) - min(years) < 10 * len(years)


def with_incomplete_periods(work: Work, figures: Figures) -> Figures:
    """The figures, with their first and last periods marked if the rows cover those only in part."""
    found: list[CutShort] = []
    for key in figures.keys if any(each.additive for each in figures.measures) else ():
        if key.dated:
            found += _by_dates(key, work.table)
        elif is_period(key, figures.frame[key.name]):
            shown = set(map(label, figures.frame[key.name].unique().tolist()))
            found += [each for each in _by_rows(key, _every_year(work, key)) if each.group in shown]
    return replace(figures, cut_short=tuple(found))


def _every_year(work: Work, key: Key) -> pd.Series:
    """The rows' years as if no filter had chosen among the years, so that a few can be held against the rest."""
    selection = work.find(Selection)
    if not selection or not set(columns_in(key.node, selection.condition)) <= set(selection.whole.kinds):
        return evaluate(key.node, work.table)
    table = selection.whole
    for condition in conjuncts(selection.condition):
        if columns_in(condition) != columns_in(key.node):
            table = table.rows(evaluate(condition, table, Type.TRUTH).fillna(False).astype(bool))
    return evaluate(key.node, table)


def _by_rows(key: Key, years: pd.Series) -> list[CutShort]:
    rows = years.value_counts().loc[lambda each: each > 0].sort_index()
    inner = rows.iloc[1:-1]
    if len(inner) < 2 or inner.min() < max(ALIKE * inner.max(), FEWEST_ROWS_A_YEAR):
        return []
    least, most = int(inner.min()), int(inner.max())
    # Equal years are a fixed grid, such as months by shops. Unequal ones vary by chance, and so may the ends.
    expected = (1 - CUT_SHORT) * least if least == most else least - max(2 * CUT_SHORT * least, 2 * least**0.5)
    usual = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    ends = (("first", label(rows.index[0]), int(rows.iloc[0])), ("last", label(rows.index[-1]), int(rows.iloc[-1])))
    warning = "The {} year looks incomplete: {} has {}, where a full year has {}."
    return [
        CutShort(key.name, year, warning.format(which, year, counted(count, "row"), usual))
        for which, year, count in ends
        if count < expected
    ]


def _by_dates(key: Key, table: Table) -> list[CutShort]:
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
    groups = evaluate(key.node, Table(pd.DataFrame({column: [first, last]}), {column: Kind.DATE})).tolist()
    return [
        CutShort(key.name, label(group), f"The {which} {function} looks incomplete: its rows {verb} {label(day)}.")
        for group, (which, verb, day, uncovered) in zip(groups, ends, strict=True)
        if opening != closing and uncovered > allowed
    ]
