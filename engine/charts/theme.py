"""The one look of every chart. Lengths are in points."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex, to_rgb

from engine.core.chart import Chart

# A narrow page makes the type large in proportion, which is what a phone needs.
WIDTH, MARGIN, PLOT_HEIGHT, DPI = 540, 18, 240, 160
TITLE, BODY, SMALL, TINY = 16, 12, 10.5, 9
LEADING = 1.25
INK, MUTED, FAINT, GRID = "#1a1a1a", "#555555", "#b4b4b4", "#e6e6e6"

# Okabe and Ito's colours, which the common kinds of colour blindness can tell apart; a darker yellow shows on white.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#333333", "#c9bd1c")
GREYS = ("#3a3a3a", "#9a9a9a", "#666666", "#b0b0b0", "#111111", "#808080", "#505050", "#a4a4a4")
MARKERS = "o^XsvDP*"
DASHES = ((), (4, 2), (1, 1.5), (5, 1.5, 1, 1.5), (8, 3), (4, 1.5, 1, 1.5, 1, 1.5), (2, 2), (1, 4))
HATCHES = ("", "///", "...", "xxx", "\\\\\\", "---", "|||", "++")
MOST_COLOURS = len(PALETTE)
FONT = "DejaVu Sans"

_DRAWING = threading.RLock()


@dataclass(frozen=True)
class Look:
    """How one series is told from the others."""

    colour: str
    marker: str = "o"
    dashes: tuple[float, ...] = ()
    hatch: str = ""

    @property
    def fill(self) -> dict[str, Any]:
        return {"facecolor": self.colour, "edgecolor": "white", "linewidth": 0, "hatch": self.hatch or None}

    @property
    def stroke(self) -> dict[str, Any]:
        return {"color": self.colour, "linestyle": (0, self.dashes) if self.dashes else "-"}

    @property
    def dots(self) -> dict[str, Any]:
        return {"color": self.colour, "marker": self.marker, "linestyle": "none", "markeredgewidth": 0}


GUIDE = Look(MUTED, dashes=(4, 3))
REST = Look(FAINT)


def looks(chart: Chart, count: int, *, graded: bool = False) -> list[Look]:
    """A look for each of so many series: the chart's own colours first, or shades that keep `graded` ones in order."""
    if chart.greyscale:
        return [Look(*parts) for parts in zip(GREYS, MARKERS, DASHES, HATCHES, strict=True)][:count]
    if graded and count > 3 and not chart.colours:
        return [Look(to_hex(shade)) for shade in colormaps["viridis"](np.linspace(0.88, 0, count))]
    asked = [to_hex(colour) for colour in chart.colours]
    spare = [colour for colour in PALETTE if all(_distance(colour, taken) > 0.45 for taken in asked)]
    return [Look(colour) for colour in [*asked, *spare, *PALETTE][:count]]


def _distance(one: str, other: str) -> float:
    return float(np.linalg.norm(np.subtract(to_rgb(one), to_rgb(other))))


def ink_on(background: Any) -> str:
    """Black or white, whichever is easier to read on this colour."""
    return INK if np.dot(np.power(to_rgb(background), 2.2), (0.2126, 0.7152, 0.0722)) > 0.2 else "white"


@cache
def _settings() -> dict[str, Any]:
    return {
        "font.family": [FONT, "sans-serif"],
        "font.size": BODY,
        "text.color": INK,
        "text.parse_math": False,
        # Unhinted text is as wide in every format as it was measured.
        "text.hinting": "no_hinting",
        "axes.edgecolor": FAINT,
        "axes.axisbelow": True,
        **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
        **{f"{axis}tick.color": FAINT for axis in "xy"},
        **{f"{axis}tick.labelcolor": INK for axis in "xy"},
        "ytick.major.size": 0,
        "ytick.major.pad": 6,
        "ytick.alignment": "center",
        "grid.color": GRID,
        "lines.linewidth": 2,
        "hatch.linewidth": 0.7,
        "svg.hashsalt": "dawbot",
        "svg.fonttype": "none",
    }


@contextmanager
def themed() -> Iterator[None]:
    """Puts the theme in force, and matplotlib's settings back afterwards. They are global, hence the lock."""
    with _DRAWING, matplotlib.style.context(["default", _settings()]), warnings.catch_warnings():
        # The reply tells of missing letters.
        warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from")
        yield
