"""The compare operation: it picks the test that fits the outcome and the key."""

from dataclasses import replace

import pandas as pd

from engine.analyses.statistics.comparison.differences import tell_differences
from engine.analyses.statistics.comparison.mix import tell_mix
from engine.analyses.statistics.comparison.outcome import MOST_GROUPS, Outcome, outcome_of
from engine.analyses.statistics.comparison.periods import periods_behind, tell_periods
from engine.analyses.statistics.comparison.rollout import allowing_for_rollout
from engine.analyses.statistics.comparison.trend import tell_trend
from engine.analyses.statistics.reversal import find_reversal, groupings
from engine.analyses.statistics.telling import brief
from engine.analyses.statistics.units import Cluster, Units, units_for
from engine.analyses.statistics.variables import (
    Scale,
    complete,
    dates_of,
    group_name,
    groups_of,
    is_grouped,
    numbers_of,
    require_rows,
    require_variety,
    scale_of,
    variable_of,
)
from engine.core.errors import UserError, unknown
from engine.core.schema import Schema, Value
from engine.core.wording import label, listing
from engine.daw.arguments import Column, Expression
from engine.daw.registry import Goal, operation
from engine.daw.syntax import Name, Node, columns_in, step
from engine.daw.work import ChartPlan, Scene, Work

MOST_NUMBERS_AS_GROUPS = 6


def _is_trend(by: Node, groups: tuple[Value, ...], schema: Schema) -> bool:
    """A few numbers may well be codes, so they are compared as groups."""
    few = isinstance(by, Name) and 0 < (schema[by.name].distinct or 0) <= MOST_NUMBERS_AS_GROUPS
    return scale_of(by, schema) in (Scale.AMOUNT, Scale.TIME) and not few and not groups


def _check(
    scene: Scene, outcome: Node, by: Node, adjusting: tuple[str, ...], groups: tuple[Value, ...], **_: object
) -> Scene:
    scale, trend = scale_of(outcome, scene.schema), _is_trend(by, groups, scene.schema)
    if scale is Scale.TIME:
        raise UserError("I can't compare dates themselves. Compare a number, such as the days between two dates.")
    if outcome == by or any(Name(name) in (outcome, by) for name in adjusting):
        raise UserError("The outcome, the groups and the columns to adjust for must all be different columns.")
    if len(set(groups)) == 1:
        raise UserError(f"Name at least two groups, or compare {label(groups[0])} with all the rest.")
    for name in adjusting:
        scale_of(Name(name), scene.schema)
    kind = {Scale.AMOUNT: "scatter", Scale.YES_NO: "line"}.get(scale, "bar") if trend else "bar"
    chart = ChartPlan(kind=kind, columns=tuple(columns_in(outcome, by)), aggregate="mean" if kind == "bar" else None)
    return replace(scene, label=next(iter(columns_in(outcome)), scene.label)).put(chart)


@operation(
    goal=Goal.COMPARE,
    description="test whether {outcome} really differs with {by}[, between {groups}][, allowing for {adjusting}]",
    explanation="Groups always differ a little by chance. This measures the gap or the trend, gives the range that the "
    "true one probably lies in, and says whether chance alone could explain it. It can hold other columns equal.",
    illustration="Women earn 4% more in one firm. Is that more than the luck of who happens to work there?",
    example="compare(spend, by: plan, adjusting: [age])",
    check=_check,
)
def compare(
    work: Work,
    outcome: Expression,
    *,
    by: Expression,
    adjusting: tuple[Column, ...] = (),
    groups: tuple[Value, ...] = (),
    cluster: Cluster = None,
) -> Work:
    require_rows(len(work.table), 4, "compare")
    work, units = units_for(work, [*columns_in(outcome, by), *adjusting], cluster)
    return brief(_compare(work, units, outcome, by, adjusting, groups))


