"""Remove a trace's text from every file in the home, leaving a tombstone that holds none of it."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from borg.coherence.conflicts import close_conflicts
from borg.errors import NotFound, StorageError
from borg.faults import rewrite_faults
from borg.service.core.read import resolve
from borg.service.core.workspace import Workspace
from borg.sharing import has_team
from borg.store import attachments, mentions, outbox, traces, votes
from borg.store import team_links as links
from borg.store.conversations import drop_episodes
from borg.store.database import Database, Tier
from borg.store.traces import Stored

_WORD = r"[^\W_]{4,}"
Bar = Literal["content", "id", "nothing"]


def forget(workspace: Workspace, trace_ids: Sequence[str]) -> list[str]:
    """Forget all of the traces or, if an id is unknown, none. Returns their whole ids.

    Those that this person has shared are retracted from the team too.
    """
    if not has_team(workspace.home, workspace.author):
        return erase(workspace, trace_ids, bar="content")
    from borg.service.team import client as team
    from borg.service.team import share

    here, elsewhere = [], []
    for trace_id in trace_ids:
        try:
            here.append(resolve(workspace, trace_id).id)
        except NotFound as missing:
            elsewhere.append(share.server_trace(workspace, trace_id, missing))
    with workspace.database.transaction():
        for trace_id in elsewhere:
            traces.bury(workspace.database, traces.tombstone_digests(trace_id, ("", ""))[:1])
            _drop(workspace, trace_id, retracts=True)
    forgotten = erase(workspace, here, bar="content") if here else []
    team.flush_quietly(workspace)
    return forgotten + elsewhere


def erase(workspace: Workspace, trace_ids: Sequence[str], *, bar: Bar) -> list[str]:
    """Remove traces from this home. `bar` is what may not come back: the same fix under any id, the id, or nothing."""
    database = workspace.seeded_database
    with database.transaction():
        found = {stored.id: stored for stored in (resolve(workspace, trace_id) for trace_id in trace_ids)}
        texts = [text for stored in found.values() for text in _strings(stored.trace)]
        texts += [attachments.read_log(database, trace_id) for trace_id in found]
        for stored in found.values():
            _remove(workspace, stored, bar)
        blank = _eraser(database, "\n".join(texts).lower())
        mentions.rewrite_free_text(database, blank)
        database.set_setting("purge", "due")
    rewrite_faults(workspace.home, blank)
    drop_episodes(workspace.home, blank)
    try:
        finish_purge(database)
    except StorageError as error:
        raise StorageError(
            f"the trace is deleted, but not yet wiped from the disk: {error}. Run `borg doctor`"
        ) from None
    return list(found)


def finish_purge(database: Database) -> None:
    """Wipe deleted text from the files, if a `forget` has left that to do."""
    if database.setting("purge"):
        database.purge()
        database.run("DELETE FROM settings WHERE name = 'purge'")


def _remove(workspace: Workspace, stored: Stored, bar: Bar) -> None:
    database, keys = workspace.database, (stored.error_key, stored.fix_key)
    merged = [entry["id"] for entry in votes.confirmations_for(database, [stored.id])[stored.id]]
    if bar == "content":
        traces.bury(database, [mark for name in (stored.id, *merged) for mark in traces.tombstone_digests(name, keys)])
    elif bar == "id":
        traces.bury(database, traces.tombstone_digests(stored.id, keys)[:1])
    database.run(
        "UPDATE lookups SET headline = '', environment = '' WHERE error_key = ? "
        "OR id IN (SELECT lookup_id FROM lookup_results WHERE trace_id = ? AND matched)",
        (stored.error_key, stored.id),
    )
    close_conflicts(database, stored.id)
    _drop(workspace, stored.id, retracts=bar == "content")
    traces.delete(database, stored.tier, [stored.number])


def _drop(workspace: Workspace, trace_id: str, *, retracts: bool) -> None:
    """What waited in the outbox for the trace goes, and a retraction takes its place."""
    places = links.own_places(workspace.database, trace_id) if retracts else []
    mentions.drop_trace(workspace.database, trace_id)
    for place in places:
        outbox.add(workspace.database, place, outbox.RETRACTION, trace_id)


def _eraser(database: Database, text: str) -> Callable[[str], str]:
    """Blanks a text, such as an earlier query, that quotes the forgotten text or has a word that only it had."""
    words = set(re.findall(_WORD, text))
    for tier in Tier:
        words -= database.index(tier).known(list(words))

    def blank(kept: str) -> str:
        lowered = kept.lower()
        return "" if lowered in text or not words.isdisjoint(re.findall(_WORD, lowered)) else kept

    return blank


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
