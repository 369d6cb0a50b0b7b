"""Counts for reports. Every figure about answers comes from the lookup log."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from borg.store.database import Database, Tier, placeholders
from borg.store.queries import made_in

# A lookup counts under the first fix that it delivered.
_FIRST_FIX = (
    "lookup_results AS result ON result.lookup_id = lookups.id AND result.position = "
    "(SELECT min(position) FROM lookup_results WHERE lookup_id = lookups.id AND matched)"
)
_END_OF_TIME = "9999"


class LookupCount(NamedTuple):
    day: str
    status: str
    tier: str | None  # Of the first fix, if there was one.
    lookups: int


class VoteCount(NamedTuple):
    day: str
    helpful: bool
    votes: int
    weight: float


class ErrorCount(NamedTuple):
    error_key: str
    headline: str
    lookups: int
    latest: str
    project_id: str = ""
    lookup_id: str = ""  # One of its lookups.


def count_traces(
    database: Database, tier: Tier, by: Literal["origin", "source", "status", "project_id"], project_id: str = ""
) -> Counter[str]:
    condition, ids = made_in(project_id)
    return Counter(dict(database.rows(f"SELECT {by}, count(*) FROM {tier.table} WHERE {condition} GROUP BY {by}", ids)))


def count_confirmations(database: Database, project_id: str = "") -> int:
    if not project_id:
        return int(database.value("SELECT count(*) FROM confirmations"))
    condition, ids = made_in(project_id)
    return int(
        database.value(f"SELECT count(*) FROM confirmations JOIN traces ON traces.id = trace_id WHERE {condition}", ids)
    )


def count_lookups(database: Database) -> Counter[str]:
    """By status."""
    return Counter(dict(database.rows("SELECT status, count(*) FROM lookups GROUP BY status")))


def lookups_by_day(
    database: Database, since: str = "", until: str = _END_OF_TIME, project_id: str = ""
) -> list[LookupCount]:
    condition, ids = made_in(project_id)
    rows = database.rows(
        f"SELECT substr(created_at, 1, 10), status, tier, count(*) FROM lookups LEFT JOIN {_FIRST_FIX} "
        f"WHERE created_at >= ? AND created_at < ? AND {condition} GROUP BY 1, 2, 3",
        (since, until, *ids),
    )
    return [LookupCount._make(row) for row in rows]


def votes_by_day(
    database: Database, tier: Tier, since: str = "", until: str = _END_OF_TIME, project_id: str = ""
) -> list[VoteCount]:
    """The votes that were cast here. Imported ones are not evidence.

    A vote belongs to the project of its lookup or, if it names none, to that of its trace.
    """
    condition, ids = made_in(project_id, "coalesce(lookups.project_id, rated.project_id)")
    rows = database.rows(
        "SELECT substr(ratings.created_at, 1, 10), helpful, count(*), sum(weight) FROM ratings "
        "LEFT JOIN earlier_fixes ON earlier_fixes.id = ratings.trace_id "
        f"JOIN {tier.table} AS rated ON rated.id = coalesce(earlier_fixes.trace_id, ratings.trace_id) "
        "LEFT JOIN lookups ON lookups.id = ratings.lookup_id "
        f"WHERE NOT imported AND ratings.created_at >= ? AND ratings.created_at < ? AND {condition} GROUP BY 1, 2",
        (since, until, *ids),
    )
    return [VoteCount(day, bool(helpful), votes, weight) for day, helpful, votes, weight in rows]


def repeated_errors(database: Database, since: str, limit: int) -> list[ErrorCount]:
    """Errors that were looked up more than once and can be named, by their headline or by a trace. Commonest first."""
    rows = database.rows(
        f"SELECT error_key, max(headline), count(*), max(created_at) FROM lookups LEFT JOIN {_FIRST_FIX} "
        "WHERE created_at >= ? AND error_key <> '' AND status <> 'withheld' GROUP BY error_key "
        "HAVING count(*) > 1 AND (max(headline) <> '' OR max(trace_id) <> '') ORDER BY 3 DESC, 4 DESC LIMIT ?",
        (since, limit),
    )
    return [ErrorCount(*row) for row in rows]


def latest_fixes(database: Database, error_keys: Sequence[str], since: str) -> dict[str, tuple[str, str]]:
    """For each error, the id and tier of the trace that last answered it."""
    rows = database.rows(
        f"SELECT error_key, trace_id, tier FROM lookups JOIN {_FIRST_FIX} WHERE created_at >= ? AND trace_id <> '' "
        f"AND error_key IN ({placeholders(error_keys)}) GROUP BY 1, 2, 3 ORDER BY max(created_at)",
        (since, *error_keys),
    )
    return {error_key: (trace_id, tier) for error_key, trace_id, tier in rows}


def missed_errors(database: Database, since: str, limit: int) -> list[ErrorCount]:
    """For each project, the errors whose latest lookup delivered no fix. Commonest first."""
    rows = database.rows(
        "SELECT error_key, max(headline), count(*), max(created_at), project_id, max(id) FROM lookups "
        "WHERE created_at >= ? AND headline <> '' AND status <> 'withheld' GROUP BY error_key, project_id "
        "HAVING max(created_at) = max(CASE WHEN status <> 'match' THEN created_at END) "
        "ORDER BY 3 DESC, 4 DESC LIMIT ?",
        (since, limit),
    )
    return [ErrorCount._make(row) for row in rows]
