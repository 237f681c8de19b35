"""Single days far from their weekday's usual level, which a month's total would hide."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import scipy

from engine.analyses.business.spans import day_name
from engine.analyses.business.standout.finding import FALSE_ALARMS, Finding, strength
from engine.analyses.business.standout.over_time import Tracked
from engine.analyses.business.timeline import Timeline
from engine.core.chart import Axis, Chart
from engine.query.wording.phrases import capital

FEWEST_DAYS = 60
WINDOW = 29
FEWEST_ROWS_A_DAY = 5
MAD_TO_SD = 1.4826
MATERIAL = 0.3
TAILS = 30
"""Degrees of freedom at most: real noise has somewhat heavier tails than normal noise."""


def odd_days(timeline: Timeline, figures: list[Tracked]) -> Iterator[Finding]:
    if timeline.calendar.every != "day" or timeline.covered.days < FEWEST_DAYS:
        return
    days = timeline.dates.dt.normalize().where(timeline.covered.holds(timeline.dates)).to_numpy()
    totals = [each for each in figures if each.is_total or each.of_readings]
    for what in totals:
        rows = pd.DataFrame({"amount": what.amounts, "rows": what.present}).groupby(days).sum()
        rows = rows[(rows["rows"] > 0) & (rows.index + pd.Timedelta(days=1) <= timeline.covered.stop)]
        told = rows["amount"] if what.is_total else rows["amount"] / rows["rows"]
        tested = told if what.scales else rows["rows"]
        if len(rows) < FEWEST_DAYS or (not what.scales and tested.median() < FEWEST_ROWS_A_DAY):
            continue
        scales = [tested, np.log(tested)] if tested.min() > 0 else [tested, np.sqrt(tested.clip(lower=0))]
        surprise = pd.concat([_surprise(each) for each in scales], axis=1).abs().min(axis=1)
        p = 2 * scipy.special.stdtr(min(len(rows) / 3, TAILS), -surprise) * len(rows) * len(totals)
        usual = _usual(told)
        odd = surprise[(p < FALSE_ALARMS) & ((told - usual).abs() > MATERIAL * usual.abs())]
        if odd.empty:
            continue
        day, figure = odd.idxmax(), what.figure
        title = f"{capital(figure.name)} {'jumped' if told[day] > usual[day] else 'dropped'} on {day_name(day)}"
        text = f"{title}: {figure.said(told[day])}, against a usual {figure.roughly(usual[day])}."
        if len(odd) > 1:
            text += f" It is the clearest of {len(odd):,} such days."
        data = pd.DataFrame({"day": told.index, "figure": told.to_numpy()})
        chart = Chart("line", title, data, "day", "figure", x_axis=Axis(""), y_axis=Axis(figure.bare, figure.unit))
        weight = what.importance * (0.6 + 0.3 * strength(told[day] / usual[day] - 1 if usual[day] else 1, 1))
        columns = (*what.columns, timeline.column)
        yield Finding("unusual period", text, weight, columns, subject=day_name(day), chart=chart, rows=days == day)


def _usual(values: pd.Series) -> pd.Series:
    level = values.rolling(WINDOW, center=True, min_periods=1).median()
    return level + (values - level).groupby(values.index.day_of_week).transform("median")


def _surprise(values: pd.Series) -> pd.Series:
    """In standard deviations, from the wider of the middle half and the middle 95% of the days."""
    residuals = values - _usual(values)
    spread = max(MAD_TO_SD * residuals.abs().median(), residuals.abs().quantile(0.95) / 1.96)
    return residuals / spread if spread else residuals * 0
