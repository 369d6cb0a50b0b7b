"""Resolved conflicts, kept so that they can be undone."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from borg.store.conflicts import OpenConflict
from borg.store.database import Database, placeholders
from borg.text import timestamp
from borg.trace.scrubbed import ScrubbedTrace


class Resolved(NamedTuple):
    """tables/coherence.py says what the columns mean."""

    id: str
    kind: str
    trace_id: str
    challenger_id: str
    resolution: str
    created_at: str
    document: str


_COLUMNS = ", ".join(Resolved._fields)


def add(database: Database, conflict: OpenConflict, resolution: str, before_merge: ScrubbedTrace | None = None) -> None:
    if before_merge is not None and not isinstance(before_merge, ScrubbedTrace):
        raise TypeError("the store accepts only a ScrubbedTrace")
    document = json.dumps(before_merge, ensure_ascii=False) if before_merge else ""
    row = Resolved(
        conflict.id, conflict.kind, conflict.trace_id, conflict.challenger_id, resolution, timestamp(), document
    )
    delete(database, conflict.id)
    database.run(f"INSERT INTO resolutions ({_COLUMNS}) VALUES ({placeholders(row)})", row)


def newest(database: Database, limit: int = 1_000_000) -> list[Resolved]:
    return _select(database, "ORDER BY created_at DESC LIMIT ?", (limit,))


def involving(database: Database, trace_id: str) -> list[Resolved]:
    """Newest first."""
    return _select(database, "WHERE trace_id = ? OR challenger_id = ? ORDER BY created_at DESC", (trace_id, trace_id))


def delete(database: Database, conflict_id: str) -> None:
    database.run("DELETE FROM resolutions WHERE id = ?", (conflict_id,))


def erase_text_before_merge(database: Database, trace_id: str) -> None:
    database.run("UPDATE resolutions SET document = '' WHERE challenger_id = ?", (trace_id,))


def _select(database: Database, clause: str, parameters: Sequence[object]) -> list[Resolved]:
    return [Resolved._make(row) for row in database.rows(f"SELECT {_COLUMNS} FROM resolutions {clause}", parameters)]
