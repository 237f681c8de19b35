"""One period against another: both figures, the change and the percentage."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import JsonValue

from engine.analyses.business.periods import (
    ARGUMENTS,
    TITLES,
    Period,
    Periods,
    check_periods,
    open_days,
    time_key,
    two_periods,
)
from engine.analyses.business.review import afresh, concluding, measures_of
from engine.analyses.business.spans import Span
from engine.analyses.business.timeline import TimeColumn
from engine.analyses.business.voice import Figure, figure_of, relative
from engine.analyses.business.why.ledger import can_be_split
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.spelling import plain, spelt
from engine.core.table import Table
from engine.core.wording import counted, listing, percent
from engine.daw.registry import operation
from engine.daw.syntax import Call, Name, step
from engine.daw.work import Scene, Work
from engine.query.privacy import fewest_people
from engine.query.result import FigurePlan, Figures, Key, Measure
from engine.query.tabulation import key_of, tabulate
from engine.query.wording.phrases import capital

CHANGE, RELATIVE = "change", "% change"
ZERO_WITHOUT_ROWS = ("count", "countWhere", "sum", "distinct", "shareOfTotal")
ALIGNED = " aligned date"
MOST_BARS = 12


def _check(scene: Scene, period: Period, base: Period, date: str | None) -> Scene:
    measures_of(scene.get(FigurePlan))
    return concluding(scene, "bar", check_periods(scene, period, base, date))


@operation(
    parent="review",
    needs=[Figures],
    description="compare one period with another[: {period}][, against {base}]",
    titles=TITLES,
    explanation=f"Gives the figure before it for two periods, with the change and the percentage. {ARGUMENTS}",
    illustration="How did each region do in October, against October last year?",
    example='groupBy(region) sum(spend) versus("2024Q4", "lastYear")',
    check=_check,
)
def versus(work: Work, period: Period = None, base: Period = None, *, date: TimeColumn | None = None) -> Work:
    figures = work.get(Figures)
    measures = measures_of(figures)
    work, periods = two_periods(afresh(work), period, base, date)
    keys, tables = _keys(work, figures, periods), _tables(work.table, periods)
    measure, figure = measures[0], figure_of(measures[0])
    overall = [compared(tables, (), each) for each in measures]
    totals = [(each["before"].iloc[0], each["after"].iloc[0]) for each in overall]
    for span, value in zip(periods.spans, totals[0], strict=True):
        if pd.isna(value):
            raise UserError(f"There is no {measure.name} {span.during}{work.scope}. Try other periods or other rows.")

    said = [
        headline(figure_of(each), work.scope, periods, *pair)
        for each, pair in zip(measures, totals, strict=True)
        if not np.isnan(pair).any()
    ]
    parts = [_ranked(compared(tables, keys, each), keys, figures) for each in measures] if keys else overall
    if keys and (movers := _movers(parts[0], figure)):
        said.insert(1, movers)
        if measure.aggregate == "shareOfTotal":  # The whole is 100% in both periods.
            said[:2] = [f"In {figure.name}, {periods.after.name} against {periods.before.name}: {movers}"]
    work = work.lead(said[0]).note(*periods.cautions, *said[1:], pace(periods, measure, *totals[0]))
    work = work.show(_listing(parts, keys, measures, periods))
    work = work.show(_chart(parts[0], keys, figure, periods, totals[0]))
    before, after = totals[0]
    metrics = {"before": before, "after": after, CHANGE: after - before, "relative_change": relative(before, after)}
    work = work.tell(value=_value(parts[0], keys), metrics={k: float(v) for k, v in metrics.items() if np.isfinite(v)})
    counts = (fewest_people(table, tabulate(table, keys, measures)) for table in tables)
    return _with_follow_up(work.tell(fewest_people=min(filter(None, counts), default=None)), measure, periods)


def headline(figure: Figure, scope: str, periods: Periods, before: float, after: float) -> str:
    return (
        f"{capital(figure.name)}{scope} {figure.moved(before, after)}: {figure.said(after)} {periods.after.during}, "
        f"against {figure.said(before)} {periods.before.during}."
    )


def pace(periods: Periods, measure: Measure, before: float, after: float) -> str:
    """The change per day, where a shorter period accounts for much of the change in a total."""
    lengths = [open_days(periods.timeline, span) for span in periods.spans]
    if not measure.additive or measure.fraction or not (lengths[0] and lengths[1]) or min(before, after) <= 0:
        return ""
    (earlier, _), (later, noun) = lengths[0], lengths[1]
    if not earlier or not later or abs(later / earlier - 1) < max(0.02, abs(after / before - 1) / 3):
        return ""
    return (
        f"{capital(periods.after.name)} has {counted(int(later), noun)} and {periods.before.name} has {earlier}. "
        f"Per {noun}, it {Figure('').went(before / earlier, after / later)}."
    )


def _keys(work: Work, figures: Figures, periods: Periods) -> tuple[Key, ...]:
    """The keys but that of time, unless it splits the periods: each month of a year against that of the last."""
    keyed = time_key(figures, work.table.schema)
    if keyed is None or keyed[1] != periods.timeline.column:
        return figures.keys
    key, column, every = keyed
    if every is None or Span.around(periods.after.start, every).stop >= periods.after.stop:
        return tuple(each for each in figures.keys if each != key)
    if (every, periods.after.every) == ("month", "year"):
        aligned = key_of(Call("monthName", (Name(column),)), work.table.schema)
    elif isinstance(key.node, Call):
        aligned = replace(key, node=Call(every, (Name(ALIGNED),)))
    else:
        raise UserError(f"I can't line up each {key.name} of two such periods. Leave {key.name} out of the groups.")
    return tuple(aligned if each == key else each for each in figures.keys)


def _tables(table: Table, periods: Periods) -> list[Table]:
    """Each period's rows, with a column that dates them as if all were in the later period."""
    first, second = periods.before.start, periods.after.start
    months = 12 * (second.year - first.year) + second.month - first.month
    offset = pd.DateOffset(months=months) if first.day == second.day else second - first
    dates = periods.timeline.dates
    aligned = dates.mask(periods.before.holds(dates), dates + offset)
    table = replace(table, frame=table.frame.assign(**{ALIGNED: aligned}), kinds={**table.kinds, ALIGNED: Kind.DATE})
    return [table.rows(span.holds(dates)) for span in periods.spans]


