"""Trends, breaks, seasons and unusual periods, of the whole table and of its segments."""

import calendar
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from engine.analyses.business.dimensions import Dimension, Segment, Split, splits
from engine.analyses.business.spans import Span, day_name
from engine.analyses.business.standout.finding import FALSE_ALARMS, Finding, Subject, Topic, strength
from engine.analyses.business.standout.shapes import Shape, best_shapes
from engine.analyses.business.timeline import Timeline
from engine.analyses.business.voice import Figure
from engine.analyses.business.why.ledger import divided
from engine.analyses.business.why.search import PAIR_HANDICAP
from engine.analyses.series.change_points import change_points
from engine.core.calendar import MONTHS, Every
from engine.core.chart import Axis, Chart
from engine.core.wording import percent
from engine.daw.syntax import Name, Step, step
from engine.query.wording.phrases import capital

FEWEST_PERIODS, MOST_PERIODS = 8, 400
FEWEST_A_PERIOD = 5
"""Of rows, or of the rarer answer of a rate: with fewer, a series is too lumpy to judge."""
MATERIAL, MATERIAL_IN_A_SEGMENT = 0.1, 0.2
MOST_SEGMENTS, SHORTLIST, MOST_LEVELS = 2, 5, 250
FEWEST_DAYS = 60
TOPICS: dict[str, Topic] = {"trend": "trend", "step": "break", "excursion": "unusual period"}


@dataclass(frozen=True, eq=False)
class Grid:
    """The table's whole periods."""

    column: str
    every: Every
    spans: list[Span]
    places: np.ndarray
    """Each row's period, or the number of periods for a row in none."""
    exposure: np.ndarray
    """Each period's recorded days, against the usual number."""
    days: np.ndarray
    """Each row's."""

    def totals(self, values: np.ndarray, codes: np.ndarray | int = 0, size: int = 1) -> np.ndarray:
        """A row for each code, and a column for each period."""
        width = len(self.spans) + 1
        return np.bincount(codes * width + self.places, values, size * width).reshape(size, width)[:, :-1]


def grid_of(timeline: Timeline) -> Grid | None:
    days, own = timeline.covered.days, timeline.calendar.every
    every: Every = (
        own if own in MONTHS else "month" if days >= 360 else "week" if days >= 84 or own == "week" else "day"
    )
    spans = timeline.periods(every)[-MOST_PERIODS:]
    if len(spans) < FEWEST_PERIODS:
        return None
    edges = pd.DatetimeIndex([*(span.start for span in spans), spans[-1].stop])
    places = edges.searchsorted(timeline.dates.fillna(edges[-1]), side="right") - 1
    exposure = np.ones(len(spans))
    if own == "week":
        exposure = np.diff(np.searchsorted(np.unique(timeline.dates.dropna().dt.normalize()), edges)).astype(float)
    elif own not in MONTHS:
        every_day = pd.date_range(edges[0], edges[-1], inclusive="left")
        lost = timeline.calendar.unrecorded.union(timeline.calendar.closed)
        recorded = every_day[~every_day.isin(lost) & ~every_day.day_of_week.isin(timeline.calendar.closed_weekdays)]
        exposure = np.diff(recorded.searchsorted(edges)).astype(float)
    exposure = np.where(exposure >= exposure.max() / 2, exposure / max(np.median(exposure), 1), 0)
    return Grid(
        timeline.column,
        every,
        spans,
        np.where(places < 0, len(spans), places),
        exposure,
        timeline.dates.dt.normalize().to_numpy(),
    )


@dataclass(frozen=True, eq=False)
class Tracked:
    """A figure to follow over time."""

    figure: Figure
    step: Step | None
    columns: tuple[str, ...]
    importance: float
    amounts: np.ndarray
    """What is told of: their total, or else their average over the `present` rows."""
    present: np.ndarray
    is_total: bool
    scales: tuple[np.ndarray, ...]
    """What is tested: a shape must be clear in the average of each. With none, the number of rows is tested."""
    is_rate: bool = False
    of_gaps: bool = False

    @property
    def of_readings(self) -> bool:
        return len(self.scales) > 1

    def told(self, grid: Grid, rows: np.ndarray) -> np.ndarray:
        """Its figure in each period, for these rows."""
        totals = grid.totals(self.amounts * rows)[0]
        values = totals if self.is_total else divided(totals, grid.totals(self.present & rows)[0], np.nan)
        return np.where(grid.exposure > 0, values, np.nan)


