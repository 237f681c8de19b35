"""What the API and each service that is served alone have in common: the gate, the limits and the errors."""

import logging
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel
from sqlalchemy.exc import OperationalError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection
from starlette.routing import compile_path
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot.http.health import health_route
from bot.http.tokens import OPERATOR, is_link_token, owner_of
from engine.core.errors import DiskFull, UserError, for_the_person, is_disk_full
from engine.core.settings import Settings
from engine.files.limits import MAX_BYTES
from engine.runtime.store.database import Store
from engine.runtime.store.models import new_id

MOST_JSON_BYTES = 1_000_000
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}

log = logging.getLogger(__name__)


class Problem(BaseModel):
    detail: str


PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning}
    for status, meaning in {
        400: "The body cannot be parsed",
        401: "The token is missing or wrong",
        403: "Only the operator may do this",
        404: "There is no such thing, or it is another token's",
        409: "It must be agreed to, or wait for something else",
        413: "The body is too large",
        422: "The request is understood but cannot be done; `detail` says why",
        429: "This token has too many requests open",
        507: "The server's disk is full",
    }.items()
}


def _owner(request: Request, _: Annotated[object, Depends(HTTPBearer())]) -> str:
    return request.state.owner


Owner = Annotated[str, Depends(_owner)]


class Gate:
    """Turns away a request without a good token before any of its body is read."""

    def __init__(
        self, app: ASGIApp, find_owner: Callable[[str, HTTPConnection], str | None], most_json_bytes: int
    ) -> None:
        self._app, self._find_owner, self._most_json_bytes = app, find_owner, most_json_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        headers, app = Headers(scope=scope), self._app
        takes_files = scope["path"].endswith(("/datasets", "/messages")) and headers.get("content-type", "").startswith(
            "multipart/"
        )
        if scope["path"].startswith("/v1"):
            scheme, _, token = headers.get("authorization", "").partition(" ")
            owner = None
            if scheme.lower() == "bearer" and token:
                owner = await run_in_threadpool(self._find_owner, token, HTTPConnection(scope))
            scope["state"] = {**scope.get("state", {}), "owner": owner}
            if owner is None:
                app = JSONResponse(
                    {"detail": "Send a token: Authorization: Bearer TOKEN."}, 401, {"WWW-Authenticate": "Bearer"}
                )
        most = MAX_BYTES if takes_files else self._most_json_bytes
        return await RequestBodyLimitMiddleware(app, most)(scope, receive, with_headers)


def application(
    title: str, settings: Settings, store: Store, most_json_bytes: int = MOST_JSON_BYTES, link_token: str | None = None
) -> FastAPI:
    def find_owner(token: str, request: HTTPConnection) -> str | None:
        return OPERATOR if is_link_token(token, link_token, request) else owner_of(settings, store, token)

    # FastAPI's own documentation pages would load their scripts from another host.
    app = FastAPI(title=title, version=version("dawbot"), docs_url=None, redoc_url=None, responses=PROBLEMS)
    app.add_middleware(Gate, find_owner, most_json_bytes)
    app.router.routes.append(health_route(store, {}))
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_exception_handler(400, _unparsed)
    app.add_exception_handler(405, _not_allowed)
    for foreseen in (UserError, OSError, OperationalError):
        app.add_exception_handler(foreseen, _refused)
    app.add_exception_handler(Exception, _refused)
    return app


def _invalid(_: Request, error: Exception) -> JSONResponse:
    """Without the input, which FastAPI would quote, secrets and all."""
    assert isinstance(error, RequestValidationError)
    faults = (f"{'.'.join(map(str, each['loc'][1:])) or 'body'}: {each['msg']}" for each in error.errors()[:5])
    return JSONResponse({"detail": "; ".join(faults).encode(errors="replace").decode()}, 422)


def _unparsed(request: Request, error: Exception) -> JSONResponse:
    """FastAPI blames the body when there was no room to hold it."""
    assert isinstance(error, HTTPException)
    return _refused(request, error) if is_disk_full(error) else JSONResponse({"detail": error.detail}, 400)


def _not_allowed(request: Request, _: Exception) -> JSONResponse:
    """FastAPI would list only the methods of the path's first route."""
    paths = request.app.openapi()["paths"].items()
    allowed = next((methods for path, methods in paths if compile_path(path)[0].match(request.url.path)), ["get"])
    return JSONResponse({"detail": "That method is not allowed here."}, 405, {"Allow": ", ".join(allowed).upper()})


def _refused(_: Request, error: Exception) -> JSONResponse:
    if told := for_the_person(error):
        return JSONResponse({"detail": str(told)}, 507 if isinstance(told, DiskFull) else 422)
    log.error("A request failed", exc_info=error, extra={"reference": (reference := new_id())})
    return JSONResponse({"detail": f"Something went wrong on my side. The log has it under {reference}."}, 500)
