"""Writes from a team server's REST API. Nothing that carries trust is taken on the remote caller's word."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from borg.coherence.conflicts import reconsider
from borg.errors import Forbidden, InvalidInput, NotFound
from borg.service.admin.editing import prepare_correction
from borg.service.core import dead_ends, forget, rate, rewrite
from borg.service.core.read import resolve
from borg.service.core.receipts import Rated, Saved
from borg.service.core.record import save
from borg.service.core.screening import without_hold
from borg.service.core.workspace import Workspace
from borg.sharing.outgoing import SHARED_EXTRAS, travelling
from borg.store import tombstones, traces, votes
from borg.text import timestamp
from borg.trace.fields import Document, Origin, Status, content_hash, extras, is_seed
from borg.trace.normalise import normalise
from borg.trace.scrubbed import safe_id

_CLOCK_SKEW = timedelta(days=1)
_CALLERS_OWN = (*SHARED_EXTRAS, "log")


def share(workspace: Workspace, record: object) -> Saved:
    return save(workspace, _as_sent(record), Origin.RECORDED)


def correct(workspace: Workspace, trace_id: str, record: object, *, may_edit: bool) -> Saved:
    """Replace the caller's own trace with this text, or share it if the server does not have it yet."""
    database, trace = workspace.database, _as_sent(record)
    if trace["id"] != trace_id or is_seed(trace):
        raise InvalidInput("the body must be an organic trace with the id that the address names")
    trace_id = safe_id(trace_id, workspace.scrubber)
    if not traces.by_id(database, trace_id):
        return _share_again(workspace, trace_id, trace)
    own = travelling(trace)["borg"] | {"author": workspace.author, "origin": Origin.RECORDED.value}
    entry = prepare_correction(workspace, trace | {"borg": own})
    with database.transaction():
        stored = resolve(workspace, trace_id)
        if stored.author != workspace.author:
            raise Forbidden("that id belongs to another person's trace, which only they or an admin can edit")
        is_changed = content_hash(without_hold(entry.trace)) != content_hash(without_hold(stored.trace))
        if is_changed and not may_edit:
            raise Forbidden("this server's operator has switched off the operation 'edit'")
        if is_changed:
            rewrite.correct(workspace, stored, entry, workspace.author)
        is_held = resolve(workspace, trace_id).status == Status.HELD
    database.finish_purge()
    return Saved(trace_id, "held" if is_held else "corrected" if is_changed else "unchanged")


def _share_again(workspace: Workspace, trace_id: str, trace: Document) -> Saved:
    """Its earlier text may have been merged into another trace. That confirmation is taken back first."""
    database = workspace.database
    _retract_dead_ends(workspace, trace_id, forget.Tombstone.NONE)
    with database.transaction():
        if confirmed_id := votes.retract_confirmation(database, trace_id, workspace.rater):
            reconsider(database, [confirmed_id])
        saved = save(workspace, trace, Origin.RECORDED)
    database.finish_purge()
    return saved


def vote(
    workspace: Workspace,
    trace_id: str,
    helpful: bool,
    *,
    weight: float,
    comment: str,
    lookup_id: str | None,
    at: datetime | None,
) -> Rated:
    """`at` is when the person voted, which an outbox may deliver late or twice."""
    if at:
        _check_not_ahead("at", at)
    database, rater = workspace.database, workspace.rater
    with database.transaction():
        stored = resolve(workspace, votes.merged_into(database, safe_id(trace_id, workspace.scrubber)) or trace_id)
        standing = votes.votes_for(database, [stored.id])[stored.id]
        mine = next((vote for vote in standing if vote.rater == rater), None)
        if mine and (mine.weight > weight or (at and timestamp(at) <= mine.created_at)):
            return rate.current_rating(workspace, stored)
        return rate.rate(
            workspace,
            helpful,
            trace_id=stored.id,
            lookup_id=lookup_id,
            comment=comment,
            weight=weight,
            cast_at=timestamp(at) if at else "",
        )


def retract(workspace: Workspace, trace_id: str, *, is_admin: bool) -> str:
    """Forget a trace by its whole id, or take back the confirmation that it became. Returns forgotten or absent."""
    trace_id = safe_id(trace_id, workspace.scrubber)
    with workspace.database.transaction():
        stored = traces.by_id(workspace.database, trace_id)
        was_confirmation = not stored and _retract_confirmation(workspace, trace_id)
    if not stored:
        had_dead_ends = _retract_dead_ends(workspace, trace_id, forget.Tombstone.ID)
        workspace.database.finish_purge()
        return "forgotten" if was_confirmation or had_dead_ends else "absent"
    if stored.author != workspace.author and not is_admin:
        raise Forbidden("only its author or an admin can delete a trace")
    try:
        forget.forget(workspace, [trace_id])
    except NotFound:  # The same request, repeated, got there first.
        return "absent"
    return "forgotten"


def _as_sent(record: object) -> Document:
    """Author, origin, status, votes and signs of verification are the server's to give."""
    trace = normalise(record)
    _check_not_ahead("created_at", datetime.fromisoformat(trace["created_at"]))
    trace.pop("helpfulness_score", None)
    return trace | {"borg": {name: value for name, value in extras(trace).items() if name in _CALLERS_OWN}}


def _retract_confirmation(workspace: Workspace, trace_id: str) -> bool:
    database = workspace.database
    # The request that brings the trace may have timed out for its sender and still be on its way.
    tombstones.add(database, tombstones.of_retraction(workspace.author, trace_id))
    confirmed_id = votes.retract_confirmation(database, trace_id, workspace.rater)
    if confirmed_id:
        tombstones.add(database, tombstones.of_id(trace_id))
        reconsider(database, [confirmed_id])
    return bool(confirmed_id)


def _retract_dead_ends(workspace: Workspace, confirmation_id: str, tombstone: forget.Tombstone) -> bool:
    """The trace that holds a confirmation's dead ends outlives it, if the confirmed trace was deleted first."""
    stored = traces.by_id(workspace.database, dead_ends.id_for(confirmation_id))
    if not stored or stored.author != workspace.author:
        return False
    with suppress(NotFound):
        forget.erase(workspace, [stored.id], tombstone)
    return True


def _check_not_ahead(field: str, moment: datetime) -> None:
    if moment > datetime.now(UTC) + _CLOCK_SKEW:
        raise InvalidInput(f"field '{field}' is more than a day in the future; check this machine's clock")
