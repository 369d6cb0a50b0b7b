"""Remove a trace's text from every file in the home, leaving a tombstone that holds none of it."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from borg.coherence import conflicts
from borg.errors import NotFound, StorageError
from borg.faults import rewrite_faults
from borg.service.core.read import resolve
from borg.service.core.record import save_merged_record
from borg.service.core.workspace import Workspace
from borg.store import (
    attachments,
    cache,
    earlier_fixes,
    lookups,
    mentions,
    outbox,
    team_links,
    tombstones,
    traces,
    votes,
)
from borg.store.conversations import drop_episodes
from borg.store.database import Database, Tier
from borg.store.traces import Stored
from borg.store.votes import MergedRecord
from borg.trace.fields import errors_of, extras, fix_of
from borg.trace.scrubbed import safe_id

_WORD = r"[^\W_]{4,}"


class Tombstone(Enum):
    """What is kept from coming back after a trace is erased."""

    NONE = auto()
    ID = auto()
    CONTENT = auto()  # Its id, and the same error and fix under any id.


def forget(workspace: Workspace, trace_ids: Sequence[str]) -> list[str]:
    """Forget all of the traces or, if an id is unknown, none. Returns their whole ids.

    A retraction is queued for each one that this person has shared. The caller then sends what is queued.
    """
    here, on_server = [], []
    for trace_id in trace_ids:
        try:
            here.append(resolve(workspace, trace_id))
        except NotFound as missing:
            on_server.append(workspace.team.whole_id(trace_id, missing))
    if on_server:
        with workspace.database.transaction():
            for trace_id in on_server:
                tombstones.add(workspace.database, tombstones.of_id(trace_id))
                _drop_mentions(workspace.database, trace_id, retract=True)
    # On a server, an author takes back only their own words. An owner or an admin removes the fix itself.
    is_retraction = bool(workspace.author) and all(stored.author == workspace.author for stored in here)
    ids = [stored.id for stored in here]
    forgotten = erase(workspace, ids, Tombstone.CONTENT, retract=True, keep_others=is_retraction) if ids else []
    return forgotten + on_server


def erase(
    workspace: Workspace,
    trace_ids: Sequence[str],
    tombstone: Tombstone,
    *,
    retract: bool = False,
    keep_others: bool = False,
) -> list[str]:
    """Remove traces from this home, and return their whole ids.

    `retract` also takes them back from the team. With `keep_others`, a record that someone else made of the same fix,
    and that was merged into one of them, becomes a trace of its own.
    """
    database = workspace.database
    with database.transaction():
        found = {stored.id: stored for stored in (resolve(workspace, trace_id) for trace_id in trace_ids)}
        erased_text = "\n".join(_text_of(database, stored) for stored in found.values())
        for stored in found.values():
            others = _others_records(database, stored) if keep_others else []
            _add_tombstones(database, stored, Tombstone.ID if others and tombstone is Tombstone.CONTENT else tombstone)
            _delete(database, stored, retract=retract)
            for record in others:
                save_merged_record(workspace, record)
        remover = _Remover(database, erased_text, [stored.headline for stored in found.values()])
        mentions.rewrite_text(database, mentions.ERROR_TEXT, remover.blank_if_quoted)
        mentions.rewrite_text(database, mentions.CONTEXT_TEXT, remover.blank_if_revealing)
        database.schedule_purge()
    rewrite_faults(workspace.home, remover.blank_if_quoted)
    drop_episodes(workspace.home, remover.blank_if_revealing)
    cache.clear(workspace.home)
    try:
        database.finish_purge()
    except StorageError as error:
        raise StorageError(
            f"the trace is deleted, but not yet wiped from the disk: {error}. Run `borg doctor`"
        ) from None
    return list(found)


def was_forgotten(workspace: Workspace, trace_id: str) -> bool:
    """Whether the trace with this whole id has been forgotten or rejected."""
    stored_id = safe_id(trace_id, workspace.scrubber)
    is_gone = not traces.by_id(workspace.database, stored_id)
    return is_gone and tombstones.has_any(workspace.database, tombstones.of_id(stored_id))


def pending_retractions(workspace: Workspace, trace_ids: Sequence[str]) -> list[str]:
    """Which of these forgotten traces the team still has, because the retraction has not been acknowledged."""
    return outbox.undelivered(workspace.database, outbox.Kind.RETRACTION, trace_ids)


def _text_of(database: Database, stored: Stored) -> str:
    trace = stored.trace
    texts = [*errors_of(trace), trace["task_description"], fix_of(trace), *trace.get("dead_ends", ())]
    texts += [trace.get("root_cause", ""), trace.get("verify", ""), attachments.read_log(database, stored.id)]
    texts += [earlier.fix for earlier in earlier_fixes.of_trace(database, stored.id)]
    return "\n".join(texts)


def _others_records(database: Database, stored: Stored) -> list[MergedRecord]:
    records = votes.merged_records(database, stored.id)
    return [record for record in records if not stored.author or extras(record.trace).get("author") != stored.author]


def _add_tombstones(database: Database, stored: Stored, tombstone: Tombstone) -> None:
    if tombstone is not Tombstone.NONE:
        tombstones.add(database, tombstones.of_id(stored.id))
    if tombstone is Tombstone.CONTENT:
        earlier = earlier_fixes.of_trace(database, stored.id)
        confirmations = votes.confirmations_for(database, [stored.id, *(old.id for old in earlier)])
        merged_ids = [entry["id"] for entries in confirmations.values() for entry in entries]
        tombstones.add(database, tombstones.of_content(stored.error_key, stored.fix_key))
        tombstones.add(database, *map(tombstones.of_id, merged_ids))


def _delete(database: Database, stored: Stored, *, retract: bool) -> None:
    lookups.erase_text_about(database, stored.id, stored.error_key)
    traces.delete(database, stored.tier, [stored.number])
    conflicts.close_conflicts(database, stored.id)
    _drop_mentions(database, stored.id, retract=retract)


def _drop_mentions(database: Database, trace_id: str, *, retract: bool) -> None:
    """This also drops what waited in the outbox for the trace. A retraction may take its place."""
    places = team_links.own_places(database, trace_id) if retract else []
    mentions.drop_trace(database, trace_id)
    for place in places:
        outbox.add(database, place, outbox.Kind.RETRACTION, trace_id)


class _Remover:
    """Blanks the texts elsewhere that would give erased traces away. Make it once those have left the index."""

    def __init__(self, database: Database, erased_text: str, headlines: Sequence[str]) -> None:
        self._erased_text = erased_text.lower()
        self._headlines = [headline.lower() for headline in headlines if headline]
        self._own_words = set(re.findall(_WORD, self._erased_text))
        for tier in Tier:
            self._own_words -= database.index(tier).known(list(self._own_words))

    def blank_if_revealing(self, text: str) -> str:
        """If it has an erased trace's error, or a word that only those traces had.

        That they quote a command or a folder is not enough, as many errors share one.
        """
        lowered = text.lower()
        has_error = any(headline in lowered for headline in self._headlines)
        return "" if has_error or not self._own_words.isdisjoint(re.findall(_WORD, lowered)) else text

    def blank_if_quoted(self, text: str) -> str:
        """For an error's text, which also goes if an erased trace has it word for word."""
        return "" if text.lower() in self._erased_text else self.blank_if_revealing(text)
