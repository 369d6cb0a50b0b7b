"""The ways in which traces are found, other than by id."""

from collections.abc import Sequence

from borg.project import all_ids
from borg.signature import Signature
from borg.store.database import Database, Tier, placeholders
from borg.store.traces import RULES_VERSION, Stored, by_numbers, select

_HAS_UUID = "id LIKE '________-____-____-____-____________'"
_SAME_ERROR_LIMIT = 25
# The index is asked for more than is needed, as some of its answers are retired or belong to other projects.
_INDEX_SURPLUS = 5


def _in_reach(project_id: str) -> str:
    """A condition whose parameters are `all_ids(project_id)`."""
    return f"(scope = 'global' OR project_id IN ({placeholders(all_ids(project_id))}))"


def _servable(project_id: str) -> str:
    """The same, for the traces that a lookup may return."""
    return f"status = 'active' AND {_in_reach(project_id)}"


def candidates(database: Database, tier: Tier, query: Signature, project_id: str, limit: int) -> list[Stored]:
    """Traces that may be served in this project: those of the very same error, then the nearest by their terms."""
    # When one error has many fixes, those that helped someone must not be the ones that are cut off.
    helped = f"(SELECT coalesce(sum(weight), 0) FROM ratings WHERE trace_id = {tier.table}.id AND helpful)"
    rows = database.rows(
        f"SELECT number FROM {tier.table} WHERE error_key = ? AND {_servable(project_id)} "
        f"ORDER BY {helped} DESC, number DESC LIMIT {_SAME_ERROR_LIMIT}",
        (query.key, *all_ids(project_id)),
    )
    same_error = [number for (number,) in rows]
    nearest = database.index(tier).search(query.terms, limit * _INDEX_SURPLUS)
    remaining = same_error + [number for number in nearest if number not in same_error]
    found: list[Stored] = []
    while remaining and (missing := len(same_error) + limit - len(found)):
        numbers, remaining = remaining[:missing], remaining[missing:]
        clause = f"WHERE number IN ({placeholders(numbers)}) AND {_servable(project_id)}"
        served = select(database, tier, clause, (*numbers, *all_ids(project_id)))
        found += sorted(served, key=lambda stored: numbers.index(stored.number))
    return found


def served_for_error(database: Database, error_key: str, project_id: str, limit: int) -> list[Stored]:
    """Organic traces of exactly this error that are served in the project, newest first."""
    clause = f"WHERE error_key = ? AND {_servable(project_id)} ORDER BY number DESC LIMIT ?"
    return select(database, Tier.REAL, clause, (error_key, *all_ids(project_id), limit))


def disputed_for_error(database: Database, error_key: str, project_id: str, limit: int) -> list[Stored]:
    clause = f"WHERE error_key = ? AND status = 'disputed' AND {_in_reach(project_id)} ORDER BY number DESC LIMIT ?"
    return select(database, Tier.REAL, clause, (error_key, *all_ids(project_id), limit))


def unserved_for_error(database: Database, error_key: str, project_id: str, limit: int) -> list[Stored]:
    """Organic traces of exactly this error that are retired or belong to another project."""
    clause = f"WHERE error_key = ? AND status <> 'held' AND NOT ({_servable(project_id)}) ORDER BY number DESC LIMIT ?"
    return select(database, Tier.REAL, clause, (error_key, *all_ids(project_id), limit))


def stored_after(database: Database, error_keys: Sequence[str], project_id: str, moment: str) -> list[Stored]:
    """Served organic traces of these errors that have arrived since then, oldest first."""
    errors = placeholders(error_keys)
    clause = f"WHERE error_key IN ({errors}) AND stored_at >= ? AND {_servable(project_id)} ORDER BY number"
    return select(database, Tier.REAL, clause, (*error_keys, moment, *all_ids(project_id)))


def duplicates(database: Database, keys: tuple[str, str], project_id: str) -> list[Stored]:
    """Organic traces with this error and fix that are in play in the project, oldest first."""
    clause = (
        "WHERE error_key = ? AND fix_key = ? AND status IN ('active', 'disputed') "
        f"AND {_in_reach(project_id)} ORDER BY number LIMIT 20"
    )
    return select(database, Tier.REAL, clause, (*keys, *all_ids(project_id)))


def successors(database: Database, trace_id: str, project_id: str) -> list[Stored]:
    """A served trace for each of the two errors that have most often followed this trace's fix."""
    rows = database.rows(
        "SELECT next_key FROM successions WHERE trace_id = ? GROUP BY next_key "
        "ORDER BY count(*) DESC, next_key LIMIT 2",
        (trace_id,),
    )
    return [stored for (error_key,) in rows for stored in served_for_error(database, error_key, project_id, 1)]