def tracked(subject: Subject, *, scheduled: bool, is_total: bool = False) -> Tracked:
    """Readings are tested as they are and in logarithms, since noise that is skewed in one is not so in the other."""
    values = np.nan_to_num(subject.values)
    scales: tuple[np.ndarray, ...] = (np.nan_to_num(subject.scores),)
    if scheduled and subject.kind == "number":
        typical = np.median(np.abs(values[subject.known])) or np.abs(values).mean()
        scales = (np.arcsinh(values * (20 if values.min() >= 0 else 1) / typical), values)
    figure = Figure(subject.column, subject.figure.unit) if is_total else subject.figure
    asked = step("sum", Name(subject.column)) if is_total else None if subject.kind == "gaps" else subject.step
    flags = {"is_rate": subject.kind != "number", "of_gaps": subject.kind == "gaps"}
    return Tracked(
        figure, asked, (subject.column,), subject.importance, values, subject.known, is_total, scales, **flags
    )


class _Series(NamedTuple):
    """A row for each segment, and a column for each period."""

    values: np.ndarray
    weights: np.ndarray
    floor: np.ndarray
    """The least variance that a value of weight 1 can be believed to have."""
    enough: np.ndarray
    """Whether the segment has rows enough to judge."""


def _series(grid: Grid, what: Tracked, scale: np.ndarray | None, rows: np.ndarray, split: Split | None) -> _Series:
    """The whole, or each segment against the rest, on a scale that suits least squares."""
    codes, size = (split.codes, len(split)) if split else (0, 1)
    counts = grid.totals(what.present & rows, codes, size) * (grid.exposure > 0)
    others = counts.sum(axis=0) - counts
    enough = counts.mean(axis=1) >= (0.7 if what.of_readings else FEWEST_A_PERIOD)
    if split:
        enough &= others.sum(axis=1) >= counts.sum(axis=1) / 20
    if scale is None and split is None:
        return _Series(np.sqrt(divided(counts + 3 / 8, grid.exposure)), grid.exposure[None], np.full(1, 1 / 4), enough)
    if scale is None:
        return _Series(_angle(counts, counts + others), counts + others, np.full(size, 1 / 4), enough)
    sums = grid.totals(scale * (what.present & rows), codes, size) * (grid.exposure > 0)
    average = _angle if what.is_rate else divided
    if what.is_rate:
        enough &= np.minimum(sums, counts - sums).mean(axis=1) >= FEWEST_A_PERIOD / 2
    floor = np.full(size, 1 / 4 if what.is_rate else 0 if what.of_readings else scale[what.present].var() / 4)
    if split is None:
        return _Series(average(sums, counts), counts, floor, enough)
    differences = average(sums, counts) - average(sums.sum(axis=0) - sums, others)
    return _Series(differences, divided(counts * others, counts + others), floor, enough)


def _angle(hits: np.ndarray, out_of: np.ndarray) -> np.ndarray:
    """Anscombe's transform of a share, whose variance is a quarter over `out_of` whatever the share."""
    return np.arcsin(np.sqrt(np.clip((hits + 3 / 8) / (out_of + 3 / 4), 0, 1)))


def over_time(grid: Grid, figures: list[Tracked], dimensions: dict[str, Dimension]) -> Iterator[Finding]:
    """The whole is judged without the segments that have a story of their own, so that none is told twice."""
    every_split = list(splits({name: each for name, each in dimensions.items() if len(each) <= MOST_LEVELS}))
    for place, what in enumerate(figures):
        # The first figure matters most, and gets half of the allowance.
        bar = FALSE_ALARMS / 2 / (len(figures) - 1 if place else 1)
        usable = [split for split in every_split if all(each.name not in what.columns for each in split.dimensions)]
        left = np.ones(len(grid.places), bool)
        for _ in range(MOST_SEGMENTS):
            if (told := _best_segment(grid, what, usable, left, bar)) is None:
                break
            yield told.finding
            left = left & ~told.rows
        yield from _of_the_whole(grid, what, left if left.mean() >= 0.5 else np.ones_like(left), bar)


