"""Cox regression: how each column goes with the rate of the event, the others held equal."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.statistics.regression import RUNAWAY_ERROR, Design, design
from engine.analyses.statistics.units import Cluster
from engine.analyses.statistics.variables import group_name, groups_of, is_grouped, round_step, variable_of
from engine.analyses.survival.estimators import CoxFit, cox_fit
from engine.analyses.survival.follow_up import check_follow_up, follow_up, follow_up_units
from engine.analyses.survival.proportional import TEST, assumption, drift
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.estimates import HIGH, LOW, Estimate, wald
from engine.core.report import Fit
from engine.core.schema import Kind, Schema, Value
from engine.core.table import Table
from engine.core.wording import counted, listing, number, p_value
from engine.daw.arguments import Column, Quantity
from engine.daw.registry import operation
from engine.daw.syntax import Name, Node, columns_in
from engine.daw.work import Scene, Work

MOST_LEVELS = 12
MOST_TOLD = 4
MOST_BARS = 15
EVENTS_A_TERM = 10


@dataclass(frozen=True)
class _Effect:
    column: str
    contrast: str
    ratio: Estimate

    def __str__(self) -> str:
        ends = self.ratio.interval(lambda end: f"{end:.3g}")
        figures = f"hazard ratio {self.ratio.value:.3g}, {ends}, {p_value(self.ratio.p)}"
        return f"{self.finding} ({figures})"

    @property
    def finding(self) -> str:
        if not self.ratio.clear:
            return f"not clearly different for {self.contrast}"
        value = self.ratio.value
        size = (
            f"{value:.1f} times as high" if value >= 2 else f"{abs(value - 1):.0%} {'higher' if value > 1 else 'lower'}"
        )
        return f"{size} for {self.contrast}"


def _inputs(schema: Schema, time: Node, status: str, columns: tuple[str, ...]) -> list[str]:
    usable = [
        each.name
        for each in schema.columns
        if each.kind in (Kind.NUMBER, Kind.YES_NO)
        or (each.kind is Kind.CATEGORY and (each.distinct or 0) <= MOST_LEVELS)
    ]
    keys = [entity.key for entity in schema.grain.entities]
    return list(dict.fromkeys(columns)) or [name for name in usable if name not in (*columns_in(time), status, *keys)]


def _check(scene: Scene, time: Node, status: str, columns: tuple[str, ...], **_: object) -> Scene:
    if not (names := _inputs(scene.schema, time, status, columns)):
        raise UserError("There are no other columns to weigh against the time. Ask for the survival curve instead.")
    return check_follow_up(scene, time, status, [Name(name) for name in names], "bar")


@operation(
    parent="survival",
    description="weigh what goes with the rate of the event in {status} over {time}[, using {columns}]",
    explanation="Gives each column a hazard ratio: how many times as often the event happens at any moment, with the "
    "other columns held equal. It assumes that each ratio stays the same over time, and I check that.",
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
    cluster: Cluster = None,
) -> Work:
    names = _inputs(work.table.schema, time, status, columns)
    work, units = follow_up_units(work, time, status, names, cluster)
    work, rows = follow_up(work, units, time, status, event, [_variable(name, units.table) for name in names])
    layout = design(rows.others)
    if layout.terms.empty or rows.events.sum() <= len(layout.terms):
        raise UserError(f"With {rows.size}, there is too little to size these effects. Use more rows or other columns.")
    fit = cox_fit(rows.times, rows.events, layout.matrix, rows.clusters)
    effects, unbounded = _effects(fit, layout, rows.others)
    if not effects:
        raise UserError(f"The effect of {listing(unbounded)} has no finite estimate. Try the log-rank test instead.")
    if unused := [name for place, name in enumerate(names) if not len(layout.places(place))]:
        work = work.remark(f"Left out {listing(unused)}: always the same, or determined by the other columns.")

    ranked = sorted(effects, key=lambda effect: (bool(columns) and effect.column != names[0], effect.ratio.p))
    held = [name for name in names if name not in (ranked[0].column, *unused)]
    adjusted = f", with {listing(held, most=4)} held equal" if held else ""
    subject = f"The rate of {rows.event}{work.scope}"
    work = work.lead(f"{subject} is {ranked[0]}{adjusted}.").note(rows.lost)
    work = work.note(*(f"It is {effect}." for effect in ranked[1:MOST_TOLD]))
    work = work.remark(f"Hazard ratios are the same in {unit} as in any other unit of time." if unit else "")
    if unbounded:
        work = work.note(f"No finite ratio exists for {listing(unbounded)}: the events fall all on one side.")
    overall, by_column = drift(fit, layout, names)
    work = work.note(
        assumption(overall, by_column), f"Cox regression on {rows.size}. These are links, not proven causes."
    )
    if rows.events.sum() < EVENTS_A_TERM * len(layout.terms):
        work = work.note(f"That is few events for {counted(len(layout.terms), 'ratio')}, so treat them as rough.")

    frame = pd.DataFrame(
        [(e.contrast, e.ratio.value, e.ratio.low, e.ratio.high, e.ratio.p, by_column[e.column]) for e in ranked],
        columns=["comparison", "hazard ratio", LOW, HIGH, "p", "proportional p"],
    )
    ratios = {effect.contrast: effect.ratio.value for effect in ranked}
    work = work.used(
        f"Hazard ratios with 95% confidence intervals came from a Cox proportional hazards model of {listing(names)} "
        f"(Efron's method for ties), on {rows.size}.",
        TEST,
    )
    work = work.tell(
        value={effect.contrast: effect.ratio.value for effect in effects},
        fit=Fit(kind="cox", subject=rows.event, rows=len(rows.times), inputs=tuple(names), figures=ratios),
        metrics={**ranked[0].ratio.metrics("hazard_ratio"), "proportional_hazards_p": overall},
    )
    return work.show(_chart(frame, f"{subject} is {ranked[0].finding}", rows.size)).show(
        Listing("Hazard ratios", frame)
    )


def _chart(ratios: pd.DataFrame, title: str, size: str) -> Chart:
    """As changes, so that the bars start from no difference."""
    ratios = ratios.head(MOST_BARS)
    data = (ratios[["hazard ratio", LOW, HIGH]] - 1).assign(
        comparison=ratios["comparison"], text=ratios["hazard ratio"].map("×{:.2f}".format)
    )
    return Chart(
        "bar",
        title,
        data,
        "comparison",
        "hazard ratio",
        text="text",
        low=LOW,
        high=HIGH,
        subtitle=f"Hazard ratios with 95% intervals; {size}",
        x_axis=Axis(""),
        y_axis=Axis("change in the rate", fractions=True),
    )


def _variable(name: str, table: Table) -> pd.Series:
    """Two numbers, such as 1 and 2, are codes for two groups."""
    return (groups_of if table.schema[name].distinct == 2 else variable_of)(Name(name), table)


def _effects(fit: CoxFit, layout: Design, variables: list[pd.Series]) -> tuple[list[_Effect], list[str]]:
    effects, unbounded = [], []
    for term, coefficient, error, freedom in zip(
        layout.terms.itertuples(), fit.coefficients, fit.errors, fit.freedom, strict=True
    ):
        variable = variables[term.variable]
        if is_grouped(variable):
            step, contrast = 1.0, f"{group_name(variable.name, term.group)} against {variable.cat.categories[0]}"
        else:
            step = round_step(variable)
            contrast = f"each extra {number(step)} of {variable.name}"
        if error < RUNAWAY_ERROR:
            ratio = wald(coefficient * step / term.scale, error * step / term.scale, freedom).mapped(np.exp)
            effects.append(_Effect(str(variable.name), contrast, ratio))
        else:
            unbounded.append(contrast)
    return effects, unbounded
