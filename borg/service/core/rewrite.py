"""Give a stored trace new text. Edits, merges and corrections from the team all come through here."""

from borg.coherence import conflicts
from borg.service.core.record import save_merged_record
from borg.service.core.screening import HOLD, hold_of, is_held, without_hold
from borg.service.core.workspace import Workspace
from borg.store import cache, earlier_fixes, history, resolutions, traces, votes
from borg.store.traces import Entry, Stored
from borg.text import digest
from borg.trace.fields import Status, content_hash, extras, fix_key, fix_of


def version_of(stored: Stored) -> str:
    """Changes whenever the trace's text does, so that an action can name the text that the person saw."""
    return digest(content_hash(without_hold(stored.trace)))[:12]


def replace_text(
    workspace: Workspace, stored: Stored, entry: Entry, event: str, actor: str, other_id: str = ""
) -> Stored:
    """Returns the trace as it now is. `event` goes into its history. Call it inside a transaction, and purge after.

    Another fix starts without votes, and the old one is kept with its own. Any other old text is wiped.
    """
    database = workspace.database
    status = _own_status(stored)
    if is_held(entry):
        entry.trace["borg"][HOLD]["status"] = status.value
    traces.update(database, stored, entry)
    traces.set_status(database, stored, Status.HELD if is_held(entry) else status)
    resolutions.erase_text_before_merge(database, stored.id)
    votes.erase_merged_records(database, stored.id, stored.author)
    if entry.keys[1] != stored.fix_key:
        _start_afresh(workspace, stored, entry, actor)
    if extras(entry.trace).get("history_dropped_at", "") > extras(stored.trace).get("history_dropped_at", ""):
        earlier_fixes.delete(database, stored.id)
    history.note(database, stored.id, event, other_id, actor)
    database.schedule_purge()
    cache.clear(workspace.home)
    return traces.by_ids(database, [stored.id])[stored.id]


def correct(workspace: Workspace, stored: Stored, entry: Entry, actor: str) -> None:
    """`replace_text` for an edit, after which the trace's conflicts are worked out again."""
    replace_text(workspace, stored, entry, history.EDITED, actor)
    conflicts.examine_again(workspace.database, stored.id)


def _own_status(stored: Stored) -> Status:
    """The status that the trace has, or would have if it were not held."""
    if stored.status != Status.HELD:
        return stored.status
    earlier = hold_of(stored.trace).get("status")
    return Status(earlier) if earlier in (Status.SUPERSEDED, Status.DISCARDED) else Status.ACTIVE


def _start_afresh(workspace: Workspace, stored: Stored, entry: Entry, actor: str) -> None:
    database = workspace.database
    # An author rewrites only their own words. Someone else who recorded the old fix keeps it as a trace of theirs.
    is_by_its_author = bool(actor) and actor == stored.author
    others = votes.take_merged_records(database, stored.id) if is_by_its_author else []
    same_fix = [old for old in earlier_fixes.of_trace(database, stored.id) if fix_key(old.fix) == entry.keys[1]]
    old_fix = "" if stored.status == Status.HELD else fix_of(stored.trace)  # Held text is shown only for review.
    earlier_fixes.add(database, stored.id, workspace.scrubber.text(old_fix), actor)
    if same_fix:
        earlier_fixes.return_votes(database, same_fix[-1])
    traces.set_stale(database, stored, "")
    for record in others:
        save_merged_record(workspace, record)
