"""The regress operation."""

from dataclasses import replace

import pandas as pd

from engine.analyses.statistics.coefficients.model import fitted
from engine.analyses.statistics.coefficients.telling import tell_model
from engine.analyses.statistics.coefficients.terms import terms_of
from engine.analyses.statistics.comparison.outcome import Outcome, outcome_of
from engine.analyses.statistics.effects import predictors, usable_columns, without_lone_groups
from engine.analyses.statistics.regression import Family
from engine.analyses.statistics.telling import brief
from engine.analyses.statistics.units import Cluster, Units, units_for
from engine.analyses.statistics.variables import (
    Scale,
    complete,
    is_grouped,
    numbers_of,
    require_rows,
    require_variety,
    scale_of,
)
from engine.core.errors import UserError
from engine.core.schema import Schema
from engine.core.wording import having, listing
from engine.daw.arguments import Column, Expression, NumberColumn
from engine.daw.registry import Goal, operation
from engine.daw.syntax import Constant, Name, Node, columns_in
from engine.daw.work import ChartPlan, Scene, Work

COUNTS = ("poisson", "negative binomial")
FEWEST_ROWS = 5
SMALL_COUNT = 10


def _inputs(schema: Schema, columns: tuple[str, ...], interaction: tuple[str, ...], taken: list[str]) -> list[str]:
    return list(dict.fromkeys([*columns, *interaction])) or usable_columns(schema, taken)


def _taken(outcome: Node, cluster: Cluster, *others: str | None) -> list[str]:
    return [*columns_in(outcome), *(cluster or ()), *filter(None, others)]


def _check(
    scene: Scene,
    outcome: Node,
    columns: tuple[str, ...],
    model: Family | None,
    interaction: tuple[str, ...],
    exposure: str | None,
    cluster: Cluster,
    random_intercept: str | None,
    **_: object,
) -> Scene:
    taken = _taken(outcome, cluster, exposure, random_intercept)
    names = _inputs(scene.schema, columns, interaction, taken)
    if scale_of(outcome, scene.schema) is Scale.TIME:
        raise UserError("I can't model dates themselves. Use a number, such as the days between two dates.")
    if not names:
        raise UserError("There are no other columns of numbers or categories to relate it to.")
    if twice := set(names) & set(taken):
        raise UserError(f"{min(twice)} can't play two parts in one model. Leave it out of the columns.")
    if len(set(interaction)) == 1:
        raise UserError("An interaction needs two different columns. Name both.")
    if exposure and model not in (None, *COUNTS):
        raise UserError("An exposure, such as the years at risk, goes only with a model of counts. Leave it out.")
    if random_intercept and (cluster or model == "negative binomial"):
        raise UserError(
            "A random intercept goes with a linear, logistic or Poisson model, instead of clustered errors."
        )
    for name in names:
        scale_of(Name(name), scene.schema)
    chart = ChartPlan(kind="forest", columns=(*columns_in(outcome), *names))
    return replace(scene, label=next(iter(columns_in(outcome)), scene.label)).put(chart)


@operation(
    goal=Goal.COMPARE,
    description="fit a[ {model}] regression of {outcome}[ on {columns}][, with an interaction of {interaction}]"
    "[, with a random intercept for {randomIntercept}]",
    explanation="Gives each column's effect with the others held equal: coefficients for a number, odds ratios for a "
    "yes/no, or rate ratios for a count (`model`, with `exposure` as the time or size at risk). `reference` picks the "
    "category that the others are compared with. Errors are clustered where rows share a person, unless "
    "`randomIntercept` names the column that each gets a level of its own.",
    illustration="By how much does the drug lower blood pressure, for patients of the same age and sex?",
    example='regress(churned, plan, age, support_calls, reference: plan = "Plus")',
    check=_check,
)
def regress(
    work: Work,
    outcome: Expression,
    *columns: Column,
    model: Family | None = None,
    reference: tuple[Expression, ...] = (),
    interaction: tuple[Column, ...] = (),
    exposure: NumberColumn | None = None,
    cluster: Cluster = None,
    random_intercept: Column | None = None,
) -> Work:
    require_rows(len(work.table), FEWEST_ROWS, "fit a regression")
    names = _inputs(work.table.schema, columns, interaction, _taken(outcome, cluster, exposure, random_intercept))
    used = [*columns_in(outcome), *names, *filter(None, [exposure])]
    if random_intercept:
        units = _units_of_intercepts(work, used, random_intercept, cluster)
    else:
        work, units = units_for(work, used, cluster)
    measured = outcome_of(outcome, units)
    family = model or ("poisson" if exposure else "logistic" if measured.share else "linear")
    measured = _suited(measured, family)
    sizes = [numbers_of(Name(exposure), units.table).where(lambda each: each > 0)] if exposure else []
    work, variables = without_lone_groups(work, units, predictors(names, reference, units.table), measured.values)
    (values, *variables), lost = complete(measured.values, *variables, *sizes)
    at_risk = variables.pop() if exposure else None
    require_rows(len(values), FEWEST_ROWS, "fit a regression")
    require_variety(values)
    units.require_enough(values.index)
    measured = replace(measured, values=values)

    layout = terms_of(variables, interaction)
    unused = [name for name in names if not len(layout.places(name))]
    if len(unused) == len(names) or set(unused) & {*columns[:1], *interaction}:
        raise UserError(f"{unused[0]} is always the same here, or the other columns determine it. Try other columns.")
    if unused:
        work = work.remark(f"Left out {listing(unused)}: always the same, or determined by the other columns.")
    found = fitted(measured, layout, family, at_risk, random_intercept)
    work = tell_model(work, found, measured, variables, named=bool(columns))
    work = work.note(lost)
    if model is None and family == "linear" and _are_counts(values) and values.median() < SMALL_COUNT:
        work = work.suggest("Fit it as a count", work.so_far[-1].having(model="poisson"))
    fewest = [units.fewest_people(each) for each in variables if is_grouped(each)]
    return brief(work.tell(fewest_people=min(fewest, default=None)))


def _units_of_intercepts(work: Work, used: list[str], key: str, cluster: Cluster) -> Units:
    _, units = units_for(work, used, (key,), deciding=())
    if units.entity is None:
        raise UserError(f"A random intercept needs several rows for each {key}, and several values of it.")
    finer = [each for each in work.table.grain.entities if each.person and key in each.constant]
    if finer and finer[0].count > units.entity.count and cluster is None:
        raise UserError(
            f"Each {finer[0].noun} has several rows too, and I fit one random intercept. Give it to {finer[0].key}, "
            f"and put {key} among the columns."
        )
    return units


def _are_counts(values: pd.Series) -> bool:
    return bool(((values >= 0) & (values % 1 == 0) | values.isna()).all())


def _suited(outcome: Outcome, family: Family) -> Outcome:
    values = outcome.values
    if is_grouped(values):
        example = f"{values.name} = {Constant(values.cat.categories[0])}" if values.count() else "one"
        raise UserError(f"{values.name} is not a number or a yes/no. Model one of its values, such as {example}.")
    if family == "logistic" and not outcome.share:
        if values.nunique() != 2:
            raise UserError(
                f"A logistic regression needs a yes/no outcome. Try a condition, such as {values.name} > 0."
            )
        yes = (values == values.max()).astype(float).where(values.notna())
        return replace(outcome, values=yes, measure=f"share where {having(values.name, values.max())}", share=True)
    if family in COUNTS and not _are_counts(values):
        raise UserError(f"{values.name} is not a count: it has fractions or negative values. Try a linear model.")
    return outcome
