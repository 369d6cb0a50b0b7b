"""Where a trace's id or users' text is kept outside the two stores.

`forget` and a change of scrub rules reach exactly what is listed here, so a new table adds its line.
"""

from collections.abc import Callable

from borg.store.database import Database

# Table, key columns, text column.
FREE_TEXT = (
    ("lookups", ("id",), "headline"),
    ("lookups", ("id",), "environment"),
    ("ratings", ("trace_id", "rater"), "comment"),
    ("outbox", ("number",), "comment"),
    ("episodes", ("id",), "folder"),
    ("episodes", ("id",), "command"),
    ("episodes", ("id",), "error"),
    ("episodes", ("id",), "excerpt"),
)
# Scrubbed again like free text, but deleted only with their own trace.
LOGS = (("attachments", ("trace_id",), "log"), ("outbox", ("number",), "refusal"))
# Table, column.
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
    ("outbox", "trace_id"),
    ("team_links", "trace_id"),
    ("episodes", "trace_id"),
    ("episodes", "hint_id"),
)


def rewrite_free_text(database: Database, change: Callable[[str], str], *, logs: bool = False) -> None:
    for table, keys, column in (*FREE_TEXT, *(LOGS if logs else ())):
        rows = database.rows(f"SELECT {column}, {', '.join(keys)} FROM {table} WHERE {column} <> ''")
        changed = [(new, *key) for old, *key in rows if (new := change(old)) != old]
        condition = " AND ".join(f"{key} = ?" for key in keys)
        database.run_many(f"UPDATE {table} SET {column} = ? WHERE {condition}", changed)


def rename_trace(database: Database, old_id: str, new_id: str) -> None:
    for table, column in TRACE_IDS:
        database.run(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (new_id, old_id))


def drop_trace(database: Database, trace_id: str) -> None:
    for table, column in TRACE_IDS:
        database.run(f"DELETE FROM {table} WHERE {column} = ?", (trace_id,))
