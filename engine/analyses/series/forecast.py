"""The forecast operation."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import pandas as pd
from pydantic import Field

from engine.analyses.series import forecasting, series
from engine.analyses.series.series import Combine, Every, History, period_name
from engine.analyses.statistics.variables import (
    Scale,
    calendar_years,
    complete,
    holds_years,
    name_of,
    numbers_of,
    require_rows,
    scale_of,
)
from engine.core.answer import Listing, Pause, Question
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.estimates import HIGH, LOW, rounded
from engine.core.report import Fit
from engine.core.schema import Kind, Schema
from engine.core.wording import counted, listing, number, percent
from engine.daw.arguments import Column, Quantity
from engine.daw.expressions import unit_of
from engine.daw.registry import Goal, operation
from engine.daw.syntax import Name, Node, columns_in
from engine.daw.work import ChartPlan, Scene, Work

MOST_PERIODS = 1000
USUAL_PERIODS = {"day": 28, "week": 13, "month": 12, "quarter": 4, "year": 5}
LEVEL_WORDS = re.compile(
    r"price|rate|ratio|percent|pct|share|score|index|level|temp|avg|average|mean|median|balance", re.I
)
STOCK_CHANGE = 0.02
FEW_ORIGINS = 10
ONE_WAY = 0.9
UNFORESEEN = (
    "It assumes that the past pattern goes on, and will not foresee a shock, such as a recession or a change of plan."
)


@dataclass(frozen=True, eq=False)
class Forecasted:
    past: History
    found: forecasting.Forecast
    what: str
    unit: str


def _calendars(schema: Schema, over: str | None) -> list[str]:
    """The columns that could date the rows, the fullest first."""
    if over and schema[over].kind is not Kind.DATE and not holds_years(schema[over]):
        raise UserError(f"I can't forecast over {over}: it holds neither dates nor years. Name a column that does.")
    dates = sorted(schema.names(Kind.DATE), key=lambda name: schema[name].missing)
    found = [over] if over else dates or calendar_years(schema)
    if not found:
        raise UserError("A forecast needs a column of dates, and this table has none. Attach one with dated rows.")
    return found


def _check(scene: Scene, quantity: Node | None, over: str | None, **_: object) -> Scene:
    measured = columns_in(quantity) if quantity else []
    chart = ChartPlan(kind="line", columns=(_calendars(scene.schema, over)[0], *measured))
    return replace(scene, label=next(iter(measured), None)).put(chart)


@operation(
    goal=Goal.FORECAST,
    confirm=True,
    yields=[Forecasted],
    description="forecast[ {quantity}][ over {over}][ by {every}][, {periods} ahead], and test the method on the past",
    titles={str(count): counted(count, "period") for count in range(1, MOST_PERIODS + 1)},
    explanation="Carries a dated series forward from its level, trend and seasonal pattern, with a range for each "
    "period. I try several methods on the series' own past and use the one that missed least. It cannot foresee "
    "anything new, such as a recession or a launch.",
    illustration="From three years of monthly sales, estimate the next twelve months, December's peak included.",
    example='forecast(spend, over: signed_up, every: "month", combine: "sum", periods: 6)',
    check=_check,
)
def forecast(
    work: Work,
    quantity: Quantity | None = None,
    *,
    over: Column | None = None,
    periods: Annotated[int, Field(ge=1, le=MOST_PERIODS)] | None = None,
    every: Every | None = None,
    combine: Combine | None = None,
) -> Work:
    require_rows(len(work.table), series.FEWEST_PERIODS, "forecast")
    over, *rivals = _calendars(work.table.schema, over)
    if rivals:
        choices = {name: str(Name(name)) for name in (over, *rivals)}
        raise Pause(Question(text="Which dates should I go by?", argument="over", choices=choices, recommended=(over,)))
    work, dates = _dates(work, over)
    amounts = numbers_of(quantity, work.table)[dates.index] if quantity else None
    every = every or series.natural_period(dates, counting=quantity is None)
    if series.DAYS[every] < series.DAYS[own := series.spacing(dates)]:
        raise UserError(f"The dates in {over} are too far apart to forecast by {every}. Try by {own}.")

    pooled = series.periods_of(dates, every).duplicated().any()
    if quantity and pooled and not combine:
        raise Pause(_how_to_combine(quantity, every, work, dates))
    combine = combine if quantity and combine else "sum"
    past = series.history(dates, amounts, every, combine)
    if amounts is not None and pooled and amounts.hasnans:
        work = work.remark(f"Skipped {counted(amounts.isna().sum(), 'row')} with no {amounts.name}.")
    periods = periods or min(USUAL_PERIODS[every], len(past.values) // 2)
    if periods > 2 * len(past.values):
        raise UserError(
            f"{counted(len(past.values), every)} of history can't support a forecast {periods:,} ahead. "
            f"Try {len(past.values) // 2} or fewer."
        )
    work = work.decide(over=Name(over), every=every, periods=periods).remark(*past.remarks)
    if quantity is None:
        return _tell(work, past, periods, f"the number of rows a {every}", "", totals=True)
    what = (
        f"{'total' if combine == 'sum' else 'average'} {name_of(quantity)} a {every}" if pooled else name_of(quantity)
    )
    return _tell(work, past, periods, what, unit_of(quantity, work.table), totals=pooled and combine == "sum")


def _dates(work: Work, over: str) -> tuple[Work, pd.Series]:
    (dates,), lost = complete(work.table.frame[over])
    require_rows(len(dates), series.FEWEST_PERIODS, "forecast")
    if work.table.kinds[over] is not Kind.DATE:
        dates = pd.to_datetime(dates.astype(int).astype(str), format="%Y")
    kept = series.without_strays(dates)
    if strays := len(dates) - len(kept):
        work = work.remark(f"Left out {counted(strays, 'row')} whose {over} is far from all the others.")
    return work.remark(lost), kept


def _how_to_combine(quantity: Node, every: Every, work: Work, dates: pd.Series) -> Question:
    name = name_of(quantity)
    # A stock, such as a headcount, barely moves from one reading to the next, and its readings do not add up.
    readings = numbers_of(quantity, work.table)[dates.sort_values().index]
    stock = dates.is_unique and readings.diff().var() < STOCK_CHANGE * readings.var()
    rate = unit_of(quantity, work.table) == "%" or scale_of(quantity, work.table.schema) is Scale.YES_NO
    level = stock or rate or LEVEL_WORDS.search(name)
    return Question(
        text=f"There are several rows a {every}. Should I forecast the total of {name}, or its average?",
        argument="combine",
        choices={"Total": '"sum"', "Average": '"mean"'},
        recommended=("Average" if level else "Total",),
    )


def _tell(work: Work, past: History, periods: int, what: str, unit: str, totals: bool) -> Work:
    found = forecasting.forecast(past.values.to_numpy(float), past.season, periods)
    future, last, every = past.following(periods), past.values.index[-1], past.every

    amount = partial(rounded, unit=unit)
    finding = f"I expect {what}{work.scope} to be about {amount(found.estimate[-1])} in {period_name(future[-1])}"
    work = work.lead(
        f"{finding} (95% range {amount(found.low[-1])} to {amount(found.high[-1])}), against "
        f"{number(past.values.iloc[-1], unit)} in {period_name(last)}, the last {every} I used."
    )
    if periods > 1:
        whole = (
            f"add up to about {amount(found.estimate.sum())}" if totals else f"average {amount(found.estimate.mean())}"
        )
        span = f"{period_name(future[0])} to {period_name(future[-1])}"
        work = work.note(f"The {periods} {every}s after the end of the data, {span}, {whole}.")

    size = past.values.abs().tail(found.origins).mean()
    relative = f" ({percent(found.miss / size)} of a usual {every})" if size else ""
    rival = listing(f"{amount(miss)} for {name}" for name, miss in found.baselines.items() if name != found.method)
    work = work.note(
        f"The method is {found.method}. Tried from {counted(found.origins, 'past date')}, up to "
        f"{counted(found.steps_tested, every)} ahead, it missed by {amount(found.miss)} on average{relative}"
        f"{', against ' + rival if rival else ''}.",
        "Nothing cleverer did better." if found.method in found.baselines else "",
        "That is a short test, so take the ranges as rough." if found.origins < FEW_ORIGINS else "",
        "The history is too short to test the later periods." if found.steps_tested < periods else "",
        "The history is too short to learn a seasonal pattern." if past.season > 1 and not found.seasonal else "",
        _one_way(past, what) if work.scope else "",
        UNFORESEEN,
    )
    work = work.put(Forecasted(past, found, what, unit)).used(
        f"The forecast used {counted(len(past.values), every)} of {what}, to {period_name(last)}. Its method, "
        f"{found.method}, had the least mean absolute error in a rolling backtest from "
        f"{counted(found.origins, 'origin')}; ranges are 95% prediction intervals."
    )
    estimates = dict(zip(future.start_time.astype(str), found.estimate.tolist(), strict=True))
    work = work.tell(
        value=dict(zip(map(period_name, future), found.estimate.tolist(), strict=True)),
        fit=Fit(kind="forecast", subject=f"{what} by {every}", rows=len(past.values), figures=estimates, unit=unit),
        metrics={"mae": found.miss, "baseline_mae": next(iter(found.baselines.values()))},
    )
    ahead = pd.DataFrame({every: future.start_time, "estimate": found.estimate, LOW: found.low, HIGH: found.high})
    shown = past.values.tail(max(5 * periods, 3 * past.season, 36))
    behind = pd.DataFrame({every: shown.index.start_time, "estimate": shown.to_numpy(), "": "actual"})
    joint = behind.tail(1).assign(**dict.fromkeys([LOW, HIGH], shown.iloc[-1]))
    data = pd.concat([behind, pd.concat([joint, ahead]).assign(**{"": "forecast"})], ignore_index=True)
    chart = Chart(
        "line",
        finding.replace("I expect", "Expect", 1),
        data.rename(columns={"": "series"}),
        every,
        "estimate",
        colour="series",
        low=LOW,
        high=HIGH,
        subtitle="The band is the 95% range",
        y_axis=Axis(what, unit),
    )
    named = ahead.assign(**{every: future.start_time if every in ("day", "week") else future.astype(str)})
    named = named.assign(unit=unit) if unit else named
    return work.show(chart).show(Listing(f"Forecast of {what}", named, file="csv"))


def _one_way(past: History, what: str) -> str:
    """A warning for a stretch of the history that only rises or only falls."""
    values = past.values.dropna().reset_index(drop=True)
    trend = values.rank().corr(values.index.to_series()) if values.nunique() > 1 else 0
    if abs(trend) < ONE_WAY:
        return ""
    return (
        f"Careful: over these {counted(len(past.values), past.every)}, {what} has {'risen' if trend > 0 else 'fallen'} "
        "nearly all the time, so neither the forecast nor its test has seen a turn."
    )
