"""Build the dashboard's app. Every route is added by `_add`, so none can skip the request checks."""

import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from borg.errors import BorgError, NotFound, StorageError
from borg.faults import log_fault
from borg.web.access import Access, Form, Refused, first, same_secret
from borg.web.guard import HEADERS, check_origin, read_form
from borg.web.pages import evidence, finding, projects, queues, recording, sharing, traces, usage
from borg.web.rendering import base_of, render, url_of
from borg.web.unsent import unsent_form
from borg.web.visit import Page, Visit

_SUBJECTS = (usage, projects, finding, recording, traces, sharing, queues, evidence)
PAGES: tuple[Page, ...] = tuple(page for subject in _SUBJECTS for page in subject.PAGES)
_ASSETS = {"style.css": "text/css", "icon.svg": "image/svg+xml"}
_STATUSES = ((Refused, 403), (NotFound, 404), (StorageError, 503), (BorgError, 400))


def create_app(access: Access) -> Starlette:
    """The dashboard as an ASGI app, which can be mounted under any path."""
    app = Starlette()
    app.router.redirect_slashes = False
    for name, media_type in _ASSETS.items():
        _add(app, "GET", f"/static/{name}", partial(_asset, name, media_type))
    for route in access.open_routes():
        _add(app, *route)
    for page in (*PAGES, *(Page(method, "/{rest:path}", _no_such_page) for method in ("GET", "POST"))):
        _add(app, page.method, page.path, partial(_serve, access, page))
    return app


def _add(app: Starlette, method: str, path: str, handle: Callable[[Request, Form], Response]) -> None:
    async def endpoint(request: Request) -> Response:
        try:
            form = {}
            if method == "POST":
                check_origin(request)
                form = await read_form(request)
            response = await run_in_threadpool(handle, request, form)
        except HTTPException as error:
            response = render(
                request, "problem.html", error.status_code, problem=error.detail, back=_form_address(request)
            )
        except BorgError as error:
            # Hide a storage error's text: it names a path or a host, and the visitor may not be signed in.
            problem = "the database cannot be used just now; `borg doctor` says why"
            problem = problem if isinstance(error, StorageError) else str(error)
            response = render(request, "problem.html", _status(error), problem=problem)
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    app.router.add_route(path, endpoint, methods=[method])


def _serve(access: Access, page: Page, request: Request, form: Form) -> Response:
    sign_in = access.sign_in(request)
    if not sign_in:
        return access.turn_away(request, form)
    with access.session(sign_in.visitor) as session:
        visit = Visit(request, form, sign_in, session, access.refused)
        try:
            if page.method == "POST" and not same_secret(first(form, "csrf"), sign_in.csrf):
                if unsent := unsent_form(request, form):
                    return visit.show("unsent.html", 403, unsent=unsent, csrf=sign_in.csrf)
                raise Refused("this form is not from this session, so nothing was changed; reload it and try again")
            visit.require(page.needs)
            return page.handle(visit)
        except BorgError as error:
            if isinstance(error, StorageError) and not visit.is_local:
                raise
            return visit.show("problem.html", _status(error), problem=str(error))
        except Exception as error:  # noqa: BLE001
            # Log only the exception's type and location, as its message could quote a trace or a query.
            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{page.path} ({Path(place.filename).name}:{place.lineno})"
            log_fault(session.home.path, "ui", BorgError(f"{type(error).__name__} on {where}"))
            return render(request, "problem.html", 500, problem="this page failed; `borg doctor` shows where")


def _form_address(request: Request) -> str:
    """Where the form that was posted is shown, if it has a page of its own."""
    path = request.url.path.removeprefix(base_of(request))
    has_page = any((page.method, page.path) == ("GET", path) for page in PAGES)
    return url_of(request, path, id=request.query_params.get("id")) if has_page else ""


def _status(error: BorgError) -> int:
    return next(status for kind, status in _STATUSES if isinstance(error, kind))


def _asset(name: str, media_type: str, *_: object) -> Response:
    return Response((Path(__file__).parent / "static" / name).read_bytes(), media_type=media_type)


def _no_such_page(_: Visit) -> Response:
    raise NotFound("there is no page at this address")
