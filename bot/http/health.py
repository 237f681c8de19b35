"""`GET /health`: whether this process can do its work. It needs no token, and tells nothing of anyone's data."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.exc import SQLAlchemyError

from engine.core.errors import UserError
from engine.core.settings import Settings
from engine.runtime.store.database import Store
from engine.runtime.store.models import Job, JobStatus, Message

Checks = Mapping[str, Callable[[], bool]]


def health(store: Store, checks: Checks) -> dict[str, Any]:
    passed, backlog = {name: check() for name, check in checks.items()} | {"database": True, "disk": True}, {}
    counted = {
        "jobs_waiting": select(func.count()).where(Job.status == JobStatus.QUEUED),
        "jobs_running": select(func.count()).where(Job.status == JobStatus.RUNNING),
        "replies_waiting": select(func.count()).where(Message.waiting),
    }
    try:
        with store.reading() as session:
            backlog = {name: session.scalar(query) for name, query in counted.items()}
    except SQLAlchemyError:
        passed["database"] = False
    try:
        store.files.require_room()
    except UserError:
        passed["disk"] = False
    return {"healthy": all(passed.values()), "checks": passed, **backlog}


def health_route(store: Store, checks: Checks) -> Any:
    from starlette.responses import JSONResponse
    from starlette.routing import Route

    def answer(_: object) -> JSONResponse:
        found = health(store, checks)
        return JSONResponse(found, 200 if found["healthy"] else 503)

    return Route("/health", answer)


def reporting_health(settings: Settings, store: Store, checks: Checks) -> AbstractContextManager[object]:
    """For a process that serves nothing else. It opens no port unless one is set."""
    if settings.health_port is None:
        return nullcontext()
    from starlette.applications import Starlette

    from bot.http.serving import serving

    return serving(Starlette(routes=[health_route(store, checks)]), settings.health_host, settings.health_port)
