"""Where a trace's id or users' text is kept outside the two stores.

`forget` and new scrub rules reach exactly what is listed here, so a new table adds its lines.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from borg.store import earlier_fixes
from borg.store.database import Database


class TextColumn(NamedTuple):
    table: str
    keys: tuple[str, ...]
    column: str


# What people looked up or ran into. It may quote any trace's error, so `forget` searches all of it.
ERROR_TEXT = (
    TextColumn("lookups", ("id",), "headline"),
    TextColumn("episodes", ("id",), "error"),
    TextColumn("episodes", ("id",), "excerpt"),
)
# Where they did so, which many errors have in common. `forget` searches it for a trace's rare words.
CONTEXT_TEXT = (
    TextColumn("lookups", ("id",), "environment"),
    TextColumn("episodes", ("id",), "folder"),
    TextColumn("episodes", ("id",), "command"),
)
QUERY_TEXT = (*ERROR_TEXT, *CONTEXT_TEXT)
# Text that belongs to one trace, and is deleted with that trace alone.
TRACE_TEXT = (
    TextColumn("ratings", ("trace_id", "rater"), "comment"),
    TextColumn("outbox", ("number",), "comment"),
    TextColumn("outbox", ("number",), "refusal"),
    TextColumn("attachments", ("trace_id",), "log"),
    TextColumn("earlier_fixes", ("id",), "fix"),
)
# Whole traces as JSON, which also belong to one trace.
DOCUMENTS = (
    TextColumn("confirmations", ("trace_id", "id"), "document"),
    TextColumn("resolutions", ("id",), "document"),
)
# Table and column. A forgotten trace's rows are deleted.
TRACE_IDS = (
    ("ratings", "trace_id"),
    ("confirmations", "trace_id"),
    ("lookup_results", "trace_id"),
    ("attachments", "trace_id"),
    ("successions", "trace_id"),
    ("history", "trace_id"),
    ("history", "other_id"),
    ("conflicts", "trace_id"),
    ("conflicts", "challenger_id"),
    ("resolutions", "trace_id"),
    ("resolutions", "challenger_id"),
    ("earlier_fixes", "trace_id"),
    ("outbox", "trace_id"),
    ("team_links", "trace_id"),
    ("episodes", "trace_id"),
    ("episodes", "hint_id"),
    ("lesson_choices", "trace_id"),
)


def rewrite_text(
    database: Database, columns: Sequence[TextColumn], change: Callable[[str], str], *, dry_run: bool = False
) -> int:
    """Apply `change` to every text in these columns. Returns how many it alters."""
    altered = 0
    for table, keys, column in columns:
        rows = database.rows(f"SELECT {column}, {', '.join(keys)} FROM {table} WHERE {column} <> ''")
        changed = [(new, *key) for old, *key in rows if (new := change(old)) != old]
        altered += len(changed)
        if not dry_run:
            condition = " AND ".join(f"{key} = ?" for key in keys)
            database.run_many(f"UPDATE {table} SET {column} = ? WHERE {condition}", changed)
    return altered


def rename_trace(database: Database, old_id: str, new_id: str) -> None:
    for table, column in TRACE_IDS:
        database.run(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (new_id, old_id))


def drop_trace(database: Database, trace_id: str) -> None:
    earlier_fixes.delete(database, trace_id)
    for table, column in TRACE_IDS:
        database.run(f"DELETE FROM {table} WHERE {column} = ?", (trace_id,))
