"""SDV's Gaussian copula, CTGAN and TVAE, with SDV's own settings."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import joblib
import numpy as np
import pandas as pd
import torch
from sdv.metadata import Metadata
from sdv.single_table import CTGANSynthesizer, GaussianCopulaSynthesizer, TVAESynthesizer

from engine.analyses.synthesis.methods import Draw
from engine.core.errors import UserError
from engine.core.table import Table

TABLE = "table"
EPOCHS = 300
MOST_ROWS_SHOWN = 1_200_000
"""Over all epochs. A long table gets fewer of them, so that training ends within a job's time."""
WIDEST, WIDTH_OF_A_NUMBER = 1_000, 11
"""SDV's own measure of a table that is too wide for its networks."""


def fit_copula(table: Table, seed: int) -> Draw:
    return _fit(GaussianCopulaSynthesizer, table, seed)


def fit_ctgan(table: Table, seed: int) -> Draw:
    return _fit_network(CTGANSynthesizer, table, seed)


def fit_tvae(table: Table, seed: int) -> Draw:
    return _fit_network(TVAESynthesizer, table, seed)


def _fit_network(kind: type, table: Table, seed: int) -> Draw:
    widths = {
        name: cells.nunique(dropna=False) if cells.dtype == "category" else WIDTH_OF_A_NUMBER
        for name, cells in table.frame.items()
    }
    if sum(widths.values()) > WIDEST:
        raise UserError(
            "This table has too many columns or categories for CTGAN and TVAE to learn in time. Leave some out, such "
            f"as {max(widths, key=widths.__getitem__)}, or use the default method."
        )
    epochs = int(np.clip(MOST_ROWS_SHOWN // len(table), 1, EPOCHS))
    return _fit(kind, table, seed, epochs=epochs, enable_gpu=False)


def _fit(kind: type, table: Table, seed: int, **settings: Any) -> Draw:
    real = table.frame
    # SDV refuses Categoricals and reads meaning into names, so it sees codes in numbered columns.
    names = {f"c{place}": name for place, name in enumerate(real) if real[name].notna().any()}
    coded = {key for key, name in names.items() if real[name].dtype == "category"}
    plain = pd.DataFrame({key: real[name].cat.codes if key in coded else real[name] for key, name in names.items()})
    columns = {key: {"sdtype": "categorical" if key in coded else "numerical"} for key in names}
    with _contained(seed):
        model = kind(Metadata.load_from_dict({"tables": {TABLE: {"columns": columns}}}), **settings)
        model.fit({TABLE: plain.astype(dict.fromkeys(coded, int))})

    def draw(rows: int, seed: int) -> pd.DataFrame:
        with _contained(seed):
            # There is no public way to seed a sample.
            model._set_random_state(seed)
            made = model.sample(rows)[TABLE]
        for key in coded:
            made[key] = pd.Categorical.from_codes(made[key].astype(int), dtype=real[names[key]].dtype)
        return made.rename(columns=names).reindex(columns=real.columns).astype(real.dtypes.to_dict())

    return draw


@contextmanager
def _contained(seed: int) -> Iterator[None]:
    """SDV draws on the global random states, warns freely, and would start a process for each core."""
    state = np.random.get_state()
    try:
        with torch.random.fork_rng(devices=[]), warnings.catch_warnings(action="ignore"):
            torch.manual_seed(seed)
            np.random.seed(seed)
            with joblib.parallel_config(backend="sequential"):
                yield
    finally:
        np.random.set_state(state)
