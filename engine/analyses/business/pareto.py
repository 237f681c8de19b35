"""How much of a total comes from its few largest groups."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from engine.analyses.business.review import afresh, concluding, measures_of
from engine.analyses.business.voice import figure_of, plural_of
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.spelling import spelt
from engine.core.wording import listing, number, percent
from engine.daw.registry import operation
from engine.daw.work import Scene, Work
from engine.query.result import FigurePlan, Figures
from engine.query.tabulation import tabulate

MOST = 0.8
MOST_BARS = 25
MOST_NAMED = 3


def _check(scene: Scene, top: float) -> Scene:
    plan = scene.get(FigurePlan)
    measure = measures_of(plan)[0]
    if not plan.keys or not (measure.additive or measure.aggregate == "distinct"):
        raise UserError("A Pareto analysis needs groups and a figure that adds up, such as total revenue by customer.")
    return concluding(scene, "bar")


@operation(
    parent="review",
    needs=[Figures],
    description="find how much comes from the largest {top}% of the groups",
    explanation="Ranks the groups and adds up their shares of the total: how few make up 80%, and how much the `top` "
    "percent of them hold, with their number rounded down.",
    illustration="Do a fifth of the customers bring four fifths of the revenue?",
    example="groupBy(age) sum(spend) pareto",
    check=_check,
)
def pareto(work: Work, top: Annotated[float, Field(gt=0, lt=100)] = 20) -> Work:
    figures = work.get(Figures)
    keys, measure = figures.keys, figures.measures[0]
    if figures.ranked:  # Shares are of every group.
        figures = tabulate(work.table, keys, [measure])
    ranked = figures.frame.dropna(subset=measure.name).sort_values(measure.name, ascending=False, kind="stable")
    figure, values = figure_of(measure), ranked[measure.name].to_numpy(float)
    if len(values) < 2 or values.sum() <= 0:
        raise UserError(f"Shares need two groups or more and a total above zero{work.scope}. Try other rows or groups.")
    shares = values / values.sum()
    running = shares.cumsum()
    enough, few = int(np.argmax(running >= MOST - 1e-12)) + 1, max(1, int(len(values) * top / 100 + 1e-9))
    groups = plural_of(work.table, keys[0].name) if len(keys) == 1 else "groups"
    names = figures.taken(ranked.index[:MOST_BARS]).group_names()

    title = f"{enough:,} of the {len(values):,} {groups} ({percent(enough / len(values))}) make up "
    title += f"{percent(running[enough - 1])} of {figure.name}"
    work = afresh(work).lead(f"{title}{work.scope}.")
    leaders = [f"{name} ({percent(share)})" for name, share in zip(names[:MOST_NAMED], shares, strict=False)]
    work = work.note(
        f"The top {number(top)}% ({few:,}) make up {percent(running[few - 1])}." if len(values) * top >= 100 else "",
        f"The largest are {listing(leaders)}.",
        f"{(values < 0).sum():,} are below zero, so the running share passes 100% on the way." * bool(values.min() < 0),
    )
    frame = pd.DataFrame({key.name: spelt(ranked[key.name]) for key in keys}).reset_index(drop=True)
    frame = frame.assign(**{measure.name: values, "share": shares, "running share": running})
    work = work.show(Listing(f"Shares of {figure.name}, largest first", frame, ("share", "running share")))
    if len(values) > MOST_BARS:
        chart = concentration_curve(title, running, groups, figure.bare)
    else:
        data = pd.DataFrame({"group": names, "figure": values, "text": [percent(each) for each in running]})
        across, up = Axis(listing(key.name for key in keys)), Axis(figure.bare, figure.unit)
        subtitle = "Labels give the running share."
        chart = Chart("bar", title, data, "group", "figure", text="text", subtitle=subtitle, x_axis=across, y_axis=up)
    metrics = {"top_share": float(running[few - 1]), "groups_for_80_percent": enough}
    return work.show(chart).tell(value=metrics["top_share"], metrics=metrics)


def concentration_curve(title: str, running: np.ndarray, groups: str, figure: str) -> Chart:
    data = pd.DataFrame({"groups": np.linspace(0, 1, len(running) + 1), "share": np.r_[0, running]})
    across, up = Axis(f"{groups}, largest first", fractions=True), Axis(f"share of {figure}", fractions=True)
    return Chart("line", title, data, "groups", "share", x_axis=across, y_axis=up, diagonal=True)
