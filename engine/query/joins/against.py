"""A figure set against the same figure of another table, such as a budget. Each side is totalled before they meet."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from engine.core.errors import UserError, unknown
from engine.core.schema import Kind, Schema
from engine.core.table import Shaping, Table
from engine.core.wording import listing, percent
from engine.daw.compiler import meeting
from engine.daw.expressions import outline
from engine.daw.registry import operation
from engine.daw.syntax import Name, Node, columns_in, conjuncts
from engine.daw.work import Scene, Selection, Work
from engine.files.periods_across import PeriodsAcross, periods_across
from engine.query import stages
from engine.query.combining import formula
from engine.query.deriving import with_figure
from engine.query.joins.matching import key_codes, matches, namesakes, schema_of_file
from engine.query.pivoting import by_period
from engine.query.result import FigurePlan, Figures, Measure
from engine.query.tabulation import tabulate
from engine.query.wording import findings, telling
from engine.query.wording.phrases import statement
from engine.query.wording.presentation import value_of

DIFFERENCE = "difference"


def _their_columns(ours: Schema, theirs: Schema) -> dict[str, str]:
    """Their column for each of ours that has one: its namesake, or for our only date, their only date."""
    pairs = namesakes(ours.names(), theirs.names())
    pairs = {name: other for name, other in pairs.items() if _alike(ours, name, theirs, other)}
    dates = ours.names(Kind.DATE), theirs.names(Kind.DATE)
    return pairs | {dates[0][0]: dates[1][0]} if len(dates[0]) == len(dates[1]) == 1 else pairs


def _periods_to_match(ours: Schema, theirs: Schema) -> PeriodsAcross | None:
    """Their columns of periods, if we have a row for each period and they do not."""
    across = periods_across(theirs)
    if across is None or across.ends[0] in ours:
        return None
    return across if across.name in ours or ours.names(Kind.DATE) else None


def _alike(ours: Schema, name: str, theirs: Schema, other: str) -> bool:
    dated = ours[name].kind is Kind.DATE, theirs[other].kind is Kind.DATE
    return dated[0] == dated[1] and ours[name].numeric == theirs[other].numeric


def _amount(plan: FigurePlan, pairs: dict[str, str], theirs: Schema, table: str, column: str | None) -> str | None:
    """Their column that holds the figure, or None if the same figure can be worked out from their rows."""
    measure = plan.measures[0]
    if column is not None:
        if column not in theirs.names(Kind.NUMBER):
            raise unknown(f"a column of numbers in {table}", column, theirs.names(Kind.NUMBER))
        return column
    read = columns_in(*measure.operands, *filter(None, [measure.where]))
    amounts = [name for name in theirs.names(Kind.NUMBER) if name not in pairs.values()]
    if set(read) <= set(pairs) and (read or not amounts):
        return None
    if len(amounts) != 1:
        raise UserError(
            f"Which column of {table} holds the {measure.name}? It has {listing(amounts or theirs.names())}."
        )
    return amounts[0]


def _measures(plan: FigurePlan, table: str, amount: str | None) -> tuple[Measure, Measure]:
    ours = plan.measures[0]
    theirs = replace(
        ours,
        aggregate="against",
        name=amount or PurePath(table).stem,
        subject=None,
        condition=None,
        of_figures=True,
        phrase="",
    )
    if theirs.name in [each.name for each in (*plan.keys, *plan.measures)]:  # type: ignore[attr-defined]
        theirs = replace(theirs, name=f"{theirs.name} in {table}")
    return theirs, Measure(DIFFERENCE, DIFFERENCE, unit=ours.unit, fraction=ours.fraction, of_figures=True)


def _check(scene: Scene, table: str, column: str | None) -> Scene:
    plan, theirs = stages.to_rework(scene, "against"), schema_of_file(scene, table)
    assert isinstance(scene.pending, stages.PlannedResult)
    if plan.reworked or plan.ranked or not plan.measures[0].numeric:
        raise UserError("against comes straight after a figure that is a number, such as a total.")
    if across := _periods_to_match(scene.pending.source, theirs):
        theirs = across.schema(theirs)
    pairs = _their_columns(scene.pending.source, theirs)
    if lacking := [name for name in columns_in(*(key.node for key in plan.keys)) if name not in pairs]:
        raise UserError(
            f"{table} has no {listing(lacking, 'or')}, so I can't split it that way. It has {listing(theirs.names())}."
        )
    other, gap = _measures(plan, table, _amount(plan, pairs, theirs, table, column))
    return stages.replanned(scene, replace(plan, measures=(gap, *plan.measures, other), reworked=True))


@operation(
    parent="rework",
    description="set that against[ {column} of] {table}",
    explanation="Works out the same figure, for the same groups and under the same filters, from another table, and "
    "gives both with their `difference`. `column` names that table's amount, where it has another name.",
    illustration="Spending by account against the budget sheet.",
    example='groupBy(region) count against("regions.csv", "offices")',
    check=_check,
)
def against(work: Work, table: str, column: str | None = None) -> Work:
    figures, other = stages.figures_of(work), work.files.table(table)
    selection = work.find(Selection)
    every_column = outline(work.table, *map(Name, work.table.names()))
    if _periods_to_match(every_column, other.schema):
        other = by_period(other)
    pairs = _their_columns(every_column, other.schema)
    amount = _amount(figures, pairs, other.schema, table, column)
    theirs, gap = _measures(figures, table, amount)
    other, unapplied = _in_our_terms(
        other, pairs, amount, selection.filters if selection else (), work.table.shaping.periods
    )
    ours = figures.measures[0]
    asked = Measure("sum" if ours.grows_with_time else "mean", "", Name(" amount")) if amount else ours
    found = tabulate(other, figures.keys, [replace(asked, name=theirs.name)])
    both = _beside(figures, found, theirs)
    both = with_figure(work, both, gap, formula(DIFFERENCE, Name(ours.name), Name(theirs.name)))
    gap = replace(gap, phrase=f"difference from {theirs.name}")
    both = replace(both, measures=(gap, *figures.measures, theirs))
    whole = f"{table} is taken whole, as it has no column to tell whether {listing(map(statement, unapplied))}."
    unmatched = both.frame.index[both.frame[theirs.name].isna()]
    absent = f"{table} has nothing for {findings.named(both, unmatched)}." if len(unmatched) and both.keys else ""
    return stages.reworked(work, both, _tell, whole if unapplied else "", absent)


def _in_our_terms(
    other: Table,
    pairs: dict[str, str],
    amount: str | None,
    filters: tuple[tuple[Node, tuple[Node, ...]], ...],
    periods: Mapping[str, str],
) -> tuple[Table, list[Node]]:
    """Their table under our columns' names and our filters, and the filters that it cannot be put under."""
    pairs = pairs | ({" amount": amount} if amount else {})
    frame = pd.DataFrame({name: other.frame[theirs] for name, theirs in pairs.items()}, other.frame.index)
    table = Table(
        frame,
        {name: other.kinds[theirs] for name, theirs in pairs.items()},
        known_grain=other.grain.among(()),
        shaping=Shaping(periods=periods),
    )
    unapplied = []
    for condition, within in filters:
        for part in [condition] if within else conjuncts(condition):
            if within or not set(columns_in(part)) <= set(pairs):
                unapplied.append(part)
            else:
                table = table.rows(meeting(part, table))
    return table, unapplied


