"""What figures show, in sentences."""

import re

import numpy as np
import pandas as pd

from engine.core.wording import listing, percent
from engine.daw.expressions import words
from engine.daw.syntax import columns_in
from engine.query.result import COUNTS, Figures, Measure
from engine.query.wording.phrases import called, capital, on_the_calendar, statement

MOST_NAMED = 5
ESTIMATES = ("mean", "share", "median", "std", "percentile", "shareOfSum")
"""The figures that chance moves a long way in a small group."""


def figure(figures: Figures, place: int, measure: Measure) -> str:
    value = figures.value(place, measure)
    return "no value" if value is None else measure.said(value)


def quoted(figures: Figures, place: int, measure: Measure) -> str:
    """One group's figure. An estimate comes with what it rests on: "20.6%, 92 of 446" or "41.2, from 63 rows"."""
    value, rows = figures.value(place, measure), int(figures.counted.at[place, measure.name])
    said = figure(figures, place, measure)
    if value is None or measure.aggregate not in ESTIMATES or (figures.keys and figures.rows.max() == 1):
        return said
    return (
        f"{said}, {round(value * rows):,} of {rows:,}" if measure.of_rows else f"{said}, from {figures.so_many(rows)}"
    )


def overall(figures: Figures, measure: Measure, scope: str, out_of: int | None) -> str:
    """The sentence for a figure of all the rows; `out_of` is how many there were before any were chosen."""
    value, rows = figures.value(0, measure), int(figures.counted.at[0, measure.name])
    if measure.aggregate == "count" and measure.where is None:
        if not scope and figures.nouns[0] == "row":
            return f"The table has {figures.so_many(rows)}."
        part = "" if not out_of else f", {percent(rows / out_of)} of all {out_of:,}" if rows else f", out of {out_of:,}"
        so_many = figures.so_many(rows) if rows else f"no {figures.nouns[1]}"
        return f"There {'is' if rows == 1 else 'are'} {so_many}{scope}{part}."
    if measure.aggregate == "whether" and value is not None and measure.subject is not None:
        among = f" among the {figures.nouns[1]}{scope}" if scope else ""
        return f"{'Yes: it is' if value else 'No: it is not'} true{among} that {words(measure.subject)}."
    if value is None or not (rows or measure.where is not None):
        return f"There is no {measure.spoken}{scope}: {_why_none(figures, measure, rows)}."
    if measure.of_rows and measure.condition is not None:
        meeting = round(value * rows)
        if measure.spoken.startswith("share where") and measure.where is None:
            among = f"{percent(value)} of the {figures.nouns[1]}{scope}"
            return f"{statement(measure.condition)} for {among} ({meeting:,} of {rows:,})."
        return f"The {measure.spoken}{scope} is {percent(value)} ({meeting:,} of {figures.so_many(rows)})."
    if measure.aggregate == "countWhere" and measure.condition is not None and measure.where is None:
        among = f"{value:,} of {figures.so_many(rows)}{scope}"
        return f"{statement(measure.condition)} for {among} ({percent(value / rows)})."
    if measure.aggregate == "distinct" and value != 1 and measure.spoken.startswith("number of "):
        return f"There are {value:,} {measure.spoken.removeprefix('number of ')}{scope}."
    if measure.aggregate == "values":
        return f"The {measure.spoken}{scope} are {measure.said(value)} ({len(value):,} in all)."
    if isinstance(value, tuple):
        return f"{measure.said(value)} tie as the {measure.spoken}{scope}."
    among = f", among {figures.nouns[1]}{scope}," if " where " in scope and " where " in measure.spoken else scope
    basis = f" (from {figures.so_many(rows)})" if measure.aggregate in ESTIMATES else ""
    return f"The {measure.spoken}{among} is {measure.said(value)}{basis}."


def _why_none(figures: Figures, measure: Measure, known: int) -> str:
    if not (rows := int(figures.rows[0])):
        return f"there are no such {figures.nouns[1]}"
    if not known:
        return f"none of the {figures.so_many(rows)} has a value to go by"
    if measure.aggregate in ("std", "variance"):
        return "it takes at least 2 values"
    return "what it is divided by is zero, or has no value"


def tied_with(values: pd.Series, place: int) -> pd.Index:
    """The groups whose figure equals this one's, but for rounding in the last digits."""
    if pd.api.types.is_float_dtype(values):
        return values.index[np.isclose(values, values[place], rtol=1e-12, atol=0)]
    return values.index[values == values[place]]


def named(figures: Figures, places: pd.Index, most: int = 3) -> str:
    """These groups' names, however many there are."""
    shown = places if len(places) <= most + 1 else places[:most]
    names = [called(figures, place) for place in shown]
    return listing([*names, *([f"{len(places) - most:,} more"] if len(shown) < len(places) else [])], most=most + 1)


def with_figures(figures: Figures, places: pd.Index) -> str:
    """Such as "West (120), East (95) and 7 more"."""
    first = [f"{called(figures, at)} ({figure(figures, at, figures.measures[0])})" for at in places[:MOST_NAMED]]
    return listing([*first, *([f"{len(places) - MOST_NAMED:,} more"] if len(places) > MOST_NAMED else [])])


def _counts(measure: Measure) -> bool:
    return measure.aggregate in (*COUNTS, "distinct") and measure.spoken.startswith("number of ")


