"""The step that says when a series changed."""

import pandas as pd

from engine.analyses.series.change_points import FEWEST_PERIODS, Change, stretches
from engine.analyses.series.findings.common import ARGUMENTS, Past, past_of, signed_percent
from engine.analyses.series.groundwork import groundwork
from engine.analyses.series.history import Combine, period_name
from engine.analyses.series.measuring import measured, offering
from engine.analyses.statistics.seasons import OVER_A_YEAR, YEAR, days_covered
from engine.core.answer import Listing
from engine.core.calendar import Every
from engine.daw.arguments import Column, Quantity
from engine.daw.registry import Goal, operation
from engine.daw.work import Work

MOST_PERIODS = 3000
MOST_HISTORY = 20_000
MOST_TOLD = 3


@operation(
    parent="pastSeries",
    goal=Goal.COMPARE,
    description="find the dates of lasting changes[ in {quantity}][ over {over}][ by {every}]",
    explanation="Finds when a dated series moved to a new level or a new slope, by more than its seasons and its "
    f"ordinary wandering explain. {ARGUMENTS}",
    illustration="Sign-ups feel lower than they were. When did that start, and by how much?",
    example="changePoints(spend)",
)
def change_points(
    work: Work,
    quantity: Quantity | None = None,
    *,
    over: Column | None = None,
    every: Every | None = None,
    combine: Combine | None = None,
) -> Work:
    work, measure = measured(work, quantity, over, every, combine, finest=True, most=MOST_PERIODS)
    work, past = past_of(work, measure, "look for a change", FEWEST_PERIODS, MOST_HISTORY)
    subject = measure.subject + work.scope
    if past.values.nunique() < 2:
        flat = f"{subject} is {measure.amount(past.values.iloc[0])} throughout"
        return work.lead(f"{flat}, so it never changes.").tell(value=[]).show(past.chart(flat, {}))
    work = offering(work, measure, "seasonality", "unusualDays")
    ground = groundwork(past.values, past.rows)
    found = stretches(ground, past.values)
    work = work.remark(
        f"I searched {past.size}, {past.span}, allowing for {ground.seasons.named('slow wandering')}."
    ).used(
        f"Changes in the level and slope of {measure.what} were proposed by least squares over {past.size}, and kept "
        "by a penalised likelihood averaged over models of serial correlation."
    )
    periods = [pd.Period(change.date, past.history.values.index.freq) for change in found.changes]
    work = work.tell(value=[period_name(period).removeprefix("the week of ") for period in periods])
    if not found.changes:
        finding = f"There is no clear, lasting change in {measure.what}{work.scope}"
        first, last = found.level.iloc[[0, -1]]
        low, high = measure.amount(found.level.min()), measure.amount(found.level.max())
        if found.trends:
            course = f"It {'rises' if last > first else 'falls'} gradually, with no break."
        elif found.wanders:
            course = f"It drifts between about {low} and {high}, but with no sudden break."
        else:
            course = f"It stays around {measure.amount(first)}."
        chart = past.chart(finding, {"level": found.level})
        return work.lead(f"{finding} ({past.span}).").note(course).show(chart)

    main, *others = sorted(found.changes, key=lambda each: -_weight(each, past))
    finding = f"{subject} {change_in_words(main, past)}"
    work = work.lead(f"{finding}.")
    work = work.note(
        *(f"It {change_in_words(each, past)}." for each in sorted(others[:MOST_TOLD], key=lambda c: c.date))
    )
    if not others:
        work = work.note(f"That is the only lasting change from {past.span}.")
    if len(others) < MOST_TOLD and days_covered(ground.dates) < OVER_A_YEAR:
        work = work.note("With no earlier year to compare, I can't rule out that this happens every year.")
    rows = [
        (past.name(each.date), "level" if each.kind == "level" else "change a year", each.before, each.after)
        for each in found.changes
    ]
    frame = pd.DataFrame(rows, columns=["from", "what changed", "before", "after"])
    listed = Listing("Changes", frame, ("before", "after") * measure.share, in_chat=len(others) > MOST_TOLD)
    evened = "The level is drawn with the seasons evened out" * bool(ground.seasons.columns.size)
    return work.show(past.chart(finding, {"level": found.level}, evened)).show(listed)


def _weight(change: Change, past: Past) -> float:
    """How far it moved the figure: at once, or for a slope, on average over the shorter side."""
    days = min(change.date - past.values.index[0], past.values.index[-1] - change.date).days
    return abs(change.after - change.before) * (1 if change.kind == "level" else days / YEAR / 2)


def change_in_words(change: Change, past: Past) -> str:
    """A clause such as "fell from about 120 to 90 (-25%) around 3 March 2025"."""
    amount, before, after = past.measure.amount, change.before, change.after
    if change.kind == "level":
        relative = (
            f" ({signed_percent(after / before - 1)})" if min(before, after) > 0 and not past.measure.share else ""
        )
        way = "rose" if after > before else "fell"
        return f"{way} from about {amount(before)} to {amount(after)}{relative} around {past.name(change.date)}"
    years, unit = (1, "year") if past.measure.every in ("quarter", "year") else (1 / 12, "month")

    def pace(slope: float) -> str:
        if abs(slope) < 0.1 * abs(after - before):
            return "about level"
        return (
            f"{'rising' if slope > 0 else 'falling'} by {past.measure.gap(float(f'{abs(slope) * years:.2g}'))} a {unit}"
        )

    return f"went from {pace(before)} to {pace(after)} around {past.name(change.date)}"
