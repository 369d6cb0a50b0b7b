"""Who is looking at the pages, and what they may do."""

import hmac
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from starlette.requests import Request
from starlette.responses import Response

from borg.errors import BorgError
from borg.service.session import Session

COOKIE = "borg_session"
# Each action that writes, with the server operations that it needs. An operator can disable those.
_WRITES = {
    "rate": ("rate",),
    "edit": ("edit", "record"),
    "record": ("record",),
    "share": ("record",),
    "forget": ("delete",),
    "resolve": ("resolve", "record"),
    "review": ("review",),
    "reject": ("review", "delete"),
}
_ONLY_OWN = {
    "edit": "only its author or an admin can edit a trace",
    "forget": "only its author or an admin can forget a trace",
    "resolve": "only an admin can resolve a conflict that involves another person's trace",
}

Form = dict[str, list[str]]


class Refused(BorgError):
    """The visitor is not allowed to do this (HTTP 403)."""


class Visitor(NamedTuple):
    name: str  # Empty for the owner of a local home.
    role: str
    token_id: str = ""


class SignIn(NamedTuple):
    visitor: Visitor
    secret: str

    @property
    def csrf(self) -> str:
        """The CSRF token. It is derived from the sign-in's secret, so every replica computes the same one."""
        return hmac.new(self.secret.encode(), b"csrf", "sha256").hexdigest()


class OpenRoute(NamedTuple):
    """A route that needs no sign-in."""

    method: str
    path: str
    handle: Callable[[Request, Form], Response]


class Access(Protocol):
    @property
    def refused(self) -> Collection[str]: ...

    def open_routes(self) -> Sequence[OpenRoute]: ...

    def sign_in(self, request: Request) -> SignIn | None: ...

    def turn_away(self, request: Request, form: Form) -> Response:
        """The answer to a request without a sign-in."""

    def session(self, visitor: Visitor) -> AbstractContextManager[Session]: ...


def obstacle(action: str, role: str, refused: Collection[str], *, is_own: bool) -> str:
    """Why the action is not allowed, or "" if it is."""
    if operation := next((name for name in _WRITES.get(action, (action,)) if name in refused), None):
        return f"this server's operator has switched off the operation '{operation}'"
    if role == "admin" or action not in _WRITES:
        return ""
    if action in ("review", "reject"):
        return "only an admin can see and decide what is held for review"
    if role != "write":
        return "your token can only read; this needs the role write"
    return "" if is_own else _ONLY_OWN.get(action, "")


def same_secret(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def first(form: Form, name: str) -> str:
    return form.get(name, [""])[0]
