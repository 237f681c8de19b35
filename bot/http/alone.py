"""One of the built-in services by itself, speaking the contract that any service elsewhere does."""

from pathlib import Path

from fastapi import FastAPI, HTTPException
from fastapi.responses import FileResponse

from bot.http.base import Owner, application
from engine.core.errors import UserError
from engine.core.settings import Settings
from engine.runtime import built_in_services
from engine.runtime.store.database import Store
from engine.services import contract
from engine.services.description import ServiceKind

MOST_BYTES = 50_000_000


def alone(kind: ServiceKind, settings: Settings, store: Store, source: str | None) -> FastAPI:
    """`source` is a data service's folder, or a model service's network or run."""
    app = application(f"dawbot's {kind} service", settings, store, MOST_BYTES)
    if kind == "model":
        predictor = built_in_services.predictor(store, source or "resnet")

        @app.post(contract.PREDICT)
        def predict(_: Owner, given: contract.Inputs) -> contract.Predictions:
            return predictor(given)

    elif kind == "xai":

        @app.post(contract.EXPLAIN)
        def explain(_: Owner, given: contract.ToExplain) -> contract.Maps:
            return built_in_services.explain(given)

    elif kind == "evaluation":

        @app.post(contract.EVALUATE)
        def evaluate(_: Owner, given: contract.Changes) -> contract.Scores:
            return built_in_services.evaluate(given)

    elif source is None or not Path(source).is_dir():
        raise UserError("A data service serves the files of a folder. Name it with --source.")
    else:

        @app.post(contract.FETCH, response_class=FileResponse)
        def fetch(_: Owner, given: contract.Wanted) -> FileResponse:
            offered = {each.name: each for each in Path(source).iterdir() if each.is_file() and each.name[0] != "."}
            if given.name not in offered:
                raise HTTPException(404, "There is no file of that name.")
            return FileResponse(offered[given.name], media_type="application/octet-stream")

    return app
