"""The step that measures what changed at a known date."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.series.findings.common import ARGUMENTS, Past, past_of, rough_percent, signed_percent
from engine.analyses.series.groundwork import groundwork
from engine.analyses.series.history import Combine
from engine.analyses.series.measuring import Measure, measured
from engine.analyses.statistics.interruption import Interruption, interruption, on_other_causes
from engine.analyses.statistics.serial import FEWEST_PERIODS, Timeline
from engine.analyses.statistics.telling import verdict
from engine.core.calendar import Every
from engine.core.calendar_words import date_name
from engine.core.chart import Chart
from engine.core.errors import UserError
from engine.core.estimates import Estimate
from engine.core.wording import counted
from engine.daw.arguments import Column, Condition, Quantity
from engine.daw.calendars import Day
from engine.daw.compiler import evaluate
from engine.daw.expressions import words
from engine.daw.functions import Type
from engine.daw.registry import Goal, operation
from engine.daw.syntax import Node
from engine.daw.work import Work

FEWEST_BEFORE = 5
FEWEST_DRAWN = 90
REACH = 1500
"""How many periods on each side of the date are used."""
MOST_HISTORY = 200_000


@operation(
    parent="pastSeries",
    goal=Goal.COMPARE,
    description="measure the effect[ on {quantity}] of what happened at {at}[, until {until}][, where {treated}, "
    "against the other rows][, over {over}][ by {every}]",
    explanation="Compares what happened from a known date on with what the trend and the seasons would have given. "
    "`at` is an ISO date or month, and `until` the last one of something temporary. If only some rows were affected, "
    f"`treated` picks them, and the others show what would have happened anyway. {ARGUMENTS}",
    illustration="We raised prices on 1 March. Did orders fall, beyond the usual spring dip?",
    example='intervention(spend, at: "2023-03-01")',
)
def intervention(
    work: Work,
    quantity: Quantity | None = None,
    *,
    at: Day,
    until: Day | None = None,
    treated: Condition | None = None,
    over: Column | None = None,
    every: Every | None = None,
    combine: Combine | None = None,
) -> Work:
    start = pd.Period(at).start_time.normalize()
    stop = pd.Period(until).end_time.ceil("D") if until else None
    if stop is not None and stop <= start:
        raise UserError(f"It can't end ({until}) before it starts ({at}). Give the earlier date first.")
    work, measure = measured(work, quantity, over, every, combine, finest=True)
    control = None
    if treated is not None:
        measure, others = _split(work, measure, treated)
        control = past_of(work, others, "compare with the other rows", FEWEST_PERIODS, MOST_HISTORY)[1]
    work, past = past_of(work, measure, "measure an effect", FEWEST_PERIODS, MOST_HISTORY)
    exposed = _exposure(past, start, stop, control)
    found, effect, expected = _fitted(past, exposed, control)

    during = exposed.index[exposed > 0]
    what = measure.what + work.scope
    if treated is not None:
        what += f" {'and' if work.scope else 'where'} {words(treated)}"
    if stop is None:
        moment = f"from {date_name(start)}" if measure.every == "day" else f"from {past.name(during[0])}"
    else:
        moment = f"from {past.stretch(during[0], during[-1])}"
    allowed = found.seasons.named(*["the other rows"] * bool(control), "the trend")
    baseline = past.values[during].mean() - effect.value
    relative = effect.value / baseline if baseline > 0 and past.values.min() >= 0 and not measure.share else None
    if effect.clear:
        size = effect.mapped(lambda each: each * np.sign(effect.value))
        share = "" if relative is None else f" ({rough_percent(abs(relative))})"
        finding = f"{measure.gap(size.value)}{share} {'higher' if effect.value > 0 else 'lower'}"
        finding = f"{moment.replace('from', 'From', 1)}, {what} was {finding}"
        work = work.lead(f"{finding} than {allowed} would suggest ({size.interval(measure.gap)}).")
    else:
        finding = f"There is no clear change in {what} {moment}"
        share = "" if relative is None else f", or {signed_percent(relative)}"
        gap = f"{'+' * bool(effect.value > 0)}{measure.gap(effect.value)}{share}"
        work = work.lead(f"{finding}, once I allow for {allowed}: {gap} ({effect.interval(measure.gap)}).")

    total = effect.value * past.lengths[during].sum()
    work = work.note(
        _in_figures(past, exposed, found, effect, total),
        verdict(
            effect.p,
            f"{counted(len(exposed) - len(during), measure.every)} against {len(during):,}",
            clear=effect.clear,
        ),
        _caution(exposed, bool(control)) if effect.clear else "",
    ).used(
        f"The effect on {what} {moment} was estimated by an interrupted time series of "
        f"{counted(len(exposed), measure.every)}, allowing for {allowed} (generalised least squares, averaged "
        "over models of serial correlation)."
    )
    metrics = effect.metrics("difference") | ({} if relative is None else {"relative": float(relative)})
    work = work.tell(value=float(effect.value), metrics=metrics | ({"total": float(total)} if measure.totals else {}))
    return work.show(_chart(finding, past, exposed, expected))


def _chart(title: str, past: Past, exposed: pd.Series, expected: pd.Series) -> Chart:
    """The periods around the date. Many days are averaged over a week, so that the weekly pattern does not hide it."""
    first, count = int(exposed.argmax()), int(exposed.sum())
    reach = max(FEWEST_DRAWN, 3 * count)
    exposed = exposed.iloc[max(0, first - reach) : first + count + reach]
    frame = pd.DataFrame({"actual": past.actual, "expected": expected * past.lengths}).loc[exposed.index]
    smoothed = past.measure.every == "day" and len(frame) > FEWEST_DRAWN
    if smoothed:
        sides = frame.groupby((exposed != exposed.shift()).cumsum())
        week = past.history.season
        frame = sides.transform(lambda side: side.rolling(min(week, len(side)), center=True).mean().bfill().ffill())
    lines = {
        "actual": frame["actual"],
        "fitted": frame["expected"].where(exposed == 0),
        "expected without the change": frame["expected"].where(exposed > 0),
    }
    return past.chart(title, lines, "Averaged over a week" * smoothed)


def _split(work: Work, measure: Measure, treated: Node) -> tuple[Measure, Measure]:
    chosen = evaluate(treated, work.table, Type.TRUTH)[measure.rows.dates.index].dropna().astype(bool)
    if chosen.all() or not chosen.any():
        raise UserError(
            f"{'All' if chosen.any() else 'None'} of the rows are ones where {words(treated)}, so there is nothing to "
            "compare them with. Pick the stores, regions or people that were affected, at all dates."
        )
    first, second = (replace(measure, rows=measure.rows.only(chosen.index[side])) for side in (chosen, ~chosen))
    return first, second


def _exposure(past: Past, start: pd.Timestamp, stop: pd.Timestamp | None, control: Past | None) -> pd.Series:
    """1 or 0 for each period that is used. One that was exposed only in part is not."""
    dates = past.values.index if control is None else past.values.index.intersection(control.values.index)
    ends = dates.to_period(past.history.values.index.freq).end_time
    stop = stop or pd.Timestamp.max
    inside, outside = (dates >= start) & (ends < stop), (ends < start) | (dates >= stop)
    before, every = int((ends < start).sum()), past.measure.every
    if before < FEWEST_BEFORE or not inside.any() or (inside | outside).sum() < FEWEST_PERIODS:
        raise UserError(
            f"I need at least {counted(FEWEST_PERIODS, every)}, with {FEWEST_BEFORE} before {date_name(start)} and "
            f"a whole one from then on, and the rows run from {past.span}. Check the date, or try a shorter period."
        )
    near = np.abs(np.arange(len(dates)) - before) <= REACH
    return pd.Series(inside.astype(float), dates)[(inside | outside) & near]


def _fitted(past: Past, exposed: pd.Series, control: Past | None) -> tuple[Interruption, Estimate, pd.Series]:
    """The fit, the effect in the figure's own unit, and each period's figure had there been no effect."""
    dates, flags = pd.DatetimeIndex(exposed.index), exposed.to_numpy()
    values, rows = past.values[dates], None if past.rows is None else past.rows[dates]
    if control is not None:
        anyway = _scaled(control, past, dates[flags == 0]) * control.values[dates]
        found = interruption(dates, Timeline.of(values - anyway, rows), flags)
        return found, found.effect, anyway + found.expected
    if not (values.min() > 0 and values.nunique() > 1 and groundwork(values, rows).logs):
        found = interruption(dates, Timeline.of(values, rows), flags)
        return found, found.effect, pd.Series(found.expected, dates)
    found = interruption(dates, Timeline.of(np.log(values), rows), flags)
    effect = found.effect.mapped(lambda change: -values[flags > 0].mean() * np.expm1(min(-change, 50)))
    expected = pd.Series(np.exp(found.expected), dates)
    return found, effect, expected * values[flags == 0].sum() / expected[flags == 0].sum()


def _scaled(control: Past, past: Past, dates: pd.DatetimeIndex) -> float:
    """How far the treated rows move for each move of the others: in proportion, or by the same amount a row."""
    own, other = past.values[dates], control.values[dates]
    options = [past.history.rows.mean() / control.history.rows.mean() if past.measure.combine == "sum" else 1]
    if min(own.mean(), other.mean()) > 0:
        options.insert(0, own.mean() / other.mean())
    # Averaging over neighbours leaves the moves that the two share, and little of their own noise.
    reach = max(1, len(dates) // 15)
    return float(min(options, key=lambda ratio: (own - ratio * other).rolling(reach).mean().var()))


def _in_figures(past: Past, exposed: pd.Series, found: Interruption, effect: Estimate, total: float) -> str:
    measure = past.measure
    during, rest = (past.actual[exposed.index[exposed == flag]].mean() for flag in (1, 0))
    said = f"It averaged {measure.amount(during)} then"
    if effect.clear:
        said += f", where about {measure.amount(during - total / exposed.sum())} was expected"
        over = counted(int(exposed.sum()), measure.every)
        said += f": a difference of about {measure.gap(abs(total))} over {over}" * measure.totals
    else:
        said += f", against {measure.amount(rest)} {'before' if exposed.iloc[-1] else 'at other times'}"
        said += f", but it was {'rising' if found.slope.value > 0 else 'falling'} anyway" * found.slope.clear
    return f"{said}." + (" The trend itself changed then, so the effect is an average." if found.bend else "")


def _caution(exposed: pd.Series, controlled: bool) -> str:
    if controlled:
        return "This assumes that the two sets of rows would otherwise have kept moving together."
    return on_other_causes(pd.DatetimeIndex(exposed.index))
