"""The answer when the groups are really periods, such as before and after a launch."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.statistics.clock import averages, clock_of, moments, series_of
from engine.analyses.statistics.comparison.outcome import Outcome
from engine.analyses.statistics.interruption import interruption, on_other_causes
from engine.analyses.statistics.regression import regress
from engine.analyses.statistics.seasons import YEAR, days_covered, seasons_of
from engine.analyses.statistics.serial import FEWEST_PERIODS, Timeline, no_surer_than, serial_fit, straight_line
from engine.analyses.statistics.telling import verdict
from engine.analyses.statistics.variables import group_name
from engine.core.answer import Listing
from engine.core.calendar_words import date_name, period_apart
from engine.core.chart import Axis, Chart
from engine.core.estimates import ALPHA
from engine.core.wording import counted
from engine.daw.work import Work

AGREEING = 0.97
"""The share of the rows that must be in their date's own group."""


@dataclass(frozen=True, eq=False)
class Periods:
    when: pd.Series
    """Each row's date."""
    shares: pd.DataFrame
    """For each date, the share of its rows in each group; the groups in the order in which they begin."""
    of_the_date: bool
    """Whether the groups are a formula of the date, and so need no name."""

    @property
    def in_turn(self) -> bool:
        """Whether each group is one unbroken stretch."""
        return bool((np.diff(self.shares.to_numpy().argmax(axis=1)) >= 0).all())


def periods_behind(outcome: Outcome, groups: pd.Series, columns: list[str]) -> Periods | None:
    """None unless the date decides the group. `columns` are those that the groups are made from."""
    clock = clock_of(outcome.units.table, columns)
    if clock is None or (dates := clock[groups.index]).count() < AGREEING * len(groups):
        return None
    when = moments(dates.dropna())
    counts = groups.groupby([when, groups[when.index]], observed=True).size().unstack(fill_value=0)
    rows, leading = counts.sum(axis=1), counts.idxmax(axis=1)
    if len(counts) < FEWEST_PERIODS + counts.shape[1] - 2 or counts.max(axis=1).sum() < AGREEING * len(when):
        return None
    if leading.nunique() < groups.nunique():
        return None
    # With a row a date, any column is decided by the date. What tells is that its values come in long runs.
    same = float((leading.value_counts(normalize=True) ** 2).sum())
    switches, by_chance = int((leading != leading.shift()).sum()) - 1, (len(counts) - 1) * (1 - same)
    in_runs = switches <= by_chance / 2 and (
        switches == counts.shape[1] - 1 or by_chance - switches > 4 * np.sqrt(by_chance * same)
    )
    whole_days = counts.shape[1] == 2 and rows.median() >= 3 and (counts.min(axis=1) > 0).mean() < 0.1 * (1 - same)
    if not in_runs and not (whole_days and len(counts) >= (when.max() - when.min()).days / 2):
        return None
    return Periods(when, counts[list(leading.unique())].div(rows, axis=0), columns == [clock.name])