def _of_the_whole(grid: Grid, what: Tracked, rows: np.ndarray, bar: float) -> Iterator[Finding]:
    everyone = np.ones(len(grid.places), bool)
    series = [_series(grid, what, scale, rows, None) for scale in what.scales or (None,)]
    if not series[0].enough[0]:
        return
    told, values, weights, spent = what.told(grid, everyone), [each.values for each in series], series[0].weights, 0
    if (seasons := _seasons(grid)) is not None:
        adjusted = [_without_season(each[0], weights[0], seasons) for each in values]
        if max(p for _, p in adjusted) < (0.05 if grid.every == "day" else bar / 2):
            values, spent = [each[None] for each, _ in adjusted], int(seasons.max())
            yield from _season(grid, what, told, seasons)
    shapes = list(_clear_shapes(values, series, spent, bar))
    if spent and not shapes:  # A season fitted to two years leaves little to judge a trend by.
        shapes = [
            each for each in _clear_shapes([own.values for own in series], series, 0, bar) if each.kind == "trend"
        ]
    yield from filter(None, (_finding(grid, what, shape, told, None, everyone) for shape in shapes))


def _clear_shapes(values: list[np.ndarray], series: list[_Series], spent: int, bar: float) -> Iterator[Shape]:
    """The best shape of one series, and then the best of what that leaves."""
    for _ in range(2):
        fits = [best_shapes(each, own.weights, own.floor, spent) for each, own in zip(values, series, strict=True)]
        if max(each.p[0] for each in fits) >= bar:
            return
        yield fits[0].shapes[0]
        values, spent = [each.residuals for each in fits], spent + 2


def _seasons(grid: Grid) -> np.ndarray | None:
    """Each period's weekday, month or quarter, if there are two rounds of them."""
    length = {"day": 7, "month": 12, "quarter": 4}.get(grid.every)
    return np.arange(len(grid.spans)) % length if length and len(grid.spans) >= 2 * length else None


def _without_season(values: np.ndarray, weights: np.ndarray, seasons: np.ndarray) -> tuple[np.ndarray, float]:
    """The values less their seasonal pattern, and the p value of that pattern beside a trend."""
    line = np.column_stack([np.ones(len(values)), np.arange(len(values))])
    design, roots = np.column_stack([line, seasons[:, None] == np.arange(1, seasons.max() + 1)]), np.sqrt(weights)
    fits = [np.linalg.lstsq(each * roots[:, None], values * roots)[0] for each in (line, design)]
    plain, full = (weights @ (values - each @ fit) ** 2 for each, fit in zip((line, design), fits, strict=True))
    freedom = np.count_nonzero(weights) - design.shape[1]
    if freedom < 2 or plain <= 1e-18 * (weights @ values**2):
        return values, 1
    ratio = (plain - full) / seasons.max() / max(full / freedom, 1e-12 * plain)
    return values - design[:, 2:] @ fits[1][2:], float(scipy.special.fdtrc(seasons.max(), freedom, max(ratio, 0)))


def _season(grid: Grid, what: Tracked, told: np.ndarray, seasons: np.ndarray) -> Iterator[Finding]:
    known = ~np.isnan(told)
    pattern = (told - _without_season(np.nan_to_num(told), known.astype(float), seasons)[0])[: seasons.max() + 1]
    level = np.nanmean(told)
    swing = (pattern - np.nanmean(pattern)) / abs(level) if level else pattern * 0
    if grid.every != "day" and np.nanmax(swing) - np.nanmin(swing) >= 2 * MATERIAL:
        starts = [grid.spans[place].start for place in (np.nanargmax(swing), np.nanargmin(swing))]
        high, low = (
            calendar.month_name[each.month] if grid.every == "month" else f"Q{each.quarter}" for each in starts
        )
        title = f"{capital(what.figure.name)} peaked each {high}"
        text = f"{title}, about {percent(round(np.nanmax(swing), 2))} above its average, with a low in {low}."
        weight = what.importance * (0.4 + 0.4 * strength(np.nanmax(swing), 0.3))
        yield Finding("season", text, weight, what.columns, chart=_chart(grid, what.figure, told, title))


class _Told(NamedTuple):
    finding: Finding
    rows: np.ndarray
    moved: float


def _of_segment(grid: Grid, what: Tracked, shape: Shape, segment: Segment, rows: np.ndarray) -> _Told | None:
    values = what.told(grid, rows)
    usual, own = _levels(shape, values, grid.every)
    finding = _finding(grid, what, shape, values, segment, rows)
    return _Told(finding, rows, abs(own - usual) / max(abs(own), abs(usual))) if finding else None


