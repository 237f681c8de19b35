"""The test operation: it checks that the named test fits the columns, and runs it."""

from dataclasses import replace
from typing import Literal, get_args

import pandas as pd

from engine.analyses.statistics.comparison.outcome import Outcome, outcome_of
from engine.analyses.statistics.comparison.periods import periods_behind, tell_periods
from engine.analyses.statistics.comparison.step import comparable, only_groups
from engine.analyses.statistics.named import between, within
from engine.analyses.statistics.telling import brief
from engine.analyses.statistics.units import Cluster, Units, units_for
from engine.analyses.statistics.variables import (
    Scale,
    complete,
    group_name,
    groups_of,
    numbers_of,
    require_rows,
    require_variety,
    scale_of,
)
from engine.core.errors import UserError
from engine.core.schema import Schema, Value
from engine.core.table import Table
from engine.daw.arguments import Expression
from engine.daw.expressions import unit_of
from engine.daw.registry import Goal, operation
from engine.daw.syntax import Name, Node, columns_in
from engine.daw.work import ChartPlan, Scene, Work

TestName = Literal[
    "t",
    "student t",
    "anova",
    "mann-whitney",
    "kruskal-wallis",
    "wilcoxon",
    "sign",
    "chi-square",
    "fisher",
    "mcnemar",
    "binomial",
    "levene",
    "kolmogorov-smirnov",
    "shapiro-wilk",
]
OF_COUNTS = ("chi-square", "fisher")
OF_SHARES = ("mcnemar", "binomial")
OF_LEVELS = ("t", "student t", "anova", "mann-whitney", "kruskal-wallis")
OF_SHIFTS = ("t", "student t", "wilcoxon", "sign")
TITLES = {"t": "t", "student t": "Student's t", "anova": "ANOVA", "sign": "sign", "chi-square": "chi-square"}
TITLES |= {"fisher": "Fisher's exact", "mcnemar": "McNemar", "binomial": "binomial"}
TITLES |= {name: name.title() for name in get_args(TestName) if name not in TITLES}


def _is_ordered(node: Node, schema: Schema) -> bool:
    return isinstance(node, Name) and schema[node.name].ordered


def _check(
    scene: Scene, name: str, outcome: Node, second: Node | None, by: Node | None, against: float | None, **_: object
) -> Scene:
    title, given = f"The {TITLES[name]} test", [node for node in (outcome, second, by) if node]
    scales = [scale_of(node, scene.schema) for node in given]
    if len(set(given)) < len(given) or (second, by, against).count(None) < 2:
        raise UserError("A test takes one column with one other thing: groups, a second column, or a figure.")
    if name in (*OF_SHIFTS, "mcnemar", *OF_COUNTS):
        fits = bool(second or by) or (name in OF_SHIFTS and against is not None)
    else:
        fits = not second and {"binomial": not by, "shapiro-wilk": against is None}.get(name, bool(by))
    if not fits:
        needs = {"binomial": "one yes/no column", "shapiro-wilk": "one column", "mcnemar": "two yes/no columns"}
        raise UserError(f"{title} needs {needs.get(name, 'a column and the groups to compare it by')}. Name them.")
    for node, scale in zip(given[: 2 if second else 1], scales, strict=False):
        if name in OF_SHARES and scale is not Scale.YES_NO:
            raise UserError(f"{title} needs a yes or a no, and {node} is not one. Try a condition on it.")
        if name not in OF_COUNTS and scale in (Scale.GROUPS, Scale.TIME) and not _is_ordered(node, scene.schema):
            raise UserError(f"{title} needs numbers, and {node} does not hold them. For categories, try chi-square.")
    kind = "bar" if name in OF_COUNTS + OF_SHARES else "box" if by and name != "shapiro-wilk" else "histogram"
    chart = ChartPlan(kind=kind, columns=tuple(columns_in(*given)))
    return replace(scene, label=next(iter(columns_in(outcome)), scene.label)).put(chart)


