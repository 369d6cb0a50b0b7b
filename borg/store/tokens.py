"""The team server's tokens, and the browser sessions that began with one. Only digests of the secrets are stored."""

from collections.abc import Sequence
from typing import NamedTuple

from borg.store.database import Database, placeholders
from borg.text import timestamp


class TokenInfo(NamedTuple):
    id: str
    name: str
    role: str
    created_at: str
    revoked_at: str = ""


_COLUMNS = ", ".join(TokenInfo._fields)


def add(database: Database, info: TokenInfo, digest: str) -> None:
    database.run(f"INSERT INTO tokens ({_COLUMNS}, digest) VALUES ({placeholders(info)}, ?)", (*info, digest))


def read_all(database: Database) -> list[TokenInfo]:
    return [TokenInfo._make(row) for row in database.rows(f"SELECT {_COLUMNS} FROM tokens ORDER BY created_at, id")]


def find_by_digest(database: Database, digest: str) -> TokenInfo | None:
    """None for a token that is unknown or revoked."""
    return _find_live(database, "digest", digest)


def revoke(database: Database, token_ids: Sequence[str]) -> None:
    database.run_many("UPDATE tokens SET revoked_at = ? WHERE id = ?", [(timestamp(), name) for name in token_ids])


def add_sign_in(database: Database, digest: str, token_id: str, expires: str) -> None:
    """Also deletes the sign-ins that have expired."""
    database.run("DELETE FROM settings WHERE name LIKE ? AND value < ?", ("session:%", timestamp()))
    database.set_setting(f"session:{digest}", f"{expires} {token_id}")


def find_by_sign_in(database: Database, digest: str) -> TokenInfo | None:
    """None once the sign-in has expired or its token is revoked."""
    expires, _, token_id = (database.setting(f"session:{digest}") or "").partition(" ")
    return _find_live(database, "id", token_id) if expires > timestamp() else None


def delete_sign_in(database: Database, digest: str) -> None:
    database.delete_setting(f"session:{digest}")


def _find_live(database: Database, column: str, value: str) -> TokenInfo | None:
    rows = database.rows(f"SELECT {_COLUMNS} FROM tokens WHERE {column} = ? AND revoked_at = ''", (value,))
    return TokenInfo._make(rows[0]) if rows else None
