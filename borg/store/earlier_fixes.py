"""The fixes that a trace had before it was rewritten.

An earlier fix has an id of its own, and its ratings and confirmations are filed under that id. Nothing that ranks or
serves the trace then sees them, while scrubbing and withdrawing votes still do.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from borg.scrub import Scrubbed
from borg.store.database import Database, placeholders
from borg.text import new_id, timestamp

_VOTE_TABLES = ("ratings", "confirmations")


class EarlierFix(NamedTuple):
    id: str
    trace_id: str
    replaced_at: str
    actor: str
    fix: str


_COLUMNS = ", ".join(EarlierFix._fields)


def add(database: Database, trace_id: str, fix: str, actor: str) -> None:
    """Keep the trace's present fix, and move its votes to it."""
    if not isinstance(fix, Scrubbed):
        raise TypeError("the store accepts only a scrubbed fix")
    row = EarlierFix(new_id(), trace_id, timestamp(), actor, fix)
    database.run(f"INSERT INTO earlier_fixes ({_COLUMNS}) VALUES ({placeholders(row)})", row)
    _move_votes(database, trace_id, row.id)


def return_votes(database: Database, earlier: EarlierFix) -> None:
    """For a fix that is the trace's own again. The row stays, as it says what was served at the time."""
    _move_votes(database, earlier.id, earlier.trace_id)


def of_traces(database: Database, trace_ids: Sequence[str]) -> defaultdict[str, list[EarlierFix]]:
    """By trace id, oldest first."""
    found = defaultdict(list)
    sql = f"SELECT {_COLUMNS} FROM earlier_fixes WHERE trace_id IN ({placeholders(trace_ids)}) ORDER BY replaced_at"
    for earlier in map(EarlierFix._make, database.rows(sql, trace_ids)):
        found[earlier.trace_id].append(earlier)
    return found


def of_trace(database: Database, trace_id: str) -> list[EarlierFix]:
    return of_traces(database, [trace_id])[trace_id]


def served_at(fixes: Sequence[EarlierFix], moment: str) -> EarlierFix | None:
    """Which of one trace's earlier fixes it had at that moment. None if it has not been rewritten since."""
    return next((earlier for earlier in fixes if earlier.replaced_at > moment), None)


def delete(database: Database, trace_id: str) -> None:
    """Delete a trace's earlier fixes and their votes."""
    for table in _VOTE_TABLES:
        sql = f"DELETE FROM {table} WHERE trace_id IN (SELECT id FROM earlier_fixes WHERE trace_id = ?)"
        database.run(sql, (trace_id,))
    database.run("DELETE FROM earlier_fixes WHERE trace_id = ?", (trace_id,))


def _move_votes(database: Database, source_id: str, target_id: str) -> None:
    for table in _VOTE_TABLES:
        database.run(f"UPDATE {table} SET trace_id = ? WHERE trace_id = ?", (target_id, source_id))
