"""The pages put together. Every route passes through `_add`, so none can miss a check."""

import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from fastapi import FastAPI, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from borg.errors import BorgError, NotFound, StorageError
from borg.faults import log_fault
from borg.web.access import Access, Form, Refused, first, same_secret
from borg.web.guard import HEADERS, check_origin, read_form
from borg.web.pages import evidence, finding, queues, sharing, traces, usage
from borg.web.rendering import render
from borg.web.visit import Page, Visit

PAGES = (*usage.PAGES, *finding.PAGES, *traces.PAGES, *sharing.PAGES, *queues.PAGES, *evidence.PAGES)
_ASSETS = {"style.css": "text/css", "icon.svg": "image/svg+xml"}
_STATUSES = ((Refused, 403), (NotFound, 404), (StorageError, 503), (BorgError, 400))


def create_app(access: Access) -> FastAPI:
    """It may be mounted under any path."""
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    for name, media_type in _ASSETS.items():
        _add(app, "GET", f"/static/{name}", partial(_asset, name, media_type))
    for entrance in access.entrances():
        _add(app, *entrance)
    for page in (*PAGES, *(Page(method, "/{rest:path}", _no_such_page) for method in ("GET", "POST"))):
        _add(app, page.method, page.path, partial(_serve, access, page))
    return app


def _add(app: FastAPI, method: str, path: str, handle: Callable[[Request, Form], Response]) -> None:
    async def endpoint(request: Request) -> Response:
        try:
            form = {}
            if method == "POST":
                check_origin(request)
                form = await read_form(request)
            response = await run_in_threadpool(handle, request, form)
        except HTTPException as error:
            response = render(request, "problem.html", error.status_code, problem=error.detail)
        except BorgError as error:
            # Nobody is known to be signed in here, and a storage fault names a path or a host.
            problem = "the database cannot be used just now; `borg doctor` says why"
            problem = problem if isinstance(error, StorageError) else str(error)
            response = render(request, "problem.html", _status(error), problem=problem)
        response.headers.update(HEADERS)
        return response

    app.add_api_route(path, endpoint, methods=[method, "HEAD"] if method == "GET" else [method])


def _serve(access: Access, page: Page, request: Request, form: Form) -> Response:
    sign_in = access.sign_in(request)
    if not sign_in:
        return access.turn_away(request)
    with access.session(sign_in.visitor) as session:
        visit = Visit(request, form, sign_in, session, session.open(), access.refused)
        try:
            if page.method == "POST" and not same_secret(first(form, "csrf"), sign_in.csrf):
                raise Refused("this form is not from this session, so nothing was changed; reload it and try again")
            visit.require(page.needs)
            return page.handle(visit)
        except BorgError as error:
            if isinstance(error, StorageError) and not visit.is_local:
                raise
            return visit.show("problem.html", _status(error), problem=str(error))
        except Exception as error:  # noqa: BLE001
            # Its message could quote a trace or a query.
            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{page.path} ({Path(place.filename).name}:{place.lineno})"
            log_fault(session.home.path, "ui", BorgError(f"{type(error).__name__} on {where}"))
            return render(request, "problem.html", 500, problem="this page failed; `borg doctor` shows where")


def _status(error: BorgError) -> int:
    return next(status for kind, status in _STATUSES if isinstance(error, kind))


def _asset(name: str, media_type: str, *_: object) -> Response:
    return Response((Path(__file__).parent / "static" / name).read_bytes(), media_type=media_type)


def _no_such_page(_: Visit) -> Response:
    raise NotFound("there is no page at this address")
