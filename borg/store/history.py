"""What has happened to a trace, as events that hold no text of it, and which error tends to follow its fix."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from borg.store.database import Database, placeholders
from borg.text import timestamp
from borg.trace.fields import Document, Extras

# The events that code reads back.
EDITED = "edited"
KEPT_BOTH = "kept with"
MERGED_WITH = "merged with"
UNMERGED_FROM = "unmerged from"
REPLACED_BY = "replaced by"
DISCARDED_FOR = "discarded in favour of"
NOT_CONFIRMED = "discarded, as a guess that its agent did not confirm"
RESTORED = "restored"
_COLUMNS = "trace_id, created_at, event, other_id, actor"
_INSERT = f"INSERT INTO history ({_COLUMNS}) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"


def note(database: Database, trace_id: str, event: str, other_id: str = "", actor: str = "") -> None:
    """`event` reads as a phrase with the other trace's id after it: "replaced by"."""
    database.run(_INSERT, (trace_id, timestamp(), event, other_id, actor))


def events_for(database: Database, trace_ids: Sequence[str]) -> defaultdict[str, list[Document]]:
    """In the form that they have in a trace file."""
    found = defaultdict(list)
    sql = f"SELECT {_COLUMNS} FROM history WHERE trace_id IN ({placeholders(trace_ids)})"
    for trace_id, at, event, other_id, actor in database.rows(f"{sql} ORDER BY created_at, event", trace_ids):
        details = {name: value for name, value in (("id", other_id), ("by", actor)) if value}
        found[trace_id].append({"at": at, "event": event} | details)
    return found


def restore(database: Database, trace_id: str, extras: Extras) -> None:
    """Take in the events and successions that a scrubbed trace from a file carries."""
    for entry in extras.get("history", ()):
        at = timestamp(datetime.fromisoformat(entry["at"]))
        database.run(_INSERT, (trace_id, at, entry["event"], entry.get("id", ""), entry.get("by", "")))
    for following in extras.get("followed_by", ()):
        note_succession(database, trace_id, following["error"], following["id"])


def reconciled(database: Database, trace_ids: Sequence[str]) -> set[tuple[str, str]]:
    """Pairs that someone has decided can both stand."""
    sql = f"SELECT trace_id, other_id FROM history WHERE trace_id IN ({placeholders(trace_ids)}) AND event = ?"
    return set(database.rows(sql, (*trace_ids, KEPT_BOTH)))


def drop_kept_both(database: Database, one_id: str, other_id: str) -> None:
    rows = [(one_id, other_id, KEPT_BOTH), (other_id, one_id, KEPT_BOTH)]
    database.run_many("DELETE FROM history WHERE trace_id = ? AND other_id = ? AND event = ?", rows)


def events_about(database: Database, other_id: str) -> list[tuple[str, str]]:
    """The events of other traces that name this one, oldest first, each as a trace's id and the event."""
    sql = "SELECT trace_id, event FROM history WHERE other_id = ? ORDER BY created_at"
    return [(trace_id, event) for trace_id, event in database.rows(sql, (other_id,))]


def latest(database: Database, trace_id: str, event: str) -> str:
    """When this last happened to the trace, or ""."""
    sql = "SELECT max(created_at) FROM history WHERE trace_id = ? AND event = ?"
    return str(database.value(sql, (trace_id, event)) or "")


def note_succession(database: Database, trace_id: str, next_key: str, episode: str) -> None:
    database.run(
        "INSERT INTO successions (trace_id, next_key, episode) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        (trace_id, next_key, episode),
    )


def successions_for(database: Database, trace_ids: Sequence[str]) -> defaultdict[str, list[Document]]:
    found = defaultdict(list)
    sql = f"SELECT trace_id, next_key, episode FROM successions WHERE trace_id IN ({placeholders(trace_ids)})"
    for trace_id, next_key, episode in database.rows(f"{sql} ORDER BY next_key, episode", trace_ids):
        found[trace_id].append({"error": next_key, "id": episode})
    return found
