"""Signing in to a team server's pages with a token.

Sign-ins are kept in the database, so any replica serves them. The cookie is not the token and opens only the pages.
"""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from borg.service.admin import tokens
from borg.service.session import Session
from borg.web.access import COOKIE, Form, OpenRoute, Refused, SignIn, Visitor, first, same_secret
from borg.web.rendering import base_of, render
from borg.web.unsent import UnsentForm, unpack, unsent_form

Lend = Callable[[str], AbstractContextManager[Session]]


class TeamAccess:
    def __init__(
        self, lend: Lend, lend_to_server: Callable[[], AbstractContextManager[Session]], refused: Collection[str]
    ) -> None:
        """`lend` gives a session for the person of that name. `refused` are the operations that are switched off."""
        self._lend, self._lend_to_server, self.refused = lend, lend_to_server, refused

    def open_routes(self) -> list[OpenRoute]:
        return [
            OpenRoute("GET", "/sign-in", self._show_form),
            OpenRoute("POST", "/sign-in", self._sign_in),
            OpenRoute("POST", "/sign-out", self._sign_out),
        ]

    def sign_in(self, request: Request) -> SignIn | None:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        is_bearer = scheme.lower() == "bearer"
        if not is_bearer and not (secret := request.cookies.get(COOKIE, "")):
            return None
        find_holder = tokens.authenticate if is_bearer else tokens.signed_in_holder
        with self._lend_to_server() as session:
            holder = find_holder(session.open(), secret.strip())
        return SignIn(Visitor(holder.name, holder.role.value, holder.token_id), secret) if holder else None

    def turn_away(self, request: Request, form: Form) -> Response:
        if unsent := unsent_form(request, form):
            return self._form(request, unsent.address, unsent)
        wanted = quote(request.url.path.removeprefix(base_of(request))) + f"?{request.url.query}".rstrip("?")
        return self._form(request, wanted if request.method == "GET" else "/")

    def session(self, visitor: Visitor) -> AbstractContextManager[Session]:
        return self._lend(visitor.name)

    def _show_form(self, request: Request, _: Form) -> Response:
        return RedirectResponse(f"{base_of(request)}/", 303) if self.sign_in(request) else self._form(request, "/")

    def _form(self, request: Request, wanted: str, unsent: UnsentForm | None = None, problem: str = "") -> Response:
        response = render(request, "sign_in.html", 401, wanted=wanted, unsent=unsent, problem=problem)
        response.headers["WWW-Authenticate"] = 'Bearer realm="Borg"'
        return response

    def _sign_in(self, request: Request, form: Form) -> Response:
        wanted = first(form, "next")
        unsent = unpack(wanted, first(form, "unsent"))
        with self._lend_to_server() as session:
            workspace = session.open()
            holder = tokens.authenticate(workspace, first(form, "token").strip())
            if not holder:
                return self._form(request, wanted, unsent, "that token is unknown or has been revoked")
            secret = tokens.sign_in(workspace, holder.token_id)
        base = base_of(request)
        response: Response = RedirectResponse(f"{base}/{wanted.lstrip('/')}", 303)
        if unsent:
            csrf = SignIn(Visitor(holder.name, holder.role.value), secret).csrf
            response = render(request, "unsent.html", 200, unsent=unsent, csrf=csrf)
        # Behind a TLS proxy the request arrives as plain HTTP, so check the Origin header too.
        is_secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
        seconds = int(tokens.SIGN_IN_LIFETIME.total_seconds())
        response.set_cookie(COOKIE, secret, seconds, path=base or "/", secure=is_secure, httponly=True, samesite="lax")
        return response

    def _sign_out(self, request: Request, form: Form) -> Response:
        if sign_in := self.sign_in(request):
            if not same_secret(first(form, "csrf"), sign_in.csrf):
                raise Refused("this form is from another session; reload the page and try again")
            with self._lend_to_server() as session:
                tokens.sign_out(session.open(), sign_in.secret)
        response = RedirectResponse(f"{base_of(request)}/", 303)
        response.delete_cookie(COOKIE, path=base_of(request) or "/")
        return response
