"""Which rows a model learns from, and which it is tested on."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.analyses.preparation.recipe import FOLDS, INPUT_KINDS, TEXT_KINDS
from engine.analyses.statistics.clustered import likeness
from engine.core.errors import UserError
from engine.core.grain import Entity, units
from engine.core.schema import Kind
from engine.core.table import Table

NOTABLE_LIKENESS = 0.15
FEWEST_ENTITIES = 3
FEWEST_TO_SHARE_AN_OUTCOME = 10


class Split(NamedTuple):
    """Places among the problem's rows."""

    train: np.ndarray
    test: np.ndarray


def entity_of(table: Table, label: str, known: Collection[str] = ()) -> Entity | None:
    """The patient, customer or order whose rows must stay in one fold, if the rows are not independent.

    `known` has the keys of those that the model is meant to recognise, such as a chain's own shops.
    """
    grain = table.grain
    unit = grain.unit(label)
    # Where the outcome is a fact about each, recognising one gives the answer, even if it was not surely a key.
    for entity in (*grain.entities[::-1], *grain.possible):
        inside_unit = unit is not None and unit.key in (entity.key, *entity.constant)
        if label in entity.constant and entity.count >= FEWEST_TO_SHARE_AN_OUTCOME and not inside_unit:
            return entity
    # Taking a category for a key understates a score, where missing a key would flatter it.
    unit = unit or next((each for each in grain.possible if outcome_differs_by(table, label, each)), None)
    if unit and unit.key in known and label not in unit.constant:
        return None
    if unit and unit.count < FEWEST_ENTITIES:
        return next(
            (each for each in grain.entities[::-1] if each.count >= FEWEST_ENTITIES and each.key != label), None
        )
    return unit


def outcome_differs_by(table: Table, label: str, entity: Entity) -> bool:
    """Whether two rows of one entity are notably alike in their outcome."""
    keys = units(table.frame[entity.key]).to_numpy()
    return entity.key != label and likeness(table.frame[label], keys) >= NOTABLE_LIKENESS


def copies(table: Table, label: str, columns: Sequence[str]) -> np.ndarray:
    """A number for each row, the same for rows that repeat one another.

    Rows that are alike merely because the inputs have few combinations, as passengers of one sex and class are, are not
    copies: keeping them together would test the model only on combinations that it has never met.
    """
    if columns and not _alike_by_chance(table, label, columns, patterns := _patterns(table.frame[list(columns)])):
        return patterns
    # Other columns may still show true copies, if rows repeat far more than their cells would in any order.
    if rest := [name for name in table.names(*INPUT_KINDS, *TEXT_KINDS) if name != label]:
        random, patterns = np.random.default_rng(0), _patterns(table.frame[rest])
        shuffled = pd.DataFrame({name: table.frame[name].array.take(random.permutation(len(table))) for name in rest})
        repeats, by_chance = (len(table) - 1 - each.max() for each in (patterns, _patterns(shuffled)))
        if repeats > 2 * by_chance and not _alike_by_chance(table, label, rest, patterns):
            return patterns
    return np.arange(len(table))


def _patterns(frame: pd.DataFrame) -> np.ndarray:
    return pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]


def _alike_by_chance(table: Table, label: str, columns: Sequence[str], patterns: np.ndarray) -> bool:
    sizes = np.bincount(patterns)
    if sizes.max() == 1:
        return False
    if len(sizes) < 2 * FOLDS and math.prod(table.frame[name].nunique() for name in columns) <= 4 * len(sizes):
        return True
    # True copies share their outcome, and look-alikes often do not.
    disagree = (table.frame[label].groupby(patterns).nunique().to_numpy()[sizes > 1] > 1).mean() > 0.1
    levels = max((table.frame[name].nunique() for name in columns if table.kinds[name] is Kind.CATEGORY), default=0)
    return bool(disagree and (sizes.mean() >= 10 or len(sizes) <= 3 * levels))


def random_splits(y: np.ndarray, groups: np.ndarray, seed: int, count: int = FOLDS) -> list[Split]:
    """Every row is tested once. Each fold gets its share of each outcome, and a group stays together."""
    outcomes = np.bincount(groups, y) / np.bincount(groups)
    if len(outcomes) < count:
        raise UserError(
            f"Only {len(outcomes)} rows differ from one another, too few to test a model in {count} parts. "
            "Try with more."
        )
    order = np.lexsort((np.random.default_rng(seed).random(len(outcomes)), outcomes))
    folds = (np.argsort(order) % count)[groups]
    return [Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(count)]


def time_splits(dates: pd.Series, groups: np.ndarray, count: int = FOLDS) -> list[Split]:
    """The later half in stretches, each tested after learning from all before it. Undated rows are not used."""
    when = dates.groupby(groups).transform("min")
    known = np.sort(when.dropna().to_numpy())
    cuts = np.linspace(len(known) / 2, len(known), count, endpoint=False).astype(int)
    starts = sorted({known[cut] for cut in cuts if cut and known[cut] > known[0]})
    if len(starts) < min(count, 3):
        raise UserError(
            f"{dates.name} has too few different dates to test on later rows. Ask without the split by time."
        )
    stretch = np.where(when.isna(), np.nan, np.searchsorted(starts, when.to_numpy(), side="right"))
    return [Split(np.flatnonzero(stretch <= at), np.flatnonzero(stretch == at + 1)) for at in range(len(starts))]


def of_newcomers(splits: Sequence[Split], groups: np.ndarray, noun: str) -> list[Split]:
    """The splits, each tested only on the groups that it has not learned from."""
    fresh = [Split(train, test[~np.isin(groups[test], groups[train])]) for train, test in splits]
    fresh = [split for split in fresh if len(split.test)]
    if len(fresh) < min(len(splits), 3):
        raise UserError(
            f"The outcome never changes for one {noun}, and too few new ones appear in the later rows to test on. "
            "Ask without the split by time."
        )
    return fresh
