"""The correlation operations, and the answer for many pairs."""

import pandas as pd

from engine.analyses.patterns.correlation.pair import plan_for_pair, tell_pair
from engine.analyses.patterns.correlation.telling import (
    CAUTION,
    coefficient,
    decimals,
    figures,
    finding,
    on_drift,
    reversal_of,
    with_reversal,
)
from engine.analyses.patterns.products import Correlations
from engine.analyses.statistics.correlation import FEWEST_ROWS
from engine.analyses.statistics.pairs import MOST_KEPT, Pair, Survey, survey
from engine.analyses.statistics.reversal import groupings
from engine.analyses.statistics.telling import brief
from engine.analyses.statistics.units import Cluster, Units, units_for
from engine.analyses.statistics.variables import complete, require_rows, require_variety, scale_of, variable_of
from engine.core.answer import Listing
from engine.core.characteristics import uninformative
from engine.core.chart import Axis, Chart
from engine.core.errors import UserError
from engine.core.estimates import HIGH, LOW
from engine.core.schema import Kind, Schema
from engine.core.wording import counted, listing
from engine.daw.arguments import Column
from engine.daw.registry import operation
from engine.daw.syntax import Name
from engine.daw.work import ChartPlan, Scene, Work

MOST_TOLD = 4
MOST_DRAWN = 12
MOST_CATEGORIES = 30
PAIRS_SCRUTINISED = 8
SAME_FACT = 0.995


