"""Actual against target, with the variance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from engine.analyses.business.dimensions import dimensions_of
from engine.analyses.business.review import afresh, concluding, measures_of
from engine.analyses.business.timeline import date_columns
from engine.analyses.business.voice import Figure, figure_of
from engine.core.answer import Listing
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.schema import Kind
from engine.core.spelling import spelt
from engine.core.table import Table
from engine.core.wording import listing, percent
from engine.daw.arguments import Expression
from engine.daw.compiler import evaluate
from engine.daw.expressions import PERIODS, types_of, words
from engine.daw.functions import Type
from engine.daw.registry import operation, symbol
from engine.daw.syntax import Constant, Name, Node, columns_in
from engine.daw.work import Scene, Work
from engine.query import stages
from engine.query.joins.against import against
from engine.query.result import FigurePlan, Figures, Key, Measure
from engine.query.tabulation import tabulate
from engine.query.wording.phrases import called, capital

ACTUAL, TARGET, VARIANCE, RELATIVE = "actual", "target", "variance", "% variance"
TOO_LARGE = 1.8
"""Targets that add up to this many times the actual may be one target, written on each of its rows."""
MOST_NAMED, MOST_TRIED, MOST_BARS = 3, 6, 12


def _table_named(target: Node) -> str | None:
    return target.value if isinstance(target, Constant) and isinstance(target.value, str) else None


def _check(scene: Scene, target: Node, column: str | None) -> Scene:
    if len(measures_of(scene.get(FigurePlan))) > 1:
        raise UserError("A target is set against one figure at a time. Ask for each by itself.")
    if (table := _table_named(target)) is not None:
        symbol("against").inherited("check")(scene, table, column)
    elif Type.NUMBER not in types_of(target, scene.schema):
        raise UserError(f"{words(target)} can't be a target. Give a number, a column of numbers or a table's name.")
    return concluding(scene, "bar", *columns_in(target))


@operation(
    parent="review",
    needs=[Figures],
    description="set that against the target, {target}",
    explanation="Gives the figure before it, its target, the variance and the percentage, for each group. `target` is "
    "a number that each group is to reach (a share as a fraction), a column of this table, or the name of another "
    "table, whose `column` holds it. A target that is repeated on each of its rows counts once.",
    illustration="Which regions made their number, and by how much did the others miss?",
    example="groupBy(region) sum(spend) versusTarget(5000)",
    check=_check,
)
def versus_target(work: Work, target: Expression, column: str | None = None) -> Work:
    figures, remarks = work.get(Figures), list[str]()
    measure = figures.measures[0]
    if (table := _table_named(target)) is not None:
        beside = against(work, table, column)
        assert isinstance(beside.pending, stages.Result)
        figures, remarks = stages.figures_of(beside), list(beside.pending.notes)
        planned = figures.frame[figures.measures[-1].name]
    elif isinstance(target, Constant):
        planned = pd.Series(float(target.value), figures.frame.index)
    else:
        planned, remarks = _from_a_column(work.table, figures, target)
    both = pd.DataFrame({ACTUAL: figures.frame[measure.name], TARGET: planned}).astype(float)
    both[VARIANCE] = both[ACTUAL] - both[TARGET]
    both[RELATIVE] = both[VARIANCE] / both[TARGET].abs().replace(0, np.nan)
    known = both.dropna(subset=VARIANCE)
    if known.empty:
        raise UserError(f"There is no target for the {measure.spoken}{work.scope}. Try other rows or another target.")

    figure = figure_of(measure)
    said = _by_group(known, figures, figure) if figures.keys else []
    if measure.additive or not figures.keys:
        actual, aim = known[ACTUAL].sum(), known[TARGET].sum()
        some = " (where there is a target)" if len(known) < len(both) else ""
        verdict = f"came in {_distance(figure, actual, aim)}"
        title, both_figures = f"{capital(figure.name)} {verdict}", f"{figure.said(actual)} against {figure.said(aim)}"
        said.insert(0, f"{capital(figure.name)}{work.scope}{some} {verdict}: {both_figures}.")
        work = work.tell(metrics={ACTUAL: float(actual), TARGET: float(aim), VARIANCE: float(actual - aim)})
    else:
        met = f"{(known[VARIANCE] >= 0).sum():,} of {figures.so_many_groups(len(known))}"
        title = f"{capital(figure.name)} reached or passed target in {met}"
        said.insert(0, f"{title}{work.scope}.")
    work = afresh(work).lead(said[0]).note(*said[1:], *(each.warning for each in figures.cut_short), *remarks)

    if not (figures.in_given_order or any(key.ordered for key in figures.keys)):
        both = both.sort_values(VARIANCE, key=abs, ascending=False, kind="stable")
    labels = pd.DataFrame(
        {key.name: spelt(figures.frame.loc[both.index, key.name]) for key in figures.keys}, both.index
    )
    fractions = (ACTUAL, TARGET, VARIANCE, RELATIVE) if figure.fraction else (RELATIVE,)
    frame = pd.concat([labels, both], axis=1).reset_index(drop=True)
    work = work.show(Listing(f"{capital(figure.bare)} against target", frame, fractions))
    both = both.dropna(subset=VARIANCE)
    names = figures.taken(both.index).group_names()
    value = dict(zip(names, both[VARIANCE].tolist(), strict=True)) if figures.keys else float(both[VARIANCE].iloc[0])
    return work.show(_chart(title, both, names, figures.keys, figure)).tell(value=value)


def _distance(figure: Figure, actual: float, target: float) -> str:
    if np.isclose(actual, target, rtol=1e-9, atol=0):
        return "on target"
    return f"{_size(figure, actual, target)} {'above' if actual > target else 'below'} target"


def _size(figure: Figure, actual: float, target: float) -> str:
    share = f" ({percent(abs(actual / target - 1))})" if target > 0 and not figure.fraction else ""
    return figure.step(actual - target) + share


def _by_group(known: pd.DataFrame, figures: Figures, figure: Figure) -> list[str]:
    """Each side's groups, the side with the largest variance first."""
    ranked = known.sort_values(VARIANCE, key=abs, ascending=False, kind="stable")
    said = []
    for sign, side in ranked.groupby(np.sign(ranked[VARIANCE]), sort=False):
        named = [
            called(figures, place) + (f" by {_size(figure, row[ACTUAL], row[TARGET])}" if sign else "")
            for place, row in side.head(MOST_NAMED).iterrows()
        ]
        named += [f"{len(side) - MOST_NAMED:,} more"] if len(side) > MOST_NAMED else []
        said.append(f"{'Above' if sign > 0 else 'Below' if sign else 'On'} target: {listing(named)}.")
    return said