def _best_segment(grid: Grid, what: Tracked, among: list[Split], rows: np.ndarray, bar: float) -> _Told | None:
    dimensions = {each.name: each for split in among for each in split.dimensions}
    clear = _clear_segments(grid, what, among, rows, bar)[:SHORTLIST]
    told = [
        each for segment, shape in clear if (each := _of_segment(grid, what, shape, segment, segment.rows(dimensions)))
    ]
    # Either of two halves fits as well as the other. The one that moved is the story.
    halves = [each for each in told if each is told[0] or np.array_equal(each.rows, ~told[0].rows)]
    return max(halves, key=lambda each: each.moved, default=None)


def _clear_segments(
    grid: Grid, what: Tracked, among: list[Split], rows: np.ndarray, bar: float
) -> list[tuple[Segment, Shape]]:
    """The segments whose series have a shape beyond chance, the one that explains most first.

    A pair must explain more than either of its halves does.
    """
    found, tried, of_singles = [], {1: 0, 2: 0}, dict[tuple[str, int], float]()
    for split in among:
        series = [_series(grid, what, scale, rows, split) for scale in what.scales or (None,)]
        codes = np.flatnonzero(series[0].enough)
        if not len(codes):
            continue
        tried[len(split.dimensions)] += len(codes)
        fits = [best_shapes(each.values[codes], each.weights[codes], each.floor[codes]) for each in series]
        p, explained = np.max([each.p for each in fits], axis=0), fits[0].explained
        if len(split.dimensions) == 1:
            of_singles |= {
                (split.dimensions[0].name, int(code)): each for code, each in zip(codes, explained, strict=True)
            }
        for at in np.flatnonzero(p < bar):
            segment = split.segment(codes[at])
            fit = explained[at] * (PAIR_HANDICAP if len(split.dimensions) == 2 else 1)
            if all(fit >= of_singles.get(half, 0) for half in segment.levels.items()):
                found.append((fit, p[at], segment, fits[0].shapes[at]))
    found.sort(key=lambda each: -each[0])
    return [(segment, shape) for _, p, segment, shape in found if 2 * p * tried[len(segment.levels)] < bar]


def _levels(shape: Shape, values: np.ndarray, every: Every) -> tuple[float, float]:
    """The usual or earlier level of a series, and the level that stands out."""
    places = np.arange(len(values))
    if shape.kind == "trend":
        ends = _ends(len(values), every)
        usual, own = values[:ends], values[-ends:]
    elif shape.kind == "step":
        usual, own = values[: shape.start], values[shape.start :]
    else:
        near = (places >= shape.start - 6) & (places < shape.stop + 6) & (shape.template(len(values)) == 0)
        usual, own = values[near], values[shape.start : shape.stop]
    return float(pd.Series(usual).mean()), float(pd.Series(own).mean())


