"""Sets the limits and log scale of a chart's axis, and refuses those that cannot work."""

import math
from dataclasses import replace
from typing import Any

import pandas as pd

from engine.core.chart import Axis, Chart, is_continuous
from engine.core.errors import UserError
from engine.core.wording import label, number, percent
from engine.daw.expressions import ISO_DATE

Limit = float | str
WITHOUT_SCALES = {"pie": "A pie", "heatmap": "A heatmap", "pairs": "A pair plot"}


def _span(limit: Limit, *, dated: bool) -> tuple[Any, Any]:
    """Where a limit starts and ends: a number at itself, and a date such as "2024" at the ends of its period."""
    if not dated:
        if isinstance(limit, str) or not math.isfinite(limit):
            raise UserError(f'That axis shows numbers, so "{limit}" can\'t be its limit. Give a number.')
        return limit, limit
    try:
        period = pd.Period(label(limit) if ISO_DATE.fullmatch(label(limit)) else "?")
        return period.start_time, period.end_time
    except ValueError:
        raise UserError(
            f'"{label(limit)}" can\'t be a limit here. Give a number for numbers, or a date like 2025-03-31 or 2025-03.'
        ) from None


def check_range(low: Limit | None, high: Limit | None, log: bool | None, *, dated: bool) -> None:
    spans = [_span(limit, dated=dated) for limit in (low, high) if limit is not None]
    if len(spans) == 2 and spans[0][0] >= spans[1][1]:
        raise UserError(f"An axis can't run from {label(low)} to {label(high)}. Make its start lower than its end.")
    if log and dated:
        raise UserError("Dates can't go on a log scale. Ask for it on an axis of numbers.")
    if log and spans and spans[0][0] <= 0:
        raise UserError(
            "A log scale never reaches zero, so its limits must be above zero. Change the limit or the scale."
        )


def changed(thing: Any, **changes: Any) -> Any:
    return replace(thing, **{name: value for name, value in changes.items() if value is not None})


def rescaled(chart: Chart, which: str, **changes: Any) -> Chart:
    """The chart with new limits or a log scale. Asked of an axis of groups, they go to the axis of numbers."""
    if all(value is None for value in changes.values()):
        return chart
    if chart.kind in WITHOUT_SCALES:
        raise UserError(f"{WITHOUT_SCALES[chart.kind]} has no single scale to set. Ask for bars or a scatter plot.")
    if chart.kind == "histogram" and which == "y":
        if changes["low"]:
            raise UserError("A histogram's bars start at zero. You can set their upper limit, or ask for a log scale.")
        cells = pd.Series([1, len(chart.data)])
    else:
        slots = chart.kind in ("bar", "box") and which == "x" and changes["log"]
        if slots or not _has_scale(chart, which):
            which = "y" if which == "x" else "x"
        if not _has_scale(chart, which):
            raise UserError("Neither axis of this chart shows numbers or dates, so there is no scale to set.")
        cells = chart.data[getattr(chart, which)]
    axis = getattr(chart, f"{which}_axis")
    # People give the limits of an axis of percentages as they read them there: 50 is 50%.
    if axis.fractions and any(isinstance(limit, float) and abs(limit) > 1 for limit in changes.values()):
        changes = {name: value / 100 if isinstance(value, float) else value for name, value in changes.items()}
    axis = changed(axis, **changes)
    cells = cells.dt.start_time if isinstance(cells.dtype, pd.PeriodDtype) else cells
    _check_shows(axis, cells, reaches_zero=which == "y" and chart.kind in ("bar", "histogram") and not axis.log)
    return replace(chart, **{f"{which}_axis": axis})


def _has_scale(chart: Chart, which: str) -> bool:
    column = getattr(chart, which)
    return column is not None and is_continuous(chart.data[column])


def _check_shows(axis: Axis, cells: pd.Series, *, reaches_zero: bool) -> None:
    """Refuses a scale on which nothing would be seen."""
    dated = pd.api.types.is_datetime64_any_dtype(cells)
    check_range(axis.low, axis.high, axis.log, dated=dated)
    if axis.log and not (cells > 0).any():
        raise UserError("A log scale needs values above zero, and this axis has none. Keep the ordinary scale.")
    shown = cells.notna() & (cells > 0 if axis.log else True)
    if axis.low is not None:
        shown &= cells >= _span(axis.low, dated=dated)[0]
    if axis.high is not None and not (reaches_zero and float(axis.high) > 0):
        shown &= cells <= _span(axis.high, dated=dated)[1]
    if not shown.any():
        said = percent if axis.fractions else number
        least, most = (label(end) if dated else said(end) for end in (cells.min(), cells.max()))
        raise UserError(f"Nothing would show within those limits: the values run from {least} to {most}. Widen them.")
