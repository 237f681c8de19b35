"""The model's own predictions for every combination of a few values of its main columns, for a page to look up."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from engine.analyses.models.bag import Model, decide, outputs
from engine.analyses.models.codebook import DAYS_IN_YEAR, encode
from engine.analyses.models.prediction.verdict import amount, class_name, roughly
from engine.analyses.models.problem import FEWEST_PEOPLE, Problem
from engine.analyses.models.site.page import Control, Explorer
from engine.analyses.models.using.typed import typical_row
from engine.core.schema import Kind
from engine.core.wording import label

NO_PHRASE = "(none)"
MOST_CONTROLS = 6
MOST_CATEGORIES = 8
MOST_COMBINATIONS = 5_000
QUANTILES = (0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95)


def _rounded(value: float, spread: float) -> float:
    """To a tenth of the spread or finer, which is enough to tell values apart and is nobody's own figure."""
    return round(value, 1 - math.floor(math.log10(spread or abs(value) or 1)))


def _choices(problem: Problem, name: str) -> list[Any]:
    """Values that many people share, or rounded ones well inside the column's range."""
    feature, table = problem.features[problem.places({name})[0]], problem.table
    if feature.wording:
        return [NO_PHRASE, *list(problem.phrases_of(name).values())[: MOST_CATEGORIES - 1]]
    if feature.part == "category":
        return sorted(problem.common_levels(feature)[:MOST_CATEGORIES])
    # One value for each person, or the quantiles could all be those of someone with many rows.
    cells = table.frame[name].groupby(problem.people).first().dropna()
    if len(cells) < FEWEST_PEOPLE:
        return []
    inside = cells.sort_values().iloc[FEWEST_PEOPLE // 2 : len(cells) - FEWEST_PEOPLE // 2]
    points = inside.quantile(QUANTILES, interpolation="lower")
    spread = points.max() - points.min()
    if table.kinds[name] is Kind.DATE:
        # A day among many years, such as of a birth, is someone's own.
        return points.dt.to_period("M" if spread.days > DAYS_IN_YEAR else "D").dt.start_time.unique().tolist()
    return sorted({_rounded(point, spread) for point in points.tolist()})


def _start(choices: list[Any], typical: Any) -> int:
    """The place of the choice that is, or is nearest to, the typical value."""
    if typical in choices:
        return choices.index(typical)
    return 0 if isinstance(typical, str) else int(np.argmin([abs(each - typical) for each in choices]))


def _results(model: Model, found: np.ndarray) -> list[str]:
    problem = model.problem
    if not problem.classes:
        return [f"Estimated {problem.label}: {amount(problem, value)}" for value in found[:, 0].tolist()]
    names = [class_name(problem, place) for place in range(len(problem.classes))]
    decided = decide(found, model.bag.cutoff)
    told = np.ones_like(decided) if len(names) == 2 else decided
    return [
        f"Predicts {names[choice]}\nChance of {names[place]}: {roughly(chances[place])}"
        for chances, choice, place in zip(found.tolist(), decided, told, strict=True)
    ]


def explorer_of(model: Model, columns: Sequence[str]) -> Explorer:
    """The first columns vary, as many as there is room for; the rest keep a typical value."""
    table, row = model.problem.table, typical_row(model.problem)
    varied: dict[str, list[Any]] = {}
    controls, fixed = [], {}
    for name in columns:
        choices = _choices(model.problem, name)
        if not choices:
            row[name], fixed[name] = table.frame[name].iloc[:0].reindex([0]), "not given"
            continue
        start = _start(choices, row[name].iloc[0])
        unit = table.units.get(name, "")
        spelt = tuple(f"{label(each)} {unit}".strip() for each in choices)
        room = MOST_COMBINATIONS // math.prod(map(len, varied.values())) if len(varied) < MOST_CONTROLS else 0
        if 1 < len(choices) <= room:
            varied[name] = choices
            controls.append(Control(name, spelt, start, ordered=table.kinds[name] in (Kind.NUMBER, Kind.DATE)))
        else:
            row[name], fixed[name] = choices[start], spelt[start]
    if varied:
        grid = pd.MultiIndex.from_product(list(varied.values()), names=list(varied)).to_frame(index=False)
        row = grid.merge(row.drop(columns=list(varied)), how="cross")
    return Explorer(
        tuple(controls), fixed, _results(model, outputs(model.bag.estimator, encode(model.bag.features, row)))
    )
