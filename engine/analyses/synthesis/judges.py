"""Models as judges of new rows: can one tell them from real rows, and can one learn as much from them?

All frames come from `likeness.side_by_side`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from engine.analyses.models.fold import on_all_cores
from engine.analyses.models.quality import area_under_curve

MOST_ROWS, FEWEST_ROWS, FOLDS, ROUNDS = 5_000, 30, 3, 60
MOST_CLASSES = 10
SETTINGS = {"learning_rate": 0.12, "num_leaves": 16, "max_bin": 63, "min_data_in_leaf": 10, "lambda_l2": 1.0}
SETTINGS |= {"num_threads": 1, "force_col_wise": True, "verbosity": -1, "deterministic": True}


@dataclass(frozen=True, eq=False)
class Utility:
    measure: str
    real: float
    new: float
    """The scores, on unseen real rows, of a model that learnt from real rows and of one that learnt from new rows."""
    importances: pd.DataFrame
    """For each column's `name`, its share of the gain in the `real` and in the `new` model."""


def _matrix(frame: pd.DataFrame) -> np.ndarray:
    coded = (cells.cat.codes if cells.dtype == "category" else cells for _, cells in frame.items())
    return np.column_stack([cells.to_numpy(float) for cells in coded])


def _boosted(frame: pd.DataFrame, y: np.ndarray, **objective: object) -> Any:
    import lightgbm

    categories = [place for place, dtype in enumerate(frame.dtypes) if dtype == "category"]
    rows = lightgbm.Dataset(_matrix(frame), y, categorical_feature=categories, params=SETTINGS)
    return lightgbm.train(SETTINGS | objective, rows, ROUNDS)


def _some(frame: pd.DataFrame, rows: int = MOST_ROWS) -> pd.DataFrame:
    return frame.sample(min(rows, len(frame)), random_state=0)


def detection(real: pd.DataFrame, new: pd.DataFrame) -> float | None:
    """The cross-validated AUC of telling the two apart, from 0.5 for alike to 1. None with too few rows."""
    rows = min(len(real), len(new), MOST_ROWS)
    if rows < FEWEST_ROWS:
        return None
    both, is_new = pd.concat([_some(real, rows), _some(new, rows)]), np.arange(2 * rows) >= rows
    folds, chances = np.arange(2 * rows) % rows % FOLDS, np.empty(2 * rows)

    def test(fold: int) -> None:
        model = _boosted(both[folds != fold], is_new[folds != fold], objective="binary")
        chances[folds == fold] = model.predict(_matrix(both[folds == fold]), num_threads=1)

    on_all_cores(test, range(FOLDS))
    return area_under_curve(is_new, chances)


def utility(seen: pd.DataFrame, new: pd.DataFrame, held: pd.DataFrame, outcome: str) -> Utility | None:
    """Both models learn from equally many rows. None where there is too little to learn from or to test on."""
    seen, new, held = (each.dropna(subset=outcome) for each in (seen, new, held))
    rows, inputs = min(len(seen), len(new), MOST_ROWS), [name for name in seen if name != outcome]
    classes = len(seen[outcome].cat.categories) if seen[outcome].dtype == "category" else 0
    varied = all(each[outcome].nunique() > 1 for each in (seen, new, held))
    if min(rows, len(held)) < FEWEST_ROWS or classes > MOST_CLASSES or not (inputs and varied):
        return None
    objective = {"objective": "multiclass", "num_class": classes} if classes > 2 else {}
    objective = {"objective": "binary"} if classes == 2 else objective
    truth = _matrix(held[[outcome]])[:, 0]

    def learn(frame: pd.DataFrame) -> tuple[float, np.ndarray]:
        frame = _some(frame, rows)
        model = _boosted(frame[inputs], _matrix(frame[[outcome]])[:, 0], **objective)
        said, gains = model.predict(_matrix(held[inputs]), num_threads=1), model.feature_importance("gain")
        if not classes:
            score = 1 - np.mean((said - truth) ** 2) / truth.var()
        else:
            chances = said if classes > 2 else np.column_stack([1 - said, said])
            score = np.mean([area_under_curve(truth == each, chances[:, int(each)]) for each in np.unique(truth)])
        return float(score), gains / (gains.sum() or 1)

    (real, real_gains), (made, made_gains) = on_all_cores(learn, [seen, new])
    importances = pd.DataFrame({"name": inputs, "real": real_gains, "new": made_gains})
    return Utility("AUC" if classes else "R²", real, made, importances)