def _compare(
    work: Work, units: Units, outcome: Node, by: Node, adjusting: tuple[str, ...], groups: tuple[Value, ...]
) -> Work:
    table = units.table
    trend = _is_trend(by, groups, table.schema)
    key = numbers_of(by, table) if trend else groups_of(by, table)
    if groups:
        key = only_groups(key, groups)
        table = table.rows(key.notna())
    measured = outcome_of(outcome, replace(units, table=table))
    held = [variable_of(Name(name), table) for name in dict.fromkeys(adjusting)]
    (values, key, *held), lost = complete(measured.values, key[table.frame.index], *held)
    require_rows(len(values), 4, "compare")
    # Rows lost to adjusting change who is being compared, which is part of the finding.
    work = work.note(lost) if held else work.remark(lost)
    if not trend:
        work, (values, key, *held) = comparable(work, units, values, key, held)
    require_variety(key, values)
    units.require_enough(values.index)
    measured = replace(measured, values=values)

    if is_grouped(values) and held:
        raise UserError(
            f"I can adjust one share at a time. Ask about one value, such as {values.name} = {values.iloc[0]}."
        )
    if is_grouped(values) and not trend:
        return tell_mix(work, values, key, units)
    if is_grouped(values):
        work, (key, values) = comparable(work, units, key, values, [])
        return tell_differences(work, Outcome(key, f"average {key.name}", units), values, [])
    if not trend and (periods := periods_behind(measured, key, columns_in(by))):
        return tell_periods(work, measured, key, held, periods)
    if not trend:
        measured, over_time = allowing_for_rollout(measured, key)
        held += over_time
    if not held:
        work = _with_reversal(work, measured, key, outcome, by, groups)
    if trend:
        return tell_trend(
            work, measured, key, held, dates_of(by, table) if scale_of(by, table.schema) is Scale.TIME else None
        )
    return tell_differences(work, measured, key, held)


def only_groups(key: pd.Series, groups: tuple[Value, ...]) -> pd.Series:
    known = {name.casefold(): name for name in key.cat.categories}
    wanted = [("no", "yes")[g] if isinstance(g, bool) and "true" not in known else label(g) for g in groups]
    for name in wanted:
        if name.casefold() not in known:
            raise unknown(f"a value of {key.name}", name, key.cat.categories)
    return key.where(key.isin([known[name.casefold()] for name in wanted]))


def comparable(
    work: Work, units: Units, values: pd.Series, key: pd.Series, held: list[pd.Series]
) -> tuple[Work, list[pd.Series]]:
    """The variables without the groups of one row or one cluster, which have no spread to judge by."""
    require_variety(key)
    sizes = units.per_group(key)
    lone = sizes.index[sizes == 1]
    one, several = (units.entity.noun, units.entity.plural) if units.entity else ("row", "rows")
    if not 2 <= len(sizes) - len(lone) <= MOST_GROUPS:
        raise UserError(
            f"I can compare from 2 to {MOST_GROUPS} groups that have at least two {several} each, and {key.name} has "
            f"{len(sizes) - len(lone):,}. Name the groups to compare, or use another column."
        )
    if len(lone):
        left_out = listing(group_name(key.name, group) for group in lone)
        work = work.remark(f"Left out {left_out}: one {one} is too few to compare.")
    kept = complete(values, key.mask(key.isin(lone)), *held)[0]
    return work.tell(fewest_people=units.fewest_people(kept[1])), kept


def _with_reversal(
    work: Work, measured: Outcome, key: pd.Series, outcome: Node, by: Node, groups: tuple[Value, ...]
) -> Work:
    values, what = measured.values, "the trend"
    if is_grouped(key):
        means = values.groupby(key, observed=True).mean().sort_values()
        bottom, top = means.index[[0, -1]]
        what = f"the gap between {group_name(key.name, top)} and {group_name(key.name, bottom)}"
        key = (key[key.isin([top, bottom])] == top).astype(float)
    clusters = measured.units.clusters(key.index)
    reversal = find_reversal(key, values[key.index], groupings(work.table), columns_in(outcome, by), clusters)
    if reversal is None:
        return work
    work = work.note(
        f"Careful: {what} reverses {reversal.where}. The overall figure may only reflect a different mix of "
        f"{reversal.column}."
    )
    again = step("compare", outcome, by=by, adjusting=[Name(reversal.column)], **({"groups": groups} if groups else {}))
    return work.suggest(f"Adjust for {reversal.column}", again)
