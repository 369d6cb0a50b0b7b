"""The record of every captured episode, and the lookup of a project's lessons by their keys."""

from collections.abc import Sequence
from typing import NamedTuple

from borg.project import all_ids
from borg.scrub import Scrubbed
from borg.store import traces
from borg.store.database import Database, Tier, placeholders
from borg.store.traces import Stored
from borg.trace.fields import extras

_TEXT_COLUMNS = ("folder", "command", "error", "excerpt")
_MAX_KEYS = 40


class EpisodeRecord(NamedTuple):
    """One error in one conversation, from its first appearance until it cleared or was left."""

    id: str
    created_at: str  # when the error first appeared
    project_id: str
    conversation: str  # the conversation's rater id, as in `ratings` and `lookups`
    agent: str
    folder: str  # where the command ran, relative to the project's root; "" for the root
    goal: str  # install, build, test, lint, typecheck, format, run or tool
    command: str  # the part of the command line that failed, or the tool call
    error: str  # the decisive line
    error_key: str  # equal for two episodes of one error; for a linter's finding, of one rule
    times: int  # how often the error was printed
    calls: int  # tool calls from the failure until it cleared or was last retried
    cleared: bool
    kind: str = ""  # of the lesson that it gave, or would have given
    identity: str = ""  # a digest of that lesson's identity
    trace_id: str = ""  # the lesson that it created or confirmed
    rejection: str = ""  # or else why it gave none
    hint_id: str = ""  # the trace that was hinted for it
    hint_outcome: str = ""  # "helped" or "failed" if the hint was applied
    excerpt: str = ""  # more of the error, kept only if the agent may be asked for the fix


def save(database: Database, record: EpisodeRecord) -> None:
    """Insert the record, or replace the one with its id: an episode can go on after its session was resumed."""
    texts = [getattr(record, column) for column in _TEXT_COLUMNS]
    if not all(isinstance(text, Scrubbed) for text in texts if text):
        raise TypeError("the store accepts only scrubbed text")
    # The agent may still answer a question about it, so an excerpt is never replaced with none.
    columns = [column for column in EpisodeRecord._fields[1:] if column != "excerpt" or record.excerpt]
    updates = ", ".join(f"{column} = excluded.{column}" for column in columns)
    database.run(
        f"INSERT INTO episodes ({', '.join(EpisodeRecord._fields)}) VALUES ({placeholders(record)}) "
        f"ON CONFLICT (id) DO UPDATE SET {updates}",
        record,
    )


def set_trace(database: Database, episode_id: str, trace_id: str) -> None:
    """The episode has given a lesson after all."""
    database.run(
        "UPDATE episodes SET trace_id = ?, rejection = '', cleared = ? WHERE id = ?", (trace_id, True, episode_id)
    )


def set_excerpt(database: Database, episode_id: str, excerpt: Scrubbed) -> None:
    database.run("UPDATE episodes SET excerpt = ? WHERE id = ?", (excerpt, episode_id))


def drop_excerpts(database: Database, episode_ids: Sequence[str]) -> None:
    database.run_many("UPDATE episodes SET excerpt = '' WHERE id = ?", [(name,) for name in episode_ids])


def in_conversation(database: Database, conversation: str) -> list[EpisodeRecord]:
    return _select(database, "conversation = ?", (conversation,))


def in_project(database: Database, project_id: str, since: str = "") -> list[EpisodeRecord]:
    """Oldest first. `since` is a timestamp."""
    ids = all_ids(project_id)
    return _select(database, f"project_id IN ({placeholders(ids)}) AND created_at >= ?", (*ids, since))


def of_error(database: Database, project_id: str, error_key: str) -> list[EpisodeRecord]:
    ids = all_ids(project_id)
    return _select(database, f"project_id IN ({placeholders(ids)}) AND error_key = ?", (*ids, error_key))


def with_trace(database: Database, project_id: str, trace_id: str) -> list[EpisodeRecord]:
    ids = all_ids(project_id)
    return _select(database, f"project_id IN ({placeholders(ids)}) AND trace_id = ?", (*ids, trace_id))


def with_identity(database: Database, identity: str) -> list[EpisodeRecord]:
    """The episodes of one lesson, in any project."""
    return _select(database, "identity = ?", (identity,))


def with_hint(database: Database, conversation: str, trace_id: str) -> list[EpisodeRecord]:
    """The episodes of a conversation in which this trace was hinted."""
    return _select(database, "conversation = ? AND hint_id = ?", (conversation, trace_id))


def by_id(database: Database, episode_id: str) -> EpisodeRecord | None:
    return next(iter(_select(database, "id = ?", (episode_id,))), None)


def delete_conversation(database: Database, conversation: str) -> int:
    return database.run("DELETE FROM episodes WHERE conversation = ?", (conversation,))


def delete_before(database: Database, moment: str) -> int:
    return database.run("DELETE FROM episodes WHERE created_at < ?", (moment,))


def lessons(database: Database, project_id: str, kind: str = "") -> list[Stored]:
    """The active traces of this project that carry a lesson, of one kind or of all."""
    found = _matching(database, project_id, [f'%"lesson":{{%"kind":"{kind}%'])
    return [stored for stored in found if kind in ("", extras(stored.trace).get("lesson", {}).get("kind"))]


def lessons_with_keys(database: Database, project_id: str, keys: Sequence[str]) -> list[Stored]:
    """The active lessons of this project that are recognised by one of the keys, newest first."""
    keys = keys[:_MAX_KEYS]
    if not keys:
        return []
    found = reversed(_matching(database, project_id, [f'%"{key}"%' for key in keys]))
    return [stored for stored in found if set(keys) & set(extras(stored.trace).get("lesson", {}).get("keys", ()))]


def _matching(database: Database, project_id: str, patterns: Sequence[str]) -> list[Stored]:
    """The project's active traces whose document fits one of the LIKE patterns, oldest first."""
    ids, fits = all_ids(project_id), " OR ".join("document LIKE ?" for _ in patterns)
    clause = f"WHERE project_id IN ({placeholders(ids)}) AND status = 'active' AND ({fits}) ORDER BY number"
    return traces.select(database, Tier.REAL, clause, (*ids, *patterns))


def _select(database: Database, condition: str, parameters: Sequence[object]) -> list[EpisodeRecord]:
    sql = f"SELECT {', '.join(EpisodeRecord._fields)} FROM episodes WHERE {condition} ORDER BY created_at, id"
    records = map(EpisodeRecord._make, database.rows(sql, parameters))
    return [record._replace(cleared=bool(record.cleared)) for record in records]
