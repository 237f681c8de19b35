"""The API and its web page, put together."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from bot.dialogue.desk import Desk
from bot.http.api import conversations, datasets, groups, methods, questions, registry, runs, templates
from bot.http.api.centre import Shared
from bot.http.base import application
from engine.core.settings import Settings

PAGE = Path(__file__).parent.with_name("page")
THREADS = 400


@asynccontextmanager
async def _with_room_to_wait(_: FastAPI) -> AsyncIterator[None]:
    current_default_thread_limiter().total_tokens = THREADS
    yield


def api(settings: Settings, desk: Desk, link_token: str | None = None) -> FastAPI:
    """`link_token` stands for the operator's, but only from this machine."""
    app = application("dawbot", settings, desk.store, link_token=link_token)
    app.state.shared, app.router.lifespan_context = Shared(settings, desk), _with_room_to_wait
    for part in (datasets, methods, templates, runs, questions, groups, conversations, registry):
        app.include_router(part.router, prefix="/v1")
    app.get("/", include_in_schema=False)(lambda: FileResponse(PAGE / "index.html"))
    app.get("/reference", include_in_schema=False)(lambda: FileResponse(PAGE / "reference.html"))
    # Windows may call a script plain text, which browsers refuse as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/page", StaticFiles(directory=PAGE))
    return app