def compared(tables: Sequence[Table], keys: Sequence[Key], measure: Measure) -> pd.DataFrame:
    """The measure before and after, and its change, indexed by the groups' labels."""
    sides = []
    for table in tables:
        frame = tabulate(table, keys, [measure]).frame
        labels = [spelt(frame[key.name]) for key in keys] or [pd.Series([""] * len(frame))]
        sides.append(pd.Series(frame[measure.name].to_numpy(float), pd.MultiIndex.from_arrays(labels)))
    groups = sides[1].index.append(sides[0].index).unique()
    both = pd.DataFrame({"before": sides[0].reindex(groups), "after": sides[1].reindex(groups)})
    if measure.aggregate in ZERO_WITHOUT_ROWS:
        both = both.fillna(0)
    both[CHANGE] = both["after"] - both["before"]
    both[RELATIVE] = both[CHANGE] / both["before"].abs().replace(0, np.nan)
    return both


def _ranked(both: pd.DataFrame, keys: Sequence[Key], figures: Figures) -> pd.DataFrame:
    """Only the groups that a ranking kept; in their own order if they have one, or else the largest move first."""
    if figures.ranked or figures.partial:
        kept = pd.MultiIndex.from_arrays([spelt(figures.frame[key.name]) for key in keys])
        return both[both.index.isin(kept)]
    if any(key.ordered for key in keys):
        return both
    return both.sort_values(CHANGE, key=abs, ascending=False, kind="stable")


def _names(both: pd.DataFrame) -> list[str]:
    return [" / ".join(group) for group in both.index]


