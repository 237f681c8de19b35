"""Our own side of the contract: what each built-in service does when it is served alone."""

import io
from collections.abc import Callable

import numpy as np
import pandas as pd

from engine.analyses.models.bag import Model
from engine.analyses.models.using.scoring import file_subject
from engine.analyses.pictures.vision import consistency, networks
from engine.analyses.pictures.vision.maps import METHODS, head_maps
from engine.core.errors import UserError
from engine.core.wording import label
from engine.files.kinds import table_of
from engine.files.pictures import upright
from engine.runtime.jobs.predicting import model_of
from engine.runtime.store.database import Store
from engine.services import contract


def predictor(store: Store, source: str) -> Callable[[contract.Inputs], contract.Predictions]:
    """Of a network by its name, or of a run's model by the run's id."""
    if source in networks.NETWORKS:
        networks.imagenet_head(source)
        return lambda given: _of_pictures(source, given)
    model, _ = model_of(store, source)
    return lambda given: _of_rows(model, given)


def _activations(network: str, picture: bytes) -> np.ndarray:
    return networks.activations(network, upright(io.BytesIO(picture), "A picture")[0])


def _of_pictures(network: str, given: contract.Inputs) -> contract.Predictions:
    if given.rows:
        raise UserError("This model takes pictures, not rows.")
    head = networks.imagenet_head(network)
    found = (head.chances(_activations(network, each).mean(axis=(1, 2))) for each in given.pictures)
    return contract.Predictions(predictions=[dict(zip(head.labels, each.tolist(), strict=True)) for each in found])


def _of_rows(model: Model, given: contract.Inputs) -> contract.Predictions:
    if given.pictures or not given.rows:
        raise UserError("This model takes rows.")
    outputs = file_subject(model, table_of(pd.DataFrame(given.rows)), "the request")[0].outputs
    if not (classes := [label(each) for each in model.problem.classes]):
        return contract.Predictions(predictions=outputs[:, 0].tolist())
    return contract.Predictions(predictions=[dict(zip(classes, each, strict=True)) for each in outputs.tolist()])


def explain(given: contract.ToExplain) -> contract.Maps:
    head, place = networks.imagenet_head(given.network), list(METHODS).index(given.method)
    found = (_activations(given.network, each) for each in given.pictures)
    return contract.Maps(maps=[head_maps(head, each)[place].tolist() for each in found])


def evaluate(given: contract.Changes) -> contract.Scores:
    if any(len(each) < 2 for each in given.changes.values()):
        raise UserError("Stability takes at least two prediction changes for each method.")
    return contract.Scores(
        scores={name: float(consistency.stability(np.array(each))) for name, each in given.changes.items()}
    )
