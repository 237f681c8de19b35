"""Arranges figures as charts: which key goes where, which measures share a chart, and in what order."""

from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from engine.analyses.plots.parts import MOST_NAMED, has_order, unused
from engine.core.chart import Axis, Chart, ChartKind
from engine.core.spelling import spelt
from engine.core.wording import listing, upper_first
from engine.daw.expressions import outline
from engine.daw.work import Work
from engine.query.result import COUNTS, Figures, Key, Measure
from engine.query.wording import findings
from engine.query.wording.phrases import statement

Sort = Literal["descending", "ascending"]
FIGURE = "figure"
SAME_SCALE = 20
"""How many times larger than another a measure may be, and still share its axis."""
OTHER_SCALES = (*COUNTS, "sum", "distinct")


@dataclass(frozen=True)
class Layout:
    kind: ChartKind
    keys: tuple[Key, ...]
    """On the axis, then as colour, then as facets."""
    facet: Key | None = None
    stacked: bool = False
    sort: Sort | None = None


def sharing_charts(figures: Figures, layout: Layout) -> list[list[Measure]]:
    """The measures that can be drawn, in sets that can be read against one axis."""
    measures = [each for each in figures.told if each.numeric and figures.frame[each.name].notna().any()]
    if any(each.aggregate == "against" for each in measures):
        # The gap is there to see between the two bars.
        measures = [each for each in measures if each.aggregate != "difference"]
    if not layout.keys:
        return [measures] if measures else []
    room = layout.kind in ("bar", "line") and len(layout.keys) + (layout.facet is not None) < 3
    sets: list[list[Measure]] = []
    for measure in measures:
        if alike := next((each for each in sets if room and _comparable(figures, each[0], measure)), None):
            alike.append(measure)
        else:
            sets.append([measure])
    return sets


def _comparable(figures: Figures, one: Measure, other: Measure) -> bool:
    small, large = sorted(figures.frame[each.name].abs().max() for each in (one, other))
    counts = one.aggregate in COUNTS and other.aggregate in COUNTS
    one_subject = one.subject == other.subject and not {one.aggregate, other.aggregate} & set(OTHER_SCALES)
    same_kind = one.aggregate == other.aggregate or other.aggregate == "against" or counts or one_subject
    return same_kind and (one.unit, one.fraction) == (other.unit, other.fraction) and large <= SAME_SCALE * small


def chart_of(work: Work, figures: Figures, measures: list[Measure], layout: Layout, title: str) -> Chart:
    first = measures[0]
    same = all((each.unit, each.fraction) == (first.unit, first.fraction) for each in measures)
    name = first.spoken if len(measures) == 1 else ""
    axis = Axis(name, first.unit, first.fraction) if same else Axis("")
    if not layout.keys:
        return _overall(figures, measures, layout.kind, axis, title)

    data = _keys_for_drawing(work, figures, measures, layout)
    x, *rest = (name for name in data.columns if layout.facet is None or name != layout.facet.name)
    data = data.join(figures.frame[[each.name for each in measures]].astype(float))
    y = first.name
    if len(measures) > 1:
        y, which = unused("value", data.columns), unused(" ", data.columns)
        data = data.melt(data.columns[: -len(measures)], var_name=which, value_name=y)
        rest.insert(0, which)
    colour, facet, *_ = *rest, None, None
    by = listing(key.name for key in figures.keys)
    subtitle = f"{listing(each.spoken for each in measures)} by {by}, from {figures.so_many(_rows(figures, first))}"
    if figures.cut_short and first.grows_with_time and not figures.ranked:
        subtitle += f"; incomplete: {listing((each.group for each in figures.cut_short), most=3)}"
    chart = Chart(layout.kind, title, data, x, y, subtitle=upper_first(subtitle), y_axis=axis)
    chart = replace(chart, facet=layout.facet.name if layout.facet else facet)
    if layout.kind == "heatmap":
        data = _with_zeros(data, y) if first.aggregate in COUNTS and not figures.ranked else data
        return replace(chart, data=data, x=colour, y=x, value=y, y_axis=Axis(), value_axis=axis)
    return replace(chart, colour=colour, stacked=layout.stacked and all(each.additive for each in measures))


def _rows(figures: Figures, measure: Measure) -> int:
    return int(figures.counted[measure.name].sum())


def _overall(figures: Figures, measures: list[Measure], kind: ChartKind, axis: Axis, title: str) -> Chart:
    """Figures of all the rows: a bar for each, or a share beside the rest of its whole."""
    values = {each.name: figures.value(0, each) for each in measures}
    data = pd.DataFrame({FIGURE: list(values), "value": list(values.values())})
    chart = Chart("bar", title, data, FIGURE, "value", x_axis=Axis(""), y_axis=replace(axis, label=""))
    if kind == "pie" and (condition := measures[0].condition) is not None:
        share = data["value"][0]
        parts = {FIGURE: [statement(condition), "the rest"], "value": [share, 1 - share]}
        return replace(chart, kind="pie", data=pd.DataFrame(parts))
    if axis.label == "" and len({(each.unit, each.fraction) for each in measures}) > 1:
        return replace(chart, data=data.assign(said=[each.said(values[each.name]) for each in measures]), text="said")
    return chart


