"""Runs one peer on one table, inside that peer's own environment. `benchmarks.automl` calls this file.

Arguments: the peer, the folder that holds train.csv and test.csv, the task, and the time limit in seconds.
It writes scored.csv as `dawbot predict` does, and peer.json with the seconds from reading the rows to a fitted model.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

OUTCOME = "outcome"
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()

Fit = Callable[[pd.DataFrame, pd.Series], Any]


def flaml(classify: bool, seconds: float, _: Path) -> Fit:
    from flaml import AutoML

    task, metric = ("classification", "log_loss") if classify else ("regression", "rmse")
    model = AutoML(task=task, metric=metric, time_budget=seconds, n_jobs=CORES, seed=0, verbose=0)

    def fit(x: pd.DataFrame, y: pd.Series) -> Any:
        model.fit(x, y)
        return model

    return fit


def autogluon(classify: bool, seconds: float, folder: Path) -> Fit:
    from autogluon.tabular import TabularPredictor

    def fit(x: pd.DataFrame, y: pd.Series) -> Any:
        kind = ("binary" if y.nunique() == 2 else "multiclass") if classify else "regression"
        metric = "log_loss" if classify else "rmse"
        model = TabularPredictor(OUTCOME, kind, metric, path=str(folder / "autogluon"), verbosity=0)
        return model.fit(
            x.join(y),
            presets="medium_quality",
            time_limit=seconds,
            num_cpus=CORES,
            excluded_model_types=["NN_TORCH", "FASTAI"],
        )

    return fit


def tpot(classify: bool, seconds: float, _: Path) -> Fit:
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder
    from tpot import TPOTClassifier, TPOTRegressor

    # TPOT takes numbers only.
    numbers = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), make_column_selector(dtype_exclude="number")),
        remainder=SimpleImputer(strategy="median"),
    )
    search = (TPOTClassifier if classify else TPOTRegressor)(
        generations=5,
        population_size=50,
        scoring="neg_log_loss" if classify else "neg_mean_squared_error",
        max_time_mins=seconds / 60,
        max_eval_time_mins=0.5,
        n_jobs=CORES,
        random_state=0,
        disable_update_check=True,
    )
    return lambda x, y: make_pipeline(numbers, search).fit(x, y)


def main(peer: str, place: str, task: str, seconds: str) -> None:
    folder, classify = Path(place), task == "classification"
    fit = {"flaml": flaml, "autogluon": autogluon, "tpot": tpot}[peer](classify, float(seconds), folder)
    started = time.perf_counter()
    train = pd.read_csv(folder / "train.csv")
    # Each peer gives its probabilities in the order of these codes.
    codes, classes = pd.factorize(train[OUTCOME], sort=True)
    model = fit(train.drop(columns=OUTCOME), pd.Series(codes, name=OUTCOME) if classify else train[OUTCOME])
    (folder / "peer.json").write_text(json.dumps({"seconds": time.perf_counter() - started}))
    test = pd.read_csv(folder / "test.csv")
    scored = pd.DataFrame(model.predict_proba(test) if classify else model.predict(test))
    scored.columns = [f"probability_{each}" for each in classes] if classify else ["prediction"]
    scored.to_csv(folder / "scored.csv", index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
