"""Fits a model to a problem: the default blend, or one that was asked for by name."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from engine.analyses.models.bag import Model
from engine.analyses.models.blending import blend
from engine.analyses.models.fold import Fold, on_all_cores
from engine.analyses.models.portfolio import fit_portfolio
from engine.analyses.models.problem import Problem
from engine.analyses.preparation.recipe import Recipe

_controller = cache(ThreadpoolController)


@contextmanager
def steadily() -> Iterator[None]:
    """Keeps linear algebra to one thread a task, and quiet about iterations that are cut short on purpose."""
    # scikit-learn clears and refills the warning filters for each of its parts, so among threads a filter can't be
    # relied on, and it may also find them empty and warn of that. Warnings are therefore sifted afterwards.
    with _controller().limit(limits=1, user_api="blas"), warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield
    for each in raised:
        if each.category is not ConvergenceWarning and "sklearn.utils.parallel" not in str(each.message):
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)


def folds_of(problem: Problem, recipe: Recipe) -> list[Fold]:
    return on_all_cores(lambda split: Fold(problem, split, recipe), problem.splits(recipe))


def fit_default(problem: Problem, recipe: Recipe) -> Model:
    with steadily():
        folds = folds_of(problem, recipe)
        return blend(folds, fit_portfolio(folds))