def _keys_for_drawing(work: Work, figures: Figures, measures: list[Measure], layout: Layout) -> pd.DataFrame:
    """The keys in their order on the chart. Ranked groups and the slices of a pie have all their keys as one."""
    keys = [*layout.keys, *filter(None, [layout.facet])]
    ordered = {key.name: has_order(key, outline(work.table, key.node)) for key in keys}
    data = figures.frame[list(ordered)]
    if len(layout.keys) > 1 and (layout.kind == "pie" or (figures.ranked and layout.kind == "bar")):
        names = [key.name for key in layout.keys]
        joined = [" / ".join(group) for group in zip(*(spelt(data[name]) for name in names), strict=True)]
        data = pd.concat([pd.Series(joined, data.index, name=" / ".join(names)), data.drop(columns=names)], axis=1)
    x, *others = data.columns
    for name in others:
        groups = data[name].astype("category")
        data = data.assign(**{name: groups.cat.as_ordered() if ordered[name] else groups})

    by_size = layout.kind in ("bar", "pie") and not figures.in_given_order and not ordered.get(x)
    if layout.sort or by_size:
        sizes = figures.frame[measures[0].name].groupby(data[x], observed=True)
        sizes = sizes.sum(min_count=1) if measures[0].additive else sizes.mean()
        order = sizes.sort_values(ascending=layout.sort == "ascending", kind="stable").index.to_series()
    elif figures.in_given_order and layout.kind != "line":
        order = data[x].drop_duplicates()
    else:
        return data
    return data.assign(**{x: pd.Categorical(spelt(data[x]), spelt(order).unique())})


def _with_zeros(data: pd.DataFrame, value: str) -> pd.DataFrame:
    """A combination that no row has is a count of 0, not a gap."""
    keys = [name for name in data.columns if name != value]
    levels = [data[name].drop_duplicates().sort_values() for name in keys]
    if pd.Series(map(len, levels)).astype(float).prod() > 100 * len(data) + 10_000:
        return data
    return data.set_index(keys).reindex(pd.MultiIndex.from_product(levels), fill_value=0).reset_index()


def stack_totals(figures: Figures, layout: Layout) -> Figures:
    """What the eye compares in a chart of stacks: their heights, which leave out the key that colours them."""
    if not (layout.stacked and figures.measures[0].additive and len(layout.keys) > 1) or figures.ranked:
        return figures
    keys = tuple(key for key in figures.keys if key != layout.keys[1])
    groups, first = [figures.frame[key.name] for key in keys], figures.measures[0].name
    totals, counts = (each[[first]].groupby(groups, observed=True).sum() for each in (figures.frame, figures.counted))
    counts = counts.reset_index(drop=True)
    return replace(figures, keys=keys, frame=totals.reset_index(), rows=counts[first], counted=counts)


def title_for(figures: Figures, measure: Measure, scope: str) -> str:
    """The highest and the lowest group, without the denominators that the headline gives."""
    if not figures.keys:
        return f"The {measure.spoken}{scope} is {measure.said(figures.value(0, measure))}"
    values = figures.frame[measure.name].dropna()
    highest, (lowest, apart) = findings.tied_with(values, values.idxmax()), findings.lowest_of(figures, measure)
    if len(highest) == len(values):
        return findings.across_groups(figures, measure, scope)[0].removesuffix(".")
    finding = _leading(figures, highest, measure, True, scope)
    # With several keys the lowest would be a combination that has few rows, or none.
    if (len(figures.keys) == 1 or figures.ranked) and 0 < len(lowest) <= MOST_NAMED:
        least = measure.said(figures.value(lowest[0], measure))
        finding += f", and {findings.named(figures, lowest)} the {findings.extreme(measure, False)} ({least})"
    return (f"Of these, {finding}" if figures.chosen else finding) + apart


def ranking_title(figures: Figures, scope: str) -> str:
    """Names only the end that was asked for, since the last group kept is not the other end of all."""
    measure = figures.measures[0]
    values = figures.frame[measure.name]
    leaders, highest = findings.tied_with(values, values.index[0]), bool(values.iloc[0] > values.iloc[-1])
    if len(leaders) == len(values):
        return ""
    finding = _leading(figures, leaders, measure, highest, scope)
    return f"The {'top' if highest else 'bottom'} {len(values):,}: {finding}"


def _leading(figures: Figures, places: pd.Index, measure: Measure, highest: bool, scope: str) -> str:
    said = findings.named(figures, places, most=1)
    have, figure = "has" if len(places) == 1 else "have", findings.figure(figures, places[0], measure)
    return findings.opened(figures, f"{said} {have} {findings.superlative(measure, highest)}{scope} ({figure})")
