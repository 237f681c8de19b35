"""Kaplan-Meier curves, and the log-rank test between them."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from engine.analyses.statistics.telling import brief
from engine.analyses.statistics.units import Cluster
from engine.analyses.statistics.variables import few_groups, group_name, require_variety
from engine.analyses.survival import estimators
from engine.analyses.survival.clock import TimeUnit, clock_of
from engine.analyses.survival.follow_up import FollowUp, check_follow_up, follow_up, follow_up_units
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.estimates import ALPHA, HIGH, LOW
from engine.core.schema import Value
from engine.core.table import Table
from engine.core.wording import listing, number, p_value, percent
from engine.daw.arguments import Column, Expression, Quantity
from engine.daw.registry import operation
from engine.daw.syntax import Node, columns_in
from engine.daw.work import Scene, Work

MOST_CURVES = 10
MOST_BANDED_CURVES = 3
FEW_EVENTS = 20
ALL = "all rows"


def _check(scene: Scene, time: Node, status: str, by: Node | None, **_: object) -> Scene:
    return check_follow_up(scene, time, status, [by] if by else [], "line")


@operation(
    parent="survival",
    description="work out how {time} runs until the event in {status}[, for each {by}], counting unfinished cases too",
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
    at: Annotated[float, Field(gt=0)] | None = None,
    unit: str = "",
    kept_in: TimeUnit | None = None,
    cluster: Cluster = None,
) -> Work:
    work, units = follow_up_units(work, time, status, columns_in(by) if by else [], cluster)
    work, rows = follow_up(work, units, time, status, event, [_groups(units.table, by)] if by else [])
    work, clock = clock_of(work, time, unit, kept_in)
    return _tell(
        work, replace(rows, times=rows.times * clock.factor), at and at * clock.factor, clock.unit, testing=False
    )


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
    return _tell(work, replace(rows, times=rows.times * clock.factor), None, clock.unit, testing=True)


def _groups(table: Table, by: Node) -> pd.Series:
    groups = few_groups(by, table, MOST_CURVES)
    if groups.nunique() > MOST_CURVES:
        raise UserError(
            f"{groups.name} has {groups.nunique():,} groups, and I can draw up to {MOST_CURVES} curves. "
            "Keep only some of them, or use another column."
        )
    return groups


def _tell(work: Work, rows: FollowUp, at: float | None, unit: str, testing: bool) -> Work:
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

    def moment(value: float, unit: str = "") -> str:
        return "not reached" if np.isnan(value) else number(round(value, 1) if value >= 1 else value, unit)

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
        differs = f"{subject} differs by {groups.name}"
        verdict = f"The {differs}" if p < ALPHA else f"There is no clear evidence that the {differs}"
        told = f"{verdict} (log-rank test, {p_value(p)})."
        work = (work.lead(told) if testing else work.note(told)).tell(metrics={"chi_squared": statistic, "p": p})
        finding = verdict if testing or len(parts) > 2 or summary["median"].hasnans else finding
        subtitle += f"; log-rank {p_value(p)}"
        sizes = "; ".join(f"{name}, n = {len(times):,}" for name, times in parts.items())
        work = work.used(f"The groups of {groups.name} ({sizes}) were compared by the log-rank test.")
    if at:
        work = work.lead(
            _share_at(curves, at, f"At {moment(at, unit)}, the share{work.scope} still without {rows.event}")
        )
        if not rows.others:
            work = work.tell(value=None if at > rows.times.max() else _at(curves[ALL], at)["free"])
    work = work.note(f"Based on {rows.size} (Kaplan-Meier). The rest count for as long as they were followed.")
    if unreached := {name: curves[name] for name in summary.index[summary["median"].isna()]}:
        followed = float(min(parts[name].quantile(0.9, interpolation="lower") for name in unreached))
        opening = f'"Not reached" means that over half had no event while followed. At {moment(followed, unit)}'
        work = work.note(_share_at(unreached, followed, f"{opening}, the share without it"))
    if few := listing(f"{name} ({count})" for name, count in summary["events"].items() if count < FEW_EVENTS):
        work = work.note(f"Few events, so the curve is uncertain and the interval wide for {few}.")
    work = work.show(_chart(curves, rows, str(groups.name), finding, subtitle, unit))
    if rows.others:
        work = work.show(Listing(f"Median {subject}", summary.reset_index(names="group")))
    return brief(work.show(_at_risk(parts, rows.times)))


def _at(curve: pd.DataFrame, time: float) -> pd.Series:
    return curve.loc[:time].iloc[-1] if time >= curve.index[0] else pd.Series(1.0, curve.columns)


def _share_at(curves: dict[str, pd.DataFrame], time: float, opening: str) -> str:
    def share(curve: pd.DataFrame) -> str:
        free, low, high = _at(curve, time)
        if time > curve.index[-1] and free > 0:
            return "unknown (no row was followed that long)"
        return percent(free) + (f" (95% interval {percent(low)} to {percent(high)})" if 0 < free < 1 else "")

    return f"{opening} is {listing(share(c) + (f' for {name}' if name != ALL else '') for name, c in curves.items())}."


def _chart(curves: dict[str, pd.DataFrame], rows: FollowUp, key: str, title: str, subtitle: str, unit: str) -> Chart:
    start = pd.DataFrame(1.0, [0.0], ["free", LOW, HIGH])
    data = pd.concat({name: pd.concat([start, curve]) for name, curve in curves.items()}, names=[key, "elapsed time"])
    banded = len(curves) <= MOST_BANDED_CURVES
    return Chart(
        "line",
        title,
        data.rename(columns={"free": "share without"}).reset_index(),
        "elapsed time",
        "share without",
        colour=key if rows.others else None,
        low=LOW if banded else None,
        high=HIGH if banded else None,
        subtitle=subtitle + ("; bands are 95% intervals" if banded else ""),
        x_axis=Axis(unit or str(rows.times.name), low=0),
        y_axis=Axis(f"share without {rows.event}", fractions=True, low=0, high=1),
        steps=True,
    )


def _at_risk(parts: dict[str, pd.Series], times: pd.Series) -> Listing:
    longest = times.max() or 1
    power = 10 ** np.floor(np.log10(longest / 5))
    step = min((power * k for k in (1, 2, 5, 10)), key=lambda width: abs(width - longest / 5))
    marks = np.arange(0, longest + step / 1000, step)
    counts = {f"at {number(mark)}": [int((part >= mark).sum()) for part in parts.values()] for mark in marks}
    return Listing("Numbers at risk", pd.DataFrame({"group": list(parts), **counts}))
