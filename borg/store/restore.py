"""Copy rows from a backup, or from a damaged file, into the store in use. Existing rows are never replaced."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress

from borg.errors import DamagedStore
from borg.store import mentions
from borg.store.database import Database, Row, placeholders
from borg.store.sqlite import SqliteDatabase

_BATCH = 2000
# These are built from the traces, or are about the file itself. The outbox and the settings are copied apart.
_NOT_COPIED = ("alembic_version", "traces", "seed_traces", "unindexed", "unexamined", "outbox", "settings")
_TRACE_COLUMNS = ("trace_id", "challenger_id")
_DERIVED_PARTS = ("_index", "_terms", "embedding")


def copy_rows_about(source: SqliteDatabase, target: Database, trace_ids: Collection[str]) -> None:
    """The votes, history, logs and team links of these traces."""
    trace_ids = _with_earlier_fixes(source, trace_ids)
    for table, column in mentions.TRACE_IDS:
        # A resolution may hold the text of its challenger, which can have been forgotten since.
        if table not in (*_NOT_COPIED, "resolutions") and column == "trace_id":
            _copy(source, target, table, lambda row: row["trace_id"] in trace_ids)


def copy_everything_else(source: SqliteDatabase, target: Database, forgotten_ids: Collection[str]) -> None:
    """For a target that was made anew: the lookup log, tokens, experiments, the outbox, and who the owner is."""
    forgotten_ids = _with_earlier_fixes(source, forgotten_ids)
    for (table,) in source.rows("SELECT name FROM sqlite_master WHERE type = 'table'"):
        if table not in _NOT_COPIED and not any(part in table for part in _DERIVED_PARTS):
            _copy(source, target, table, lambda row: forgotten_ids.isdisjoint(map(row.get, _TRACE_COLUMNS)))
    with suppress(DamagedStore):
        for name, value in source.rows("SELECT name, value FROM settings WHERE name = 'owner' OR name LIKE 'raters %'"):
            target.set_setting(name, value)
        _copy_outbox(source, target, forgotten_ids)


def _with_earlier_fixes(source: SqliteDatabase, trace_ids: Collection[str]) -> set[str]:
    """The votes on a trace's earlier fixes are filed under the ids of those."""
    batches = _readable_batches(source, "SELECT id, trace_id FROM earlier_fixes")
    return {*trace_ids, *(fix_id for batch in batches for fix_id, trace_id in batch if trace_id in trace_ids)}


def _copy_outbox(source: SqliteDatabase, target: Database, forgotten_ids: Collection[str]) -> None:
    number = int(target.setting("outbox") or 0)
    columns = "trace_id, place, kind, details, comment, refusal, failures"
    for row in source.rows(f"SELECT {columns} FROM outbox ORDER BY number"):
        if row[0] not in forgotten_ids:
            number += 1
            target.run(f"INSERT INTO outbox (number, {columns}) VALUES (?, {placeholders(row)})", (number, *row))
    target.set_setting("outbox", str(number))


def _copy(source: SqliteDatabase, target: Database, table: str, wanted: Callable[[dict[str, object]], bool]) -> None:
    columns = source.rows("SELECT name, type FROM pragma_table_info(?)", (table,))
    names = ", ".join(f'"{name}"' for name, _ in columns)
    insert = f"INSERT INTO {table} ({names}) VALUES ({placeholders(columns)}) ON CONFLICT DO NOTHING"
    for batch in _readable_batches(source, f"SELECT {names} FROM {table}"):
        # SQLite keeps a boolean as a number, which PostgreSQL would refuse.
        rows = [
            {
                name: bool(value) if kind == "BOOLEAN" else value
                for (name, kind), value in zip(columns, row, strict=True)
            }
            for row in batch
        ]
        target.run_many(insert, [list(row.values()) for row in rows if wanted(row)])


def _readable_batches(source: SqliteDatabase, sql: str) -> Iterator[list[Row]]:
    """From a damaged table, the rows up to the damage."""
    with suppress(DamagedStore):
        yield from source.stream(sql, _BATCH)
