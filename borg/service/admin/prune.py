"""Retention: old lookups go, and traces that nobody uses are listed."""

import time
from datetime import UTC, datetime, timedelta

from borg.errors import InvalidInput
from borg.service.core.read import describe
from borg.service.core.workspace import Workspace
from borg.store import briefings, episodes, lessons, lookups, queries
from borg.text import timestamp
from borg.trace.fields import Document

DEFAULT_DAYS = {"lookup_days": 90, "unused_days": 180}
MAX_DAYS = 36_500


def retention(workspace: Workspace, name: str, given: int | None = None) -> int:
    """`given`, else the [retention] setting of that name, else the default."""
    section = workspace.config.get("retention", {})
    days = given
    if days is None and isinstance(section, dict):
        days = section.get(name, DEFAULT_DAYS[name])
    if not isinstance(days, int) or isinstance(days, bool) or not 0 <= days <= MAX_DAYS:
        raise InvalidInput(f"[retention] {name} must be a whole number of days from 0 to {MAX_DAYS}")
    return days


def prune_lookups(workspace: Workspace, days: int, *, dry_run: bool = False) -> int:
    """Delete the lookups, and the records of episodes, that are older than this. Returns the number of lookups."""
    database, before = workspace.database, _days_ago(days)
    count = lookups.count_before(database, before)
    if not dry_run:
        with database.transaction():
            lookups.delete_before(database, before)
            if episodes.delete_before(database, before) or count:
                database.schedule_purge()
        database.finish_purge()
    return count


def unused_traces(workspace: Workspace, days: int, limit: int = 1000) -> list[Document]:
    """Organic traces that have not been stored, matched, rated or confirmed in this long, oldest first.

    A lesson that is briefed stops recurring, so a briefing counts as a use. One that is pinned is always in use.
    """
    deliveries = briefings.deliveries(workspace.home, time.time() - timedelta(days=days).total_seconds())
    in_use = lessons.pinned_traces(workspace.database).union(*(delivery.lesson_ids for delivery in deliveries))
    unused = queries.unused_since(workspace.database, _days_ago(days), limit + len(in_use))
    return describe(workspace, [stored for stored in unused if stored.id not in in_use][:limit])


def _days_ago(days: int) -> str:
    return timestamp(datetime.now(UTC) - timedelta(days=days))
