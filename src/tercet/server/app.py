"""Assembles the HTTP API and the web app's files into one application."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio.to_thread
from fastapi import FastAPI, Security
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from tercet.errors import TercetError
from tercet.library.library import Library
from tercet.models.llm import Settings
from tercet.readers.fetch.url_policy import Reach
from tercet.server.middleware.errors import Problem, explain
from tercet.server.middleware.limits import AT_ONCE, Limits
from tercet.server.middleware.security import Guard
from tercet.server.options import Options
from tercet.server.reading.queue import Readings
from tercet.server.routes import adding, asking, comparing, documents, drafts, files, questions, session
from tercet.server.routes.context import Parts
from tercet.server.suggestions import Suggester

WEB = Path(__file__).parent / "web"
SPARE_THREADS = 16
"""For the app's own files."""
DESCRIPTION = (
    "The web app uses these routes and no others. Where the server has a token, send `Authorization: Bearer TOKEN`. "
    'A failure is `{"detail": "the cause; the remedy"}`. After 429 or 503, wait as `Retry-After` says and try again.'
)


def create_app(library: Library, settings: Settings, options: Options) -> ASGIApp:
    """Builds the whole application: the API and the web app, behind the security checks and the limits."""
    app = create_api(library, settings, options)
    _add_web(app)
    return Guard(Limits(app, options.max_upload), options)


def create_api(library: Library, settings: Settings, options: Options) -> FastAPI:
    """Builds the API's routes alone, without the security checks."""
    readings = Readings(library.folder, Reach(options.fetches_urls, options.max_upload))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # A thread for each request that is let in, so that waiting questions cannot use them all up.
        anyio.to_thread.current_default_thread_limiter().total_tokens = sum(AT_ONCE.values()) + SPARE_THREADS
        yield
        readings.close()

    app = FastAPI(
        title="tercet",
        version=session.VERSION,
        description=DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys((TercetError, RequestValidationError, Exception), explain),
    )
    app.state.parts = Parts(library, settings, options, readings, Suggester(library))
    for module in (asking, comparing, questions, adding, documents, drafts, files, session):
        app.include_router(
            module.router,
            prefix="/api/v1",
            # This only declares the token to OpenAPI. The guard checks it, before any body is read.
            dependencies=[Security(HTTPBearer(auto_error=False))] if options.token else [],
            responses={"default": {"model": Problem, "description": "A failure"}},
        )
    return app


def _add_web(app: FastAPI) -> None:
    # Windows' registry may call these text/plain, and a browser would then refuse them.
    for suffix, media_type in ((".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")):
        mimetypes.add_type(media_type, suffix)
    app.mount("/web", StaticFiles(directory=WEB))
    app.add_route("/", lambda _: FileResponse(WEB / "index.html"), include_in_schema=False)
    app.add_route("/docs", lambda _: FileResponse(WEB / "docs.html"), include_in_schema=False)
