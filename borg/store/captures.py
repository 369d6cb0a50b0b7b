"""Digests ("marks") of the episodes that have been captured. Any of an episode's marks identifies it."""

from collections.abc import Sequence

from borg.store.database import Database, placeholders


def is_captured(database: Database, names: Sequence[str]) -> bool:
    return bool(database.rows(f"SELECT 1 FROM captures WHERE mark IN ({placeholders(names)})", names))


def note_source(database: Database, rater: str, trace_id: str) -> None:
    """Remember which conversation a trace came from, in case it opts out later."""
    note_captured(database, [f"{rater}:{trace_id}"])


def from_conversation(database: Database, rater: str) -> list[str]:
    """The ids of the traces that were captured from this conversation."""
    rows = database.rows("SELECT mark FROM captures WHERE mark LIKE ?", (f"{rater}:%",))
    return [mark.partition(":")[2] for (mark,) in rows]


def raters_with_text(database: Database) -> list[str]:
    """Whoever has an episode, a confirmation or the text of a lookup here."""
    rows = database.rows(
        "SELECT conversation FROM episodes UNION SELECT rater FROM confirmations "
        "UNION SELECT rater FROM lookups WHERE headline <> ''"
    )
    return [rater for (rater,) in rows]


def note_captured(database: Database, names: Sequence[str]) -> None:
    database.run_many("INSERT INTO captures (mark) VALUES (?) ON CONFLICT DO NOTHING", [(name,) for name in names])
