"""Points. Past a number that the eye can take in, a sample is drawn; a line of best fit still uses them all."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from engine.charts import text
from engine.charts.groups import Groups, groups_of
from engine.charts.page import Page
from engine.charts.panels import Panel, facet_panels
from engine.charts.scales import GroupScale, Scale
from engine.charts.series import coloured, draw_guides, facets_of, guided, interval, note_hidden, placed
from engine.charts.theme import INK, MARKERS, MUTED, REST, SMALL, Look
from engine.core.chart import Chart
from engine.core.wording import label

MOST_POINTS = 5000
FEWEST_OF_A_COLOUR = 100
EXTREMES = 5
MOST_NAMED = 40


def draw(page: Page, chart: Chart) -> None:
    series, looks = coloured(page, chart, "dot")
    shapes = groups_of(chart.data, chart.shape).leading(len(MARKERS))
    if chart.shape:
        keys = zip(shapes.names, MARKERS, strict=False)
        page.legend(chart.shape, ((name, Look(MUTED, marker), "dot") for name, marker in keys))
    facets = facets_of(chart)
    whiskers = interval(chart)
    x, x_scale = placed(page, chart, chart.x, chart.x_axis)
    y, y_scale = placed(page, chart, chart.y, chart.y_axis, guided(chart), *whiskers, downward=True)
    known = ~np.isnan(x) & ~np.isnan(y) & (facets.codes >= 0)
    in_view = known & (np.abs(x_scale.along(x) - 0.5) <= 0.5) & (np.abs(y_scale.along(y) - 0.5) <= 0.5)
    drawn = sample(page, np.flatnonzero(in_view), series, MOST_POINTS, [x, y])

    if not whiskers and len(drawn) > MOST_NAMED:
        x, y = _scattered(x, x_scale), _scattered(y, y_scale)

    for facet, panel in enumerate(facet_panels(page, facets, x_scale, y_scale)):
        here = drawn[facets.codes[drawn] == facet]
        draw_guides(panel.axes, chart)
        for lane in largest_first(series.codes[here]):
            look, rows = looks[lane] if lane >= 0 else REST, here[series.codes[here] == lane]
            for shape in np.unique(shapes.codes[rows]):
                marked = replace(look, marker=MARKERS[shape] if shape >= 0 else ".") if chart.shape else look
                some = rows[shapes.codes[rows] == shape]
                draw_dots(panel.axes, x[some], y[some], marked, len(drawn) * len(facets) ** 0.5)
            if whiskers:
                panel.axes.vlines(x[rows], *(end[rows] for end in whiskers), color=look.colour, linewidth=1.3)
            if chart.trend and lane >= 0:
                every = known & (facets.codes == facet) & (series.codes == lane)
                _draw_trend(panel.axes, x[every], y[every], look if chart.colour else Look(INK))
        if chart.text:
            words = chart.data[chart.text].iloc[here]
            _name_points(panel, words, x[here], y[here], x_scale, y_scale)
    page.note(shapes.note, "The others are pale grey." if series.note else "")
    page.note("The line is the best straight fit." if chart.trend else "")
    note_hidden(page, "point", (chart.data[chart.x], x_scale), (chart.data[chart.y], y_scale))


def _scattered(places: np.ndarray, scale: Scale) -> np.ndarray:
    """Spreads the dots of a group across its slot, where they would otherwise form one solid line."""
    return (
        places + np.random.default_rng(len(places)).uniform(-0.25, 0.25, len(places))
        if isinstance(scale, GroupScale)
        else places
    )


def sample(page: Page, rows: np.ndarray, series: Groups, most: int, values: list[np.ndarray]) -> np.ndarray:
    """About so many of the rows, the same each time. The extremes stay, and enough of a rare colour to be seen."""
    if len(rows) <= most:
        return rows
    random, codes, kept = np.random.default_rng(0), series.codes[rows], []
    for lane in range(-1, len(series)):
        own = rows[codes == lane]
        count = min(len(own), max(FEWEST_OF_A_COLOUR, round(most * len(own) / len(rows))))
        kept.append(random.choice(own, count, replace=False))
    for signed in (sign * each[rows] for each in values for sign in (1, -1)):
        kept.append(rows[np.argpartition(signed, EXTREMES)[:EXTREMES]])
    drawn = np.unique(np.concatenate(kept))
    page.note(f"Showing {len(drawn):,} of {len(rows):,} points: a random sample, and the most extreme.")
    return drawn


def largest_first(codes: np.ndarray) -> list[int]:
    """The order to draw series in, so that a large one does not bury a small one."""
    return sorted(np.unique(codes).tolist(), key=lambda lane: (lane >= 0, -np.count_nonzero(codes == lane)))


def draw_dots(axes: Axes, x: np.ndarray, y: np.ndarray, look: Look, crowd: float) -> None:
    """Smaller and paler the more there are in the `crowd`."""
    size, alpha = (np.interp(np.log10(crowd + 1), (1.3, 4), ends) for ends in ((8, 2.6), (0.95, 0.45)))
    axes.plot(x, y, markersize=size * (1 if look.marker in "osD" else 1.25), alpha=alpha, **look.dots)


def _draw_trend(axes: Axes, x: np.ndarray, y: np.ndarray, look: Look) -> None:
    if len(x) < 3 or x.min() == x.max():
        return
    centred = x - x.mean()
    slope = centred @ (y - y.mean()) / (centred @ centred)
    along = (np.geomspace if axes.get_xscale() == "log" else np.linspace)(x.min(), x.max(), 60)
    axes.plot(along, y.mean() + slope * (along - x.mean()), zorder=4, **look.stroke)


def _name_points(panel: Panel, words: pd.Series, x: np.ndarray, y: np.ndarray, across: Scale, up: Scale) -> None:
    """Writes each point's words beside it, where there is still room."""
    taken: list[Bbox] = []
    spots = np.column_stack([across.along(x) * panel.width, up.along(y) * panel.height])
    for row in np.flatnonzero(words.notna() & (words != ""))[:MOST_NAMED]:
        name = text.wrap(label(words.iloc[row]), panel.width / 3, SMALL, lines=1)
        wide, tall = text.width(name, SMALL), text.height(name, SMALL)
        for offset in ((6, -tall / 2), (-6 - wide, -tall / 2), (-wide / 2, 5), (-wide / 2, -5 - tall)):
            box = Bbox([spots[row] + offset, spots[row] + offset + (wide, tall)])
            inside = min(box.min) >= 0 and box.x1 <= panel.width and box.y1 <= panel.height
            if inside and not box.count_overlaps(taken) and not box.padded(2).count_contains(spots):
                taken.append(box)
                panel.axes.annotate(name, (x[row], y[row]), offset, textcoords="offset points", size=SMALL, va="bottom")
                break
