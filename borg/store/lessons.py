"""What a project's briefing is chosen from, beside its episodes: its traces, their use, and the owner's choices."""

from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from borg.project import all_ids
from borg.store.database import Database, Tier, placeholders

if TYPE_CHECKING:
    from borg.store.traces import Stored

# Lookups by hooks and `borg run` have episodes, which say more.
_ASKED = "door NOT IN ('hook', 'run')"
_FIRST_FIX = "SELECT trace_id FROM lookup_results WHERE lookup_id = lookups.id AND matched ORDER BY position LIMIT 1"


class Choice(StrEnum):
    NONE = ""
    PINNED = "pinned"
    MUTED = "muted"


class Chosen(NamedTuple):
    trace_id: str
    choice: Choice


class Answer(NamedTuple):
    """A logged lookup, with the first fix that it delivered or "" for none."""

    created_at: str
    rater: str
    door: str
    status: str
    trace_id: str


def choices(database: Database, project_id: str) -> dict[str, Chosen]:
    """By the lesson's identity."""
    ids = all_ids(project_id)
    sql = f"SELECT identity, trace_id, choice FROM lesson_choices WHERE project_id IN ({placeholders(ids)})"
    return {identity: Chosen(trace_id, Choice(choice)) for identity, trace_id, choice in database.rows(sql, ids)}


def choose(database: Database, project_id: str, identity: str, chosen: Chosen) -> None:
    ids = all_ids(project_id)
    with database.transaction():
        sql = f"DELETE FROM lesson_choices WHERE identity = ? AND project_id IN ({placeholders(ids)})"
        database.run(sql, (identity, *ids))
        if chosen.choice:
            row = (ids[0], identity, chosen.trace_id, chosen.choice.value)
            database.run("INSERT INTO lesson_choices (project_id, identity, trace_id, choice) VALUES (?, ?, ?, ?)", row)


def pinned_traces(database: Database) -> set[str]:
    return {trace_id for (trace_id,) in database.rows("SELECT trace_id FROM lesson_choices WHERE choice = 'pinned'")}


def newest_traces(database: Database, project_id: str, limit: int) -> "list[Stored]":
    """The organic traces that were made in the project, retired ones too. Those held for review are left out."""
    from borg.store import traces  # It loads the scrubber, which a hook that asks `has_no_sources` cannot afford.

    ids = all_ids(project_id)
    clause = f"WHERE project_id IN ({placeholders(ids)}) AND status <> 'held' ORDER BY number DESC LIMIT ?"
    return traces.select(database, Tier.REAL, clause, (*ids, limit))


def answers(database: Database, project_id: str, since: str = "") -> list[Answer]:
    """The project's lookups since then, oldest first."""
    ids = all_ids(project_id)
    rows = database.rows(
        f"SELECT created_at, rater, door, status, coalesce(({_FIRST_FIX}), '') FROM lookups "
        f"WHERE project_id IN ({placeholders(ids)}) AND created_at >= ? ORDER BY created_at",
        (*ids, since),
    )
    return list(map(Answer._make, rows))


def askers(database: Database, project_id: str) -> list[tuple[str, str]]:
    """Each first fix that was delivered to someone who asked in the project, with that rater. Oldest first."""
    ids = all_ids(project_id)
    rows = database.rows(
        f"SELECT ({_FIRST_FIX}), rater FROM lookups WHERE project_id IN ({placeholders(ids)}) AND {_ASKED} "
        f"AND ({_FIRST_FIX}) IS NOT NULL ORDER BY created_at",
        ids,
    )
    return [(trace_id, rater) for trace_id, rater in rows]


def has_no_sources(database: Database, project_id: str) -> bool:
    """Whether the project has none of the rows that lessons are gathered from."""
    ids = all_ids(project_id)
    tables = ("episodes", "traces", "lesson_choices")
    queries = (f"SELECT 1 FROM {table} WHERE project_id IN ({placeholders(ids)}) LIMIT 1" for table in tables)
    return not any(database.rows(sql, ids) for sql in queries) and not askers(database, project_id)


def failures_by_project(database: Database) -> dict[str, int]:
    return dict(database.rows("SELECT project_id, count(*) FROM episodes GROUP BY project_id"))