def _ends(count: int, every: Every) -> int:
    """How many periods stand for either end of a trend: whole years or weeks where they fit, which have no season."""
    cycle = {"day": 7, "month": 12, "quarter": 4}.get(every, count)
    return cycle if count >= 2 * cycle else max(2, count // 4)


def _finding(
    grid: Grid, what: Tracked, shape: Shape, told: np.ndarray, segment: Segment | None, rows: np.ndarray
) -> Finding | None:
    """None if the move is too small to matter."""
    usual, own = _levels(shape, divided(told, grid.exposure, np.nan) if what.is_total else told, grid.every)
    rest = _levels(shape, what.told(grid, ~rows), grid.every) if segment else (1.0, 1.0)
    scale = max(abs(usual), abs(own))
    expected = usual * rest[1] / rest[0] if segment and rest[0] > 0 else usual
    effect = (own - expected) / max(scale, abs(expected)) if scale else 0
    if not abs(effect) >= (MATERIAL_IN_A_SEGMENT if segment else MATERIAL):
        return None
    moved = (own - usual) / scale * np.sign(effect) >= MATERIAL
    usual, own = _levels(shape, told, grid.every)
    name = capital(what.figure.name) + (f" in {segment.name}" if segment else "")
    title, text = _words(grid, what, shape, name, (usual, own), rows)
    if segment and not moved:  # It stands out only because the rest moved.
        if shape.kind == "excursion" or len(segment.levels) > 1:
            return None
        title = f"{name} {'held up' if effect > 0 else 'did not keep up'}"
        text = f"{title}: over the period it {what.figure.went(usual, own)}, while the rest {what.figure.went(*rest)}."
    elif segment and np.isfinite(rest).all():
        steady = abs(rest[1] - rest[0]) <= MATERIAL * abs(rest[0])
        text += " The rest held steady." if steady else f" The rest {what.figure.went(*rest)}."
    size = 0.75 + 0.25 * strength(rows.mean(), 0.1) if segment else 1
    weight = what.importance * size * (0.65 + 0.35 * strength(effect, 0.2))
    follow_up = None
    if what.step and moved and shape.kind != "trend" and shape.start:
        period = grid.spans[shape.start]
        why = step("whyChanged", period.written, date=Name(grid.column))
        follow_up = f"Why did {what.figure.name} change {period.during}?", (what.step, why)
    within = rows & (grid.places >= shape.start) & (grid.places < shape.stop)
    return Finding(
        "data problem" if what.of_gaps else TOPICS[shape.kind],
        text,
        weight,
        (*what.columns, grid.column, *(segment.levels if segment else ())),
        subject=(segment.name if segment else "" if what.is_total else what.figure.name) + f" {shape.start}",
        chart=_chart(grid, what.figure, told, title),
        rows=within,
        follow_up=follow_up,
    )


def _words(
    grid: Grid, what: Tracked, shape: Shape, name: str, levels: tuple[float, float], rows: np.ndarray
) -> tuple[str, str]:
    """A title and a sentence."""
    usual, own = levels
    figure, spans, up = what.figure, grid.spans, own > usual
    before, after = figure.roughly(usual), figure.roughly(own)
    each = f" a {grid.every}" if what.is_total else ""
    if shape.kind == "trend":
        ends = _ends(len(spans), grid.every)
        first, last = Span(spans[0].start, spans[ends - 1].stop), Span(spans[-ends].start, spans[-1].stop)
        title = f"{name} kept {'rising' if up else 'falling'}"
        change = (
            f" ({'up' if up else 'down'} {percent(round(abs(own / usual - 1), 2))})"
            if usual > 0 and not what.is_rate
            else ""
        )
        return title, f"{title}: from {before}{each} {first.during} to {after} {last.during}{change}."
    if shape.kind == "step":
        title = f"{name} stepped {'up' if up else 'down'} {_when(grid, what, shape.start, rows)}"
        return title, f"{title} and stayed there: {after}{each} since, against {before} before."
    when = Span(spans[shape.start].start, spans[shape.stop - 1].stop)
    title = f"{name} {'jumped' if up else 'dropped'} {when.during}"
    if shape.stop - shape.start == 1 and what.is_total:
        after, each = figure.said(own), ""
    return title, f"{title}: {after}{each}, against a usual {before}."


def _when(grid: Grid, what: Tracked, start: int, rows: np.ndarray) -> str:
    """The period in which a step came; or its day, if the daily figures put it well away from that period's start."""
    period, near = grid.spans[start], (grid.places >= start - 3) & (grid.places < min(start + 3, len(grid.spans)))
    parts = pd.DataFrame({"sum": what.scales[0] if what.scales else 1, "rows": what.present & rows})
    daily = parts.mul(parts["rows"], axis=0).astype(float)[near].groupby(grid.days[near]).sum()
    values = (daily["sum"] / daily["rows"]).dropna() if what.scales else daily["rows"]
    if grid.every != "month" or len(values) < FEWEST_DAYS:
        return period.during
    days = [each.date for each in change_points(values) if each.kind == "level"]
    day = min(days, key=lambda each: abs(each - period.start), default=period.start)
    return f"around {day_name(day)}" if 7 < abs((day - period.start).days) < 31 else period.during


def _chart(grid: Grid, figure: Figure, values: np.ndarray, title: str) -> Chart:
    data = pd.DataFrame({"period": [span.start for span in grid.spans], "figure": values})
    axis = Axis(figure.bare, figure.unit, figure.fraction, low=0 if np.nanmin(values) >= 0 else None)
    return Chart("line", title, data, "period", "figure", subtitle=f"By {grid.every}", x_axis=Axis(""), y_axis=axis)