def tell_periods(work: Work, outcome: Outcome, groups: pd.Series, others: list[pd.Series], periods: Periods) -> Work:
    when, table = periods.when, outcome.units.table
    values, groups, others = outcome.values[when.index], groups[when.index], [each[when.index] for each in others]
    series = series_of(table, str(when.name))
    clusters = outcome.units.clusters(when.index) if series is None else None
    days = ((when - when.min()) / pd.Timedelta(days=1)).rename("time")
    by_rows = regress(values, groups, [days, *others], False, clusters) if others or clusters is not None else None
    adjusted = values
    if by_rows and others:
        held = slice(2, by_rows.key[0])
        adjusted = values - by_rows.matrix[:, held] @ by_rows.coefficients.values[held]
    means = averages(adjusted, when, pd.Series(1.0, when.index), series)
    dates, timeline = pd.DatetimeIndex(means.index), Timeline.of(means["value"], means["weight"])
    levels = values.groupby(groups, observed=True).mean()[periods.shares.columns]
    key, also = str(groups.name), [str(each.name) for each in others]

    if len(levels) == 2:
        found = interruption(dates, timeline, periods.shares.iloc[:, 1].to_numpy())
        effect = no_surer_than(found.effect, by_rows.slope()) if by_rows and clusters is not None else found.effect
        p, seasons, expected = effect.p, found.seasons, found.expected
        allowed = seasons.named(*also, "the trend")
        first, second = levels.index
        if periods.in_turn:
            start = date_name(dates[periods.shares[second].to_numpy() > 0.5][0], period_apart(dates))
            moment = f"from {start}" if periods.of_the_date else f"from {start}, when {key} turns to {second}"
            plain = f"{outcome.level(levels[second])} since then, against {outcome.level(levels[first])} before"
        else:
            moment = f"on the dates when {key} is {second}"
            plain = (
                f"{outcome.level(levels[second])} on those dates, against {outcome.level(levels[first])} on the rest"
            )
        way = "higher" if effect.value > 0 else "lower"
        if effect.clear:
            size = effect.mapped(lambda each: each * np.sign(effect.value))
            finding = f"The {outcome.measure}{work.scope} is {outcome.gap_in_full(size.value)} {way} {moment}"
            work = work.lead(f"{finding}, beyond what {allowed} would give ({size.interval(outcome.gap)}).")
        else:
            finding = f"There is no clear change in the {outcome.measure}{work.scope} {moment}"
            gap = f"{'+' * bool(effect.value > 0)}{outcome.gap_in_full(effect.value)}"
            work = work.lead(f"{finding}, once I allow for {allowed}: {gap} ({effect.interval(outcome.gap)}).")
        work = work.tell(value=effect.value, metrics=effect.metrics("difference"))
        yearly = days_covered(dates) >= 2 * YEAR
        pace = found.slope.value * (YEAR if yearly else YEAR / 12)
        anyway = f" It was {'rising' if pace > 0 else 'falling'} by {outcome.gap_in_full(abs(pace))} a "
        work = work.note(
            f"Taken as it stands, it is {plain}."
            + (f"{anyway}{'year' if yearly else 'month'} anyway." if found.slope.clear else "")
            + (" The trend itself changed then, so the figure is an average since." if found.bend else "")
        )
    else:
        base = np.column_stack([straight_line(timeline), periods.shares.iloc[:, 1:]])
        seasons = seasons_of(dates, timeline, base)
        fit = serial_fit(timeline, np.column_stack([base, seasons.columns]))
        p, expected = fit.joint_p(np.arange(2, base.shape[1])), None
        allowed = seasons.named(*also, "the trend")
        low, high = (f"{outcome.level(levels[g])} for {group_name(key, g)}" for g in (levels.idxmin(), levels.idxmax()))
        finding = f"The {outcome.measure}{work.scope} runs from {low} to {high}"
        explained = "which is more than" if p < ALPHA else "but that is no more than"
        work = work.lead(f"{finding}, {explained} {allowed} and its usual drift would give.")
        work = work.tell(value=levels.to_dict(), metrics={"p": p})

    work = work.note(verdict(p, counted(len(dates), "date"), clear=p < ALPHA), _caution(p, dates, periods))
    work = work.remark(f"The groups are periods of {when.name}, so I compared them as a series.").used(
        f"The {outcome.measure} was compared by {key} in an interrupted time series of {counted(len(dates), 'date')}, "
        f"allowing for {allowed} (generalised least squares, averaged over models of serial correlation)."
    )
    sizes = groups.value_counts()[levels.index]
    listed = pd.DataFrame({"group": levels.index, outcome.measure: levels.to_numpy(), "rows": sizes.to_numpy()})
    work = work.show(_chart(finding, means["value"], periods, expected, outcome, key))
    return work.show(Listing(f"The {outcome.measure} by {key}", listed, (outcome.measure,) * outcome.share))


def _caution(p: float, dates: pd.DatetimeIndex, periods: Periods) -> str:
    if p >= ALPHA:
        return ""
    if not periods.in_turn:
        return "Anything else that sets those dates apart is counted in too."
    return on_other_causes(dates)


def _chart(
    title: str, means: pd.Series, periods: Periods, expected: np.ndarray | None, outcome: Outcome, key: str
) -> Chart:
    groups = periods.shares.idxmax(axis=1)
    names = {group: group_name(key, group) for group in periods.shares.columns}
    if periods.of_the_date and periods.in_turn and len(names) == 2:
        names = dict(zip(names, ("before", "after"), strict=True))
    lines = {name: means.where(groups == group) for group, name in names.items()}
    if expected is not None:
        lines["trend and season alone"] = pd.Series(expected, means.index)
    data = pd.DataFrame(lines).rename_axis("date").reset_index().melt("date", var_name=" ", value_name="figure")
    colours = () if expected is None else ("#56b4e9", "#e69f00", "#333333")
    return Chart(
        "line", title, data, "date", "figure", colour=" ", colours=colours, x_axis=Axis(""), y_axis=outcome.axis
    )
