"""A trace's full scrubbed log, kept apart so that lookups never read it."""

from collections.abc import Sequence

from borg.scrub import Scrubbed
from borg.store.database import Database, placeholders

PAGE_CHARS = 8000


def attach(database: Database, trace_id: str, log: str) -> None:
    """The first log stays: a confirmation does not replace it."""
    if not isinstance(log, Scrubbed):
        raise TypeError("the store accepts only a scrubbed log")
    database.run("INSERT INTO attachments (trace_id, log) VALUES (?, ?) ON CONFLICT DO NOTHING", (trace_id, log))


def page_counts(database: Database, trace_ids: Sequence[str]) -> dict[str, int]:
    sql = f"SELECT trace_id, length(log) FROM attachments WHERE trace_id IN ({placeholders(trace_ids)}) AND log <> ''"
    return {trace_id: -(-length // PAGE_CHARS) for trace_id, length in database.rows(sql, trace_ids)}


def read_page(database: Database, trace_id: str, page: int) -> str:
    sql = "SELECT substr(log, ?, ?) FROM attachments WHERE trace_id = ?"
    return str(database.value(sql, ((page - 1) * PAGE_CHARS + 1, PAGE_CHARS, trace_id)) or "")


def read_log(database: Database, trace_id: str) -> str:
    return str(database.value("SELECT log FROM attachments WHERE trace_id = ?", (trace_id,)) or "")
