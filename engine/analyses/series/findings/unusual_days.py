"""The step that finds the days, or other periods, that stand out from a series."""

import pandas as pd

from engine.analyses.series.findings.common import ARGUMENTS, Past, past_of
from engine.analyses.series.history import Combine, period_name
from engine.analyses.series.measuring import measured, offering
from engine.analyses.series.unusual import FEWEST_PERIODS, unusual_periods
from engine.core.answer import Listing
from engine.core.calendar import Every
from engine.core.wording import counted, listing
from engine.daw.arguments import Column, Quantity
from engine.daw.registry import Goal, operation
from engine.daw.work import Work

MOST_HISTORY = 200_000
MOST_TOLD = 3
MOST_WITH_TWO_LINES = 130


@operation(
    parent="pastSeries",
    goal=Goal.OUTLIERS,
    description="find the dates that stand out[ in {quantity}][ over {over}][ by {every}]",
    explanation="Finds the days whose figure is far from what is usual for that weekday and that time of year, by more "
    f"than chance would give anywhere in the series. {ARGUMENTS}",
    illustration="A quiet Sunday is normal, but a Tuesday as quiet as a Sunday may have been an outage.",
    example="unusualDays(spend)",
)
def unusual_days(
    work: Work,
    quantity: Quantity | None = None,
    *,
    over: Column | None = None,
    every: Every | None = None,
    combine: Combine | None = None,
) -> Work:
    work, measure = measured(work, quantity, over, every, combine, finest=True)
    work, past = past_of(work, measure, "tell what is unusual", FEWEST_PERIODS, MOST_HISTORY)
    work = offering(work, measure, "changePoints", "seasonality")
    unit, what = measure.every, measure.what + work.scope
    found = unusual_periods(past.values, past.rows, shares=measure.share)
    found = found.assign(actual=past.actual, expected=found["expected"] * past.lengths)
    odd = found[found["unusual"]].sort_values("score", key=abs, ascending=False)
    against = {"day": "its weekday and the weeks around it", "year": "the years around it"}.get(unit, "its season")

    if odd.empty:
        finding = f"No {unit} stands out in {what}"
        nearest = found.loc[~found["regular"], "score"].abs().idxmax()
        work = work.lead(f"{finding}: none of the {past.size} from {past.span} is far from usual for {against}.")
        if found["score"][nearest]:
            work = work.note(f"The furthest is {_told(found, nearest, past)}, but it often misses by nearly as much.")
    else:
        finding = f"{counted(len(odd), unit)} stand{'s' * (len(odd) == 1)} out in {what}"
        work = work.lead(f"{finding}{', most of all' if len(odd) > 1 else ':'} {_told(odd, odd.index[0], past)}.")
        if others := [_told(odd, date, past) for date in odd.index[1 : 1 + MOST_TOLD]]:
            work = work.note(f"Next: {'; '.join(others)}.")
    if len(regular := found.index[found["regular"]]):
        such_as = listing((past.name(date) for date in regular[::-1]), most=2)
        work = work.note(f"I did not count days that stand out every year or every month: {such_as}.")
    if past.history.unrecorded_days:
        work = work.note(f"Nothing at all was recorded on {counted(past.history.unrecorded_days, 'other day')}.")
    work = work.remark(f"I held each of {past.size} against {against}, allowing for how many there are.").used(
        f"Each {unit}'s {measure.what} was compared with a running median of its neighbours plus its seasonal effect; "
        "the limit allows for skew and for the number of periods."
    )

    periods = odd.index.to_period(past.history.values.index.freq)
    work = work.tell(value=[period_name(period).removeprefix("the week of ") for period in periods])
    lines = {"expected": found["expected"]} if len(found) <= MOST_WITH_TWO_LINES else {}
    work = work.show(past.chart(finding, lines | ({"unusual": odd["actual"]} if len(odd) else {})))
    if odd.empty:
        return work
    listed = odd[["actual", "expected"]].rename_axis(unit).reset_index()
    if unit == "day":
        listed.insert(1, "weekday", odd.index.day_name())
    fractions = ("actual", "expected") * measure.share
    return work.show(Listing(f"Unusual {unit}s", listed, fractions, in_chat=len(odd) > 1 + MOST_TOLD))


def _told(found: pd.DataFrame, date: pd.Timestamp, past: Past) -> str:
    weekday = f"{date.day_name()} " if past.measure.every == "day" else ""
    actual, expected = past.measure.exact(found["actual"][date]), past.measure.amount(found["expected"][date])
    return f"{weekday}{past.name(date)}, with {actual} where about {expected} was expected"
