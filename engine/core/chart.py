"""What a chart shows, apart from how it is drawn."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

ChartKind = Literal[
    "bar",
    "line",
    "scatter",
    "histogram",
    "box",
    "pie",
    "heatmap",
    "pairs",
    "waterfall",
    "beeswarm",
    "spider",
    "violin",
    "pictures",
    "graph",
    "forest",
    "diverging",
]
ImageFormat = Literal["png", "svg", "pdf"]
NO_GROUP = "(missing)"
"""The name of the group of rows that have none. It is drawn in pale grey."""
MOST_PAIRED = 5
"""How many columns a chart of pairs has room for."""


@dataclass(frozen=True)
class Axis:
    label: str | None = None
    """None shows the name of the data's column."""
    unit: str = ""
    fractions: bool = False
    """Whether the values are fractions, to be shown as percentages."""
    log: bool = False
    low: float | str | None = None
    high: float | str | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """A tidy frame, and which of its columns plays each part. Groups are drawn in the order of their categories,
    or else of their first rows.

    | kind      | x                  | y               | value      |
    |-----------|--------------------|-----------------|------------|
    | bar, pie  | the groups         | one number each |            |
    | line      | numbers or dates   | numbers         |            |
    | scatter   | numbers or dates   | numbers         |            |
    | histogram | the raw numbers    |                 |            |
    | box       | the groups, if any | the raw numbers |            |
    | heatmap   | the columns        | the rows        | the number |
    | spider    | the spokes         | from 0 to 1     |            |
    | waterfall | the steps          | a start, each change, the total |
    | forest    | what is estimated  | one number each, with `low`, `high` and `text` |
    | diverging | the bars           | the share of each `colour`, which starts at `low` |
    | beeswarm  | the groups         | the raw numbers | a shade, 0 to 1 |
    | violin    | the groups         | the raw numbers |            |
    | pictures  | the captions       |                 | each JPEG  |
    | graph     | as `kinds/graph.py` says                          |
    | pairs     | every column of the data but `colour`             |

    Bars may be drawn lying down; `x_axis` still means the groups.
    """

    kind: ChartKind
    title: str
    """The finding, not the name of the chart."""
    data: pd.DataFrame
    x: str | None = None
    y: str | None = None
    value: str | None = None
    colour: str | None = None
    shape: str | None = None
    facet: str | None = None
    text: str | None = None
    """Words beside each bar or point; bars show their number without it."""
    low: str | None = None
    high: str | None = None
    """An interval: whiskers on bars and points, a band around a line."""
    strands: tuple[str, ...] = ()
    """Further columns like `y`, drawn as pale lines behind a line."""
    ticked: str | None = None
    """A yes/no column: the points of a line that get a small upright stroke, as censored times do."""
    subtitle: str = ""
    x_axis: Axis = field(default_factory=Axis)
    y_axis: Axis = field(default_factory=Axis)
    value_axis: Axis = field(default_factory=Axis)
    """A heatmap's colour scale, which diverges when its `low` is below zero."""
    stacked: bool = False
    steps: bool = False
    trend: bool = False
    """A straight line of best fit through the points of each colour."""
    diagonal: bool = False
    reference: tuple[float, str] | None = None
    """A labelled line across the chart at this value of y."""
    bins: int | None = None
    colours: tuple[str, ...] = ()
    greyscale: bool = False
    format: ImageFormat = "png"


def is_dated(cells: pd.Series | pd.Index) -> bool:
    return isinstance(cells.dtype, pd.PeriodDtype) or pd.api.types.is_datetime64_any_dtype(cells.dtype)


def is_continuous(cells: pd.Series | pd.Index) -> bool:
    return is_dated(cells) or pd.api.types.is_any_real_numeric_dtype(cells.dtype)
