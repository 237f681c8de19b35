"""One fold's training rows, with all preparation learned from them alone."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import joblib
import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator
from sklearn.model_selection import KFold, PredefinedSplit
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, RobustScaler, TargetEncoder

from engine.analyses.models.problem import Problem
from engine.analyses.models.splits import Split, random_splits
from engine.analyses.preparation.matrix import MOST_LEVELS
from engine.analyses.preparation.recipe import Recipe
from engine.core.characteristics import outlying
from engine.core.schema import Kind

Item = TypeVar("Item")
Result = TypeVar("Result")

FEWEST_TO_LEARN_FROM = 5
FEWEST_A_CLASS = 2
INNER_FOLDS = 5
# A column that is mostly one value has no middle to be scaled by, and is tamed on this range.
TAMED_RANGE = 30


def on_all_cores(task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Each task keeps to one thread, so that its result does not depend on the number of cores."""
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        return list(pool.map(task, items))


@dataclass(frozen=True, eq=False)
class View:
    """The training rows as one kind of model takes them, and the fitted transformer that makes them so."""

    transformer: Any
    x: np.ndarray
    categorical: tuple[int, ...] = ()

    def before(self, estimator: Any) -> Pipeline:
        return Pipeline([("prepare", self.transformer), ("model", estimator)])


class Fold:
    def __init__(self, problem: Problem, split: Split, recipe: Recipe) -> None:
        self.problem, self.recipe, self.test = problem, recipe, split.test
        # Each fold has its own, so that the bag averages over the members' random choices too.
        self.seed = problem.seed + (int(split.test[0]) if len(split.test) else 0)
        # Shuffled, so that the first so many are a fair sample.
        rows = np.random.default_rng(problem.seed).permutation(split.train)
        rows = self._fit_to_learn_from(rows)
        texts = problem.texts
        columns = [name for name in problem.columns if name not in texts]
        for select in recipe.selectors if columns else ():
            columns = select(problem.part(rows), columns) or columns
        phrases = problem.phrases[int(split.test[0])] if texts else ()
        kept = set(columns) - set(texts)
        used = {at: each for at, each in enumerate(problem.features) if each.column in kept or each in phrases}
        self.columns = list(dict.fromkeys(each.column for each in used.values()))
        self.x, self.y, self.groups = self._with_every_class(problem.x[rows], problem.y[rows], problem.groups[rows])
        levels = {place: len(feature.levels) for place, feature in used.items()}
        self._numbers = [place for place, count in levels.items() if not count]
        self._few = [place for place, count in levels.items() if 0 < count <= MOST_LEVELS]
        self._many = [place for place, count in levels.items() if count > MOST_LEVELS]
        self.scaled_width = len(self._numbers) + sum(levels[place] for place in self._few) + len(self._many)

    def _fit_to_learn_from(self, rows: np.ndarray) -> np.ndarray:
        problem, recipe = self.problem, self.recipe
        keep = np.ones(len(rows), bool)
        if recipe.gaps == "drop":
            keep &= ~np.isnan(problem.x[rows][:, problem.places(set(problem.columns) - recipe.sparse)]).any(axis=1)
        if recipe.outlier_share is not None:
            numbers = [name for name in problem.columns if problem.table.kinds[name] is Kind.NUMBER]
            keep &= ~outlying(pd.DataFrame(problem.x[rows][:, problem.places(numbers)]), recipe.outlier_share).values
        return rows[keep] if keep.sum() >= FEWEST_TO_LEARN_FROM else rows

    def _with_every_class(self, x: np.ndarray, y: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, ...]:
        """Puts rows of every class first. A class too rare for that gets typical rows, so that it keeps some chance."""
        if not self.problem.classes:
            return x, y, groups
        counts = np.bincount(y, minlength=len(self.problem.classes))
        lacking = np.repeat(np.arange(len(counts)), np.maximum(FEWEST_A_CLASS - counts, 0))
        if lacking.size:
            typical = pd.DataFrame(x).quantile(interpolation="nearest").to_numpy()
            x, y = np.vstack([x, np.tile(typical, (len(lacking), 1))]), np.concatenate([y, lacking])
            groups = np.concatenate([groups, groups.max() + 1 + np.arange(len(lacking))])
        order = np.argsort(pd.Series(y).groupby(y).cumcount().to_numpy() >= FEWEST_A_CLASS, kind="stable")
        return x[order], y[order], groups[order]

    @property
    def shares(self) -> np.ndarray:
        """Each class's share of the training rows."""
        return np.bincount(self.y) / len(self.y)

    def inner_splits(self, rows: int, count: int) -> list[Split] | None:
        """Parts of the first so many rows that keep each entity whole, for a member that tests itself as it learns.

        None where rows are independent, or where a part would have too few rows of some class to learn from.
        """
        groups, y = pd.factorize(self.groups[:rows])[0], self.y[:rows]
        if self.problem.entity is None or groups.max() + 1 < count:
            return None
        splits = random_splits(y, groups, self.seed, count)
        classes = len(self.problem.classes)
        return None if classes and any(len(np.unique(y[train])) < classes for train, _ in splits) else splits

    def for_trees(self) -> View:
        """Gaps stay gaps, unless the recipe says to estimate them, and small categories stay whole."""
        filling = self.recipe.imputer(self.problem.seed) if self.recipe.gaps == "estimate" else "passthrough"
        transformer = ColumnTransformer(
            [
                ("few", "passthrough", self._few),
                ("numbers", filling, self._numbers),
                ("many", self._means(len(self.y)), self._many),
            ]
        )
        return View(transformer, transformer.fit_transform(self.x, self.y), tuple(range(len(self._few))))

    def scaled(self, rows: int, *, clipped: bool, tamed: bool = False) -> View:
        """Up to so many rows, filled, marked where they had gaps, and scaled.

        `clipped` holds new numbers within the range learned from, so that one wild cell cannot give a wild prediction.
        `tamed` draws in long tails, as a logarithm does, and leaves the middle of a column nearly as it is.
        """
        x, y = self.x[:rows], self.y[:rows]
        clipping = [MinMaxScaler((0, TAMED_RANGE), clip=True)] if clipped else []
        taming = [RobustScaler(quantile_range=(15, 85)), FunctionTransformer(np.arcsinh)] if tamed else []
        numbers = make_pipeline(self.recipe.imputer(self.problem.seed), *clipping, *taming, self.recipe.scaler())
        transformer = ColumnTransformer(
            [
                ("numbers", numbers, self._numbers),
                ("gaps", MissingIndicator(features="all"), [at for at in self._numbers if np.isnan(x[:, at]).any()]),
                ("few", OneHotEncoder(handle_unknown="ignore", sparse_output=False), self._few),
                ("many", make_pipeline(self._means(len(y)), self.recipe.scaler()), self._many),
            ]
        )
        return View(transformer, transformer.fit_transform(x, y))

    def _means(self, rows: int) -> TargetEncoder:
        """Codes a many-valued category by its mean outcome in other training rows."""
        kind = {0: "continuous", 2: "binary"}.get(len(self.problem.classes), "multiclass")
        return TargetEncoder(target_type=kind, cv=self._parts(rows))

    def _parts(self, rows: int) -> KFold | PredefinedSplit:
        groups = pd.factorize(self.groups[:rows])[0]
        if self.problem.entity is None or not self._many or not groups.any():
            return KFold(min(INNER_FOLDS, len(self.y)))
        return PredefinedSplit(groups % INNER_FOLDS)
