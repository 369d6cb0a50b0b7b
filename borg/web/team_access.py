"""Signing in to a team server's pages with a token.

Sign-ins are kept in the database, so any replica serves them. The cookie is not the token and opens only the pages.
"""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from borg.service.admin import tokens
from borg.service.session import Session
from borg.web.access import COOKIE, Entrance, Form, Refused, SignIn, Visitor, first, same_secret
from borg.web.rendering import base_of, render

Lend = Callable[[str], AbstractContextManager[Session]]


class TeamAccess:
    def __init__(
        self, lend: Lend, lend_to_server: Callable[[], AbstractContextManager[Session]], refused: Collection[str]
    ) -> None:
        """`lend` gives a session for the person of that name. `refused` are the operations that are switched off."""
        self._lend, self._lend_to_server, self.refused = lend, lend_to_server, refused

    def entrances(self) -> list[Entrance]:
        return [Entrance("POST", "/sign-in", self._sign_in), Entrance("POST", "/sign-out", self._sign_out)]

    def sign_in(self, request: Request) -> SignIn | None:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        is_bearer = scheme.lower() == "bearer"
        if not is_bearer and not (secret := request.cookies.get(COOKIE, "")):
            return None
        find_holder = tokens.authenticate if is_bearer else tokens.signed_in_holder
        with self._lend_to_server() as session:
            holder = find_holder(session.open(), secret.strip())
        return SignIn(Visitor(holder.name, holder.role.value, holder.token_id), secret) if holder else None

    def turn_away(self, request: Request) -> Response:
        wanted = quote(request.url.path.removeprefix(base_of(request))) + f"?{request.url.query}".rstrip("?")
        return self._form(request, wanted if request.method == "GET" else "/")

    def session(self, visitor: Visitor) -> AbstractContextManager[Session]:
        return self._lend(visitor.name)

    def _form(self, request: Request, wanted: str, problem: str = "") -> Response:
        response = render(request, "sign_in.html", 401, wanted=wanted, problem=problem)
        response.headers["WWW-Authenticate"] = 'Bearer realm="Borg"'
        return response

    def _sign_in(self, request: Request, form: Form) -> Response:
        with self._lend_to_server() as session:
            workspace = session.open()
            holder = tokens.authenticate(workspace, first(form, "token").strip())
            if not holder:
                return self._form(request, first(form, "next"), "that token is unknown or has been revoked")
            secret = tokens.sign_in(workspace, holder.token_id)
        base = base_of(request)
        response = RedirectResponse(f"{base}/{first(form, 'next').lstrip('/')}", 303)
        # Behind a TLS proxy, only the browser knows the scheme.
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
