"""What a named model consists of, and fitting one to a fold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.preprocessing import StandardScaler

from engine.analyses.models.blending import fits
from engine.analyses.models.fold import Fold, View
from engine.analyses.models.problem import Problem
from engine.analyses.models.quality import mean_and_error

Space = Mapping[str, Sequence[Any]]
Settings = Mapping[str, Any]

FEWEST_ROWS = 300
FEWEST_TO_COMPARE = 10
# A tree or a vote of neighbours can give a chance of exactly 0, and one such row must not decide a comparison.
LEAST_CHANCE = 1e-3


@dataclass(frozen=True)
class Learner:
    name: str
    """As in DAW."""
    title: str
    """As people read it."""
    build: Callable[..., Any]
    """Called with the number of training rows, and each setting by name."""
    space: Callable[[int, int], Space] = lambda *_: {}
    """The values to try for each setting, in order, given the numbers of rows and columns."""
    most_cells: int = 400_000
    most_rows: int = 30_000
    """How much of a fold it learns from, which keeps it to seconds."""

    def room(self, problem: Problem) -> int:
        """The most rows that it learns from."""
        return max(fewest_rows(problem), min(self.most_rows, self.most_cells // problem.x.shape[1]))

    def view(self, fold: Fold) -> View:
        return fold.scaled(self.room(fold.problem), clipped=False)

    def fitted(self, settings: Settings, fold: Fold, x: np.ndarray) -> Any:
        """The estimator after learning from `x`, which is the fold's view or its first rows."""
        estimator = self.build(len(x), **settings)
        seeds = {name: fold.problem.seed for name in estimator.get_params() if name.endswith("random_state")}
        # A stack, or a model that calibrates itself, has folds of its own.
        inner = estimator.get_params().get("cv")
        if isinstance(inner, int) and (splits := fold.inner_splits(len(x), inner)):
            estimator.set_params(cv=[tuple(split) for split in splits])
        return estimator.set_params(**seeds).fit(x, fold.y[: len(x)])

    def predictor(self, settings: Settings, fold: Fold) -> Any:
        """The fitted estimator behind the fold's preparation."""
        view = self.view(fold)
        return view.before(self.fitted(settings, fold, view.x))


def fewest_rows(problem: Problem) -> int:
    return max(FEWEST_ROWS, 3 * len(problem.classes))


def on_standard_scale(regressor: Any) -> Any:
    """For a regressor whose settings assume amounts of about 1."""
    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)


def losses(problem: Problem, rows: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Each row's log-loss or squared error: what settings and models are chosen by."""
    fit = fits(problem, rows, predicted)
    return -np.log(np.maximum(fit, LEAST_CHANCE)) if problem.classes else fit**2


def readable(problem: Problem, loss: float) -> float:
    """A mean loss as the typical chance given to the true class (a geometric mean), or the typical error (RMSE)."""
    return float(np.exp(-max(loss, 0)) if problem.classes else np.sqrt(max(loss, 0)))


def clearly_above(lost: np.ndarray, other: np.ndarray, groups: np.ndarray, sure: float) -> bool:
    """Whether the first losses exceed the second, row by row, by more than `sure` standard errors."""
    if len(np.unique(groups)) < FEWEST_TO_COMPARE:
        return False
    gap, error = mean_and_error(lost - other, groups, np.ones(len(lost)))
    return gap > sure * error and not np.allclose(lost, other)
