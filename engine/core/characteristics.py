"""The characteristics of a dataset, which decide how a sentence is enriched."""

from enum import StrEnum

import numpy as np
import pandas as pd

from engine.core.schema import Kind, Schema
from engine.core.table import Table

OUTLIER_DEVIATIONS = 3
OUTLIER_SHARE = 0.1
STRONG_CORRELATION = 0.9
MOST_CLASSES_AS_NUMBERS = 2
CELLS_SAMPLED = 1_000_000


class Characteristic(StrEnum):
    MISSING_VALUES = "missingValues"
    CATEGORICAL = "categorical"
    ONLY_CATEGORICAL = "onlyCategorical"
    ZERO_VARIANCE = "zeroVariance"
    HAS_LABEL = "hasLabel"
    HAS_CATEGORICAL_LABEL = "hasCategoricalLabel"
    OUTLIERS = "outliers"
    MORE_FEATURES = "moreFeatures"
    STRONG_CORR_FEATURES = "strongCorrFeatures"
    UNINFORMATIVE_FEATURES = "uninformativeFeatures"


def characteristics(table: Table) -> frozenset[Characteristic]:
    """Those that hold whatever the label is. On a large table, outliers and correlations are looked for in a sample."""
    schema = table.schema
    numbers = table.frame[schema.names(Kind.NUMBER)]
    numbers = numbers.iloc[:: max(1, numbers.size // CELLS_SAMPLED)]
    categories = schema.names(Kind.CATEGORY, Kind.YES_NO)
    holds = {
        Characteristic.MISSING_VALUES: any(column.missing for column in schema.columns),
        Characteristic.CATEGORICAL: bool(categories),
        Characteristic.ONLY_CATEGORICAL: bool(categories) and numbers.columns.empty,
        Characteristic.ZERO_VARIANCE: any((column.distinct or 0) < 2 for column in schema.columns),
        Characteristic.OUTLIERS: outlying(numbers).any(),
        Characteristic.MORE_FEATURES: len(schema.columns) > 3,
        Characteristic.STRONG_CORR_FEATURES: _has_strong_pair(numbers),
        Characteristic.UNINFORMATIVE_FEATURES: bool(uninformative(schema)),
    }
    return frozenset(name for name, true in holds.items() if true)


def of_any_result(schema: Schema) -> frozenset[Characteristic]:
    """Those to allow for in a table that a query has yet to make."""
    categorical = [Characteristic.CATEGORICAL] if schema.names(Kind.CATEGORY, Kind.YES_NO) else []
    return frozenset([Characteristic.MISSING_VALUES, Characteristic.UNINFORMATIVE_FEATURES, *categorical])


def label_characteristics(schema: Schema, label: str | None) -> frozenset[Characteristic]:
    if label is None:
        return frozenset()
    categorical = [Characteristic.HAS_CATEGORICAL_LABEL] if has_classes(schema, label) else []
    return frozenset([Characteristic.HAS_LABEL, *categorical])


def has_classes(schema: Schema, label: str) -> bool:
    """Whether predicting this column means choosing among classes, not estimating an amount."""
    facts = schema[label]
    return facts.kind is not Kind.NUMBER or facts.distinct == MOST_CLASSES_AS_NUMBERS


def uninformative(schema: Schema) -> list[str]:
    """The columns that name rows instead of describing them: most of their values are different."""
    return [
        column.name
        for column in schema.columns
        if column.kind in (Kind.IDENTIFIER, Kind.TEXT, Kind.SEVERAL)
        or (column.kind is Kind.CATEGORY and (column.distinct or 0) > schema.rows / 2)
    ]


def outlying(numbers: pd.DataFrame, share: float = OUTLIER_SHARE, among: pd.DataFrame | None = None) -> pd.Series:
    """The rows with more than `share` of their numbers far from the mean of `among` (by default, of themselves)."""
    usual = numbers if among is None else among
    return ((numbers - usual.mean()).abs() > OUTLIER_DEVIATIONS * usual.std()).mean(axis=1) > share


def _has_strong_pair(numbers: pd.DataFrame) -> bool:
    # One matrix product: a gap counts as the mean, which can only weaken a pair.
    scores = ((numbers - numbers.mean()) / numbers.std()).replace([np.inf, -np.inf], np.nan).fillna(0)
    matrix = scores.to_numpy(np.float32)
    return bool((np.abs(np.triu(matrix.T @ matrix, 1)) > STRONG_CORRELATION * max(len(matrix) - 1, 1)).any())
