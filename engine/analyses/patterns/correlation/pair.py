"""The answer for one pair of columns."""

import numpy as np
import pandas as pd

from engine.analyses.patterns.correlation.telling import (
    CAUTION,
    decimals,
    figures,
    finding,
    on_drift,
    reversal_of,
    with_reversal,
)
from engine.analyses.statistics.charts import shares_chart
from engine.analyses.statistics.correlation import association
from engine.analyses.statistics.pairs import Pair
from engine.analyses.statistics.reversal import groupings
from engine.analyses.statistics.telling import rate_name
from engine.analyses.statistics.units import Units
from engine.analyses.statistics.variables import complete, group_name, groups_of
from engine.core.chart import Axis, Chart
from engine.core.schema import Kind, Schema
from engine.core.table import Table
from engine.core.wording import number, on_chance, p_value, percent
from engine.daw.syntax import Name
from engine.daw.work import ChartPlan, Work

WEAK = 0.3
NOTABLE_GAP = 0.2
ROWS_A_BAND = 10
PLOTTED = (Kind.NUMBER, Kind.DATE)


def plan_for_pair(schema: Schema, names: tuple[str, ...]) -> ChartPlan:
    kinds = [schema[name].kind for name in names]
    kind = "scatter" if all(each in PLOTTED for each in kinds) else "box" if Kind.NUMBER in kinds else "bar"
    return ChartPlan(kind=kind, columns=names)


def tell_pair(work: Work, pair: Pair, variables: dict[str, pd.Series], ranked: bool, units: Units) -> Work:
    (x, y), lost = complete(variables[pair.first], variables[pair.second])
    estimate, size = pair.estimate, units.size(x.index)
    reversal = reversal_of(x, y, groupings(work.table), ranked, units) if pair.signed else None
    curve = _curve(x, y, units.clusters(x.index)) if pair.signed and not reversal and abs(estimate.value) < WEAK else 0
    said = (
        f"{x.name} and {y.name} are related, but not in a straight line"
        if curve
        else finding(pair, work.table, opening=True)
    )
    work = work.lead(f"{said}{work.scope}: {figures(pair, size)}.").remark(lost)
    work = work.tell(value=estimate.value, metrics=estimate.metrics("r" if pair.signed else "strength"))
    work = work.used(f"{x.name} and {y.name} were related by {pair.measure}, with a 95% interval ({size}).")
    if reversal:
        work = with_reversal(work, pair, reversal)
    if not pair.signed:
        work = work.remark("A category has no direction, so this is a strength from 0 (unrelated) to 1.")
    elif not ranked:
        work = work.note(_rank_warning(x, y))
    if curve:
        verdict = (
            "A correlation misses a relation that changes direction. Allowing for the curve, the strength is "
            f"{decimals(curve)} out of 1: go by the chart."
        )
    elif pair.beyond_drift:
        verdict = f"{on_drift(pair)} {on_chance(p_value(estimate.p), clear=estimate.clear)}."
        verdict += f" {CAUTION}" * estimate.clear
    elif not estimate.clear:
        verdict = f"{on_chance(p_value(estimate.p), clear=False)}, but a link within that interval may exist."
    else:
        verdict = f"{on_chance(p_value(estimate.p), clear=True)}. {CAUTION}"
    subtitle = f"{pair.measure} = {decimals(estimate.value)}, {size}"
    title = said + work.scope + (f", but that reverses {reversal.where}" if reversal else "")
    return work.note(verdict, _ends(x, y, units.table)).show(_chart(work, x, y, title, subtitle, trend=not curve))


def _curve(x: pd.Series, y: pd.Series, clusters: np.ndarray | None) -> float:
    """The strength of a relation of any shape, in either direction; 0 unless it far exceeds the correlation."""
    bands = min(10, len(x) // ROWS_A_BAND)
    if bands < 3 or min(x.nunique(), y.nunique()) < 3:
        return 0
    cuts = [(b, pd.qcut(a, bands, labels=False, duplicates="drop")) for a, b in ((x, y), (y, x))]
    ratios = [association(values, cut, 0, clusters)[0] for values, cut in cuts if cut.nunique() > 2]
    straight = max(abs(x.corr(y)), abs(x.rank().corr(y.rank())))
    return max((each.value for each in ratios if each.p < 0.001 and each.value > straight + NOTABLE_GAP), default=0)


def _rank_warning(x: pd.Series, y: pd.Series) -> str:
    by_rank = x.rank().corr(y.rank())
    if abs(by_rank - x.corr(y)) < NOTABLE_GAP:
        return ""
    return (
        f"Careful: going by rank order alone, the correlation is {decimals(by_rank)}. A few extreme values, or a "
        "curve, are pulling r away from what most rows show."
    )


def _ends(x: pd.Series, y: pd.Series, table: Table) -> str:
    """The link in the columns' own terms, where one of them makes groups."""
    order = [Kind.NUMBER, Kind.YES_NO, Kind.CATEGORY, Kind.DATE]
    values, key = sorted([x, y], key=lambda each: order.index(table.kinds[str(each.name)]))
    name, by = str(values.name), str(key.name)
    if table.kinds[name] not in order[:2] or table.kinds[by] not in order[1:3]:
        return ""
    means = values.groupby(groups_of(Name(by), table), observed=True).mean()
    if table.kinds[name] is Kind.YES_NO:
        what, written = f"The {rate_name(name, table)}", means.map(percent)
    else:
        what, written = f"Average {name}", means.map(lambda mean: number(mean, table.units.get(name, "")))
    low, high = (f"{written[group]} for {group_name(by, group)}" for group in (means.idxmin(), means.idxmax()))
    return f"{what} runs from {low} to {high}."


def _chart(work: Work, x: pd.Series, y: pd.Series, title: str, subtitle: str, trend: bool) -> Chart:
    table, names = work.table, (str(x.name), str(y.name))
    data = table.frame.loc[x.index, list(names)]
    axes = {name: Axis(unit=table.units.get(name, "")) for name in names}
    kind = plan_for_pair(table.schema, names).kind
    if kind == "scatter":
        across, up = sorted(names, key=lambda name: table.kinds[name] is not Kind.DATE)
        return Chart(
            "scatter", title, data, across, up, subtitle=subtitle, trend=trend, x_axis=axes[across], y_axis=axes[up]
        )
    if kind == "box":
        across, up = sorted(names, key=lambda name: table.kinds[name] is Kind.NUMBER)
        return Chart("box", title, data, across, up, subtitle=subtitle, y_axis=axes[up])
    sides = [
        data[name].dt.year.astype(str) if table.kinds[name] is Kind.DATE else groups_of(Name(name), table)[x.index]
        for name in names
    ]
    parts, bars = sorted(sides, key=pd.Series.nunique)
    return shares_chart(bars, parts, title, subtitle)
