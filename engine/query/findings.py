"""What figures show, in sentences that carry their denominators."""

import numpy as np
import pandas as pd

from engine.core.estimates import wilson
from engine.core.wording import counted, listing, percent
from engine.daw.expressions import words
from engine.daw.syntax import Name, Node, columns_in
from engine.query.aggregates import COUNTS
from engine.query.result import Figures, Measure

SMALL_GROUP = 30
WIDE_INTERVAL = 0.2
ESTIMATES = ("mean", "share", "median", "std", "percentile", "shareOfSum")
"""The figures that chance moves a long way in a small group."""


def statement(condition: Node) -> str:
    """A condition in words; a bare yes/no column reads "churned is yes"."""
    return f"{words(condition)} is yes" if isinstance(condition, Name) else words(condition)


def quoted(figures: Figures, place: int, measure: Measure) -> str:
    """One group's figure with what it rests on, such as "20.6%, 92 of 446" or "41.2, from 63 rows"."""
    value, rows = figures.value(place, measure), int(figures.counted.at[place, measure.name])
    said = measure.said(value)
    if measure.aggregate == "count":
        return f"{said} of {figures.total:,}"
    if measure.of_rows:
        return f"{said}, {round(value * rows):,} of {rows:,}"
    if measure.aggregate == "countWhere":
        return f"{said} of {rows:,}"
    if figures.keys and figures.keys[0].dated and figures.rows.max() == 1:
        return said
    return f"{said}, from {counted(rows, 'row')}"


def overall(figures: Figures, measure: Measure, scope: str, out_of: int) -> str:
    """The sentence for a figure of all the rows; `out_of` is how many there were before any filter."""
    value, rows = figures.value(0, measure), int(figures.counted.at[0, measure.name])
    if measure.aggregate == "count" and not scope:
        return f"The table has {counted(rows, 'row')}."
    if measure.aggregate == "count":
        part = f", {percent(rows / out_of)} of all {out_of:,}" if rows else f", out of {out_of:,}"
        return f"There {'is' if rows == 1 else 'are'} {counted(rows, 'row') if rows else 'no rows'}{scope}{part}."
    if value is None or not rows:
        return f"There is no {measure.name}{scope}: {_why_none(measure, int(figures.rows[0]), rows)}."
    if measure.condition is not None and measure.of_rows:
        meeting = f"{round(value * rows):,} of {rows:,}"
        return f"{statement(measure.condition)} in {percent(value)} of the rows{scope} ({meeting})."
    if measure.condition is not None and measure.aggregate == "countWhere":
        return (
            f"{statement(measure.condition)} in {value:,} of {counted(rows, 'row')}{scope} ({percent(value / rows)})."
        )
    basis = f"from {counted(rows, 'row')}"
    if measure.aggregate == "values":
        return f"The {measure.name}{scope} are {measure.said(value)} ({len(value):,} in all, {basis})."
    if isinstance(value, tuple):
        return f"{measure.said(value)} tie as the {measure.name}{scope} ({basis})."
    among = f", among rows{scope}," if scope and measure.condition is not None else scope
    return f"The {measure.name}{among} is {measure.said(value)} ({basis})."


def _why_none(measure: Measure, rows: int, known: int) -> str:
    if not rows:
        return "there are no such rows"
    if not known:
        return f"none of the {counted(rows, 'row')} has a value to go by"
    return "it takes at least 2 values" if measure.aggregate == "std" else "the total that it is a part of is zero"


def tied_with(values: pd.Series, place: int) -> pd.Index:
    """The groups whose figure equals this one's, but for rounding in the last digits."""
    if pd.api.types.is_float_dtype(values):
        return values.index[np.isclose(values, values[place], rtol=1e-12, atol=0)]
    return values.index[values == values[place]]


def named(figures: Figures, places: pd.Index, most: int = 3) -> str:
    """These groups' names, however many there are."""
    shown = places if len(places) <= most + 1 else places[:most]
    names = [figures.group_name(place) for place in shown]
    return listing([*names, *([f"{len(places) - most:,} more"] if len(shown) < len(places) else [])], most=most + 1)


def opening(figures: Figures, scope: str) -> str:
    """Such as "By region, where age is over 40,"."""
    return f"By {listing(key.name for key in figures.keys)},{scope}{',' if scope else ''}"


def extreme(measure: Measure, highest: bool) -> str:
    if measure.aggregate in COUNTS:
        return "most" if highest else "fewest"
    return ("lowest", "highest")[highest] if measure.numeric else ("earliest", "latest")[highest]


def superlative(measure: Measure, highest: bool) -> str:
    """Such as "the highest average age" or "the fewest rows"."""
    what = measure.name.removeprefix("number of ") if measure.aggregate in COUNTS else measure.name
    return f"the {extreme(measure, highest)} {what}"


