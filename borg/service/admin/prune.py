"""Retention: old lookups go, and traces that nobody uses are listed."""

from datetime import UTC, datetime, timedelta

from borg.errors import InvalidInput
from borg.service.core.forget import finish_purge
from borg.service.core.read import describe
from borg.service.core.workspace import Workspace
from borg.store import traces
from borg.store.database import Tier
from borg.text import timestamp
from borg.trace.fields import Document

DEFAULT_DAYS = {"lookup_days": 90, "unused_days": 180}
MAX_DAYS = 36_500


def retention(workspace: Workspace, name: str, given: int | None = None) -> int:
    """`given`, else the [retention] setting of that name, else the default."""
    section = workspace.config.get("retention", {})
    days = given if given is not None else section.get(name, DEFAULT_DAYS[name]) if isinstance(section, dict) else None
    if not isinstance(days, int) or isinstance(days, bool) or not 0 <= days <= MAX_DAYS:
        raise InvalidInput(f"[retention] {name} must be a whole number of days from 0 to {MAX_DAYS}")
    return days


def prune_lookups(workspace: Workspace, days: int, *, dry_run: bool = False) -> int:
    """Delete the lookups older than this. Returns how many there were."""
    database, before = workspace.database, _days_ago(days)
    with database.transaction():
        count = int(database.value("SELECT count(*) FROM lookups WHERE created_at < ?", (before,)))
        if dry_run or not count:
            return count
        # A trace's last use must outlive the lookups that show it, or pruning would make it look unused.
        database.run(
            "UPDATE traces SET used_at = (SELECT max(lookups.created_at) FROM lookups JOIN lookup_results "
            "ON lookup_id = lookups.id WHERE trace_id = traces.id AND matched) "
            "WHERE id IN (SELECT trace_id FROM lookup_results WHERE matched)"
        )
        old = "SELECT id FROM lookups WHERE created_at < ?"
        database.run(f"DELETE FROM lookup_results WHERE lookup_id IN ({old})", (before,))
        database.run("DELETE FROM lookups WHERE created_at < ?", (before,))
        database.set_setting("purge", "due")
    finish_purge(database)
    return count


def unused_traces(workspace: Workspace, days: int, limit: int = 1000) -> list[Document]:
    """Organic traces that have not been stored, matched, rated or confirmed in this long, oldest first."""
    recent = (
        "SELECT trace_id FROM lookup_results JOIN lookups ON lookups.id = lookup_id WHERE matched AND created_at >= ? "
        "UNION SELECT trace_id FROM ratings WHERE created_at >= ? "
        "UNION SELECT trace_id FROM confirmations WHERE created_at >= ?"
    )
    clause = f"WHERE stored_at < ? AND used_at < ? AND id NOT IN ({recent}) ORDER BY number LIMIT ?"
    found = traces.select(workspace.database, Tier.REAL, clause, (*[_days_ago(days)] * 5, limit))
    return describe(workspace.database, found)


def _days_ago(days: int) -> str:
    return timestamp(datetime.now(UTC) - timedelta(days=days))
