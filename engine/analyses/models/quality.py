"""How good a model is on rows that it did not learn from, how sure that is, and what always guessing would score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.models.bag import Model

Z_95 = 1.96
# Folds share training rows, so chance scores spread wider than those of one test set: hence more than Z_95.
Z_SIGNAL = 2.8
SECOND_TEST = 0.4
"""How much more a second test of the same rows must show."""
ROWS_A_CLUSTER = 1.5


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    """A 95% interval, which allows for rows that belong together."""


@dataclass(frozen=True, eq=False)
class Quality:
    metrics: dict[str, float]
    score: Estimate
    """The share of rows that are right, or the mean size of the error."""
    guess: float
    """What to say without a model: the place of the commonest class, or the median amount."""
    guess_score: float
    signal: bool
    """Whether the predictions follow the outcome more closely than luck would explain."""
    confusion: np.ndarray
    """Rows counted by their true class (down) and the class chosen (across); empty for amounts."""


def mean_and_error(values: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The weighted mean and its standard error, allowing for rows of one group being no fresh evidence."""
    mean = np.average(values, weights=weights)
    error = np.sqrt((np.bincount(groups, weights * (values - mean)) ** 2).sum()) / weights.sum()
    return float(mean), float(error * _allowance_for_few(groups))


def _allowance_for_few(groups: np.ndarray) -> float:
    """How much wider an interval must be when many rows come from few groups: Student's t, over the normal's."""
    from scipy.special import stdtrit

    count = int(np.count_nonzero(np.bincount(groups)))
    if count < 2 or len(groups) < ROWS_A_CLUSTER * count:
        return 1.0
    return float(np.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.975) / Z_95)


def share_of(hits: np.ndarray, groups: np.ndarray) -> Estimate:
    """The share that are true, with Wilson's interval."""
    share, error = mean_and_error(hits, groups, np.ones(len(hits)))
    # As many independent rows as would give that error.
    count = min(share * (1 - share) / error**2, len(hits)) if error else len(np.unique(groups))
    centre = (share + Z_95**2 / (2 * count)) / (1 + Z_95**2 / count)
    half = Z_95 * np.sqrt(share * (1 - share) / count + Z_95**2 / (4 * count**2)) / (1 + Z_95**2 / count)
    return Estimate(share, max(0.0, float(centre - half)), min(1.0, float(centre + half)))


def quality_of(model: Model) -> Quality:
    return _of_classes(model) if model.problem.classes else _of_amounts(model)


def _of_classes(model: Model) -> Quality:
    from scipy.stats import norm
    from sklearn.metrics import log_loss

    problem = model.problem
    y, groups, count = problem.y[model.rows], problem.groups[model.rows], len(problem.classes)
    confusion = np.bincount(y * count + model.decided, minlength=count**2).reshape(count, count)
    sizes = confusion.sum(axis=1)
    score = share_of(y == model.decided, groups)
    metrics = {
        "accuracy": score.value,
        "balanced_accuracy": float((confusion.diagonal()[sizes > 0] / sizes[sizes > 0]).mean()),
        "log_loss": float(log_loss(y, model.predicted, labels=range(count))),
        "baseline_accuracy": float(sizes.max() / len(y)),
    }
    judged = [place for place in range(1 if count == 2 else 0, count) if 0 < sizes[place] < len(y)]
    if judged:
        metrics["roc_auc"] = float(np.mean([area_under_curve(y == at, model.predicted[:, at]) for at in judged]))
    needed = norm.isf(norm.sf(Z_SIGNAL) / max(len(judged), 1))
    signal = any(
        agreement(y == at, model.predicted[:, at], groups) > needed
        or _lift(y == at, model.predicted[:, at], groups) > needed + SECOND_TEST
        for at in judged
    )
    return Quality(metrics, score, int(sizes.argmax()), metrics["baseline_accuracy"], signal, confusion)


def _lift(cases: np.ndarray, chances: np.ndarray, groups: np.ndarray) -> float:
    """Like `agreement`, but by the chances themselves: ranks hardly notice one small group whose risk is high."""
    products = (cases - cases.mean()) * (chances - chances.mean())
    mean, error = mean_and_error(products, groups, np.ones(len(cases)))
    error = max(error, cases.std() * chances.std() / np.sqrt(len(cases)))
    return mean / error if error else 0.0


def _of_amounts(model: Model) -> Quality:
    y, groups = model.problem.y[model.rows], model.problem.groups[model.rows]
    errors, guess = model.decided - y, float(np.median(y))
    mae, spread = mean_and_error(np.abs(errors), groups, np.ones(len(y)))
    metrics = {
        "rmse": float(np.sqrt((errors**2).mean())),
        "mae": mae,
        "r2": float(1 - (errors**2).mean() / y.var()) if y.var() else 0.0,
        "baseline_mae": float(np.abs(y - guess).mean()),
        "baseline_rmse": float(y.std()),
    }
    score = Estimate(mae, max(0.0, mae - Z_95 * spread), mae + Z_95 * spread)
    signal = agreement(y, model.decided, groups) > Z_SIGNAL
    return Quality(metrics, score, guess, metrics["baseline_mae"], signal, np.empty((0, 0)))


def area_under_curve(cases: np.ndarray, chances: np.ndarray) -> float:
    """How often a case is given a higher chance than a row that is not one; a tie counts half."""
    return float((pd.Series(chances).rank()[cases].mean() - (cases.sum() + 1) / 2) / (~cases).sum())


def lowest_likely(model: Model) -> float:
    """The lower end of the 95% interval of the AUC (DeLong's) or of R², allowing for rows that belong together."""
    problem, ones = model.problem, np.ones(len(model.rows))
    y, groups = problem.y[model.rows], problem.groups[model.rows]
    if not problem.classes:
        errors, spreads = (model.decided - y) ** 2, (y - y.mean()) ** 2
        left = errors.mean() / (spreads.mean() or 1)
        return float(1 - left - Z_95 * mean_and_error(errors - left * spreads, groups, ones)[1] / (spreads.mean() or 1))
    areas, influences = [], []
    for at in np.unique(y)[1 if len(problem.classes) == 2 else 0 :]:
        cases, chances = y == at, pd.Series(model.predicted[:, at])
        # How many rows of the other kind each row is ranked above.
        above = (chances.rank() - chances.groupby(cases).rank()).to_numpy()
        right = np.where(cases, above / (~cases).sum(), 1 - above / cases.sum())
        areas.append(right[cases].mean())
        influences.append((right - areas[-1]) / np.where(cases, cases.mean(), 1 - cases.mean()))
    return float(np.mean(areas) - Z_95 * mean_and_error(np.mean(influences, axis=0), groups, ones)[1])


def agreement(truth: np.ndarray, predicted: np.ndarray, groups: np.ndarray) -> float:
    """Their rank correlation, in standard deviations of what chance gives when a group's rows are alike."""
    ranks = pd.DataFrame({"truth": truth.astype(float), "predicted": predicted}).rank()
    products = ((ranks - ranks.mean()) / ranks.std(ddof=0)).fillna(0).prod(axis=1).to_numpy()
    count, ones = len(np.unique(groups)), np.ones(len(groups))
    if count < 2 or not products.any():
        return 0.0
    z = float(products.mean() * np.sqrt(len(groups) - 1))
    if count == len(groups):
        return z
    inflation = mean_and_error(products, groups, ones)[1] * np.sqrt(len(groups)) / (products.std() or np.inf)
    return z / max(1.0, inflation)
