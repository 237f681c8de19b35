"""Guesses a column's missing values from the rest of each row, where that beats one typical value."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from engine.core.schema import Kind
from engine.core.table import Table
from engine.core.wording import counted, label, listing, number, percent

FEWEST_KNOWN = 30
MOST_LEARNED_FROM = 30_000
MOST_CLASSES = 20
FOLDS = 3
ROUNDS = 80
SUREST = 0.99
LEAST_EVIDENCE = 0.25
"""A row is guessed only if its filled-in columns carry this much of what the model relies on."""


@dataclass(frozen=True, eq=False)
class Guesses:
    values: pd.Series | None
    """For the rows that could be guessed; None where prediction is of no use."""
    notes: tuple[str, ...]


def guess(table: Table, name: str, inputs: list[str], seed: int) -> Guesses:
    """Guesses for the gaps in `name`, and in words how good they are on rows whose value is known."""
    cells, amount = table.frame[name], table.kinds[name] is Kind.NUMBER
    features = _features(table, inputs)
    known = cells.dropna()
    if features.columns.empty or len(known) < FEWEST_KNOWN:
        lacking = "other columns" if features.columns.empty else "known values"
        return Guesses(None, (f"There are too few {lacking} to predict {name} from.",))
    sample = known.sample(min(len(known), MOST_LEARNED_FROM), random_state=seed)
    codes, classes = pd.factorize(sample)
    if len(classes) < 2 or (not amount and len(classes) > MOST_CLASSES):
        return Guesses(None, (f"{name} has {counted(len(classes), 'different value')}, which I can't predict well.",))
    target = sample.to_numpy(float) if amount else codes
    learner = _Learner(0 if amount else len(classes), seed)
    rows = features.loc[sample.index]
    errors, plain_errors = learner.tested(rows, target)
    quality = _quality(errors.mean(), plain_errors.mean(), amount, table.units.get(name, ""))
    tested = f"Tried on {len(sample):,} {'' if len(sample) == len(known) else 'sampled '}rows where {name} is known"
    gain = plain_errors - errors
    if gain.mean() <= 2 * gain.std() / np.sqrt(len(gain)):
        return Guesses(None, (f"{tested}, prediction was not clearly better: it {quality}.",))

    model = learner.fitted(rows, target)
    reliance = pd.Series(model.feature_importance("gain"), features.columns)
    blank = features[cells.isna()]
    enough = blank.notna().to_numpy() @ reliance.to_numpy() >= LEAST_EVIDENCE * reliance.sum()
    found = learner.predicted(model, blank[enough]) if enough.any() else np.array([], int)
    values = (found.round() if (known % 1 == 0).all() else found) if amount else np.asarray(classes)[found]
    main = listing(reliance[reliance > 0].nlargest(3).index)
    notes = [f"{tested}, prediction {quality}. It goes mostly by {main}."]
    if not amount and enough.any():
        chances = model.predict(_unnamed(blank[enough])).max(axis=1)
        each = (
            f"row {row + 1} {label(value)} ({percent(min(round(chance, 2), SUREST))})"
            for row, value, chance in zip(blank.index[enough], values, chances, strict=True)
        )
        notes.append(f"The guesses, with the model's chance of each: {listing(each)}.")
    if declined := int((~enough).sum()):
        notes.append(f"I made no guess for {counted(declined, 'row')} with too little else filled in to go on.")
    return Guesses(pd.Series(values, blank.index[enough]), tuple(notes))


def _features(table: Table, inputs: list[str]) -> pd.DataFrame:
    columns = {}
    for name in inputs:
        cells = table.frame[name]
        if table.kinds[name] is Kind.DATE:
            columns[name] = (cells - cells.min()) / pd.Timedelta(days=1)
        elif table.kinds[name] in (Kind.NUMBER, Kind.CATEGORY, Kind.YES_NO):
            columns[name] = cells
    return pd.DataFrame(columns, table.frame.index)


def _quality(error: float, plain_error: float, amount: bool, unit: str) -> str:
    if amount:
        return f"was off by {number(error, unit)} on average, against {number(plain_error, unit)} for the median"
    return f"was right {percent(1 - error)} of the time, against {percent(1 - plain_error)} for the most common value"


@dataclass(frozen=True)
class _Learner:
    classes: int
    """Zero for an amount."""
    seed: int

    def fitted(self, rows: pd.DataFrame, target: np.ndarray) -> Any:
        import lightgbm

        aim = {"objective": "multiclass", "num_class": self.classes} if self.classes else {"objective": "l1"}
        settings = {"num_leaves": 15, "min_data_in_leaf": min(20, len(rows) // 10), "seed": self.seed, "verbose": -1}
        repeatable = {"deterministic": True, "force_row_wise": True, "num_threads": 1}
        return lightgbm.train(aim | settings | repeatable, lightgbm.Dataset(_unnamed(rows), target), ROUNDS)

    def predicted(self, model: Any, rows: pd.DataFrame) -> np.ndarray:
        found = model.predict(_unnamed(rows))
        return found.argmax(axis=1) if self.classes else found

    def tested(self, rows: pd.DataFrame, target: np.ndarray) -> np.ndarray:
        """Each row's error when it is held out: the model's, and that of the one typical value."""
        found = np.zeros((2, len(rows)))
        folds = np.arange(len(rows)) % FOLDS
        for held in (folds == fold for fold in range(FOLDS)):
            learned = target[~held]
            found[0, held] = self.predicted(self.fitted(rows[~held], learned), rows[held])
            found[1, held] = np.bincount(learned).argmax() if self.classes else np.median(learned)
        return (found != target).astype(float) if self.classes else np.abs(found - target)


def _unnamed(rows: pd.DataFrame) -> pd.DataFrame:
    """LightGBM refuses some characters in a column's name."""
    return rows.set_axis([f"x{place}" for place in range(rows.shape[1])], axis=1)
