"""How a person's columns become the numbers that a model takes. Nothing here is learned from the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from engine.analyses.preparation.matrix import as_numbers
from engine.core.errors import UserError
from engine.core.schema import Kind, Value
from engine.core.table import Table
from engine.core.wording import listing

DAYS_IN_WEEK, DAYS_IN_YEAR = 7, 365


@dataclass(frozen=True)
class Feature:
    column: str
    part: Literal["number", "category", "date", "month", "day_of_week", "hour"]
    levels: tuple[Value, ...] = ()
    """A category's values. Each is coded by its place; a gap or a value never seen is NaN."""

    def encode(self, cells: pd.Series) -> np.ndarray:
        if self.part == "category":
            places = pd.Index(self.levels).get_indexer(cells)
            return np.where(places < 0, np.nan, places)
        return as_numbers(cells if self.part in ("number", "date") else getattr(cells.dt, self.part))


def features_of(table: Table, columns: Sequence[str]) -> tuple[Feature, ...]:
    """One feature for each column, and for a date also those cycles that the table spans."""
    features = []
    for name in columns:
        cells = table.frame[name]
        if table.kinds[name] is Kind.NUMBER:
            features.append(Feature(name, "number"))
        elif table.kinds[name] is Kind.DATE:
            days = (cells.max() - cells.min()).days if cells.count() else 0
            cycles = [Feature(name, "month")] if days > DAYS_IN_YEAR else []
            cycles += [Feature(name, "day_of_week")] if days > DAYS_IN_WEEK else []
            cycles += [Feature(name, "hour")]
            features += [
                Feature(name, "date"),
                *(each for each in cycles if getattr(cells.dt, each.part).nunique() > 1),
            ]
        else:
            features.append(Feature(name, "category", tuple(sorted(cells.dropna().unique().tolist()))))
    return tuple(features)


def encode(features: Sequence[Feature], frame: pd.DataFrame) -> np.ndarray:
    """A row for each of the frame's, and a column for each feature. Columns are matched by name."""
    if absent := list(dict.fromkeys(each.column for each in features if each.column not in frame)):
        raise UserError(f"The model needs {listing(absent)}, which these rows lack. Add that and try again.")
    return np.column_stack([feature.encode(frame[feature.column]) for feature in features])
