"""The local dashboard is its owner's alone: a secret in the printed address is exchanged for a cookie."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount

from borg.service.session import Session
from borg.web.access import COOKIE, Form, OpenRoute, SignIn, Visitor, same_secret
from borg.web.app import create_app
from borg.web.rendering import base_of, render
from borg.web.unsent import unsent_form

HOST = "127.0.0.1"


class LocalAccess:
    refused = ()

    def __init__(self, session: Session) -> None:
        self._session, self._lock = session, threading.Lock()
        self._key = secrets.token_urlsafe(32)
        self._sign_in = SignIn(Visitor("", "admin"), secrets.token_urlsafe(32))
        # Browsers send cookies to every port of a host. A random path keeps ours from other users' servers.
        self._base = f"/{secrets.token_hex(8)}"

    def address(self, port: int) -> str:
        return f"http://{HOST}:{port}/open?key={self._key}"

    def app(self) -> Starlette:
        pages = create_app(self)
        hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"], www_redirect=False)
        return Starlette(routes=[Mount(self._base, pages), Mount("", pages)], middleware=[hosts])

    def open_routes(self) -> list[OpenRoute]:
        return [OpenRoute("GET", "/open", self._exchange)]

    def sign_in(self, request: Request) -> SignIn | None:
        is_owner = base_of(request) == self._base and same_secret(request.cookies.get(COOKIE, ""), self._sign_in.secret)
        return self._sign_in if is_owner else None

    def turn_away(self, request: Request, form: Form) -> Response:
        return render(request, "locked.html", 401, unsent=unsent_form(request, form))

    @contextmanager
    def session(self, visitor: Visitor) -> Iterator[Session]:
        with self._lock:
            yield self._session

    def _exchange(self, request: Request, form: Form) -> Response:
        if not same_secret(request.query_params.get("key", ""), self._key):
            return self.turn_away(request, form)
        response = RedirectResponse(f"{self._base}/", 303)
        response.set_cookie(COOKIE, self._sign_in.secret, path=self._base, httponly=True, samesite="lax")
        return response
