"""A table as a learning problem: inputs and outcome as numbers, and which rows belong together."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.analyses.models.codebook import Feature, encode, features_of
from engine.analyses.models.splits import Split, copies, entity_of, of_newcomers, random_splits, time_splits
from engine.analyses.preparation.matrix import as_numbers
from engine.analyses.preparation.recipe import Recipe
from engine.core.grain import Entity, people, units
from engine.core.schema import Value
from engine.core.table import Table

RARE_SHARE = 0.2
FEWEST_PEOPLE = 5
"""What fewer people share could point to one of them, so it is neither shown nor put in a download."""


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table
    """Every row has an outcome."""
    label: str
    features: tuple[Feature, ...]
    x: np.ndarray
    y: np.ndarray
    """Amounts, or each class's place in `classes`."""
    classes: tuple[Value, ...]
    """Empty when the outcome is an amount. Of two, the second is the one of interest: the yes, or else the rarer."""
    groups: np.ndarray
    """A number from 0 for each row, shared by the rows of one `entity`, or else by copies of a row."""
    seed: int
    entity: Entity | None = None
    phrases: Mapping[int, Collection[Feature]] = field(default_factory=dict)
    """Those that each fold may use, by its first tested row. The others were chosen with that fold's tested rows."""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(feature.column for feature in self.features))

    @property
    def texts(self) -> list[str]:
        """The columns that are read by their phrases."""
        return list(dict.fromkeys(feature.column for feature in self.features if feature.wording))

    def phrases_of(self, column: str) -> dict[int, str]:
        """Those worth naming, by their places in `x`: the most telling, and then the rest that most folds chose."""
        first, *rest = self.places({column})
        folds = self.phrases.values()
        steady = [at for at in rest if 2 * sum(self.features[at] in chosen for chosen in folds) > len(folds)]
        return {at: self.features[at].wording for at in (first, *steady)}

    @cached_property
    def truth(self) -> np.ndarray:
        """The outcome in the shape of a prediction: a 0/1 column for each class, or one column of amounts."""
        return np.eye(len(self.classes))[self.y] if self.classes else self.y[:, None]

    @cached_property
    def rare(self) -> int | None:
        """Of two classes, the one that is so rare that being right most of the time means little."""
        shares = self.truth.mean(axis=0)
        return int(shares.argmin()) if len(self.classes) == 2 and shares.min() < RARE_SHARE else None

    @property
    def outcome_is_fixed(self) -> bool:
        """Whether all the rows of an entity have one outcome."""
        return self.entity is not None and self.label in self.entity.constant

    @cached_property
    def people(self) -> np.ndarray:
        """A number for each row, shared by the rows of one person."""
        persons = people(self.table)
        return np.arange(len(self.x)) if persons is None else persons.to_numpy()

    def splits(self, recipe: Recipe) -> list[Split]:
        if not recipe.time:
            folds = min(recipe.folds, self.entity.count) if self.entity else recipe.folds
            return random_splits(self.y, self.groups, self.seed, folds)
        dates = self.table.frame[recipe.time]
        if self.entity is None:
            return time_splits(dates, self.groups, recipe.folds)
        # A shop's past is a fair guide to its future, unless the outcome is one fact about the shop.
        splits = time_splits(dates, np.arange(len(dates)), recipe.folds)
        return of_newcomers(splits, self.groups, self.entity.noun) if self.outcome_is_fixed else splits

    def places(self, columns: Collection[str]) -> list[int]:
        """The columns of `x` that come from these columns of the table."""
        return [place for place, feature in enumerate(self.features) if feature.column in columns]

    def common_levels(self, feature: Feature) -> list[Value]:
        """The values of a category that enough people share for them to be shown, commonest first."""
        pairs = pd.DataFrame({"code": self.x[:, self.features.index(feature)], "person": self.people})
        counts = pairs.drop_duplicates()["code"].value_counts()
        return [feature.levels[int(code)] for code in counts.index[counts >= FEWEST_PEOPLE]]

    def part(self, rows: np.ndarray) -> Table:
        return replace(self.table, frame=self.table.frame.iloc[rows])


def pose(
    table: Table, label: str, columns: Sequence[str], *, classify: bool, seed: int, known: Collection[str] = ()
) -> Problem:
    cells = table.frame[label]
    classes = sorted(cells.unique().tolist()) if classify else []
    if len(classes) == 2:
        yes, counts = table.yes(label), cells.value_counts()
        classes.sort(key=lambda value: -counts.loc[value] if yes is None else value == yes)
    y = Feature(label, "category", tuple(classes)).encode(cells).astype(int) if classify else as_numbers(cells)
    features = features_of(table, columns)
    entity = entity_of(table, label, known)
    groups = units(table.frame[entity.key]).to_numpy() if entity else copies(table, label, columns)
    return Problem(table, label, features, encode(features, table.frame), y, tuple(classes), groups, seed, entity)
