"""How far a forecast can be trusted, going by how its method did on the past."""

import numpy as np
import pandas as pd

from engine.analyses.series.forecast import FEW_ORIGINS, UNFORESEEN, Forecasted, Forecasts
from engine.core.answer import Listing
from engine.core.calendar_words import date_name
from engine.core.chart import Axis, Chart
from engine.core.wording import counted, percent
from engine.daw.registry import Goal, operation
from engine.daw.work import Work

MOST_BARS = 12
NO_CHANGE = 'assuming "no change"'


@operation(
    goal=Goal.FORECAST,
    needs=[Forecasts],
    description="say how far that forecast can be trusted",
    explanation="Makes the same forecast from earlier dates, using only what was known then, and compares it with what "
    'happened and with simply assuming "no change".',
    illustration="Had we forecast sales this way a year ago, how far out would we have been?",
    example='forecast(spend, over: signed_up, every: "month", combine: "sum", periods: 6) backtest',
)
def backtest(work: Work) -> Work:
    each = work.get(Forecasts).each
    work = work.tell(headline="", notes=(), charts=(), listings=())
    return _tell(work, each[""]) if "" in each else _tell_each(work, each)


def _tell(work: Work, made: Forecasted) -> Work:
    found, every, unit, gap = made.found, made.past.every, made.measure.unit, made.measure.gap
    errors, unchanged = pd.DataFrame(found.errors), pd.DataFrame(found.unchanged_errors)
    plain = float(unchanged.abs().stack().mean())
    gain = 1 - found.miss / plain if plain else 0
    verdict = f"{percent(round(gain, 2))} less than" if round(gain, 2) > 0 else "no better than"
    ahead = f"{every}s ahead"
    misses = pd.DataFrame({"this method": errors.abs().mean(), NO_CHANGE: unchanged.abs().mean()}).dropna()
    misses = misses.set_axis(misses.index + 1).rename_axis(ahead)
    origin, steps = errors.abs().stack().idxmax()
    worst = errors.at[origin, steps]
    # The last origin is the end of the series.
    period = made.past.values.index[len(made.past.values) - len(errors) + 1 + origin + steps]
    when = date_name(period.start_time, every)

    work = work.tell(value=found.miss)
    work = work.lead(
        f"Tried from {counted(found.origins, 'past date')}, this way of forecasting {made.measure.what}{work.scope} "
        f"missed by {gap(found.miss)} on average: {verdict} the {gap(plain)} from {NO_CHANGE}."
    )
    near, far = (f"{gap(misses.iloc[at, 0])} at {counted(misses.index[at], every)} ahead" for at in (0, -1))
    work = work.note(
        f"The average miss is {near}, and {far}." if len(misses) > 1 else "",
        f"Its worst miss was {gap(abs(worst))} too {'high' if worst > 0 else 'low'}, for {when}." if worst else "",
        "That is a short test, so take it as rough." if found.origins < FEW_ORIGINS else "",
    )
    work = work.remark("At each of those dates, the method was chosen from only what was known then.", UNFORESEEN)
    data = misses.reset_index().melt(ahead, var_name="forecast", value_name="average miss")
    title = f"On the past, the forecast missed by {verdict} {NO_CHANGE}" if gain > 0 else f"No better than {NO_CHANGE}"
    subtitle = f"{made.measure.what}, from {counted(found.origins, 'past date')}"
    axis = Axis(unit=unit, fractions=made.measure.share, low=0)
    chart = Chart("line", title, data, ahead, "average miss", colour="forecast", subtitle=subtitle, y_axis=axis)
    listed = Listing(f"Average miss{f' ({unit})' if unit else ''}", misses.reset_index(), in_chat=False)
    return work.show(chart).show(listed)


def _tell_each(work: Work, each: dict[str, Forecasted]) -> Work:
    measure = next(iter(each.values())).measure
    rows = [(name, one.found.miss, np.nanmean(np.abs(one.found.unchanged_errors))) for name, one in each.items()]
    misses = pd.DataFrame(rows, columns=["series", "this method", NO_CHANGE])
    better = int((misses["this method"] < misses[NO_CHANGE]).sum())
    finding = f"forecasts missed by less than {NO_CHANGE} for {better:,} of the {len(misses):,} series"
    work = work.lead(f"Tried from past dates on {measure.what}{work.scope}, {finding}.")
    data = misses.head(MOST_BARS).melt("series", var_name="forecast", value_name="average miss")
    axis = Axis(unit=measure.unit, fractions=measure.share)
    chart = Chart("bar", f"On the past, {finding}", data, "series", "average miss", colour="forecast", y_axis=axis)
    work = work.tell(value={name: one.found.miss for name, one in each.items()})
    return work.show(chart).show(Listing("Average miss", misses))
