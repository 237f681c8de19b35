"""A treatment's effect on a yes/no outcome, as clinicians report it."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.statistics.comparison.outcome import Outcome, outcome_of, small_groups
from engine.analyses.statistics.comparison.step import comparable
from engine.analyses.statistics.correlation import cross_counts
from engine.analyses.statistics.effects import Effect, digits, for_reading, forest, with_reference
from engine.analyses.statistics.groups import compare_groups
from engine.analyses.statistics.regression import Family, fit_model
from engine.analyses.statistics.telling import brief, on_cause, verdict
from engine.analyses.statistics.units import Cluster, units_for
from engine.analyses.statistics.variables import (
    Scale,
    complete,
    group_name,
    groups_of,
    require_rows,
    require_variety,
    scale_of,
)
from engine.core.answer import Listing
from engine.core.chart import Axis
from engine.core.errors import UserError
from engine.core.estimates import HIGH, LOW, Estimate, holm, wald, wilson
from engine.core.schema import Value
from engine.core.wording import percent
from engine.daw.arguments import Expression
from engine.daw.registry import Goal, operation
from engine.daw.syntax import Node, columns_in
from engine.daw.work import ChartPlan, Scene, Work

NOT_YES_NO = "A risk needs an outcome that is yes or no. Name such a column, or a condition such as status = 2."


def _check(scene: Scene, outcome: Node, by: Node, **_: object) -> Scene:
    scale_of(by, scene.schema)
    if scale_of(outcome, scene.schema) not in (Scale.YES_NO, Scale.GROUPS):
        raise UserError(NOT_YES_NO)
    if outcome == by:
        raise UserError("The outcome and the groups must be different columns.")
    chart = ChartPlan(kind="forest", columns=tuple(columns_in(outcome, by)))
    return replace(scene, label=next(iter(columns_in(outcome)), scene.label)).put(chart)


@operation(
    goal=Goal.COMPARE,
    aliases=["numberNeededToTreat", "relativeRisk"],
    description="work out the difference in the risk of {outcome} by {by}[, against {reference}]",
    explanation="For a yes/no outcome, compares each group with the `reference` one (by default the control group, or "
    "the first): the risk difference, the number needed to treat, the relative risk and the odds ratio.",
    illustration="12% die on the placebo and 8% on the drug, so 25 people must be treated to save one.",
    example='riskDifference(churned, by: plan, reference: "Basic")',
    check=_check,
)
def risk_difference(
    work: Work, outcome: Expression, *, by: Expression, reference: Value | None = None, cluster: Cluster = None
) -> Work:
    require_rows(len(work.table), 4, "compare")
    work, units = units_for(work, columns_in(outcome, by), cluster)
    measured = outcome_of(outcome, units)
    (values, groups), lost = complete(measured.values, groups_of(by, units.table))
    work, (values, groups) = comparable(work, units, values, groups, [])
    require_variety(values)
    if not measured.share:
        raise UserError(NOT_YES_NO)
    measured, groups = replace(measured, values=values), with_reference(groups, reference, units.table)
    control, *arms = groups.cat.categories
    risks = values.groupby(groups, observed=True).mean()
    pairs = {arm: groups[groups.isin([control, arm])].cat.remove_unused_categories() for arm in arms}
    gaps = {arm: _difference(measured, pair, work.seed) for arm, pair in pairs.items()}
    corrected = holm([gap.p for gap in gaps.values()])
    gaps = {arm: replace(gap, p=float(p)) for (arm, gap), p in zip(gaps.items(), corrected, strict=True)}
    ratios = {arm: [_ratio(measured, pair, kind) for kind in ("poisson", "logistic")] for arm, pair in pairs.items()}

    arm = min(arms, key=lambda each: gaps[each].p)
    gap, treated, untreated = gaps[arm], group_name(groups.name, arm), group_name(groups.name, control)
    if gap.clear:
        size = f"{measured.gap_in_full(abs(gap.value))} {'higher' if gap.value > 0 else 'lower'}"
        title = f"The {measured.measure} is {size} for {treated} than for {untreated}{work.scope}"
    else:
        title = (
            f"There is no clear evidence that the {measured.measure} differs for {treated} from {untreated}{work.scope}"
        )
    work = work.lead(
        f"{title}: {percent(risks[arm])} against {percent(risks[control])} (risk difference {measured.gap(gap.value)} "
        f"points, {gap.interval(measured.gap)})."
    )
    named = zip(("relative risk", "odds ratio"), ratios[arm], strict=True)
    relative = [f"{name} is {digits(each.value)} ({each.interval(digits)})" for name, each in named if each]
    work = work.note(
        _number_needed(gap, treated, untreated),
        f"The {' and the '.join(relative)}." if relative else "",
        f"{verdict(gap.p, measured.size, clear=gap.clear)} {on_cause(groups) if gap.clear else ''}".strip(),
        small_groups(groups, units),
    ).remark(lost, "Each p value allows for how many groups there are (Holm's correction)." if len(arms) > 1 else "")

    effects = [Effect(str(groups.name), f"{group_name(groups.name, a)} against {control}", gaps[a]) for a in arms]
    frame = pd.DataFrame(
        {
            "comparison": effect.contrast,
            "risk difference": gaps[each].value,
            LOW: gaps[each].low,
            HIGH: gaps[each].high,
            "number needed to treat": 1 / abs(gaps[each].value) if gaps[each].value else np.nan,
            "relative risk": _value(ratios[each][0]),
            "odds ratio": _value(ratios[each][1]),
            "p": gaps[each].p,
        }
        for each, effect in zip(arms, effects, strict=True)
    )
    figures = frame.iloc[arms.index(arm)][["number needed to treat", "relative risk", "odds ratio"]].dropna()
    metrics = gap.metrics("difference") | {name.replace(" ", "_"): float(value) for name, value in figures.items()}
    return brief(
        work.tell(value=float(gap.value), metrics=metrics, table=frame)
        .used(f"Risk differences against {untreated} were estimated with 95% intervals, on {measured.size}.")
        .show(forest(effects, title, measured.size, Axis(f"difference in the {measured.measure}", fractions=True)))
        .show(Listing(f"Risks against {untreated}", for_reading(frame), ("risk difference", LOW, HIGH)))
    )


def _difference(outcome: Outcome, pair: pd.Series, seed: int) -> Estimate:
    """The second group's risk less the first's."""
    values = outcome.values[pair.index]
    if values.nunique() < 2:
        # With no event in either, each risk is known only to be under the top of its interval.
        reach = 1 - wilson(1, outcome.units.per_group(pair).to_numpy())[0]
        low, high = reach if values.iloc[0] == 0 else reach[::-1]
        return Estimate(0, -low, high, 1)
    found = compare_groups(values, pair, outcome.units.clusters(pair.index), share=True, seed=seed)
    (((higher, _), gap),) = found.gaps.items()
    return gap if higher == pair.cat.categories[1] else gap.mapped(lambda value: -value)


def _ratio(outcome: Outcome, pair: pd.Series, family: Family) -> Estimate | None:
    """The relative risk (from a Poisson model) or the odds ratio; None where a count of zero leaves it undefined."""
    from statsmodels.stats.contingency_tables import Table2x2

    values, clusters = outcome.values[pair.index], outcome.units.clusters(pair.index)
    counts = cross_counts(pair, values).to_numpy()[::-1, ::-1]
    if counts.shape != (2, 2) or not counts.all():
        return None
    if clusters is not None:
        matrix = np.column_stack([np.ones(len(pair)), pair.cat.codes])
        return fit_model(matrix, values.to_numpy(), family, clusters)[0].estimate(np.array([0, 1])).mapped(np.exp)
    table = Table2x2(counts)
    if family == "logistic":
        return wald(table.log_oddsratio, table.log_oddsratio_se).mapped(np.exp)
    return wald(table.log_riskratio, table.log_riskratio_se).mapped(np.exp)


def _value(ratio: Estimate | None) -> float:
    return ratio.value if ratio else np.nan


def _number_needed(gap: Estimate, treated: str, untreated: str) -> str:
    def needed(difference: float) -> str:
        return f"{math.ceil(1 / abs(difference) - 1e-9):,}"

    if not gap.value:
        return "With no difference, there is no number needed to treat."
    if gap.low <= 0 <= gap.high:
        return (
            f"The number needed to treat would be {needed(gap.value)}, but as the interval includes no difference, it "
            "has no upper limit and the effect could go either way."
        )
    nearest, furthest = sorted([abs(gap.low), abs(gap.high)])
    return (
        f"The number needed to treat is {needed(gap.value)} (95% interval {needed(furthest)} to {needed(nearest)}): "
        f"one {'more' if gap.value > 0 else 'fewer'} case for every {needed(gap.value)} with {treated} instead of "
        f"{untreated}."
    )