@operation(
    name="test",
    goal=Goal.COMPARE,
    description="run the {name} test on {outcome}[ and {second}][ by {by}][ against {against}]",
    titles=TITLES,
    explanation="Runs a test that is asked for by name; `compare` picks one itself. Give the groups as `by` (and which "
    'of them as `groups`), a second column for a paired test, or a figure as `against` (a fraction for "binomial"). '
    '"t" is Welch\'s between groups. Where rows share a person, the test allows for that.',
    illustration="A journal asks for the Mann-Whitney test of the length of stay between the two wards.",
    example='test("mann-whitney", spend, by: churned)',
    check=_check,
)
def named_test(
    work: Work,
    name: TestName,
    outcome: Expression,
    second: Expression | None = None,
    *,
    by: Expression | None = None,
    groups: tuple[Value, ...] = (),
    against: float | None = None,
    cluster: Cluster = None,
) -> Work:
    require_rows(len(work.table), 4, "test")
    if name in OF_COUNTS:
        by, second = by or second, None
    work, units = units_for(work, columns_in(*filter(None, [outcome, second, by])), cluster)
    table, unit = units.table, unit_of(outcome, units.table)
    if name not in OF_COUNTS and _is_ordered(outcome, table.schema):
        order = table.schema[columns_in(outcome)[0]].order
        work = work.remark(f"Scored the answers from 1 for {order[0]} to {len(order)} for {order[-1]}.")
    variables = [groups_of(outcome, table) if name in OF_COUNTS else _numbers(outcome, table)]
    if second:
        variables.append(_numbers(second, table))
    if by:
        key = groups_of(by, table)
        variables.append(only_groups(key, groups) if groups else key)
        variables = [each[key.isna() | variables[-1].notna()] for each in variables]
    (values, *other), lost = complete(*variables)
    require_rows(len(values), 4, "test")
    units.require_enough(values.index)
    work = work.remark(lost)
    if name == "shapiro-wilk":
        return brief(within.tell_normality(work, values, other[0] if by else None, units, unit))
    if name == "binomial":
        measure = outcome_of(outcome, units).measure
        return brief(within.tell_share(work, values, measure, 0.5 if against is None else against, units))
    if by and name in OF_LEVELS:
        measured = Outcome(values, f"average {values.name}", units, unit=unit)
        if periods := periods_behind(measured, other[0], columns_in(by)):
            work = work.note(f"I did not use the {TITLES[name]} test: between periods, it takes any trend for a gap.")
            return brief(tell_periods(work, measured, other[0], [], periods))
    if by:
        return brief(_by_groups(work, name, values, other[0], units, unit))
    return brief(_paired(work, name, values, other[0] if second else against or 0, units, unit))


def _numbers(node: Node, table: Table) -> pd.Series:
    """The answers on a scale count from 1."""
    if isinstance(node, Name) and (order := table.schema[node.name].order):
        return (
            table.frame[node.name].astype(object).map({level: n + 1.0 for n, level in enumerate(order)}).astype(float)
        )
    return numbers_of(node, table)


def _paired(work: Work, name: str, first: pd.Series, second: pd.Series | float, units: Units, unit: str) -> Work:
    if name == "mcnemar":
        return within.tell_paired_shares(work, first, second, units)
    return within.tell_shift(work, name.removeprefix("student "), first, second, units, unit)


def _by_groups(work: Work, name: str, values: pd.Series, groups: pd.Series, units: Units, unit: str) -> Work:
    if name in OF_COUNTS:
        require_variety(values, groups)
        return between.tell_counts(work.tell(fewest_people=units.fewest_people(groups)), name, values, groups, units)
    work, (values, groups) = comparable(work, units, values, groups, [])
    require_variety(values)
    if name not in ("wilcoxon", "sign", "mcnemar"):
        return between.tell_numbers(work, name, values, groups, units, unit)
    clusters = units.clusters(values.index)
    if clusters is not None and groups.nunique() == 2:
        pairs = values.groupby([clusters, groups], observed=True).mean().unstack().dropna()
        if len(pairs) > clusters.max() / 2:
            first, second = (each.rename(group_name(groups.name, group)) for group, each in pairs.items())
            return _paired(work, name, first, second, Units(units.table, row=units.entity), unit)
    if name == "wilcoxon":
        # Without pairs, the name means his rank-sum test, which is Mann and Whitney's.
        return between.tell_numbers(work, "mann-whitney", values, groups, units, unit)
    raise UserError(
        f"The {TITLES[name]} test needs pairs: two columns, or a row for each person in each of two groups."
    )