def _beside(ours: Figures, theirs: Figures, measure: Measure) -> Figures:
    """Our groups and then any that only they have, where our total is 0."""
    names = [key.name for key in ours.keys]
    if names:
        left, right = key_codes(ours.frame[names], theirs.frame[names])
    else:
        left = right = pd.Series([0])
    places = matches(left, right)[1]
    frame = ours.frame.assign(**{measure.name: np.append(theirs.frame[measure.name].to_numpy(float), np.nan)[places]})
    extra = theirs.frame[~right.isin(left).to_numpy()]
    start = frame.index.max() + 1 if len(frame) else 0
    extra = extra.set_axis(pd.RangeIndex(start, start + len(extra)))
    if len(extra):
        frame = pd.concat([frame, extra.assign(**{each.name: 0 for each in ours.measures if each.grows_with_time})])
        frame = frame.sort_values(names) if all(key.ordered for key in ours.keys) else frame
    rows, counted = (each.reindex(frame.index, fill_value=0) for each in (ours.rows, ours.counted))
    counted = counted.assign(**{measure.name: rows})
    return replace(ours, frame=frame, rows=rows, counted=counted, measures=(*ours.measures, measure), out_of=len(frame))


def _tell(work: Work, figures: Figures) -> Work:
    gap, ours, *_, theirs = figures.measures
    known = figures.frame.dropna(subset=gap.name)
    if known.empty:
        raise UserError(f"There is no {theirs.name} to set the {ours.spoken}{work.scope} against.")
    said = []
    if ours.additive or not figures.keys:
        actual, planned = (float(known[each.name].sum()) for each in (ours, theirs))
        size = f" ({percent(abs(actual / planned - 1))})" if planned > 0 and actual != planned else ""
        side = (
            "level with"
            if actual == planned
            else f"{gap.said(abs(actual - planned))}{size} {'above' if actual > planned else 'below'}"
        )
        scope = telling.scope_of(work)
        said.append(f"The {ours.spoken}{scope} is {ours.said(actual)}, {side} {theirs.name} ({theirs.said(planned)}).")
    for side, gaps in (("above", known[gap.name]), ("below", -known[gap.name])) if figures.keys else ():
        if len(places := gaps[gaps > 0].sort_values(ascending=False, kind="stable").index):
            count = f"{len(places):,} of {figures.so_many_groups(len(known))} {'is' if len(places) == 1 else 'are'}"
            said.append(f"{count} {side} {theirs.name}: {findings.with_figures(figures, places)}.")
    said = said or [f"Every group's {ours.spoken} is level with {theirs.name}."]
    return telling.told(work, figures, *said, value=value_of(replace(figures, measures=(gap,))))