def shared_figure(figures: Figures, places: pd.Index, measure: Measure) -> str:
    """The figure of one group, or of several that tie."""
    if len(places) == 1:
        return quoted(figures, places[0], measure)
    return f"tied at {measure.said(figures.value(places[0], measure))}"


def holders(figures: Figures, places: pd.Index, measure: Measure, highest: bool) -> str:
    """Such as "North has the highest average age (41.2, from 63 rows)"."""
    have = "has" if len(places) == 1 else "have"
    return (
        f"{named(figures, places)} {have} {superlative(measure, highest)} ({shared_figure(figures, places, measure)})"
    )


def leaving_aside(figures: Figures) -> str:
    """A clause to append, such as ", leaving aside 2015, which looks incomplete"."""
    periods = [each.group for each in figures.cut_short]
    return f", leaving aside {listing(periods)}, which {'looks' if len(periods) == 1 else 'look'} incomplete"


def lowest_of(figures: Figures, measure: Measure) -> tuple[pd.Index, str]:
    """The lowest groups, unless they are also the highest, and a clause on any incomplete period that is lower."""
    values, whole = figures.frame[measure.name].dropna(), figures.comparable(measure)
    lowest = tied_with(whole, whole.idxmin())
    apart = leaving_aside(figures) if whole.min() != values.min() else ""
    return lowest[:0] if values.idxmax() in lowest else lowest, apart


def across_groups(figures: Figures, measure: Measure, scope: str) -> tuple[str, list[int]]:
    """The sentence that names the highest and the lowest group, and the places of the groups that it singles out."""
    by = opening(figures, scope)
    values = figures.frame[measure.name].dropna()
    if values.empty:
        return f"{by} no group has enough values to give the {measure.name}.", []
    if len(values) == 1 or measure.aggregate in ("mode", "values"):
        first = [f"{figures.group_name(place)}: {quoted(figures, place, measure)}" for place in values.index[:3]]
        more = f"; and so on for {counted(len(values), 'group')}" if len(values) > len(first) else ""
        return f"{by} the {measure.name} for {'; for '.join(first)}{more}.", []
    highest, (lowest, apart) = tied_with(values, values.idxmax()), lowest_of(figures, measure)
    if len(highest) == len(values):
        same = measure.said(figures.value(highest[0], measure))
        return f"{by} all {len(values):,} groups have the same {measure.name}, {same}.", []
    found = holders(figures, highest, measure, True)
    if len(lowest):
        least = shared_figure(figures, lowest, measure)
        found += f" and {named(figures, lowest)} the {extreme(measure, False)} ({least})"
    return f"{by} {found}{apart}.", list(dict.fromkeys([*highest[:3], *lowest[:3]]))


def small_groups(figures: Figures, places: list[int], *, among_all: bool = False) -> str:
    """A warning for those of these groups, or of all, that are so small that their first figure is unsteady."""
    measure = figures.measures[0]
    rows = figures.counted[measure.name]
    # Where every group is one row, the figures are the table's own values, not estimates.
    if measure.aggregate not in ESTIMATES or rows.max() == 1:
        return ""
    unsteady = rows < SMALL_GROUP
    if measure.of_rows:
        low, high = wilson(figures.frame[measure.name], rows.clip(lower=1))
        unsteady |= high - low > WIDE_INTERVAL
    others = rows.index[(rows > 0) & (rows < SMALL_GROUP)].difference(places) if among_all else []
    small = [place for place in places if unsteady[place]]
    small, others = ([*small, *others], []) if len(small) + len(others) <= 3 else (small, others)
    sizes = [f"{figures.group_name(place)} has only {counted(int(rows[place]), 'row')}" for place in small]
    if rest := len(others) + len(sizes[3:]):
        sizes = [
            *sizes[:3],
            f"{rest:,} {'more ' if small else ''}of the {len(rows):,} groups {'is' if rest == 1 else 'are'} small",
        ]
    return f"Take care: {listing(sizes)}, so a few rows can move the figure a lot." if sizes else ""


def left_out(figures: Figures) -> list[str]:
    """How many rows each figure could not use, and why."""
    remarks = []
    if figures.ungrouped:
        keys = listing(columns_in(*(key.node for key in figures.keys)), "or")
        remarks.append(f"Left out {counted(figures.ungrouped, 'row')} with no {keys} to group by.")
    for measure in figures.measures:
        if measure.operands and (gaps := int(figures.rows.sum() - figures.counted[measure.name].sum())):
            lacking = columns_in(*measure.operands) if measure.condition else [words(measure.operands[0])]
            remarks.append(f"Left out {counted(gaps, 'row')} with no value for {listing(lacking, 'or')}.")
    return remarks
