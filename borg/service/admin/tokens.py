"""Per-person bearer tokens for the team server, and the withdrawal of what a person has contributed."""

import hashlib
import re
import secrets
from enum import StrEnum
from typing import NamedTuple

from borg.coherence import conflicts
from borg.coherence.staleness import review_staleness
from borg.errors import InvalidInput, NotFound
from borg.service.core.prepare import prepare
from borg.service.core.screening import HOLD
from borg.service.core.workspace import Workspace
from borg.store import traces, votes
from borg.store.database import Database, Tier
from borg.text import timestamp
from borg.trace.fields import extras
from borg.trace.scrubbed import safe_id

_NAME = r"\w(?:[\w.' -]{0,62}\w)?"


class Role(StrEnum):
    READ = "read"
    WRITE = "write"
    ADMIN = "admin"


class Caller(NamedTuple):
    name: str
    role: Role
    token_id: str


class TokenInfo(NamedTuple):
    id: str
    name: str
    role: str
    created_at: str
    revoked_at: str = ""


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
    database, token = workspace.database, f"borg_{secrets.token_hex(24)}"
    with database.transaction():
        # "Ada" and "ada" are one person, with one vote.
        name = next((known.name for known in _named(database, name)), name)
        info = TokenInfo(secrets.token_hex(6), name, role.value, timestamp())
        columns = ", ".join(TokenInfo._fields)
        database.run(f"INSERT INTO tokens ({columns}, digest) VALUES (?, ?, ?, ?, ?, ?)", (*info, _digest(token)))
    return info, token


def list_tokens(database: Database) -> list[TokenInfo]:
    sql = f"SELECT {', '.join(TokenInfo._fields)} FROM tokens ORDER BY created_at, id"
    return [TokenInfo._make(row) for row in database.rows(sql)]


def authenticate(database: Database, token: str) -> Caller | None:
    return _holder(database, "digest", _digest(token))


def holder_of(database: Database, token_id: str) -> Caller | None:
    """For a session that began with this token, and ends when it is revoked."""
    return _holder(database, "id", token_id)


def revoke(workspace: Workspace, name_or_id: str, *, withdraw: bool = False) -> Revoked:
    """Revoke every token of a person, or the one with this id. `withdraw` takes a person's name."""
    database = workspace.database
    with database.transaction():
        chosen = _named(database, name_or_id)
        if not chosen:
            chosen = [info for info in list_tokens(database) if info.id == name_or_id]
            if not chosen:
                raise NotFound("no token has that name or id; `borg token list` shows them")
            if withdraw:
                raise InvalidInput(f"withdrawal applies to a person, not to one token; give the name {chosen[0].name}")
        live = [(timestamp(), info.id) for info in chosen if not info.revoked_at]
        database.run_many("UPDATE tokens SET revoked_at = ? WHERE id = ?", live)
        name = chosen[0].name
        counts = _withdraw(workspace, safe_id(name, workspace.scrubber)) if withdraw else (0, 0)
    return Revoked(name, len(live), *counts)


def _withdraw(workspace: Workspace, name: str) -> tuple[int, int]:
    """Their traces are held rather than deleted, so that a reviewer can keep the good ones."""
    database = workspace.database
    own = traces.select(database, Tier.REAL, "WHERE author = ? AND status <> 'held'", (name,))
    reasons = [{"kind": "withdrawn", "field": "borg.author", "evidence": name}]
    for stored in own:
        marked = extras(stored.trace) | {HOLD: {"reasons": reasons, "status": stored.status}}
        traces.update(database, stored, prepare(stored.trace | {"borg": marked}, workspace.scrubber))
        conflicts.retire(database, stored, "held", "withdrawn")
    supported = votes.withdraw(database, name)
    for trace_id in set(supported):
        conflicts.reconsider(database, [trace_id])
        for stored in traces.by_ids(database, [trace_id]).values():
            review_staleness(database, stored)
    return len(own), len(supported)


def _holder(database: Database, column: str, value: str) -> Caller | None:
    found = database.rows(f"SELECT name, role, id FROM tokens WHERE {column} = ? AND revoked_at = ''", (value,))
    return next((Caller(name, Role(role), token_id) for name, role, token_id in found), None)


def _named(database: Database, name: str) -> list[TokenInfo]:
    return [info for info in list_tokens(database) if info.name.casefold() == name.casefold()]


def _digest(token: str) -> str:
    # A token is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
