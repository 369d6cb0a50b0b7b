"""Open conflicts between traces, and the queue of imported traces that have not been checked for conflicts yet."""

from collections.abc import Sequence
from typing import NamedTuple

from borg.store.database import Database, placeholders
from borg.text import derived_id, timestamp


class OpenConflict(NamedTuple):
    id: str
    kind: str
    trace_id: str
    challenger_id: str
    created_at: str


_COLUMNS = ", ".join(OpenConflict._fields)


def add(database: Database, kind: str, trace_id: str, challenger_id: str) -> bool:
    """Returns whether the conflict is new."""
    row = OpenConflict(derived_id(kind, trace_id, challenger_id), kind, trace_id, challenger_id, timestamp())
    sql = f"INSERT INTO conflicts ({_COLUMNS}) VALUES ({placeholders(row)}) ON CONFLICT DO NOTHING"
    return bool(database.run(sql, row))


def all_open(database: Database) -> list[OpenConflict]:
    """Oldest first."""
    return _select(database, "ORDER BY created_at, id")


def involving(database: Database, trace_id: str) -> list[OpenConflict]:
    return _select(database, "WHERE trace_id = ? OR challenger_id = ?", (trace_id, trace_id))


def count(database: Database) -> int:
    return int(database.value("SELECT count(*) FROM conflicts"))


def count_contradicting_authors(database: Database, trace_id: str) -> int:
    sql = (
        "SELECT count(DISTINCT author) FROM conflicts JOIN traces ON traces.id = challenger_id "
        "WHERE trace_id = ? AND kind = 'contradiction'"
    )
    return int(database.value(sql, (trace_id,)))


def delete(database: Database, conflicts: Sequence[OpenConflict]) -> None:
    database.run_many("DELETE FROM conflicts WHERE id = ?", [(conflict.id,) for conflict in conflicts])


def count_unexamined(database: Database) -> int:
    return int(database.value("SELECT count(*) FROM unexamined"))


def take_unexamined(database: Database, limit: int) -> list[int]:
    """Take the first row numbers off the queue. Call it inside the transaction that examines them."""
    numbers = [number for (number,) in database.rows("SELECT number FROM unexamined ORDER BY number LIMIT ?", (limit,))]
    database.run(f"DELETE FROM unexamined WHERE number IN ({placeholders(numbers)})", numbers)
    return numbers


def _select(database: Database, clause: str, parameters: Sequence[object] = ()) -> list[OpenConflict]:
    return [OpenConflict._make(row) for row in database.rows(f"SELECT {_COLUMNS} FROM conflicts {clause}", parameters)]
