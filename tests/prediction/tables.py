"""Tables with a known truth."""

import numpy as np
import pandas as pd

from engine.analyses.models.prediction.training import Trained
from tests.samples import attempt


def noise(rows, columns, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("x")


def coin(rows, chance=0.5, seed=1):
    return np.where(np.random.default_rng(seed).random(rows) < chance, "yes", "no")


def by_odds(log_odds, seed=1):
    return coin(len(log_odds), 1 / (1 + np.exp(-np.asarray(log_odds))), seed)


def model_of(daw, frame=None):
    return attempt(daw, frame).work.get(Trained).model