def by_uuid_prefix(database: Database, prefix: str) -> list[Stored]:
    """At most two from each store, which is enough to tell that a prefix is ambiguous."""
    found: list[Stored] = []
    for tier in Tier:
        # Asked for the numbers alone, SQLite scans the index of ids and not every trace.
        rows = database.rows(
            f"SELECT number FROM {tier.table} WHERE id LIKE ? AND {_HAS_UUID} LIMIT 2", (f"{prefix}%",)
        )
        found += by_numbers(database, tier, [number for (number,) in rows])
    return found


def chosen_ids(database: Database) -> list[str]:
    """The ids that a person or another program chose, as opposed to UUIDs."""
    return [name for tier in Tier for (name,) in database.rows(f"SELECT id FROM {tier.table} WHERE NOT {_HAS_UUID}")]


def made_in(project_id: str, column: str = "project_id") -> tuple[str, tuple[str, ...]]:
    """A condition for the rows of one project, or with "" of all, and its parameters."""
    ids = all_ids(project_id)
    return (f"{column} IN ({placeholders(ids)})", ids) if project_id else ("1 = 1", ())


def newest(database: Database, tier: Tier, limit: int, offset: int, project_id: str = "") -> list[Stored]:
    condition, ids = made_in(project_id)
    clause = f"WHERE {condition} ORDER BY created_at DESC, number DESC LIMIT ? OFFSET ?"
    return select(database, tier, clause, (*ids, limit, offset))


def own_in_play(database: Database, project_id: str) -> list[Stored]:
    """The active and disputed traces that this home's owner made in a project, oldest first."""
    condition, ids = made_in(project_id)
    clause = f"WHERE {condition} AND author = '' AND status IN ('active', 'disputed') ORDER BY number"
    return select(database, Tier.REAL, clause, ids)


def held(database: Database, limit: int) -> list[Stored]:
    """Up to `limit` from each store: organic traces, then seeds, in the order of arrival."""
    clause = "WHERE status = 'held' ORDER BY number LIMIT ?"
    return [stored for tier in Tier for stored in select(database, tier, clause, (limit,))]


def by_author(database: Database, author: str) -> list[Stored]:
    return select(database, Tier.REAL, "WHERE author = ?", (author,))


def in_pack(database: Database, pack: str) -> list[Stored]:
    return select(database, Tier.SYNTHETIC, "WHERE pack = ?", (pack,))


def outdated(database: Database, tier: Tier, limit: int) -> list[Stored]:
    """Traces that were scrubbed and indexed under older rules than this release's."""
    return select(database, tier, "WHERE rules_version < ? LIMIT ?", (RULES_VERSION, limit))


def sample(database: Database, tier: Tier, size: int) -> list[Stored]:
    """About this many traces, spread evenly over the store."""
    numbers = [number for (number,) in database.rows(f"SELECT number FROM {tier.table} ORDER BY number")]
    return by_numbers(database, tier, numbers[:: len(numbers) // size + 1])


def newest_of_each_project(database: Database, limit: int) -> list[Stored]:
    clause = (
        "WHERE number IN (SELECT max(number) FROM traces WHERE project_id <> '' AND status <> 'held' "
        "GROUP BY project_id) ORDER BY number DESC LIMIT ?"
    )
    return select(database, Tier.REAL, clause, (limit,))


def unused_since(database: Database, moment: str, limit: int) -> list[Stored]:
    """Organic traces that have not been stored, matched, rated or confirmed since then, oldest first."""
    used = (
        "SELECT trace_id FROM lookup_results JOIN lookups ON lookups.id = lookup_id WHERE matched AND created_at >= ? "
        "UNION SELECT trace_id FROM ratings WHERE created_at >= ? "
        "UNION SELECT trace_id FROM confirmations WHERE created_at >= ?"
    )
    clause = f"WHERE stored_at < ? AND used_at < ? AND id NOT IN ({used}) ORDER BY number LIMIT ?"
    return select(database, Tier.REAL, clause, (*[moment] * 5, limit))


def active_numbers(database: Database, tier: Tier, project_id: str | None, since: str, until: str) -> list[int]:
    """The row numbers of served traces, newest first. With a project id, only those that are served there."""
    served, ids = ("status = 'active'", ()) if project_id is None else (_servable(project_id), all_ids(project_id))
    times = {condition: time for condition, time in (("created_at >= ?", since), ("created_at < ?", until)) if time}
    where = " AND ".join([served, *times])
    rows = database.rows(f"SELECT created_at, number FROM {tier.table} WHERE {where}", [*ids, *times.values()])
    return [number for _, number in sorted(rows, reverse=True)]


def linked_in_play(database: Database, place: str) -> list[Stored]:
    """Active and disputed organic traces that this home has in common with a team's server or repository."""
    clause = "WHERE status IN ('active', 'disputed') AND id IN (SELECT trace_id FROM team_links WHERE place = ?)"
    return select(database, Tier.REAL, clause, (place,))