def _compared(schema: Schema, columns: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The columns to measure, and the categories that are left out."""
    named = list(dict.fromkeys(columns))
    if len(columns) > 1:
        return named, []
    numbers, useless = schema.names(Kind.NUMBER, Kind.YES_NO), uninformative(schema)
    categories = [name for name in schema.names(Kind.CATEGORY) if name not in useless]
    taken = MOST_CATEGORIES if named or len(numbers) < 2 else 0
    return list(dict.fromkeys(named + numbers + categories[:taken])), categories[taken:]


def _check(scene: Scene, columns: tuple[str, ...], **_: object) -> Scene:
    for name in columns:
        scale_of(Name(name), scene.schema)
    names = _compared(scene.schema, columns)[0]
    if len(names) < 2:
        raise UserError("A correlation needs two different columns of numbers or categories. Name two to compare.")
    if len(names) == 2:
        return scene.put(plan_for_pair(scene.schema, tuple(names)))
    return scene.put(ChartPlan(kind="bar" if len(columns) == 1 else "heatmap", columns=columns or tuple(names)))


@operation(
    parent="correlation",
    description="measure which columns move together[, looking at {columns}]",
    example="pearson(age, income)",
    check=_check,
)
def pearson(work: Work, *columns: Column, cluster: Cluster = None) -> Work:
    return _correlate(work, columns, cluster, ranked=False)


@operation(
    parent="correlation",
    description="measure which columns move together by rank order[, looking at {columns}]",
    explanation="Measures whether two columns rise together, going only by the order of their values. That suits "
    "ratings, curved relations and columns with a few extreme values.",
    example="spearman(spend)",
    check=_check,
)
def spearman(work: Work, *columns: Column, cluster: Cluster = None) -> Work:
    return _correlate(work, columns, cluster, ranked=True)


def _correlate(work: Work, columns: tuple[str, ...], cluster: Cluster, ranked: bool) -> Work:
    names, left_out = _compared(work.table.schema, columns)
    keys = {*(cluster or ()), *(each.key for each in work.table.grain.entities)} - set(columns)
    if len(set(names) - keys) > 1:
        names = [name for name in names if name not in keys]
    require_rows(len(work.table), FEWEST_ROWS, "measure a correlation")
    work, units = units_for(work, names, cluster)
    variables = {name: variable_of(Name(name), units.table) for name in names}
    if len(names) == 2 or len(columns) == 1:
        essential, _ = complete(*(variables[name] for name in (names if len(names) == 2 else columns)))
        require_rows(len(essential[0]), FEWEST_ROWS, "measure a correlation")
        require_variety(*essential)
        units.require_enough(essential[0].index)
    focus = columns[0] if len(columns) == 1 else None
    found = survey(variables, focus, ranked, work.seed, units)
    if not found.pairs:
        raise UserError("No two columns both vary in the rows I can use. Try fewer conditions, or other columns.")
    if left_out:
        work = work.remark(f"Left out the categories {listing(left_out)}; name one to see what goes with it.")
    if len(names) == 2:
        return brief(tell_pair(work, found.pairs[0], variables, ranked, units)).put(Correlations(None, ""))
    if len(unmeasured := found.matrix.index[found.matrix.count() < 2]):
        work = work.remark(f"Left out {listing(unmeasured)}: too few values, or always the same one.")
    work = brief(_tell_many(work, found, variables, focus, ranked, units))
    if focus:
        return work.show(_bars(work, found, focus)).put(Correlations(None, ""))
    strongest = dict.fromkeys(name for pair in found.pairs for name in (pair.first, pair.second))
    drawn = list(strongest)[:MOST_DRAWN]
    part = f"the {len(drawn)} most closely linked of {len(names):,} columns" if len(strongest) > len(drawn) else ""
    title = finding(found.pairs[0], work.table, opening=True) if found.clear else "No two columns clearly go together"
    return work.put(Correlations(found.matrix.loc[drawn, drawn], title + work.scope, part))


def _tell_many(
    work: Work, found: Survey, variables: dict[str, pd.Series], focus: str | None, ranked: bool, units: Units
) -> Work:
    top, clear = found.pairs[0], found.pairs[: found.clear]
    if clear:
        work = work.lead(
            f"The strongest link{work.scope}: {finding(top, work.table)}; {figures(top, units.counted(top.rows))}."
        )
    else:
        subject = f"any column goes with {focus}" if focus else "any two columns go together"
        work = work.lead(f"There is no clear evidence that {subject}{work.scope}.")
        work = work.note(f"The nearest is {top.first} with {top.second}, {figures(top, units.counted(top.rows))}.")
    work = work.note(on_drift(top))
    collinear = [pair for pair in clear if abs(pair.estimate.value) >= SAME_FACT]
    rest = [pair for pair in clear[1:] if abs(pair.estimate.value) < SAME_FACT]
    if collinear:
        which = listing((f"{pair.first} with {pair.second}" for pair in collinear), most=MOST_TOLD)
        work = work.note(f"Probably one fact recorded twice, since they match almost exactly: {which}.")
    if others := [f"{finding(pair, work.table)} ({coefficient(pair)})" for pair in rest[: MOST_TOLD - 1]]:
        work = work.note(f"Next: {'; '.join(others)}.")
    work = _warned(work, [pair for pair in clear if pair.signed][:PAIRS_SCRUTINISED], variables, ranked, units)
    # With clusters, only the strongest pairs are tested.
    count = f"at least {found.clear:,}" if units.entity and found.clear >= MOST_KEPT else f"{found.clear:,}"
    work = work.note(
        f"Of {counted(found.tried, 'pair')}, {count} {'is' if found.clear == 1 else 'are'} beyond chance "
        f"after allowing for how many I tried. {CAUTION if clear else 'Weak links may still exist.'}"
    )
    if found.tried > MOST_KEPT:
        work = work.remark(f"The file lists the strongest {MOST_KEPT:,} pairs.")
    rows = [
        (p.first, p.second, p.measure, p.estimate.value, p.estimate.low, p.estimate.high, p.rows, p.estimate.p)
        for p in found.pairs
    ]
    header = ["column", "with", "measure", "value", LOW, HIGH, "rows", "corrected p"]
    return work.show(Listing("Correlations", pd.DataFrame(rows, columns=header), file="csv", in_chat=False))


def _warned(work: Work, pairs: list[Pair], variables: dict[str, pd.Series], ranked: bool, units: Units) -> Work:
    among = groupings(work.table)
    found = [
        (p, turn) for p in pairs if (turn := reversal_of(variables[p.first], variables[p.second], among, ranked, units))
    ]
    if found:
        work = with_reversal(work, *found[0])
    if others := listing((f"{p.first} with {p.second} (by {turn.column})" for p, turn in found[1:]), most=MOST_TOLD):
        work = work.remark(f"The sign also reverses within groups for {others}.")
    return work


def _bars(work: Work, found: Survey, focus: str) -> Chart:
    drawn = found.pairs[:MOST_DRAWN]
    data = pd.DataFrame(
        [(p.second, p.estimate.value, p.estimate.low, p.estimate.high, p.measure) for p in drawn],
        columns=["column", "value", LOW, HIGH, "measure"],
    )
    data["text"] = data["value"].map(decimals)
    mixed = data["measure"].nunique() > 1
    if mixed:
        data["measure"] = ["from -1 to 1" if p.signed else "category: 0 to 1" for p in drawn]
    title = f"{drawn[0].second} goes most closely with {focus}" if found.clear else f"Nothing clearly goes with {focus}"
    return Chart(
        "bar",
        title + work.scope,
        data,
        "column",
        "value",
        colour="measure" if mixed else None,
        text="text",
        low=LOW,
        high=HIGH,
        subtitle=f"The top {len(drawn)} of {counted(found.tried, 'column')}, with 95% intervals",
        x_axis=Axis(""),
        y_axis=Axis(f"link with {focus}"),
    )
