"""The step that gives a series' trend and its weekly and yearly patterns."""

import numpy as np
import pandas as pd

from engine.analyses.series.change_points import FEWEST_PERIODS
from engine.analyses.series.findings.changes import change_in_words
from engine.analyses.series.findings.common import ARGUMENTS, Past, past_of, rough_percent
from engine.analyses.series.history import Combine
from engine.analyses.series.measuring import measured, offering
from engine.analyses.series.seasonality import Pattern, Seasonality, seasonality
from engine.analyses.statistics.seasons import YEAR, days_covered
from engine.core.answer import Listing
from engine.core.calendar import Every
from engine.core.chart import Axis, Chart
from engine.core.estimates import HIGH, LOW
from engine.core.wording import listing, p_value
from engine.daw.arguments import Column, Quantity
from engine.daw.registry import Goal, operation
from engine.daw.work import Work

MOST_HISTORY = 2200


@operation(
    name="seasonality",
    parent="pastSeries",
    goal=Goal.DESCRIBE,
    description="find the trend and the seasons[ of {quantity}][ over {over}][ by {every}]",
    explanation="Takes a dated series apart into its trend, its pattern by day of the week and its pattern by month, "
    f"and says which of them are more than chance. {ARGUMENTS}",
    illustration="Are sales really growing, or is it only that December is always high?",
    example="seasonality(spend)",
)
def trend_and_season(
    work: Work,
    quantity: Quantity | None = None,
    *,
    over: Column | None = None,
    every: Every | None = None,
    combine: Combine | None = None,
) -> Work:
    work, measure = measured(work, quantity, over, every, combine, finest=True)
    work, past = past_of(work, measure, "look for a trend and seasons", FEWEST_PERIODS, MOST_HISTORY)
    subject, found = measure.subject + work.scope, seasonality(past.values, past.rows)
    if found is None:
        flat = f"{subject} is {measure.amount(past.values.iloc[0])} throughout"
        return work.lead(f"{flat}, so it has no trend and no seasons.").show(past.chart(flat, {}))

    work = offering(work, measure, "changePoints", "unusualDays")
    tested = {name: each for name, each in (("yearly", found.yearly), ("weekly", found.weekly)) if each}
    clear = {name: each for name, each in tested.items() if each.clear}
    if clear:
        patterns = f"follows {listing(f'a {name}' for name in clear)} pattern"
    else:
        patterns = f"has no clear {listing(tested, 'or')} pattern" if tested else ""
    finding = f"{subject} {_course(found, past)}{', and ' + patterns if patterns else ''}"
    work = work.lead(f"{finding} ({past.span}).")
    work = work.note(*(_extremes(name, each, found, past) for name, each in clear.items()))
    if found.changes:
        more = f", one of {len(found.changes)} changes" if len(found.changes) > 1 else ""
        largest = max(found.changes, key=lambda each: (each.kind == "level", abs(each.after - each.before)))
        work = work.note(f"It has not moved evenly: it {change_in_words(largest, past)}{more}.")
    if found.yearly is None and measure.every != "year":
        say = work.note if days_covered(past.values.index) > YEAR / 4 else work.remark
        work = say("It takes about two years of history to tell a yearly pattern from a trend.")

    tests = listing(f"{name} pattern {p_value(each.p)}" for name, each in tested.items())
    work = work.remark(f"From {past.size}: trend {p_value(found.slope.p)}{'; ' + tests if tests else ''}.").used(
        f"{measure.subject} was regressed on time, weekday and time of year{', on logarithms' * found.compounds}, by "
        f"generalised least squares averaged over models of serial correlation ({past.size}). "
        "The trend is drawn by LOESS."
    )
    effects = {part: x for each in clear.values() for part, x in each.effects["effect"].items()}
    metrics = {"trend": found.slope.value, "trend_p": found.slope.p} | {f"{n}_p": each.p for n, each in tested.items()}
    work = work.tell(value=effects, metrics=metrics)
    work = work.show(
        past.chart(
            f"{subject} {_course(found, past)}",
            {"trend": found.trend},
            "The trend is drawn with the seasons taken out" * bool(clear),
        )
    )
    for name, each in clear.items():
        work = _shown(work, name, each, found, past)
    return work


def _course(found: Seasonality, past: Past) -> str:
    slope = found.slope
    if not slope.clear:
        return "has no clear trend"
    years, unit = (1, "year") if days_covered(past.values.index) >= 1.5 * YEAR else (1 / 12, "month")
    ends = found.trend.iloc[[0, -1]].map(past.measure.amount)
    pace = (
        rough_percent(abs((1 + slope.value) ** years - 1))
        if found.compounds
        else past.measure.gap(abs(slope.value) * years)
    )
    way = "risen" if slope.value > 0 else "fallen"
    return f"has {way} from about {ends.iloc[0]} to {ends.iloc[1]}, or by {pace} a {unit}"


def _weekend_gap(pattern: Pattern, relative: bool) -> float:
    """The weekend against the weekdays, if that is nearly all there is to the pattern; else 0."""
    effects = pattern.effects["effect"]
    weekend = effects.index.isin(["Saturday", "Sunday"])
    if weekend.sum() < 2 or weekend.all():
        return 0
    gap = effects[weekend].mean() - effects[~weekend].mean()
    if max(np.ptp(effects[weekend]), np.ptp(effects[~weekend])) > abs(gap) / 3:
        return 0
    return float(gap / (1 + effects[~weekend].mean()) if relative else gap)


def _extremes(name: str, pattern: Pattern, found: Seasonality, past: Past) -> str:
    effects = pattern.effects["effect"]
    size = rough_percent if found.relative else past.measure.gap
    top, bottom = effects.idxmax(), effects.idxmin()
    if gap := _weekend_gap(pattern, found.relative):
        return f"Weekends are {size(abs(gap))} {'above' if gap > 0 else 'below'} weekdays."
    unit = "day" if name == "weekly" else "quarter" if top.startswith("Q") else "month"
    return (
        f"{top} is highest, {size(effects[top])} above the average {unit}; "
        f"{bottom} is lowest, {size(-effects[bottom])} below."
    )


def _shown(work: Work, name: str, pattern: Pattern, found: Seasonality, past: Past) -> Work:
    part = "weekday" if name == "weekly" else "time of year"
    data = pattern.effects.rename_axis(part).reset_index()
    top, bottom = pattern.effects["effect"].idxmax(), pattern.effects["effect"].idxmin()
    on = "on" if name == "weekly" else "in"
    title = f"{past.measure.subject}{work.scope} is highest {on} {top} and lowest {on} {bottom}"
    if gap := _weekend_gap(pattern, found.relative):
        title = f"{past.measure.subject}{work.scope} is {'higher' if gap > 0 else 'lower'} at weekends"
    axis = Axis("against the average", "" if found.relative else past.measure.unit, fractions=found.relative)
    words = data["effect"].map(lambda x: f"{x:+z.0%}" if found.relative else past.measure.gap(float(f"{x:.2g}")))
    chart = Chart(
        "bar",
        title,
        data.assign(words=words if pattern.effects["effect"].abs().max() > 0.03 else pd.Series("", data.index)),
        part,
        "effect",
        text="words",
        low=LOW,
        high=HIGH,
        subtitle="With the trend taken out, and 95% intervals",
        x_axis=Axis(""),
        y_axis=axis,
    )
    fractions = ("effect", LOW, HIGH) if found.relative else ()
    return work.show(chart).show(Listing(f"The {name} pattern", data, fractions, in_chat=False))
