"""A model of tables that is only an endpoint, as a probe for the explaining methods."""

import json
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analyses.explanations.methods.probe import Probe, evenly
from engine.analyses.explanations.methods.shapley import most_predictions
from engine.core.wording import label
from engine.services import calling, contract
from engine.services.description import Service
from engine.services.outside import Outside

POOL, EXPLAINED = 500, 100
EFFORT = {False: 0.25, True: 0.15}
"""For one row, and for many. Each prediction costs, so this is a fraction of what a model of our own gets."""
AMOUNT = ""
"""The one output of a model that gives no classes."""


def calls_to_predict(service: Service, rows: int) -> int:
    return -(-rows // service.rows_a_call)


def calls_to_explain(service: Service, rows: int, pool: int) -> int:
    """At most: for the rows compared with, for those explained, and for their changed copies."""
    explained = min(rows, EXPLAINED)
    batches = [most_predictions(each, len(service.columns), EFFORT[each > 1]) for each in range(1, explained + 1)]
    copies = max((sum(calls_to_predict(service, each) for each in both) for both in batches), default=0)
    return calls_to_predict(service, min(pool, POOL)) + calls_to_predict(service, min(rows, POOL)) + copies


def predicted(outside: Outside, service: Service, frame: pd.DataFrame) -> pd.DataFrame:
    """A column for each class, or the one of AMOUNT. Only the model's own inputs are sent."""
    inputs = frame[list(service.columns)].copy()
    for name in inputs.select_dtypes("datetime"):
        inputs[name] = inputs[name].map(label, na_action="ignore")
    batches = (inputs.iloc[start : start + service.rows_a_call] for start in range(0, len(inputs), service.rows_a_call))
    bodies = [f'{{"rows":{each.to_json(orient="records", double_precision=15)}}}'.encode() for each in batches]

    def send(body: list[bytes]) -> list[object]:
        found = contract.Predictions.model_validate_json(
            calling.post_json(service, contract.PREDICT, body[0])
        ).predictions
        if len(found) != len(json.loads(body[0])["rows"]):
            raise calling.off_contract(service)
        return [found]

    replies = [each for batch in calling.replies(outside, service, "rows", bodies, send) for each in batch]
    outputs = pd.DataFrame([each if isinstance(each, dict) else {AMOUNT: each} for each in replies], frame.index)
    if outputs.empty or (AMOUNT in outputs and outputs.shape[1] > 1):
        raise calling.off_contract(service)
    return outputs.fillna(0.0).sort_index(axis=1)


@dataclass(frozen=True, eq=False)
class _OneBatch(Probe):
    def run(self, rows: np.ndarray, copies: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """The calls are counted beforehand, so the work is not split among cores."""
        return self.predict(copies(np.arange(len(rows))), rows)


def probe_of(
    outside: Outside, service: Service, frame: pd.DataFrame, subjects: pd.Series, pool: pd.Series, output: str
) -> tuple[pd.Index, Probe]:
    """Some subjects that stand for all, and their probe. Both series hold `output` for rows of the frame.

    A cell of the probe is the place of the row that its value comes from, so each is sent just as the table has it.
    """
    chosen, columns = subjects.index[evenly(subjects.to_numpy(), EXPLAINED)], service.columns

    def places(rows: pd.Index) -> np.ndarray:
        return np.repeat(frame.index.get_indexer(rows)[:, None], len(columns), axis=1)

    def predict(sources: np.ndarray, _: np.ndarray) -> np.ndarray:
        copies = pd.DataFrame({name: frame[name].array.take(sources[:, at]) for at, name in enumerate(columns)})
        same = copies.groupby(list(columns), dropna=False, observed=True, sort=False).ngroup().to_numpy()
        _, firsts, back = np.unique(same, return_index=True, return_inverse=True)
        return (
            predicted(outside, service, copies.iloc[firsts]).reindex(columns=[output], fill_value=0.0).to_numpy()[back]
        )

    return chosen, _OneBatch(
        predict,
        places(chosen),
        np.zeros(len(chosen), int),
        places(pool.index),
        pool.to_numpy(),
        tuple((name,) for name in columns),
        owners=np.arange(len(columns)),
        named=np.ones(len(columns), bool),
        effort=EFFORT[len(chosen) > 1],
    )
