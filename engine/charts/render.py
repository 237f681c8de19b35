"""Draws a chart to a file. matplotlib is loaded by the first chart, or by `warm`."""

import importlib
import io
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, get_args

import pandas as pd

from engine.core.chart import Chart, ChartKind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PRINT_DPI = 300
"""A chart in greyscale is wanted for paper."""
# Without a date or a version, the same chart is the same bytes. Light compression halves a PNG's time.
SAVING: dict[str, dict] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 2}},
    "svg": {"metadata": {"Date": None, "Creator": None}},
    "pdf": {"metadata": {"CreationDate": None, "Creator": None, "Producer": None}},
}


def render(chart: Chart, path: Path | BinaryIO) -> set[str]:
    """Writes the chart in its own format, and returns the letters that came out as boxes for want of a font."""
    from engine.charts.fonts import fit_fonts
    from engine.charts.theme import themed

    with themed():
        sharpness: dict = {"dpi": PRINT_DPI} if chart.greyscale else {}
        missing = fit_fonts(figure := figure_of(chart))
        figure.savefig(path, format=chart.format, **SAVING[chart.format] | sharpness)
    # An SVG holds text, which is drawn with the reader's fonts.
    return set() if chart.format == "svg" else missing


def figure_of(chart: Chart) -> "Figure":
    """The chart laid out. Call this, and draw the result, inside `themed()`."""
    from engine.charts.page import Page
    from engine.charts.theme import BODY

    page = Page(chart.title, chart.subtitle)
    needed = {"line": [chart.x], "beeswarm": [chart.x, chart.y], "pairs": []}.get(
        chart.kind, [chart.x, chart.y, chart.value]
    )
    data = chart.data.dropna(subset=list(filter(None, [*needed, chart.colour, chart.facet])))
    if data.empty:
        page.paragraph("There is nothing to draw: no row has the values that this chart needs.", BODY)
    else:
        importlib.import_module(f"engine.charts.kinds.{chart.kind}").draw(page, replace(chart, data=data))
    return page.finished()


def warm() -> None:
    """Loads the libraries and fonts, so that a worker's first chart is as quick as the rest."""
    for kind in get_args(ChartKind):
        importlib.import_module(f"engine.charts.kinds.{kind}")
    render(Chart("bar", "Warm", pd.DataFrame({"x": ["a", "b"], "y": [1, 2]}), "x", "y"), io.BytesIO())