def _from_a_column(table: Table, figures: Figures, target: Node) -> tuple[pd.Series, list[str]]:
    """Each group's total of the targets, or their average for a figure that is no total."""
    measure, values, remarks = figures.measures[0], evaluate(target, table, Type.NUMBER).astype(float), []
    actual = tabulate(table, (), [measure]).value(0, measure) if measure.grows_with_time else None
    if actual and actual > 0 and values.sum() > TOO_LARGE * actual:
        options = [("row", pd.Series(range(len(table)), values.index)), *_owners(table, values, target)]
        totals = [values[~codes.where(values.notna()).duplicated()].sum() for _, codes in options]
        name, codes = options[int(np.argmin(np.abs(np.log(np.maximum(totals, 1e-300) / actual))))]
        for key in figures.keys:
            if evaluate(key.node, table).groupby(codes).nunique().max() > 1:
                raise UserError(
                    f"{words(target)} is set for each {name}, so it can't be split by {key.name}. Group by {name}."
                )
        values = values.mask(codes.where(values.notna()).duplicated())
        remarks = [f"{words(target)} is repeated on the rows of each {name}, so I counted it once for each."] * (
            name != "row"
        )
    table = replace(
        table, frame=table.frame.assign(**{" target": values}), kinds={**table.kinds, " target": Kind.NUMBER}
    )
    planned = Measure("sum" if measure.grows_with_time else "mean", " target", Name(" target"))
    found = tabulate(table, figures.keys, [planned])
    if not figures.keys:
        return found.frame[planned.name], remarks
    by_group = found.frame[planned.name].set_axis(found.group_names())
    return by_group.reindex(figures.group_names()).set_axis(figures.frame.index), remarks


def _owners(table: Table, values: pd.Series, target: Node) -> Iterator[tuple[str, pd.Series]]:
    """For each kind of period, the fewest columns within which the target never differs: "region and month"."""
    dimensions = sorted(dimensions_of(table, columns_in(target)).values(), key=len)[:MOST_TRIED]
    parts = {each.name: each.codes for each in dimensions}
    periods: dict[str, np.ndarray] = {}
    for column in date_columns(table.schema)[:1]:
        dates = table.frame[column]
        if table.kinds[column] is Kind.DATE:
            periods = {
                every: dates.dt.to_period(PERIODS[every]).array.asi8
                for every in ("year", "quarter", "month", "week", "day")
            }
        else:
            periods = {column: dates.to_numpy()}
    for period in [(), *((name,) for name in periods)]:
        for names in (each for size in (0, 1, 2) for each in combinations(parts, size)):
            columns = [np.zeros(len(table)), *(parts[name] for name in names), *(periods[name] for name in period)]
            codes = values.groupby(columns, dropna=False).ngroup()
            if (values.groupby(codes).transform("first") == values).sum() == values.count():
                yield listing([*names, *period]) or "table", codes
                break


def _chart(title: str, both: pd.DataFrame, names: list[str], keys: Sequence[Key], figure: Figure) -> Chart:
    axis = Axis(figure.bare, figure.unit, figure.fraction)
    if not keys:
        data = pd.DataFrame({"side": ["Actual", "Target"], "figure": both[[ACTUAL, TARGET]].iloc[0].to_numpy()})
        return Chart("bar", title, data, "side", "figure", x_axis=Axis(""), y_axis=axis)
    largest = both[VARIANCE].abs().rank(ascending=False, method="first") <= MOST_BARS
    data = both.assign(group=names)[largest].melt("group", [ACTUAL, TARGET], " ", "figure")
    subtitle = f"The {MOST_BARS} largest variances of {len(both):,}." if len(both) > MOST_BARS else ""
    groups = Axis(" / ".join(key.name for key in keys))
    return Chart("bar", title, data, "group", "figure", colour=" ", subtitle=subtitle, x_axis=groups, y_axis=axis)
