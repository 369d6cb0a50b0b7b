"""The lookup log: who asked what, as one scrubbed line, and what was delivered to them."""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from borg.project import all_ids
from borg.scrub import Scrubbed
from borg.store.database import Database, placeholders


class LookupStatus(StrEnum):
    MATCH = "match"  # A fix was delivered.
    RELATED = "related"  # Only traces of other problems, or fixes that are known to fail.
    NO_MATCH = "no_match"
    WITHHELD = "withheld"  # The caller was in an experiment's control arm.


class LoggedLookup(NamedTuple):
    id: str
    created_at: str
    door: str  # The caller's entry point.
    rater: str
    project_id: str
    error_key: str
    headline: str
    status: str
    environment: str = ""
    agent: str = ""


class LoggedResult(NamedTuple):
    trace_id: str  # Empty once the trace is forgotten. The row stays, so that past figures do not change.
    tier: str
    matched: bool  # It was delivered as a fix to try.
    confidence: float


class Filters(NamedTuple):
    """An empty text matches every lookup."""

    statuses: Sequence[str] = tuple(LookupStatus)
    project_id: str = ""
    rater: str = ""
    agent: str = ""


_LOOKUP_COLUMNS = ", ".join(LoggedLookup._fields)
_RESULT_COLUMNS = ", ".join(LoggedResult._fields)


def log_lookup(database: Database, lookup: LoggedLookup, results: Sequence[LoggedResult]) -> None:
    if not isinstance(lookup.headline, Scrubbed):
        raise TypeError("the store accepts only a scrubbed headline")
    with database.transaction(durable=False, exclusive=False):
        database.run(f"INSERT INTO lookups ({_LOOKUP_COLUMNS}) VALUES ({placeholders(lookup)})", lookup)
        database.run_many(
            f"INSERT INTO lookup_results (lookup_id, position, {_RESULT_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)",
            [(lookup.id, position, *result) for position, result in enumerate(results)],
        )


def find_lookup(database: Database, lookup_id: str) -> LoggedLookup | None:
    rows = database.rows(f"SELECT {_LOOKUP_COLUMNS} FROM lookups WHERE id = ?", (lookup_id,))
    return LoggedLookup._make(rows[0]) if rows else None


def results_for(database: Database, lookup_ids: Sequence[str]) -> defaultdict[str, list[LoggedResult]]:
    """By lookup id, in the order in which they were delivered."""
    found = defaultdict(list)
    for lookup_id, *result in database.rows(
        f"SELECT lookup_id, {_RESULT_COLUMNS} FROM lookup_results "
        f"WHERE lookup_id IN ({placeholders(lookup_ids)}) ORDER BY position",
        lookup_ids,
    ):
        found[lookup_id].append(LoggedResult._make(result))
    return found


def newest(database: Database, filters: Filters, limit: int, offset: int = 0) -> list[LoggedLookup]:
    allowed = {
        "status": filters.statuses,
        "project_id": all_ids(filters.project_id) if filters.project_id else (),
        "rater": [filters.rater] if filters.rater else (),
        "agent": [filters.agent] if filters.agent else (),
    }
    conditions = [f"{column} IN ({placeholders(values)})" for column, values in allowed.items() if values]
    rows = database.rows(
        f"SELECT {_LOOKUP_COLUMNS} FROM lookups WHERE {' AND '.join(conditions)} "
        "ORDER BY created_at DESC, id LIMIT ? OFFSET ?",
        (*(value for values in allowed.values() for value in values), limit, offset),
    )
    return [LoggedLookup._make(row) for row in rows]


def agents(database: Database) -> list[str]:
    return [agent for (agent,) in database.rows("SELECT DISTINCT agent FROM lookups WHERE agent <> '' ORDER BY agent")]


def latest_lookup_id(database: Database, rater: str) -> str | None:
    sql = "SELECT id FROM lookups WHERE rater = ? ORDER BY created_at DESC LIMIT 1"
    found: str | None = database.value(sql, (rater,))
    return found


def has_asked(database: Database, rater: str, error_key: str) -> bool:
    return bool(database.rows("SELECT 1 FROM lookups WHERE rater = ? AND error_key = ? LIMIT 1", (rater, error_key)))


def last_delivery(database: Database, trace_id: str, rater: str, until: str) -> str:
    """When the rater was last given this trace as a fix, up to that moment. "" if never."""
    sql = (
        "SELECT max(created_at) FROM lookups JOIN lookup_results ON lookup_id = lookups.id "
        "WHERE created_at <= ? AND rater = ? AND trace_id = ? AND matched"
    )
    return str(database.value(sql, (until, rater, trace_id)) or "")


def erase_text_about(database: Database, trace_id: str, error_key: str) -> None:
    """Blank the lookups of a trace's error and those that it answered, and take its id out of their results."""
    database.run(
        "UPDATE lookups SET headline = '', environment = '' WHERE error_key = ? "
        "OR id IN (SELECT lookup_id FROM lookup_results WHERE trace_id = ? AND matched)",
        (error_key, trace_id),
    )
    database.run("UPDATE lookup_results SET trace_id = '' WHERE trace_id = ?", (trace_id,))


def erase_text_by(database: Database, rater: str) -> int:
    """Blank all that a rater has looked up. Returns how many lookups held text."""
    return database.run(
        "UPDATE lookups SET headline = '', environment = '' WHERE rater = ? AND headline <> ''", (rater,)
    )


def count_before(database: Database, before: str) -> int:
    return int(database.value("SELECT count(*) FROM lookups WHERE created_at < ?", (before,)))


def delete_before(database: Database, before: str) -> None:
    # Each trace keeps the time of its last use, or deleting the lookups that show it would make it look unused.
    database.run(
        "UPDATE traces SET used_at = (SELECT max(lookups.created_at) FROM lookups JOIN lookup_results "
        "ON lookup_id = lookups.id WHERE trace_id = traces.id AND matched) "
        "WHERE id IN (SELECT trace_id FROM lookup_results WHERE matched)"
    )
    old_lookups = "SELECT id FROM lookups WHERE created_at < ?"
    database.run(f"DELETE FROM lookup_results WHERE lookup_id IN ({old_lookups})", (before,))
    database.run("DELETE FROM lookups WHERE created_at < ?", (before,))
