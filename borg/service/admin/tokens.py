"""Per-person bearer tokens for the team server, and the withdrawal of what a person has contributed."""

import hashlib
import re
import secrets
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from borg.coherence import conflicts
from borg.coherence.staleness import review_staleness
from borg.errors import InvalidInput, NotFound
from borg.service.core.prepare import prepare
from borg.service.core.screening import HOLD
from borg.service.core.workspace import Workspace
from borg.store import queries, tokens, traces, votes
from borg.store.tokens import TokenInfo
from borg.text import digest, timestamp
from borg.trace.fields import Status, extras
from borg.trace.scrubbed import safe_id

SIGN_IN_LIFETIME = timedelta(days=7)
_NAME = r"\w(?:[\w.' -]{0,62}\w)?"


class Role(StrEnum):
    READ = "read"
    WRITE = "write"
    ADMIN = "admin"


class TokenHolder(NamedTuple):
    name: str
    role: Role
    token_id: str


class Revoked(NamedTuple):
    name: str
    tokens: int
    traces: int = 0
    votes: int = 0


def create_token(workspace: Workspace, name: str, role: Role) -> tuple[TokenInfo, str]:
    """The token's record, and the token, which cannot be read again."""
    if not re.fullmatch(_NAME, name) or workspace.scrubber.text(name) != name:
        raise InvalidInput(
            "a name has 1 to 64 letters, digits, spaces, dots or hyphens. It is shown with the person's traces, "
            "so it cannot be an e-mail address or anything else that the scrubber removes"
        )
    token = f"borg_{secrets.token_hex(24)}"
    with workspace.database.transaction():
        # "Ada" and "ada" are one person, with one vote.
        name = next((known.name for known in _tokens_of(workspace, name)), name)
        info = TokenInfo(secrets.token_hex(6), name, role.value, timestamp())
        tokens.add(workspace.database, info, _token_digest(token))
    return info, token


def list_tokens(workspace: Workspace) -> list[TokenInfo]:
    return tokens.read_all(workspace.database)


def authenticate(workspace: Workspace, token: str) -> TokenHolder | None:
    return _holder(tokens.find_by_digest(workspace.database, _token_digest(token)))


def sign_in(workspace: Workspace, token_id: str) -> str:
    """Returns the secret for a browser's cookie. It is kept in the database, so that every replica accepts it."""
    secret = secrets.token_urlsafe(32)
    tokens.add_sign_in(workspace.database, digest(secret), token_id, timestamp(datetime.now(UTC) + SIGN_IN_LIFETIME))
    return secret


def signed_in_holder(workspace: Workspace, secret: str) -> TokenHolder | None:
    return _holder(tokens.find_by_sign_in(workspace.database, digest(secret)))


def sign_out(workspace: Workspace, secret: str) -> None:
    tokens.delete_sign_in(workspace.database, digest(secret))


def revoke(workspace: Workspace, name_or_id: str, *, withdraw: bool = False) -> Revoked:
    """Revoke every token of a person, or the one with this id. `withdraw` takes a person's name."""
    with workspace.database.transaction():
        chosen = _tokens_of(workspace, name_or_id)
        if not chosen:
            chosen = [info for info in list_tokens(workspace) if info.id == name_or_id]
            if not chosen:
                raise NotFound("no token has that name or id; `borg token list` shows them")
            if withdraw:
                raise InvalidInput(f"withdrawal applies to a person, not to one token; give the name {chosen[0].name}")
        live = [info.id for info in chosen if not info.revoked_at]
        tokens.revoke(workspace.database, live)
        name = chosen[0].name
        counts = _withdraw(workspace, safe_id(name, workspace.scrubber)) if withdraw else (0, 0)
    return Revoked(name, len(live), *counts)


def _withdraw(workspace: Workspace, name: str) -> tuple[int, int]:
    """Returns how many traces were held and votes deleted. Traces are held so that a reviewer can keep good ones."""
    database = workspace.database
    own = [stored for stored in queries.by_author(database, name) if stored.status != Status.HELD]
    reasons = [{"kind": "withdrawn", "field": "borg.author", "evidence": name}]
    for stored in own:
        with_hold = extras(stored.trace) | {HOLD: {"reasons": reasons, "status": stored.status}}
        traces.update(database, stored, prepare(stored.trace | {"borg": with_hold}, workspace.scrubber))
        conflicts.retire(database, stored, Status.HELD, "withdrawn")
    voted_on = votes.withdraw(database, name)
    for trace_id in set(voted_on):
        conflicts.reconsider(database, [trace_id])
        if stored_now := traces.by_id(database, trace_id):
            review_staleness(database, stored_now)
    return len(own), len(voted_on)


def _holder(info: TokenInfo | None) -> TokenHolder | None:
    return TokenHolder(info.name, Role(info.role), info.id) if info else None


def _tokens_of(workspace: Workspace, name: str) -> list[TokenInfo]:
    return [info for info in list_tokens(workspace) if info.name.casefold() == name.casefold()]


def _token_digest(token: str) -> str:
    # A token is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