def extreme(measure: Measure, highest: bool) -> str:
    if _counts(measure):
        return "most" if highest else "fewest"
    return ("lowest", "highest")[highest] if measure.numeric else ("earliest", "latest")[highest]


def superlative(measure: Measure, highest: bool) -> str:
    """Such as "the highest average age" or "the fewest orders"."""
    what = measure.spoken.removeprefix("number of ") if _counts(measure) else measure.spoken
    return f"the {extreme(measure, highest)} {what}"


def shared_figure(figures: Figures, places: pd.Index, measure: Measure) -> str:
    """The figure of one group, or of several that tie."""
    return f"{'tied at ' if len(places) > 1 else ''}{figure(figures, places[0], measure)}"


def holders(figures: Figures, places: pd.Index, measure: Measure, highest: bool, scope: str = "") -> str:
    """Such as "North has the highest average age in 2026 (41.2)"."""
    have = "has" if len(places) == 1 else "have"
    said = shared_figure(figures, places, measure)
    what, value = superlative(measure, highest), figures.value(places[0], measure)
    if (moved := re.match(r"(change|growth) in ", measure.spoken)) and value and (value > 0) == highest:
        what = f"the largest {'rise' if highest else 'fall'} in {measure.spoken[moved.end() :]}"
    return f"{named(figures, places)} {have} {what}{scope} ({said})"


def leaving_aside(figures: Figures) -> str:
    """A clause to append, such as ", leaving aside 2015, which looks incomplete"."""
    periods = [on_the_calendar(each.group) for each in figures.cut_short]
    return f", leaving aside {listing(periods, most=3)}, which {'looks' if len(periods) == 1 else 'look'} incomplete"


def lowest_of(figures: Figures, measure: Measure) -> tuple[pd.Index, str]:
    """The lowest groups, unless they are also the highest, and a clause on any incomplete period that is lower."""
    values, whole = figures.frame[measure.name].dropna(), figures.comparable(measure)
    lowest = tied_with(whole, whole.idxmin())
    apart = leaving_aside(figures) if whole.min() != values.min() else ""
    return lowest[:0] if values.idxmax() in lowest else lowest, apart


def across_groups(figures: Figures, measure: Measure, scope: str, beside: str = "") -> tuple[str, list[int]]:
    """The sentence that names the highest and the lowest group, and the places of the groups that it singles out.

    `beside` is a clause on all the rows together.
    """
    values = figures.frame[measure.name].dropna()
    if values.empty:
        return f"No group{scope} has enough values to give the {measure.spoken}.", []
    if measure.aggregate == "whether" and measure.subject is not None:
        yeses = values.index[values.astype(bool)]
        which = f": {named(figures, yeses, MOST_NAMED)}" if len(yeses) else ""
        among = f"{len(yeses):,} of {figures.so_many_groups(len(values))}{scope}"
        return f"For {among}, {words(measure.subject)}{which}.", []
    if len(values) == 1 or not measure.can_be_ranked:
        first = [f"{figure(figures, place, measure)} for {called(figures, place)}" for place in values.index[:3]]
        more = f"; and so on for {figures.so_many_groups(len(values))}" if len(values) > len(first) else ""
        verb = "are" if measure.aggregate == "values" else "is"
        return f"The {measure.spoken}{scope} {verb} {'; '.join(first)}{more}.", []
    highest, (lowest, apart) = tied_with(values, values.idxmax()), lowest_of(figures, measure)
    if len(highest) == len(values):
        same = figure(figures, highest[0], measure)
        return f"All {figures.so_many_groups(len(values))} have the same {measure.spoken}{scope}, {same}.", []
    found = holders(figures, highest, measure, True, scope)
    if len(lowest):
        least = shared_figure(figures, lowest, measure)
        found += f" and {named(figures, lowest)} the {_other_end(figures, lowest, measure, found)} ({least})"
    return f"{opened(figures, found)}{beside}{apart}.", list(dict.fromkeys([*highest[:3], *lowest[:3]]))


def _other_end(figures: Figures, lowest: pd.Index, measure: Measure, highest: str) -> str:
    if "the largest rise" not in highest:
        return extreme(measure, False)
    return "largest fall" if figures.value(lowest[0], measure) < 0 else "smallest"


def opened(figures: Figures, clause: str) -> str:
    """A clause that starts with a group, as the start of a sentence. A value keeps its own spelling."""
    key = figures.keys[0]
    ours = key.dated or not clause.startswith(tuple(map(str, figures.frame[key.name].head(1000).unique())))
    return capital(clause) if ours else clause


def left_out(figures: Figures) -> list[str]:
    """How many rows each figure could not use, and why."""
    remarks = []
    if figures.ungrouped:
        keys = listing(columns_in(*(key.node for key in figures.keys)), "or")
        remarks.append(f"Left out {figures.so_many(figures.ungrouped)} with no {keys} to group by.")
    for measure in figures.measures:
        if measure.operands and measure.where is None and not measure.of_figures:
            gaps = int(figures.rows.sum() - figures.counted[measure.name].sum())
            lacking = columns_in(*measure.operands) if measure.condition else [words(measure.operands[0])]
            remarks.append(
                f"Left out {figures.so_many(gaps)} with no value for {listing(lacking, 'or')}." if gaps else ""
            )
    return remarks