def _movers(both: pd.DataFrame, figure: Figure) -> str:
    both = both.set_axis(_names(both)).dropna(subset=CHANGE)

    def one(name: str, what: str) -> str:
        row = both.loc[[name]].iloc[0]
        share = f", or {percent(abs(row[RELATIVE]))}" if row["before"] > 0 and not figure.fraction else ""
        return f"{name} {what} (by {figure.step(row[CHANGE])}{share})"

    changes = both[CHANGE]
    rose, fell = changes[changes > 0], changes[changes < 0]
    if len(both) > 1 and len(both) in (len(rose), len(fell)):
        most, least = one(changes.abs().idxmax(), "most"), one(changes.abs().idxmin(), "least")
        return (
            f"{'Both' if len(both) == 2 else f'All {len(both):,}'} {'rose' if len(rose) else 'fell'}: {most}, {least}."
        )
    said = [
        one(side.abs().idxmax(), f"{verb} most" if len(side) > 1 else f"alone {verb}")
        for verb, side in (("rose", rose), ("fell", fell))
        if len(side)
    ]
    return f"{listing(said[::-1] if changes.sum() < 0 else said)}." if said else ""


def _listing(parts: list[pd.DataFrame], keys: Sequence[Key], measures: Sequence[Measure], periods: Periods) -> Listing:
    figures = [figure_of(each) for each in measures]
    frames = []
    for both, figure in zip(parts, figures, strict=True):
        labels = both.index.to_frame(index=False, name=[key.name for key in keys]) if keys else pd.DataFrame(index=[0])
        if len(parts) > 1 or not keys:
            labels.insert(0, "figure", figure.bare, allow_duplicates=True)
        frames.append(pd.concat([labels, both.reset_index(drop=True)], axis=1))
    names = {"before": periods.before.label, "after": periods.after.label}
    fractions = (*names.values(), CHANGE, RELATIVE) if all(each.fraction for each in figures) else (RELATIVE,)
    title = f"{capital(listing(each.bare for each in figures))}: {periods.after.name} against {periods.before.name}"
    return Listing(title, pd.concat(frames, ignore_index=True).rename(columns=names), fractions)


def _value(both: pd.DataFrame, keys: Sequence[Key]) -> JsonValue:
    changes = [plain(each) for each in both[RELATIVE].tolist()]
    if not keys:
        return changes[0]
    return {name: change for name, change in zip(_names(both), changes, strict=True) if change is not None}


def _chart(
    both: pd.DataFrame, keys: Sequence[Key], figure: Figure, periods: Periods, totals: tuple[float, float]
) -> Chart:
    names = [capital(span.name) for span in periods.spans]
    title = f"{capital(figure.name)} {figure.went(*totals)} {periods.after.during}, against {periods.before.name}"
    axis = Axis(figure.bare, figure.unit, figure.fraction)
    if not keys:
        data = pd.DataFrame({"period": names, "figure": totals})
        return Chart("bar", title, data, "period", "figure", x_axis=Axis(""), y_axis=axis)
    largest = both[CHANGE].abs().rank(ascending=False, method="first") <= MOST_BARS
    shown = both if len(both) <= MOST_BARS else both[largest]
    data = pd.DataFrame(
        {
            "group": _names(shown) * 2,
            "period": np.repeat(names, len(shown)),
            "figure": np.r_[shown["before"], shown["after"]],
        }
    )
    subtitle = f"The {len(shown)} largest changes of {len(both):,}." if len(shown) < len(both) else ""
    groups = Axis(" / ".join(key.name for key in keys))
    return Chart("bar", title, data, "group", "figure", colour="period", subtitle=subtitle, x_axis=groups, y_axis=axis)


def _with_follow_up(work: Work, measure: Measure, periods: Periods) -> Work:
    steps = [each for each in work.so_far[:-1] if each.name not in ("filter", "groupBy")]
    date = Name(periods.timeline.column)
    if len(steps) != 1:
        return work
    if can_be_split(measure):
        why = step("whyChanged", periods.after.written, periods.before.written, date=date)
        work = work.suggest("Why did it change?", *steps, why)
    last_year = periods.after.last_year()
    if last_year != periods.before and periods.timeline.covers(last_year) and last_year.stop <= periods.after.start:
        work = work.suggest(
            "And against a year earlier?", *steps, step("versus", periods.after.written, "lastYear", date=date)
        )
    return work
