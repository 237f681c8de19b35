import io
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.cbook import boxplot_stats
from matplotlib.collections import PolyCollection

from engine.charts.kinds.box import summarised
from engine.charts.render import figure_of, render
from engine.charts.theme import themed
from engine.core.chart import Axis, Chart
from tests.charts.cases import CASES, bars, crossed, names


def rendered(chart, **changes):
    file = io.BytesIO()
    render(replace(chart, **changes), file)
    return file.getvalue()


def texts(chart):
    root = ElementTree.fromstring(rendered(chart, format="svg"))
    return ["".join(each.itertext()) for each in root.iter("{http://www.w3.org/2000/svg}text")]


def first_plot(chart):
    with themed():
        return figure_of(chart).axes[0]


def bar_corners(axes):
    return np.array([p.vertices[:4] for c in axes.collections if isinstance(c, PolyCollection) for p in c.get_paths()])


@pytest.mark.parametrize(("format", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_a_file_is_the_same_bytes_whenever_it_is_made(format, start, tmp_path, monkeypatch):
    path = tmp_path / f"chart.{format}"
    render(replace(CASES["bar grey"], format=format), path)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    assert path.read_bytes().startswith(start)
    assert path.read_bytes() == rendered(CASES["bar grey"], format=format)


def test_global_settings_neither_change_a_chart_nor_are_changed():
    plain = rendered(CASES["bar"])
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "black", "savefig.dpi": 20}):
        before = dict(matplotlib.rcParams)
        assert rendered(CASES["bar"]) == plain
        assert dict(matplotlib.rcParams) == before


