"""Which of a generator's rows are kept."""

import lightgbm
import numpy as np
from scipy.special import ndtri

QUANTILES = (0.001, 0.999)
ADVERSARY = {
    "objective": "binary",
    "max_depth": 4,
    "max_bin": 100,
    "learning_rate": 0.1,
    # Large leaves keep it from favouring the neighbours of one real row.
    "min_data_in_leaf": 40,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}
TREES = 100


def extremes(scores: np.ndarray) -> np.ndarray:
    """How many of each row's numbers, as normal scores, lie beyond the real columns' quantiles."""
    low, high = ndtri(QUANTILES)
    return ((scores < low) | (scores > high)).sum(axis=1)


class Adversary:
    """A LightGBM model that has learnt to tell the real rows from generated ones."""

    def __init__(self, real: np.ndarray, made: np.ndarray, seed: int) -> None:
        is_real = np.arange(len(real) + len(made)) < len(real)
        rows = lightgbm.Dataset(np.vstack([real, made]), is_real)
        self.model = lightgbm.train(ADVERSARY | {"seed": seed}, rows, TREES)

    def merit(self, made: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Keeping the highest draws rows by their odds of being real. The odds alone would keep only typical rows."""
        return self.model.predict(made, raw_score=True, num_threads=1) + random.gumbel(size=len(made))
