"""Cox regression: how each column goes with the rate of the event, the others held equal."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analyses.statistics.effects import (
    Effect,
    clear_among,
    contrast_of,
    digits,
    distinct,
    effects_frame,
    for_reading,
    forest,
    predictors,
    ratio_in_words,
    settings,
    usable_columns,
    without_lone_groups,
)
from engine.analyses.statistics.regression import RUNAWAY_ERROR, Design, design
from engine.analyses.statistics.telling import brief, on_cause
from engine.analyses.statistics.units import Cluster
from engine.analyses.statistics.variables import is_grouped, numbers_of, round_step
from engine.analyses.survival.clock import TimeUnit, clock_of
from engine.analyses.survival.estimators import CoxFit, cox_fit
from engine.analyses.survival.follow_up import FollowUp, check_follow_up, follow_up, follow_up_units
from engine.analyses.survival.profile import tell_profile
from engine.analyses.survival.proportional import TEST, assumption, drift, drifts
from engine.analyses.survival.shares import Times
from engine.core.answer import Listing
from engine.core.chart import Axis
from engine.core.errors import UserError
from engine.core.estimates import wald
from engine.core.report import Fit
from engine.core.schema import Schema, Value
from engine.core.wording import counted, listing, p_value
from engine.daw.arguments import Column, Condition, Expression, Quantity
from engine.daw.registry import operation
from engine.daw.syntax import Name, Node, columns_in
from engine.daw.work import Scene, Work

MOST_TOLD = 3
EVENTS_A_TERM = 10


def _inputs(
    schema: Schema, time: Node, status: str, columns: tuple[str, ...], profile: tuple[Node, ...], cluster: Cluster
) -> list[str]:
    named = list(dict.fromkeys([*columns, *settings(profile)]))
    return named or usable_columns(schema, [*columns_in(time), status, *(cluster or ())])


def _check(
    scene: Scene,
    time: Node,
    status: str,
    columns: tuple[str, ...],
    profile: tuple[Node, ...],
    at: tuple[float, ...],
    cluster: Cluster,
    **_: object,
) -> Scene:
    if not (names := _inputs(scene.schema, time, status, columns, profile, cluster)):
        raise UserError("There are no other columns to weigh against the time. Ask for the survival curve instead.")
    return check_follow_up(scene, time, status, [Name(name) for name in names], "line" if profile or at else "forest")


@operation(
    parent="survival",
    description="weigh what goes with the rate of the event in {status} over {time}[, using {columns}]"
    "[, and work out the survival expected where {profile}]",
    explanation="Gives each column a hazard ratio: how many times as often the event happens at any moment, with the "
    "other columns held equal. It assumes that each ratio stays the same over time, and I check that. `reference` "
    "picks the category that the others are compared with. `profile`, such as [age = 60], gives one kind of person's "
    "survival instead, `at` times in the time column's own numbers.",
    example="cox(months, churned, plan, age)",
    check=_check,
)
def cox(
    work: Work,
    time: Quantity,
    status: Column,
    *columns: Column,
    event: Value | None = None,
    unit: str = "",
    reference: tuple[Expression, ...] = (),
    profile: tuple[Condition, ...] = (),
    at: Times = (),
    kept_in: TimeUnit | None = None,
    cluster: Cluster = None,
) -> Work:
    names = _inputs(work.table.schema, time, status, columns, profile, cluster)
    work, units = follow_up_units(work, time, status, names, cluster)
    variables = predictors(names, reference, units.table)
    work, variables = without_lone_groups(work, units, variables, numbers_of(time, units.table))
    work, rows = follow_up(work, units, time, status, event, variables)
    layout = design(rows.others)
    if layout.terms.empty or rows.events.sum() <= len(layout.terms):
        raise UserError(f"With {rows.size}, there is too little to size these effects. Use more rows or other columns.")
    fit = cox_fit(rows.times, rows.events, layout.matrix, rows.clusters)
    effects, unbounded = _effects(fit, layout, rows.others)
    if not effects or (unbounded and (profile or at)):
        raise UserError(f"The effect of {listing(unbounded)} has no finite estimate. Try the log-rank test instead.")
    if unused := [name for place, name in enumerate(names) if not len(layout.places(place))]:
        work = work.remark(f"Left out {listing(unused)}: always the same, or determined by the other columns.")

    ranked = sorted(effects, key=lambda effect: (bool(columns) and effect.column != names[0], effect.estimate.p))
    overall, by_column = drift(fit, layout, names)
    ratios = {effect.contrast: effect.estimate.value for effect in ranked}
    work = work.tell(
        fit=Fit(kind="cox", subject=rows.code, rows=len(rows.times), inputs=tuple(names), figures=ratios),
        metrics={**ranked[0].estimate.metrics("hazard_ratio"), "proportional_hazards_p": overall},
    )
    if profile or at:
        work, clock = clock_of(work, time, unit, kept_in)
        timed, moments = replace(rows, times=rows.times * clock.factor), [each * clock.factor for each in at]
        work = tell_profile(work, timed, layout, fit, settings(profile), moments, clock.unit)
    else:
        work = work.tell(value={effect.contrast: effect.estimate.value for effect in effects})
        work = _tell_ratios(work, rows, effects, ranked, named=bool(columns))
        work = work.remark(f"Hazard ratios are the same in {unit} as in any other unit of time." if unit else "")

    if unbounded:
        work = work.note(f"No finite ratio exists for {listing(unbounded)}: the events fall all on one side.")
    work = (work.note if drifts(overall, by_column) else work.remark)(assumption(overall, by_column))
    if rows.events.sum() < EVENTS_A_TERM * len(layout.terms):
        work = work.note(f"There are few events for {counted(len(layout.terms), 'ratio')}, so treat them as rough.")
    if ranked[0].estimate.clear and not (profile or at):
        work = work.note(on_cause(rows.others[names.index(ranked[0].column)]))
    errors = f", errors clustered by {units.entity.noun}" if units.entity and rows.clusters is not None else ""
    work = work.remark(f"Cox regression on {rows.size}.").used(
        f"Hazard ratios with 95% confidence intervals came from a Cox proportional hazards model of {listing(names)} "
        f"(Efron's method for ties{errors}), on {rows.size}.",
        TEST,
    )
    frame = effects_frame(ranked, "hazard ratio").assign(**{"proportional p": [by_column[e.column] for e in ranked]})
    work = work if work.answer.listings else work.tell(table=frame)
    return brief(work.note(rows.lost if profile or at else "").show(Listing("Hazard ratios", for_reading(frame))))


def _figures(effect: Effect) -> str:
    ratio = effect.estimate
    return f"hazard ratio {digits(ratio.value)}, {ratio.interval(digits)}, {p_value(ratio.p)}"


def _tell_ratios(work: Work, rows: FollowUp, effects: list[Effect], ranked: list[Effect], *, named: bool) -> Work:
    """The clearest of several comparisons is a finding only if it allows for their number."""
    lead, subject = ranked[0], f"rate of {rows.event}{work.scope}"
    among = [effect for effect in effects if not named or effect.column == lead.column]
    held = listing(dict.fromkeys(effect.column for effect in effects if effect.column != lead.column), most=4)
    adjusted = f", with {held} held equal" if held else ""
    if lead in clear_among(among):
        title = f"The {subject} is {ratio_in_words(lead.estimate.value)} for {lead.contrast}"
        work = work.lead(f"{title}{adjusted} ({_figures(lead)}).")
    else:
        one_column = len({effect.column for effect in among}) == 1
        title = f"There is no clear evidence that the {subject} goes with {lead.column if one_column else 'any column'}"
        nearest = "for" if len(among) == 1 else f"the nearest of {len(among)} comparisons is"
        work = work.lead(f"{title}{adjusted * one_column} ({nearest} {lead.contrast}: {_figures(lead)}).")
    work = work.note(rows.lost)
    if others := [effect for effect in clear_among(effects) if effect is not lead]:
        said = (f"{ratio_in_words(each.estimate.value)} for {each.contrast}" for each in others[:MOST_TOLD])
        work = work.note(f"The rate is {'; '.join(said)}.")
    return work.show(forest(effects, title, rows.size, Axis("hazard ratio", log=True)))


def _effects(fit: CoxFit, layout: Design, variables: list[pd.Series]) -> tuple[list[Effect], list[str]]:
    effects, unbounded = [], []
    for place, term in enumerate(layout.terms.itertuples()):
        variable = variables[term.variable]
        step = 1.0 if is_grouped(variable) else round_step(variable)
        contrast, factor = contrast_of(variable, term.group, step), step / term.scale
        if fit.errors[place] < RUNAWAY_ERROR:
            ratio = wald(fit.coefficients[place] * factor, fit.errors[place] * factor, fit.freedom[place])
            effects.append(Effect(str(variable.name), contrast, ratio.mapped(np.exp)))
        else:
            unbounded.append(contrast)
    return distinct(effects), unbounded
