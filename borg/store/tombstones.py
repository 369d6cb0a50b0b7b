"""Tombstones keep a forgotten trace from coming back. Each is a digest, and holds none of the trace's text."""

from collections.abc import Sequence

from borg.store.database import Database, placeholders
from borg.text import digest, timestamp


def of_id(trace_id: str) -> str:
    return digest("id", trace_id)


def of_content(error_key: str, fix_key: str) -> str:
    """Keeps out the same error and fix under any id."""
    return digest("content", error_key, fix_key)


def of_retraction(author: str, trace_id: str) -> str:
    """Keeps out one person's trace with this id, and nobody else's."""
    return digest("retracted", author, trace_id)


def of_conversation(rater: str) -> str:
    """Keeps out what a conversation gave before it turned private."""
    return digest("withdrawn", rater)


def add(database: Database, *tombstones: str) -> None:
    rows = [(tombstone, timestamp()) for tombstone in tombstones]
    database.run_many("INSERT INTO tombstones (digest, created_at) VALUES (?, ?) ON CONFLICT DO NOTHING", rows)


def has_any(database: Database, *tombstones: str) -> bool:
    return bool(database.rows(f"SELECT 1 FROM tombstones WHERE digest IN ({placeholders(tombstones)})", tombstones))


def is_forgotten(database: Database, trace_id: str, keys: Sequence[str]) -> bool:
    """By its id, or by `keys`, which are those of its error and its fix."""
    return has_any(database, of_id(trace_id), of_content(*keys))


def read_all(database: Database) -> list[str]:
    return [tombstone for (tombstone,) in database.rows("SELECT digest FROM tombstones")]
