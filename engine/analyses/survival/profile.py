"""The survival curve that a Cox model expects of one kind of person."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from engine.analyses.statistics.effects import level_of
from engine.analyses.statistics.regression import Design
from engine.analyses.statistics.variables import is_grouped
from engine.analyses.survival.estimators import CoxFit, expected_curve, median_time
from engine.analyses.survival.follow_up import FollowUp
from engine.analyses.survival.shares import ALL, curves_chart, moment, share_at, tell_shares
from engine.core.errors import UserError
from engine.core.estimates import rounded
from engine.core.schema import Value
from engine.core.wording import listing, number, percent
from engine.daw.work import Work


def tell_profile(
    work: Work,
    rows: FollowUp,
    layout: Design,
    fit: CoxFit,
    given: Mapping[str, Value],
    times: Sequence[float],
    unit: str,
) -> Work:
    """The columns that are not `given` take their median, or their commonest value."""
    values = {str(each.name): _value(each, given, rows) for each in rows.others}
    row = [
        values[str(each.name)] == group if is_grouped(each) else (values[str(each.name)] - each.mean()) / scale
        for each, group, scale in ((rows.others[place], *rest) for place, *rest in layout.terms.to_numpy())
    ]
    curve = expected_curve(rows.times, rows.events, layout.matrix, fit, np.array(row, float), rows.clusters)
    said = {name: f"{name} {value if isinstance(value, str) else rounded(value)}" for name, value in values.items()}
    opening = f"With {listing(said[name] for name in given)}" if given else "For a typical case"
    opening += work.scope
    middle, low, high = curve.apply(median_time)
    clock = str(rows.times.name)
    if np.isnan(middle):
        last = float(rows.times.quantile(0.9, interpolation="lower"))
        share = percent(share_at(curve, last)["free"])
        title = f"{opening}, {share} are expected to be {rows.free} at {moment(last, unit)}"
        work = work.lead(f"{title}, so the median is not reached.")
    else:
        title = f"{opening}, the expected median time until {rows.event} is {moment(middle, unit)}"
        ends = f"{moment(low)} or more" if np.isnan(high) else f"{moment(low)} to {moment(high)}"
        work = work.lead(f"{title} (95% interval {ends}).").tell(value=middle)
    if times:
        work = tell_shares(work, {ALL: curve}, times, f"{opening}, the expected share {rows.free}", unit, clock)
    if typical := listing(words for name, words in said.items() if name not in given):
        work = work.note(f"I took typical values for the rest: {typical}.")
    for each in rows.others:
        if not is_grouped(each) and not each.min() <= values[str(each.name)] <= each.max():
            work = work.note(
                f"Careful: {each.name} runs only from {number(each.min())} to {number(each.max())} in these rows, so "
                "this goes beyond the data."
            )
    subtitle = f"From a Cox model of {rows.size}"
    return work.show(curves_chart({ALL: curve}, None, title, subtitle, unit or clock, f"share {rows.free}"))


def _value(variable: pd.Series, given: Mapping[str, Value], rows: FollowUp) -> str | float:
    value = given.get(str(variable.name))
    if is_grouped(variable):
        return str(variable.mode().iloc[0]) if value is None else level_of(variable, value, rows.units.table)
    if isinstance(value, str | bool):
        raise UserError(f"{variable.name} holds numbers. Give it one, such as {rounded(variable.median())}.")
    return float(variable.median() if value is None else value)
