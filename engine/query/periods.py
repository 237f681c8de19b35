"""What is special about grouping by calendar periods: some are empty, and the first and last may be cut short."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.core.calendar import unrecorded
from engine.core.schema import Kind
from engine.core.spelling import spelt
from engine.core.table import Table
from engine.core.wording import counted, label, listing
from engine.daw.compiler import evaluate, meeting
from engine.daw.expressions import PERIODS
from engine.daw.syntax import Call, Name, Node, columns_in, conjuncts
from engine.daw.work import Reshaped, Selection, Work
from engine.query.result import CutShort, Figures, Key

SATURDAY = 5
MOST_GROUPS_FILLED = 1_000_000
CUT_SHORT = 0.1
"""The part of a period that must lie outside the dates for it to be called incomplete."""
MISSING_DAYS = 0.02
"""The part of a period that must be unrecorded for it to be called incomplete: one day of a month."""
DAYS = {"year": 365, "quarter": 91, "month": 30, "week": 7, "day": 1}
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


def with_empty_periods(figures: Figures, table: Table, selected_by: Node | None) -> Figures:
    """The figures with a group for each period between the first and the last that has no rows. Its totals are 0.

    The groups keep their index, and the new ones continue it.
    """
    dated = [(key, *period) for key in figures.keys if (period := _period_of(key))]
    if len(dated) != 1 or figures.frame.empty:
        return figures
    key, function, column = dated[0]
    names, dates = [each.name for each in figures.keys], table.frame[column]
    levels = figures.frame[names]
    starts = pd.period_range(dates.min(), dates.max(), freq=PERIODS[function]).start_time
    calendar = Table(pd.DataFrame({column: starts}), {column: Kind.DATE})
    grid = evaluate(key.node, calendar).astype(levels[key.name].dtype).to_frame(key.name)
    for condition in conjuncts(selected_by) if selected_by else ():
        if columns_in(condition) == [column]:
            grid = grid[meeting(condition, calendar)[grid.index]]
    if len(names) > 1:
        others = levels.drop(columns=key.name).drop_duplicates()
        if len(grid) * len(others) > MOST_GROUPS_FILLED:
            return figures
        grid = grid.merge(others, how="cross")
    empty = grid[names][~pd.MultiIndex.from_frame(grid[names]).isin(pd.MultiIndex.from_frame(levels))]
    if empty.empty:
        return figures
    start = figures.frame.index.max() + 1
    zeros = {each.name: 0 for each in figures.measures if each.additive or each.aggregate == "distinct"}
    empty = empty.set_axis(pd.RangeIndex(start, start + len(empty))).assign(**zeros)
    frame = pd.concat([figures.frame, empty]).sort_values(names)
    rows, counts = (each.reindex(frame.index, fill_value=0) for each in (figures.rows, figures.counted))
    return replace(figures, frame=frame, rows=rows, counted=counts, out_of=len(frame))


def places_in_the_calendar(key: Key, groups: pd.Series) -> pd.Series | None:
    """A whole number for each group that goes up by 1 a period, whether or not the periods between have rows."""
    if isinstance(groups.dtype, pd.PeriodDtype):
        return pd.Series(groups.array.asi8, groups.index)
    if not pd.api.types.is_datetime64_any_dtype(groups):
        return groups.astype("int64") if is_period(key, groups) else None
    if groups.empty or (groups != groups.dt.normalize()).any():
        return None
    days = groups.to_numpy().astype("datetime64[D]")
    if not _period_of(key) and (groups.dt.is_month_start.all() or groups.dt.is_month_end.all()):
        places = days.astype("datetime64[M]").astype("int64")
    elif not _period_of(key) and groups.dt.day_of_week.max() < SATURDAY and groups.dt.day_of_week.nunique() == SATURDAY:
        places = np.busday_count(days.min(), days)
    else:
        places = days.astype("int64")
    places = places - places.min()
    stride = {"week": 7, "day": 1}.get(getattr(key.node, "function", ""), int(np.gcd.reduce(places)) or 1)
    return pd.Series(places // stride, groups.index)


def is_period(key: Key, groups: pd.Series) -> bool:
    """Whether these groups are points in time: dates, their parts, or years written as numbers."""
    if key.dated or not (key.ordered and isinstance(key.node, Name)):
        return key.dated
    years = groups.dropna().unique()
    return len(years) > 0 and all(each in YEARS for each in years) and max(years) - min(years) < 10 * len(years)


def with_incomplete_periods(work: Work, figures: Figures) -> Figures:
    """The figures, with the periods marked that the rows cover only in part. One with no record at all is no group."""
    found: list[CutShort] = []
    for key in figures.keys if any(each.grows_with_time for each in figures.measures) else ():
        if key.dated:
            holes = _by_unrecorded_days(key, work, figures)
            found += [*_by_dates(key, work.table), *holes]
            if holes:
                unknown = spelt(figures.frame[key.name]).isin([each.group for each in holes]) & (figures.rows == 0)
                figures = figures.taken(figures.frame.index[~unknown])
        elif is_period(key, figures.frame[key.name]):
            shown = set(map(label, figures.frame[key.name].unique().tolist()))
            found += [each for each in _by_rows(key, _every_year(work, key)) if each.group in shown]
    return replace(figures, cut_short=tuple(found))


def _every_year(work: Work, key: Key) -> pd.Series:
    """The rows' years as if no filter had chosen among the years, so that a few can be held against the rest."""
    selection = work.find(Selection)
    if (
        not selection
        or work.has(Reshaped)
        or not set(columns_in(key.node, selection.condition)) <= set(selection.whole.kinds)
    ):
        return evaluate(key.node, work.table)
    table = selection.whole
    for condition in conjuncts(selection.condition):
        if columns_in(condition) != columns_in(key.node):
            table = table.rows(meeting(condition, table))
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


def _by_unrecorded_days(key: Key, work: Work, figures: Figures) -> list[CutShort]:
    """The periods among the figures' that lack so many days' records that their totals are too low."""
    period, selection = _period_of(key), work.find(Selection)
    whole = selection.whole if selection else work.table
    if period is None or whole.kinds.get(period[1]) is not Kind.DATE or work.table.shaping.nouns:
        return []
    function, column = period
    days = unrecorded(whole, column).to_series(name=column).reset_index(drop=True)
    groups = spelt(evaluate(key.node, Table(days.to_frame(), {column: Kind.DATE})))
    lacking = groups[groups.isin(spelt(figures.frame[key.name].drop_duplicates()))].value_counts().sort_index()
    lacking = lacking[lacking > MISSING_DAYS * DAYS[function]]
    warning = f"Nothing was recorded on {counted(int(lacking.sum()), 'day')}"
    if function != "day":
        warning += f", so the totals for {listing(lacking.index, most=4)} are too low"
    return [CutShort(key.name, group, f"{warning}.") for group in lacking.index]


def _days_with_rows(dates: pd.Series) -> pd.Series:
    days = dates.to_numpy().astype("datetime64[D]")
    days = days[~np.isnat(days)]
    if not len(days):
        return pd.Series(days)
    return pd.Series(days.min() + np.flatnonzero(np.bincount((days - days.min()).view("int64"))))


def _by_dates(key: Key, table: Table) -> list[CutShort]:
    period = _period_of(key)
    if period is None or period[0] == "day":
        return []
    function, column = period
    days = _days_with_rows(table.frame[column])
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
