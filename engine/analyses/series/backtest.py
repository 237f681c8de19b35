"""How far a forecast can be trusted, going by how its method did on the past."""

import pandas as pd

from engine.analyses.series.forecast import FEW_ORIGINS, UNFORESEEN, Forecasted
from engine.analyses.series.series import period_name
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.estimates import rounded
from engine.core.wording import counted, percent
from engine.daw.registry import Goal, operation
from engine.daw.work import Work

NO_CHANGE = 'assuming "no change"'


@operation(
    goal=Goal.FORECAST,
    needs=[Forecasted],
    description="say how far that forecast can be trusted",
    explanation="Makes the same forecast from earlier dates, using only what was known then, and compares it with what "
    'happened and with simply assuming "no change".',
    illustration="Had we forecast sales this way a year ago, how far out would we have been?",
    example='forecast(spend, over: signed_up, every: "month", combine: "sum", periods: 6) backtest',
)
def backtest(work: Work) -> Work:
    made = work.get(Forecasted)
    found, every, unit = made.found, made.past.every, made.unit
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
    when = made.past.values.index[len(made.past.values) - len(errors) + 1 + origin + steps]

    work = work.tell(notes=(), charts=(), listings=(), value=found.miss)
    work = work.lead(
        f"Tried from {counted(found.origins, 'past date')}, this way of forecasting {made.what}{work.scope} missed by "
        f"{rounded(found.miss, unit)} on average: {verdict} the {rounded(plain, unit)} from {NO_CHANGE}."
    )
    near, far = (f"{rounded(misses.iloc[at, 0], unit)} at {counted(misses.index[at], every)} ahead" for at in (0, -1))
    work = work.note(
        f"The average miss is {near}, and {far}." if len(misses) > 1 else "",
        f"Its worst miss was {rounded(abs(worst), unit)} too {'high' if worst > 0 else 'low'}, for {period_name(when)}."
        if worst
        else "",
        "That is a short test, so take it as rough." if found.origins < FEW_ORIGINS else "",
        "I chose the method by this same test, which flatters it a little.",
        UNFORESEEN,
    )
    data = misses.reset_index().melt(ahead, var_name="forecast", value_name="average miss")
    title = f"On the past, the forecast missed by {verdict} {NO_CHANGE}" if gain > 0 else f"No better than {NO_CHANGE}"
    subtitle = f"{made.what}, from {counted(found.origins, 'past date')}"
    axis = Axis(unit=unit, low=0)
    chart = Chart("line", title, data, ahead, "average miss", colour="forecast", subtitle=subtitle, y_axis=axis)
    listed = Listing(f"Average miss{f' ({unit})' if unit else ''}", misses.reset_index(), in_chat=False)
    return work.show(chart).show(listed)
