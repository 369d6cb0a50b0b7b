"""Signing in to a team server's pages with a token.

Sessions are kept in the database, so any replica serves them. The cookie is not the token and opens only the pages.
"""

import secrets
from collections.abc import Collection
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta
from typing import Protocol
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from borg.service.core.workspace import Workspace
from borg.text import digest, timestamp
from borg.web.access import COOKIE, Entrance, Form, Refused, Session, Visitor, first, same_secret
from borg.web.rendering import base_of, render

LIFETIME = timedelta(days=7)


class Team(Protocol):
    """What the pages need from the server."""

    @property
    def refused(self) -> Collection[str]: ...

    def workspace(self, name: str) -> AbstractContextManager[Workspace]: ...

    def identify(self, token: str) -> Visitor | None: ...

    def visitor(self, token_id: str) -> Visitor | None:
        """None once the token is revoked."""


class TeamAccess:
    def __init__(self, team: Team) -> None:
        self._team, self.refused = team, team.refused

    def entrances(self) -> list[Entrance]:
        return [Entrance("POST", "/sign-in", self._sign_in), Entrance("POST", "/sign-out", self._sign_out)]

    def session(self, request: Request) -> Session | None:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            visitor = self._team.identify(secret.strip())
        elif secret := request.cookies.get(COOKIE, ""):
            with self._team.workspace("") as workspace:
                expires, _, token_id = (workspace.database.setting(_row(secret)) or "").partition(" ")
            visitor = self._team.visitor(token_id) if expires > timestamp() else None
        else:
            return None
        return Session(visitor, secret) if visitor else None

    def turn_away(self, request: Request) -> Response:
        wanted = quote(request.url.path.removeprefix(base_of(request))) + f"?{request.url.query}".rstrip("?")
        return self._form(request, wanted if request.method == "GET" else "/")

    def workspace(self, visitor: Visitor) -> AbstractContextManager[Workspace]:
        return self._team.workspace(visitor.name)

    def _form(self, request: Request, wanted: str, problem: str = "") -> Response:
        response = render(request, "sign_in.html", 401, wanted=wanted, problem=problem)
        response.headers["WWW-Authenticate"] = 'Bearer realm="Borg"'
        return response

    def _sign_in(self, request: Request, form: Form) -> Response:
        visitor = self._team.identify(first(form, "token").strip())
        if not visitor:
            return self._form(request, first(form, "next"), "that token is unknown or has been revoked")
        secret, base = secrets.token_urlsafe(32), base_of(request)
        with self._team.workspace("") as workspace:
            database, expires = workspace.database, timestamp(datetime.now(UTC) + LIFETIME)
            database.run("DELETE FROM settings WHERE name LIKE ? AND value < ?", ("session:%", timestamp()))
            database.set_setting(_row(secret), f"{expires} {visitor.token_id}")
        response = RedirectResponse(f"{base}/{first(form, 'next').lstrip('/')}", 303)
        # Behind a TLS proxy, only the browser knows the scheme.
        is_secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
        seconds = int(LIFETIME.total_seconds())
        response.set_cookie(COOKIE, secret, seconds, path=base or "/", secure=is_secure, httponly=True, samesite="lax")
        return response

    def _sign_out(self, request: Request, form: Form) -> Response:
        if session := self.session(request):
            if not same_secret(first(form, "csrf"), session.csrf):
                raise Refused("this form is from another session; reload the page and try again")
            with self._team.workspace("") as workspace:
                workspace.database.run("DELETE FROM settings WHERE name = ?", (_row(session.secret),))
        response = RedirectResponse(f"{base_of(request)}/", 303)
        response.delete_cookie(COOKIE, path=base_of(request) or "/")
        return response


def _row(secret: str) -> str:
    return f"session:{digest(secret)}"
