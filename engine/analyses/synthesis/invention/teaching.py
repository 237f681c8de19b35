"""The classic practice tables, whose true pattern is known, with their plot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.core.chart import Axis, Chart
from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import label, listing, number, percent
from engine.files.kinds import table_of

LEVELS = {"low": 0.1, "medium": 0.2, "high": 0.4}
MOST_PANELS = 6
DECIMALS = 4
PATTERNS = {
    "moons": "two interlocking moons",
    "circles": "one circle inside another",
    "blobs": "three round clusters",
    "classes": "two overlapping classes",
    "line": "a straight line",
}
BLOB_CENTRES = [(0, 1), (-0.87, -0.5), (0.87, -0.5)]


@dataclass(frozen=True)
class Lesson:
    table: Table
    chart: Chart
    headline: str
    notes: tuple[str, ...]


def levels_of(noise: Sequence[float | str]) -> list[float]:
    return sorted({LEVELS[each] if isinstance(each, str) else each for each in noise or ["medium"]})


def columns_of(shape: str, features: int) -> tuple[str, ...]:
    if shape != "line":
        return ("x1", "x2", "class")
    return ("x", "y") if features == 1 else (*(f"x{n + 1}" for n in range(features)), "y")


def lesson(shape: str, rows: int, levels: list[float], features: int, seed: int) -> Lesson:
    """So many rows for each level of noise. The levels share their points, so that only the noise differs."""
    names = columns_of(shape, features)
    random = np.random.default_rng(seed)
    if shape == "line":
        clean, truth = _line(rows, names, seed)
        shifts = pd.DataFrame({"y": random.normal(size=rows) * clean.y.std()})
    else:
        clean, truth = _classes(shape, rows, seed), ""
        shifts = pd.DataFrame(random.normal(size=(rows, 2)), columns=names[:2])
    parts = [clean.assign(**(clean[shifts.columns] + level * shifts), noise=level) for level in levels]
    frame = pd.concat(parts, ignore_index=True).round(dict.fromkeys(names, DECIMALS))
    noise = f"noise {listing(map(label, levels))}"
    title = f"{PATTERNS[shape].capitalize()}, with {noise}"
    each = " for each level" if len(levels) > 1 else ""
    notes: tuple[str, ...]
    if shape == "line":
        kept = listing(percent(1 / (1 + level**2)) for level in levels)
        notes = (truth, f"That formula explains about {kept} of the variation in y; the rest is noise.")
    else:
        notes = ("x1 and x2 place each point, and class is its true group. Noise is the spread of its random shift.",)
    table = table_of(frame if each else frame[list(names)], dict.fromkeys(names[:-1], Kind.NUMBER))
    headline = f"I made {rows:,} points{each}: {PATTERNS[shape]}, with {noise}."
    return Lesson(table, _chart(frame, names, title), headline, notes)


def _line(rows: int, names: tuple[str, ...], seed: int) -> tuple[pd.DataFrame, str]:
    from sklearn.datasets import make_regression

    inputs = names[:-1]
    x, _, slopes = make_regression(rows, len(inputs), n_informative=len(inputs), coef=True, random_state=seed)
    x, slopes = x.round(DECIMALS), np.ceil(np.atleast_1d(slopes))
    formula = " + ".join(f"{number(slope)} × {name}" for slope, name in zip(slopes, inputs, strict=True))
    return pd.DataFrame(x, columns=inputs).assign(y=x @ slopes), f"Without the noise, y = {formula}."


def _classes(shape: str, rows: int, seed: int) -> pd.DataFrame:
    from sklearn import datasets

    if shape == "moons":
        x, y = datasets.make_moons(rows, random_state=seed)
    elif shape == "circles":
        x, y = datasets.make_circles(rows, factor=0.3, random_state=seed)
    elif shape == "blobs":
        x, y = datasets.make_blobs(rows, centers=BLOB_CENTRES, cluster_std=0.1, random_state=seed)
    else:
        x, y = datasets.make_classification(rows, 2, n_redundant=0, n_clusters_per_class=1, flip_y=0, random_state=seed)
    return pd.DataFrame(x, columns=["x1", "x2"]).assign(**{"class": pd.Categorical(np.array(list("ABC"))[y])})


def _chart(frame: pd.DataFrame, names: tuple[str, ...], title: str) -> Chart:
    facet = "noise" if frame.noise.nunique() > 1 else None
    data = frame.assign(noise=frame.noise.map(label))
    if "class" in names:
        return Chart("scatter", title, data, x="x1", y="x2", colour="class", facet=facet, subtitle="Invented points")
    if len(names) > 2:
        data, facet = data.melt("y", list(names[:-1]), "feature", "x"), "feature"
    across = Axis(label="the feature's value" if facet == "feature" else None)
    return Chart(
        "scatter", title, data, x="x", y="y", facet=facet, trend=True, x_axis=across, subtitle="Invented points"
    )
