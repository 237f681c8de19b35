"""Single days far from their weekday's usual level, which a month's total would hide."""

from collections.abc import Iterator

import pandas as pd
import scipy

from engine.analyses.business.spans import day_name
from engine.analyses.business.standout.finding import FALSE_ALARMS, Finding, strength
from engine.analyses.business.standout.over_time import Tracked
from engine.analyses.business.timeline import Timeline
from engine.analyses.series.unusual import unusual_periods
from engine.core.chart import Axis, Chart
from engine.query.wording.phrases import capital

FEWEST_DAYS = 60
WINDOW = 29
FEWEST_ROWS_A_DAY = 5
MATERIAL = 0.3
MOST_FIGURES = 3


def odd_days(timeline: Timeline, figures: list[Tracked]) -> Iterator[Finding]:
    if timeline.calendar.every != "day" or timeline.covered.days < FEWEST_DAYS:
        return
    days = timeline.dates.dt.normalize().where(timeline.covered.holds(timeline.dates)).to_numpy()
    totals = [each for each in figures if each.is_total or each.of_readings][:MOST_FIGURES]
    for what in totals:
        rows = pd.DataFrame({"amount": what.amounts, "rows": what.present}).groupby(days).sum()
        rows = rows[(rows["rows"] > 0) & (rows.index + pd.Timedelta(days=1) <= timeline.covered.stop)]
        told = rows["amount"] if what.is_total else rows["amount"] / rows["rows"]
        tested = told if what.scales else rows["rows"]
        if len(rows) < FEWEST_DAYS or (not what.scales and tested.median() < FEWEST_ROWS_A_DAY):
            continue
        surprise, usual = unusual_periods(tested), told.rolling(WINDOW, center=True, min_periods=1).median()
        usual += (told - usual).groupby(told.index.day_of_week).transform("median")
        bound = -scipy.special.ndtri(FALSE_ALARMS / len(rows) / len(totals) / 2)
        clear = surprise["unusual"] & (surprise["score"].abs() > bound)
        odd = surprise.loc[clear & ((told - usual).abs() > MATERIAL * usual.abs()), "score"].abs()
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
