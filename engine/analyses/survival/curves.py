"""Kaplan-Meier curves, and the log-rank test between them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.statistics.telling import brief
from engine.analyses.statistics.units import Cluster
from engine.analyses.statistics.variables import few_groups, group_name, require_variety
from engine.analyses.survival import estimators
from engine.analyses.survival.clock import TimeUnit, clock_of
from engine.analyses.survival.follow_up import FollowUp, check_follow_up, follow_up, follow_up_units
from engine.analyses.survival.shares import ALL, Times, curves_chart, moment, shares_in_words, tell_shares
from engine.core.answer import Listing
from engine.core.errors import UserError
from engine.core.estimates import ALPHA, HIGH, LOW
from engine.core.schema import Value
from engine.core.table import Table
from engine.core.wording import listing, number, p_value
from engine.daw.arguments import Column, Expression, Quantity
from engine.daw.registry import operation
from engine.daw.syntax import Node, columns_in
from engine.daw.work import Scene, Work

MOST_CURVES = 10
FEW_EVENTS = 20


def _check(scene: Scene, time: Node, status: str, by: Node | None, **_: object) -> Scene:
    return check_follow_up(scene, time, status, [by] if by else [], "line")


@operation(
    parent="survival",
    description="work out how {time} runs until the event in {status}[, for each {by}], counting unfinished cases too",
    explanation="Works out how long it takes for something to happen when, for some rows, it has not happened yet. "
    "`at` gives the share still without the event at one time or several, in the time column's own numbers.",
    example="kaplanMeier(months, churned, by: plan)",
    check=_check,
)
def kaplan_meier(
    work: Work,
    time: Quantity,
    status: Column,
    *,
    event: Value | None = None,
    by: Expression | None = None,
    at: Times = (),
    unit: str = "",
    kept_in: TimeUnit | None = None,
    cluster: Cluster = None,
) -> Work:
    work, units = follow_up_units(work, time, status, columns_in(by) if by else [], cluster)
    work, rows = follow_up(work, units, time, status, event, [_groups(units.table, by)] if by else [])
    work, clock = clock_of(work, time, unit, kept_in)
    moments = [each * clock.factor for each in dict.fromkeys(at)]
    return _tell(work, replace(rows, times=rows.times * clock.factor), moments, clock.unit, testing=False)


@operation(
    parent="survival",
    description="test whether {time} until the event in {status} really differs by {by}",
    explanation="Compares how soon the event comes in each group over the whole follow-up, and says whether chance "
    "alone could explain the gap between their curves.",
    example="logRank(months, churned, by: plan)",
    check=_check,
)
def log_rank(
    work: Work,
    time: Quantity,
    status: Column,
    *,
    by: Expression,
    event: Value | None = None,
    unit: str = "",
    kept_in: TimeUnit | None = None,
    cluster: Cluster = None,
) -> Work:
    work, units = follow_up_units(work, time, status, columns_in(by), cluster)
    work, rows = follow_up(work, units, time, status, event, [_groups(units.table, by)])
    require_variety(*rows.others)
    work, clock = clock_of(work, time, unit, kept_in)
    return _tell(work, replace(rows, times=rows.times * clock.factor), [], clock.unit, testing=True)


def _groups(table: Table, by: Node) -> pd.Series:
    groups = few_groups(by, table, MOST_CURVES)
    if groups.nunique() > MOST_CURVES:
        raise UserError(
            f"{groups.name} has {groups.nunique():,} groups, and I can draw up to {MOST_CURVES} curves. "
            "Keep only some of them, or use another column."
        )
    return groups


def _tell(work: Work, rows: FollowUp, at: list[float], unit: str, testing: bool) -> Work:
    groups = rows.others[0] if rows.others else pd.Series(ALL, rows.times.index, "category", "group")
    parts = {group_name(groups.name, group): times for group, times in rows.times.groupby(groups, observed=True)}
    curves = {
        name: estimators.curve(times, rows.events[times.index], rows.units.clusters(times.index))
        for name, times in parts.items()
    }
    summary = pd.DataFrame(
        [
            (len(times), rows.events[times.index].sum(), *curves[name].apply(estimators.median_time))
            for name, times in parts.items()
        ],
        list(parts),
        ["rows", "events", "median", LOW, HIGH],
    )

    def median(name: str, with_interval: bool) -> str:
        middle, low, high = summary.loc[name, ["median", LOW, HIGH]]
        ends = f"{moment(low)} or more" if np.isnan(high) else f"{moment(low)} to {moment(high)}"
        interval = f" (95% interval {ends})" if with_interval and not np.isnan(middle) else ""
        return moment(middle, unit) + interval + (f" for {name}" if rows.others else "")

    subject = f"{'time' if unit else rows.times.name} until {rows.event}{work.scope}"
    finding, headline = (
        f"The median {subject} is {listing(median(name, full) for name in parts)}" for full in (False, True)
    )
    work = work.lead(f"{headline}.").remark(rows.lost)
    medians = {name: None if np.isnan(value) else value for name, value in summary["median"].items()}
    work = work.tell(value=medians if rows.others else medians[ALL])
    subtitle = rows.size
    work = work.used(
        f"Time until {rows.event} was estimated by the Kaplan-Meier method with 95% confidence intervals (Greenwood, "
        f"log scale), on {rows.size}; the other {(~rows.events).sum():,} were censored."
    )
    if len(parts) > 1:
        statistic, p = estimators.log_rank(rows.times, rows.events, groups, rows.clusters)
        differs = f"time until {rows.event}{work.scope} differs by {groups.name}"
        verdict = f"The {differs}" if p < ALPHA else f"There is no clear evidence that the {differs}"
        told = f"{verdict} (log-rank test, {p_value(p)}, {rows.size})."
        work = (work.lead(told) if testing else work.note(told)).tell(metrics={"chi_squared": statistic, "p": p})
        finding = verdict if testing or len(parts) > 2 or summary["median"].hasnans else finding
        subtitle += f"; log-rank {p_value(p)}"
        sizes = "; ".join(f"{name}, n = {len(times):,}" for name, times in parts.items())
        work = work.used(f"The groups of {groups.name} ({sizes}) were compared by the log-rank test.")
    clock = str(rows.times.name)
    if at:
        work = tell_shares(work, curves, at, f"The share {rows.free}{work.scope}", unit, clock)
    work = work.remark(f"Kaplan-Meier estimates from {rows.size}. The rest count for as long as they were followed.")
    if not at and (unreached := {name: curves[name] for name in summary.index[summary["median"].isna()]}):
        followed = float(min(parts[name].quantile(0.9, interpolation="lower") for name in unreached))
        work = work.note(
            f'"Not reached" means that over half had no event while followed. At {moment(followed, unit)}, the share '
            f"{rows.free} is {shares_in_words(unreached, followed)}."
        )
    if few := listing(f"{name} ({count})" for name, count in summary["events"].items() if count < FEW_EVENTS):
        work = work.note(f"Few events, so the curve is uncertain and the interval wide for {few}.")
    marked = {
        name: curve.assign(censored=curve.index.isin(parts[name][~rows.events[parts[name].index]]))
        for name, curve in curves.items()
    }
    key = str(groups.name) if rows.others else None
    work = work.show(curves_chart(marked, key, finding, subtitle, unit or clock, f"share {rows.free}"))
    work = work.tell(fewest_people=rows.units.fewest_people(groups))
    if rows.others:
        work = work.show(Listing(f"Median {subject}", summary.reset_index(names="group")))
    return brief(work.show(_at_risk(parts, rows.times)))


def _at_risk(parts: dict[str, pd.Series], times: pd.Series) -> Listing:
    longest = times.max() or 1
    power = 10 ** np.floor(np.log10(longest / 5))
    step = min((power * k for k in (1, 2, 5, 10)), key=lambda width: abs(width - longest / 5))
    marks = np.arange(0, longest + step / 1000, step)
    counts = {f"at {number(mark)}": [int((part >= mark).sum()) for part in parts.values()] for mark in marks}
    return Listing("Numbers at risk", pd.DataFrame({"group": list(parts), **counts}))
