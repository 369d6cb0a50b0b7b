"""Build the team server's app, and run it."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.types import ASGIApp, Receive, Scope, Send

from borg import __version__
from borg.errors import InvalidInput
from borg.server.guard import PAGES, Guard, host_name
from borg.server.mcp import McpEndpoint
from borg.server.pages import create_pages
from borg.server.pool import Pool
from borg.server.reporting import Metrics, Reporter, explain_invalid, log
from borg.server.rest import build_router
from borg.server.settings import Settings

# A writer that waits for its turn holds a thread, and the usual 40 would leave none for lookups.
_THREADS = 200


def create_app(pool: Pool, settings: Settings) -> ASGIApp:
    if not all(host_name(name) and "*" not in name for name in settings.allowed_hosts):
        raise InvalidInput("--allow-host takes a name such as borg.example.org, with no scheme, path or wildcard")
    mcp, metrics = McpEndpoint(pool, settings), Metrics()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        current_default_thread_limiter().total_tokens = _THREADS
        async with mcp.running():
            yield
        pool.close()

    # FastAPI's documentation pages are off, because they load scripts from other sites.
    app = FastAPI(
        title="Borg", version=__version__, docs_url=None, redoc_url=None, redirect_slashes=False, lifespan=lifespan
    )
    app.add_exception_handler(RequestValidationError, explain_invalid)
    app.include_router(build_router(pool, settings))
    app.router.add_route("/mcp", mcp, methods=["POST"])  # type: ignore[arg-type]

    app.mount(PAGES, create_pages(pool, settings))

    @app.get("/", include_in_schema=False)
    @app.get(PAGES, include_in_schema=False)
    async def front_page() -> RedirectResponse:
        return RedirectResponse(f"{PAGES}/")

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Says that the process is alive, and nothing else. It needs no token."""
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response)
    def prometheus_metrics() -> Response:
        """In Prometheus's text format. It needs a token of any role."""
        with pool.lend_to_server() as session:
            return Response(metrics.render(session.open()), media_type=CONTENT_TYPE_LATEST)

    app.add_middleware(_Guarded, pool=pool, settings=settings, metrics=metrics)
    return app


class _Guarded:
    def __init__(self, app: ASGIApp, pool: Pool, settings: Settings, metrics: Metrics) -> None:
        self._bare, self._guarded = app, Reporter(Guard(app, pool, settings), pool.home, metrics)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._bare if scope["type"] == "lifespan" else self._guarded)(scope, receive, send)


def listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=1024)
    except OSError as error:
        raise InvalidInput(f"cannot listen on {settings.host}, port {settings.port}: {error.strerror}") from None
    # Connections inherit this. Without it, an answer's body waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def http_server(app: ASGIApp) -> uvicorn.Server:
    # Uvicorn's access log has the query string, and the SDK logs the requests that it cannot read.
    logging.getLogger("mcp").setLevel(logging.CRITICAL + 1)
    options = uvicorn.Config(
        app, access_log=False, log_level="warning", ws="none", server_header=False, timeout_graceful_shutdown=10
    )
    return uvicorn.Server(options)


def log_requests() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