def test_matplotlib_loads_only_to_draw_and_pyplot_never():
    script = (
        "import sys, engine.analyses.plots.style, engine.charts.render as r; assert 'matplotlib' not in sys.modules;"
        "r.warm(); assert 'matplotlib.figure' in sys.modules and 'matplotlib.pyplot' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.filterwarnings("error")
def test_text_stays_text(caplog):
    odd = ["$5 or $\\x", "_hidden", "東京", "<b>&", "नमस्ते"]
    chart = bars(crossed(shop=["a\x00b"], plan=odd), colour="plan")
    assert {*odd, "a b"} <= set(texts(chart))
    assert rendered(chart, format="pdf") and rendered(chart)
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_bars_start_at_zero_and_are_as_long_as_their_values():
    axes = first_plot(bars(crossed(shop=names(3)).assign(amount=[1001, 1002, 1003])))
    assert axes.get_ylim()[0] == 0
    assert [sorted(set(bar[:, 1])) for bar in bar_corners(axes)] == [[0, 1001], [0, 1002], [0, 1003]]


@pytest.mark.parametrize("axis", [Axis(low=500), Axis(log=True)])
def test_an_axis_without_zero_gets_dots_instead_of_bars(axis):
    chart = bars(crossed(shop=names(3)), y_axis=axis)
    assert len(bar_corners(first_plot(chart))) == 0
    assert "Drawn as dots, because bars must start at zero." in texts(chart)


def test_stacks_keep_their_height_with_many_series_and_grow_down_for_negatives():
    data = crossed(shop=["a"], plan=names(20)).assign(amount=[*range(1, 19), -100, -200])
    heights = bar_corners(first_plot(bars(data.iloc[:18], colour="plan", stacked=True)))[..., 1]
    assert heights.max() == sum(range(1, 19))
    heights = bar_corners(first_plot(bars(data.iloc[16:], colour="plan", stacked=True)))[..., 1]
    assert (heights.min(), heights.max()) == (-300, 35)


def test_too_many_groups_leave_the_largest_and_a_note():
    data = crossed(shop=names(300))
    shown = texts(bars(data))
    assert {name for name in shown if name.startswith("Shop")} == set(data.nlargest(25, "amount").shop)
    assert "shop: showing the largest 25 of 300." in shown


def test_groups_that_are_ranked_from_the_bottom_keep_their_first():
    data = crossed(shop=names(40)).sort_values("amount")
    assert [name for name in texts(bars(data)) if name.startswith("Shop")] == list(data.shop[:25])


def test_long_names_that_differ_only_at_the_end_stay_distinct():
    labels = [each.get_text() for each in first_plot(CASES["bar long"]).get_yticklabels()]
    assert len(set(labels)) == 9


@pytest.mark.parametrize(
    ("values", "axis", "expected"),
    [
        ([2019, 2024], Axis(), ["2019", "2020", "2021", "2022", "2023", "2024"]),
        ([0, 3e6], Axis(unit="$"), ["$0", "$0.5M", "$1M", "$1.5M", "$2M", "$2.5M", "$3M"]),
        ([-0.1, 0.3], Axis(fractions=True), ["-10%", "0%", "10%", "20%", "30%"]),
        ([1_000_000, 1_000_002], Axis(), ["1,000,000", "1,000,001", "1,000,002"]),
        ([1, 1e6], Axis(log=True), ["1", "10", "100", "1,000", "10k", "100k", "1M"]),
        (pd.to_datetime(["2023-11-01", "2024-02-01"]), Axis(), ["Nov\n2023", "Dec", "Jan\n2024", "Feb"]),
        (pd.period_range("2023Q4", periods=2, freq="Q"), Axis(), ["Q4\n2023", "Q1\n2024"]),
    ],
)
def test_ticks_read_as_people_write(values, axis, expected):
    axes = first_plot(Chart("line", "", pd.DataFrame({"x": values, "y": 1}), "x", "y", x_axis=axis))
    assert [each.get_text() for each in axes.get_xticklabels()] == expected


@pytest.mark.parametrize("seed", range(8))
def test_a_histogram_counts_every_row_once(seed):
    random = np.random.default_rng(seed)
    values = np.round(random.lognormal(seed % 3, 1, 3000) - seed, seed % 2)
    outline = first_plot(Chart("histogram", "", pd.DataFrame({"x": values}), "x", bins=[None, 7][seed > 5])).patches[0]
    corners = outline.get_xy()[1:-2]
    lefts, rights, counts = corners[::2, 0], corners[1::2, 0], corners[::2, 1]
    assert counts.sum() == len(values)
    assert [np.sum((values >= a) & (values < b)) for a, b in zip(lefts, rights, strict=True)][:-1] == list(counts[:-1])


@pytest.mark.parametrize("size", [1, 2, 5, 1000])
def test_boxes_agree_with_matplotlibs_own(size):
    values = np.random.default_rng(size).standard_t(2, size)
    boxes, odd = summarised(pd.DataFrame({"facet": 0, "lane": 0, "place": 0, "value": values}))
    (theirs,) = boxplot_stats(values)
    ours = boxes.loc[0, ["least", "lower", "median", "upper", "most"]].tolist()
    assert ours == pytest.approx([theirs[name] for name in ("whislo", "q1", "med", "q3", "whishi")])
    assert sorted(odd.value) == sorted(theirs["fliers"])


def test_a_large_scatter_samples_says_so_and_fits_its_line_to_every_row():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"x": random.normal(size=60_000), "kind": ["rare"] * 3 + ["usual"] * 59_997})
    chart = Chart("scatter", "", data.assign(y=2 * data.x + random.normal(size=len(data))), "x", "y", trend=True)
    dots, line = first_plot(chart).lines
    assert (dots.get_ydata().min(), dots.get_ydata().max()) == (chart.data.y.min(), chart.data.y.max())
    assert np.polyfit(*line.get_data(), 1) == pytest.approx(np.polyfit(chart.data.x, chart.data.y, 1))
    assert any(f"{len(dots.get_xdata()):,} of 60,000 points: a random sample" in each for each in texts(chart))
    assert len(first_plot(replace(chart, colour="kind", trend=False)).lines[-1].get_xdata()) == 3


def test_a_long_line_keeps_its_spikes():
    y = np.zeros(200_000)
    y[[12_345, 150_001]] = 9, -7
    (line,) = first_plot(Chart("line", "", pd.DataFrame({"x": range(len(y)), "y": y}), "x", "y")).lines
    assert len(line.get_xdata()) < 5000
    assert {(12_345, 9), (150_001, -7)} <= set(zip(*line.get_data(), strict=True))


def test_what_the_axes_hide_is_counted():
    data = pd.DataFrame({"x": [-1, 0, 1, 10, 100, 1000], "y": 1})
    said = " ".join(texts(Chart("scatter", "", data, "x", "y", x_axis=Axis(log=True, high=500))))
    assert "2 points of zero or less" in said
    assert "Beyond the limits of the axes: 1 point." in said


def test_greyscale_tells_series_apart_without_colour():
    lines = first_plot(CASES["line years"]).lines
    assert len({line.get_marker() for line in lines}) == len(lines) == 4
    assert len({bars.get_hatch() for bars in first_plot(CASES["bar grey"]).collections}) == 4
    for name in ("scatter shapes", "heatmap diverging", "pie"):
        pixels = matplotlib.image.imread(io.BytesIO(rendered(CASES[name], greyscale=True)))
        assert np.ptp(pixels[..., :3], axis=2).max() == 0


def test_words_beside_bars_are_wrapped_whole():
    words = [each.get_text().replace("\n", " ") for each in first_plot(CASES["bar wordy"]).texts]
    assert words == list(CASES["bar wordy"].data.said)
