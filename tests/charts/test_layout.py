"""Draws awkward charts, and measures every piece of text as the renderer placed it."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from engine.charts.render import figure_of
from engine.charts.theme import themed
from engine.core.chart import Axis, Chart
from tests.charts.cases import CASES


def faults(chart):
    """Each text that leaves the page, overlaps another, or intrudes on a plot that it does not belong to."""
    with themed():
        figure = figure_of(chart)
        renderer = FigureCanvasAgg(figure).get_renderer()
        figure.draw_without_rendering()
        outer, inner = list(figure.texts), []
        for axes in figure.axes:
            inner += axes.texts
            outer += [*axes.get_xticklabels(), *axes.get_yticklabels()] if axes.axison else []
        boxes = {each: Text.get_window_extent(each, renderer).padded(-1) for each in outer + inner if each.get_text()}
    page = figure.bbox
    found = [
        f"clipped: {t.get_text()}" for t, box in boxes.items() if not all(page.contains(*c) for c in box.corners())
    ]
    found += [f"{a.get_text()} | {b.get_text()}" for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]
    plots = [axes.bbox for axes in figure.axes]
    found += [f"on a plot: {t.get_text()}" for t in outer if t in boxes and boxes[t].count_overlaps(plots)]
    return found + [f"narrow plot: {plot.width:.0f}" for plot in plots if plot.width < 90]


@pytest.mark.parametrize("name", CASES)
def test_no_text_overlaps_or_leaves_the_page(name):
    assert faults(CASES[name]) == []


def test_the_measuring_finds_an_overlap(monkeypatch):
    monkeypatch.setattr("engine.charts.text.width", lambda *_, **__: 1)
    found = faults(CASES["bar long"])
    assert any(" | " in fault for fault in found)
    assert any(fault.startswith("clipped") for fault in found)


def random_chart(seed):
    random = np.random.default_rng(seed)

    def words():
        letters = list("WMilnoae_ $") + [" "] * random.integers(0, 3)
        return "".join(random.choice(letters, random.choice([2, 8, 20, 90]))).strip() or "a"

    def groups(count):
        match random.integers(6):
            case 0:
                return list(range(1990, 1990 + count))
            case 1:
                return pd.date_range("2023-11-28", periods=count, freq=random.choice(["h", "D", "W", "MS", "YS"]))
            case _:
                return [f"{words()} {number}" for number in range(count)]

    kind = ["bar", "line", "scatter", "histogram", "box", "pie", "heatmap", "bar"][seed % 8]
    x, y, colour, facet = (f"{words()}{number}" for number in range(4))
    levels = {x: groups(random.choice([1, 2, 5, 13, 60]))}
    if kind == "heatmap" or (kind != "pie" and random.random() < 0.5):
        levels[colour] = groups(random.choice([1, 3, 22]))
    if kind != "pie" and random.random() < 0.4:
        levels[facet] = groups(random.choice([2, 4, 7]))
    data = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    data[y] = random.normal(random.choice([0, 3, 1000]), 1, len(data)) * 10.0 ** random.integers(-4, 10)
    axis = Axis(unit=random.choice(["", "$", "%", "kg"]), log=bool(random.random() < 0.15))
    colour, facet = (name if name in levels else None for name in (colour, facet))
    chart = Chart(kind, words() * 2, data, x, y, colour=colour, facet=facet, subtitle=words(), y_axis=axis)
    if kind == "heatmap":
        return replace(chart, y=colour, value=y, colour=None, y_axis=Axis(), value_axis=axis)
    if kind == "histogram":
        return replace(chart, x=y, y=None, x_axis=axis, y_axis=Axis())
    return replace(chart, stacked=bool(random.random() < 0.4), greyscale=bool(random.random() < 0.2))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(24))
def test_random_charts_are_laid_out_cleanly(seed):
    assert faults(random_chart(seed)) == []


def test_large_bars_have_short_labels():
    chart = Chart(
        "bar", "Sales", pd.DataFrame({"city": ["Ayr", "Bath"], "sold": [22_142_531_549, 1.5e6]}), "city", "sold"
    )
    with themed():
        assert [each.get_text() for each in figure_of(chart).axes[0].texts] == ["22.1bn", "1.5M"]


def test_a_lone_year_has_an_axis_of_its_neighbours():
    with themed():
        figure = figure_of(Chart("line", "Sales", pd.DataFrame({"year": [2015], "sold": [3]}), "year", "sold"))
    assert figure.axes[0].get_xlim() == pytest.approx((2014, 2016), abs=0.2)
