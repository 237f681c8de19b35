"""The forecast operation."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from engine.analyses.series import forecasting
from engine.analyses.series.history import Combine, History, period_name
from engine.analyses.series.measuring import Measure, check_series, measured, offering
from engine.analyses.statistics.variables import group_name, groups_of
from engine.core.answer import Listing
from engine.core.calendar import Every
from engine.core.calendar_words import date_name, stretch_name
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.estimates import HIGH, LOW
from engine.core.report import Fit
from engine.core.wording import counted, listing, percent
from engine.daw.arguments import Column, Quantity
from engine.daw.registry import Goal, operation
from engine.daw.syntax import Name
from engine.daw.work import Work

MOST_PERIODS = 1000
MOST_HISTORY = 1500
MOST_SERIES = 200
MOST_DRAWN = 9
USUAL_PERIODS = {"day": 28, "week": 13, "month": 12, "quarter": 4, "year": 5}
FEW_ORIGINS = 8
ONE_WAY = 0.9
LEAST_KNOWN = 0.6
UNFORESEEN = (
    "It assumes that the past pattern goes on, and will not foresee a shock, such as a recession or a change of plan."
)


@dataclass(frozen=True, eq=False)
class Forecasted:
    past: History
    found: forecasting.Forecast
    measure: Measure
    ahead: pd.DataFrame
    """The `estimate` and its range for each period to come, but for any on which it will be closed."""


@dataclass(frozen=True, eq=False)
class Forecasts:
    """One for each series, the largest first, or a single one with no name."""

    each: dict[str, Forecasted]


@operation(
    goal=Goal.FORECAST,
    confirm=True,
    yields=[Forecasts],
    description="forecast[ {quantity}][ for each {by}][ over {over}][ by {every}][, {periods} ahead], and test the "
    "method on the past",
    titles={str(count): counted(count, "period") for count in range(1, MOST_PERIODS + 1)},
    explanation="Carries a dated series forward from its level, trend and seasonal pattern, with a range for each "
    "period; `by` makes a forecast for each store or product. `periods` counts in the unit of `every`, and `combine` "
    "says how a period's rows become one figure. It cannot foresee anything new, such as a recession or a launch.",
    illustration="From three years of monthly sales, estimate the next twelve months, December's peak included.",
    example='forecast(spend, over: signed_up, every: "month", combine: "sum", periods: 6)',
    check=check_series,
)
def forecast(
    work: Work,
    quantity: Quantity | None = None,
    *,
    by: Column | None = None,
    over: Column | None = None,
    periods: Annotated[int, Field(ge=1, le=MOST_PERIODS)] | None = None,
    every: Every | None = None,
    combine: Combine | None = None,
) -> Work:
    groups = groups_of(Name(by), work.table) if by else None
    work, measure = measured(work, quantity, over, every, combine, asking=True, apart=groups)
    past = measure.history(MOST_HISTORY)
    periods = periods or min(USUAL_PERIODS[measure.every], len(past.values) // 2)
    work = work.decide(periods=periods).remark(*past.remarks)
    if groups is None:
        return offering(_tell(work, _forecast(measure, past, periods)), measure, "seasonality", "changePoints")
    return _tell_each(*_forecast_each(work, measure, past.following(periods), groups), str(groups.name))


def _forecast(measure: Measure, past: History, periods: int) -> Forecasted:
    every, count = past.every, len(past.values)
    if past.values.count() < LEAST_KNOWN * count:
        raise UserError(f"Too many {every}s have no value to forecast by {every}. Try a longer period.")
    if periods > 2 * count:
        raise UserError(
            f"{counted(count, every)} of history can't support a forecast {periods:,} ahead. Try {count // 2} or fewer."
        )
    future = past.following(periods)
    whole = past.values.index.append(future)
    found = forecasting.forecast(
        past.values.to_numpy(float), past.season, periods, whole.start_time, past.lengths(whole)
    )
    ahead = pd.DataFrame({"estimate": found.estimate, LOW: found.low, HIGH: found.high}, index=future)
    if every == "day" and not (shut := past.source.calendar.shut(future.start_time)).all():
        ahead = ahead[~shut]
    return Forecasted(past, found, measure, ahead.clip(upper=1) if measure.share else ahead)


def _tell(work: Work, made: Forecasted) -> Work:
    past, found, measure, ahead = made.past, made.found, made.measure, made.ahead
    every, amount, end = past.every, measure.amount, ahead.iloc[-1]
    finding = f"{measure.what}{work.scope} to be about {amount(end['estimate'])} {_when(ahead.index[-1], every)}"
    # A year earlier is the fair comparison where there is a season.
    earlier = ahead.index[-1] - past.season
    seasonal = every in ("month", "quarter") and earlier in past.values.dropna().index and found.seasonal
    earlier = earlier if seasonal else past.values.index[-1]
    against = f"{'an estimated ' if earlier in past.estimated else ''}{amount(past.values[earlier])}"
    work = work.lead(
        f"I expect {finding} (95% range {amount(end[LOW])} to {amount(end[HIGH])}), against {against} "
        f"{_when(earlier, every)}."
    )
    work = work.note(_overall(made), _record(made), _caution(made, bool(work.scope)))
    rival = listing(f"{measure.gap(miss)} for {name}" for name, miss in found.baselines.items())
    work = work.remark(
        f"The method is {found.method}.{' Nothing cleverer did better.' if found.method in found.baselines else ''}",
        f"On the same past dates, the miss was {rival}.",
        "The history is too short to test the later periods." if found.steps_tested < len(found.estimate) else "",
        UNFORESEEN,
    )
    work = work.put(Forecasts({"": made})).used(
        f"The forecast used {counted(len(past.values), every)} of {measure.what}, to "
        f"{date_name(past.values.index[-1].start_time, every)}. Its method, {found.method}, had the least mean "
        f"absolute error in a rolling backtest. The error given is from {counted(found.origins, 'origin')}, each with "
        "the method that earlier values had chosen; ranges are 95% prediction intervals."
    )
    estimates = dict(zip(ahead.index.start_time.astype(str), ahead["estimate"].tolist(), strict=True))
    subject = f"{measure.what} by {every}"
    work = work.tell(
        value=dict(zip(map(period_name, ahead.index), ahead["estimate"].tolist(), strict=True)),
        fit=Fit(kind="forecast", subject=subject, rows=len(past.values), figures=estimates, unit=measure.unit),
        metrics={"mae": found.miss, "baseline_mae": next(iter(found.baselines.values()))},
    )
    work = work.show(_chart(f"Expect {finding}", _drawn(made), measure))
    return work.show(_listed(_rows(made), measure))


def _when(period: pd.Period, every: Every) -> str:
    return f"{'on' if every == 'day' else 'in'} {date_name(period.start_time, every)}"


def _span(made: Forecasted) -> str:
    first, last = made.ahead.index[[0, -1]].start_time
    return stretch_name(first, last, made.past.every)


def _earlier(made: Forecasted) -> tuple[pd.Series, str]:
    """The past periods that are the fair comparison for those to come, and what to call them."""
    past, count = made.past, len(made.ahead)
    periods = past.every if count == 1 else f"{past.every}s"
    a_year_ago = past.values.reindex(made.ahead.index - past.season)
    if past.every != "day" and past.season > 1 and a_year_ago.notna().all():
        return a_year_ago, f"the same {periods} a year earlier"
    return past.values.tail(count), f"the last {periods if count == 1 else counted(count, past.every)}"


def _outlook(made: Forecasted) -> tuple[float, float]:
    """The total or average of the periods to come, and of the earlier ones, which is NaN where many are unknown."""
    combined, earlier = np.sum if made.measure.totals else np.mean, _earlier(made)[0]
    usable = earlier.count() >= 0.9 * len(made.ahead) and len(earlier) == len(made.ahead)
    return float(combined(made.ahead["estimate"])), float(
        combined(earlier.fillna(earlier.mean()))
    ) if usable else np.nan


def _against(coming: float, recent: float, level: str = "level") -> str:
    change = round(coming / recent - 1, 2)
    return f"{percent(abs(change))} {'above' if change > 0 else 'below'}" if change else level


def _overall(made: Forecasted) -> str:
    count, every = len(made.ahead), made.past.every
    if count == 1:
        return ""
    coming, recent = _outlook(made)
    change = (
        f", {_against(coming, recent, 'level with')} {_earlier(made)[1]}"
        if recent > 0 and not made.measure.share
        else ""
    )
    verb = "add up to about" if made.measure.totals else "average"
    start = date_name(made.ahead.index[0].start_time, "day" if every == "week" else every)
    return f"The {count:,} {every}s from {start} {verb} {made.measure.amount(coming)}{change}."


def _record(made: Forecasted) -> str:
    found, every = made.found, made.past.every
    size = made.past.values.abs().tail(len(found.errors)).mean()
    relative = f" ({percent(found.miss / size)} of a usual {every})" if size and not made.measure.share else ""
    rough = " That is a short test, so take the ranges as rough." if found.origins < FEW_ORIGINS else ""
    return (
        f"Made this way from {counted(found.origins, 'past date')}, forecasts missed by {made.measure.gap(found.miss)} "
        f"on average{relative}.{rough}"
    )


def _caution(made: Forecasted, filtered: bool) -> str:
    """The one that matters most, if any does."""
    past = made.past
    values = past.values.dropna().reset_index(drop=True)
    trend = values.rank().corr(values.index.to_series()) if values.nunique() > 1 else 0
    if past.unrecorded_days:
        return f"I allowed for {counted(past.unrecorded_days, 'day')} with nothing recorded, so as not to read a fall."
    if filtered and abs(trend) >= ONE_WAY:
        return (
            f"Careful: over these {counted(len(past.values), past.every)}, {made.measure.what} has "
            f"{'risen' if trend > 0 else 'fallen'} nearly all the time, so neither the forecast nor its test has seen "
            "a turn."
        )
    if past.season > 1 and not made.found.seasonal:
        return "The history is too short to learn a seasonal pattern."
    return ""


def _forecast_each(work: Work, measure: Measure, future: pd.PeriodIndex, groups: pd.Series) -> tuple[Work, Forecasts]:
    """Every series to the same last period. One that cannot be forecast is left out, with its reason."""
    if groups.nunique() > MOST_SERIES:
        raise UserError(
            f"{groups.name} has {groups.nunique():,} values, and I forecast at most {MOST_SERIES} series at once. "
            "Pick some of them, or a broader column."
        )
    groups = groups[measure.rows.dates.index]
    made, refused = {}, {}
    for name, index in groups.groupby(groups, observed=True).groups.items():
        own = replace(measure, rows=measure.rows.only(index))
        try:
            past = own.history(MOST_HISTORY)
            coming = past.following(3 * max(len(future), past.season))
            if (coming < future[0]).sum() > max(len(future), past.season):
                raise UserError(f"Its rows end {_when(past.values.index[-1], past.every)}.")
            one = _forecast(own, past, max(1, int((coming <= future[-1]).sum())))
        except UserError as error:
            refused[name] = str(error)
            continue
        if len(ahead := one.ahead[one.ahead.index >= future[0]]):
            made[name] = replace(one, ahead=ahead)
        else:
            refused[name] = "It is always closed then."
    if not made:
        raise UserError(f"I can't forecast any single {groups.name}. {next(iter(refused.values()), '')}".strip())
    work = work.remark(
        *(f"Left out {group_name(groups.name, name)}. {why}" for name, why in list(refused.items())[:5]),
        f"Left out {len(refused) - 5:,} more that could not be forecast." if len(refused) > 5 else "",
        f"Left out {counted(groups.isna().sum(), 'row')} with no {groups.name}." if groups.hasnans else "",
    )
    return work, Forecasts(dict(sorted(made.items(), key=lambda item: -_outlook(item[1])[0])))


def _tell_each(work: Work, forecasts: Forecasts, key: str) -> Work:
    each = forecasts.each
    first = next(iter(each.values()))
    measure, count = first.measure, len(first.ahead)
    outlooks = pd.DataFrame([_outlook(one) for one in each.values()], list(each), ["coming", "recent"])
    combined = "" if count == 1 else "total " if measure.totals else "average "
    figures = listing((f"{measure.amount(x)} for {group_name(key, g)}" for g, x in outlooks["coming"].items()), most=4)
    subject = (measure.name if combined == "total " else measure.what) + work.scope
    work = work.lead(f"For {_span(first)}, I expect {subject} to {combined or 'be '}about {figures}.")
    growth = (outlooks["coming"] / outlooks["recent"])[outlooks["recent"] > 0].sort_values()
    if len(growth) > 1 and not measure.share:
        best, worst = (f"{group_name(key, g)} ({_against(*outlooks.loc[g])})" for g in growth.index[[-1, 0]])
        work = work.note(f"Against {_earlier(first)[1]}, {best} does best, and {worst} worst.")
    misses = pd.Series({name: one.found.miss / (one.past.values.abs().mean() or 1) for name, one in each.items()})
    ends = dict.fromkeys(f"{percent(misses[g])} ({group_name(key, g)})" for g in (misses.idxmin(), misses.idxmax()))
    work = work.note(
        f"Made this way from past dates, forecasts missed by {' to '.join(ends)} of a usual {measure.every}.",
        _caution(first, False),
    )
    work = work.remark(f"Each {key} is forecast by the method that did best on its own past.", UNFORESEEN).used(
        f"For each {key}, {measure.what} was forecast by the method with the least mean absolute error in a rolling "
        "backtest; ranges are 95% prediction intervals."
    )
    work = work.put(forecasts).tell(
        value=outlooks["coming"].to_dict(), metrics={"mae": float(np.mean([one.found.miss for one in each.values()]))}
    )
    drawn = pd.concat([_drawn(one).assign(panel=name) for name, one in list(each.items())[:MOST_DRAWN]])
    title = f"Expect {measure.what}{work.scope} to be highest for {group_name(key, next(iter(each)))}"
    # The chart's own columns must not be overwritten by a key of the same name.
    panel = f"{key} " if key in drawn else key
    chart = replace(_chart(title, drawn.rename(columns={"panel": panel}), measure), facet=panel)
    if len(each) > MOST_DRAWN:
        chart = replace(chart, subtitle=f"The {MOST_DRAWN} largest of {len(each):,}. {chart.subtitle}")
    rows = pd.concat({name: _rows(one) for name, one in each.items()}, names=[panel]).reset_index(0)
    return work.show(chart).show(_listed(rows.reset_index(drop=True), measure))


def _drawn(made: Forecasted) -> pd.DataFrame:
    shown = made.past.values.tail(max(5 * len(made.ahead), 3 * made.past.season, 36))
    behind = pd.DataFrame({"estimate": shown, " ": "actual"})
    joint = behind.tail(1).assign(**dict.fromkeys([LOW, HIGH], shown.iloc[-1]))
    data = pd.concat([behind, pd.concat([joint, made.ahead]).assign(**{" ": "forecast"})])
    return data.assign(date=data.index.start_time).reset_index(drop=True)


def _chart(title: str, data: pd.DataFrame, measure: Measure) -> Chart:
    return Chart(
        "line",
        title,
        data,
        "date",
        "estimate",
        colour=" ",
        low=LOW,
        high=HIGH,
        subtitle="The band is the 95% range",
        x_axis=Axis(""),
        y_axis=measure.axis,
    )


def _rows(made: Forecasted) -> pd.DataFrame:
    periods, every = made.ahead.index, made.past.every
    named = made.ahead.set_axis(periods.start_time if every in ("day", "week") else periods.astype(str))
    return named.rename_axis(every).reset_index()


def _listed(rows: pd.DataFrame, measure: Measure) -> Listing:
    fractions = ("estimate", LOW, HIGH) if measure.share else ()
    rows = rows.assign(unit=measure.unit) if measure.unit else rows
    return Listing(f"Forecast of {measure.what}", rows, fractions, file="csv")
