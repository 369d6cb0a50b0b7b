"""Apply a new release's scrub rules and signatures to what is already stored.

Each row records the version of the rules that made it, and is only ever rebuilt upward, so two releases can share a
home. The work commits in steps, and what one process leaves is carried on by the next. A row that has not been rebuilt
yet is still served: it is scrubbed on its way out. Users' own patterns are applied only by `borg scrub`.
"""

import json
import time
from pathlib import Path

from borg.errors import StorageError
from borg.faults import rewrite_faults
from borg.scrub import Scrubber
from borg.service.core.prepare import prepare
from borg.store import cache, mentions, queries, traces
from borg.store.conversations import drop_episodes
from borg.store.database import Database, Tier
from borg.store.traces import RULES_VERSION, Stored
from borg.trace.scrubbed import scrub_trace

_VERSION_SETTING = "rules_version"
_BATCH = 100


def reindex(database: Database, home: Path, deadline: float) -> bool:
    """Work until the deadline, on `time.monotonic`'s clock. Returns whether everything is up to date."""
    for tier in Tier:
        while queries.outdated(database, tier, 1):
            if time.monotonic() > deadline:
                return False
            scrubber = Scrubber()
            with database.transaction(durable=False):
                for stored in queries.outdated(database, tier, _BATCH):
                    rescrub_trace(database, stored, scrubber)
    if _stored_version(database) < RULES_VERSION:
        rescrub_other_text(database, home, Scrubber())
        database.set_setting(_VERSION_SETTING, str(RULES_VERSION))
        database.finish_purge()
    return True


def is_newer(database: Database) -> bool:
    """Whether a newer release has brought the store up to its own rules."""
    return _stored_version(database) > RULES_VERSION


def refuse_newer_shared_store(database: Database) -> None:
    """In a rolling upgrade of a team server, an old replica must not add text that the new rules would remove."""
    if database.shared and is_newer(database):
        raise StorageError(f"{database.name} was indexed by a newer release of Borg. Upgrade Borg to use it")


def rescrub_trace(database: Database, stored: Stored, scrubber: Scrubber) -> None:
    """Scrub and index the trace again. Call it inside a transaction."""
    entry = prepare(stored.trace, scrubber)
    traces.update(database, stored, entry)
    if entry.trace != stored.trace:
        database.schedule_purge()
    if entry.trace["id"] != stored.id:
        mentions.rename_trace(database, stored.id, entry.trace["id"])


def rescrub_other_text(database: Database, home: Path, scrubber: Scrubber, *, dry_run: bool = False) -> int:
    """Scrub the text that is kept outside the traces, such as comments and logs. Returns how many texts change."""

    def scrub_document(document: str) -> str:
        trace = json.loads(document)
        scrubbed = scrub_trace(trace, scrubber)
        return document if scrubbed == trace else json.dumps(scrubbed, ensure_ascii=False)

    with database.transaction():
        columns = (*mentions.QUERY_TEXT, *mentions.TRACE_TEXT)
        changed = mentions.rewrite_text(database, columns, scrubber.text, dry_run=dry_run)
        changed += mentions.rewrite_text(database, mentions.DOCUMENTS, scrub_document, dry_run=dry_run)
        if changed and not dry_run:
            database.schedule_purge()
    if not dry_run:
        rewrite_faults(home, scrubber.text)
        drop_episodes(home, scrubber.text)
        cache.clear(home)
    return changed


def _stored_version(database: Database) -> int:
    return int(database.setting(_VERSION_SETTING) or 0)
