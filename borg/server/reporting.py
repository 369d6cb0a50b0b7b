"""Error answers, the access log and metrics. None of them repeats anything from a request's URL or body."""

import logging
import time
import traceback
from pathlib import Path

from fastapi.exceptions import RequestValidationError
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from borg.errors import BorgError, Forbidden, NotFound, StorageError
from borg.faults import describe, log_fault
from borg.service.core.workspace import Workspace
from borg.service.reports.stats import lookups_by_status, traces_by_status
from borg.trace.tier import Tier

log = logging.getLogger("borg.server")
_METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE")


class Metrics:
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        self.requests = Counter("borg_requests", "Requests answered", ["method", "route", "status"], registry=registry)
        self.seconds = Histogram("borg_request_seconds", "Time to answer", ["route"], registry=registry)
        self._traces = Gauge("borg_traces", "Traces stored", ["tier", "status"], registry=registry)
        self._lookups = Gauge("borg_logged_lookups", "Lookups in the log", ["status"], registry=registry)

    def render(self, workspace: Workspace) -> bytes:
        self._traces.clear()
        self._lookups.clear()
        for tier in Tier:
            for status, count in traces_by_status(workspace, tier).items():
                self._traces.labels(tier.value, status).set(count)
        for status, count in lookups_by_status(workspace).items():
            self._lookups.labels(status).set(count)
        return generate_latest(self._registry)


class Reporter:
    """The outermost layer: it turns any fault into an answer, then counts and logs the request."""

    def __init__(self, app: ASGIApp, home: Path, metrics: Metrics) -> None:
        self._app, self._home, self._metrics = app, home, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        status, start = 0, time.perf_counter()

        async def watch(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                headers.setdefault("Cache-Control", "no-store")
                headers.setdefault("X-Content-Type-Options", "nosniff")
            await send(message)

        try:
            await self._app(scope, receive, watch)
        except ClientDisconnect:
            return
        except Exception as error:  # noqa: BLE001
            answer = self._answer(error)
            if not status:
                await answer(scope, receive, watch)
        seconds = time.perf_counter() - start
        # Log the route's pattern, because the real path and query string may hold a user's text.
        route = getattr(scope.get("route"), "path_format", "/mcp" if scope["path"] == "/mcp" else "-")
        route = scope.get("root_path", "") + route
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self._metrics.requests.labels(method, route, status).inc()
        self._metrics.seconds.labels(route).observe(seconds)
        name = scope["caller"].name if "caller" in scope else "-"
        log.info("%s %s %s %d %.0f ms", name, method, route, status, seconds * 1000)

    def _answer(self, error: Exception) -> JSONResponse:
        if isinstance(error, HTTPException):
            return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
        if isinstance(error, StorageError):
            log.warning("%s", describe(error, self._home))
            detail = "the server cannot use its database just now; try again. Its log has the cause"
            return JSONResponse({"detail": detail}, 503, {"Retry-After": "2"})
        if isinstance(error, BorgError):
            status = 404 if isinstance(error, NotFound) else 403 if isinstance(error, Forbidden) else 422
            return JSONResponse({"detail": describe(error, self._home)}, status)
        # Keep only the exception's type and location, as its message could quote the request.
        place = traceback.extract_tb(error.__traceback__)[-1]
        fault = BorgError(f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}")
        log.error("%s", fault)
        log_fault(self._home, "server", fault)
        return JSONResponse({"detail": "the server failed; `borg doctor` on it shows where"}, 500)


def explain_invalid(_: object, error: Exception) -> JSONResponse:
    """Report a validation error without echoing the input, which FastAPI's default handler does."""
    problems = error.errors() if isinstance(error, RequestValidationError) else []
    details = [
        "the body is not valid JSON"
        if problem["type"] == "json_invalid"
        else "the body must be a JSON object, sent with 'Content-Type: application/json'"
        if len(problem["loc"]) < 2
        else f"{problem['loc'][1]}: {problem['msg']}"
        for problem in problems[:5]
    ]
    return JSONResponse({"detail": "; ".join(details)}, 422)
