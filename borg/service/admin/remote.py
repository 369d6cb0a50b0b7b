"""Writes from a team server's REST API. Nothing that carries trust is taken on the remote caller's word."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from borg.coherence.conflicts import reconsider
from borg.errors import Forbidden, InvalidInput, NotFound
from borg.service.core import dead_ends, forget, rate
from borg.service.core.read import resolve
from borg.service.core.record import save
from borg.service.core.results import Rated, Saved
from borg.service.core.workspace import Workspace
from borg.store import tombstones, traces, votes
from borg.text import timestamp
from borg.trace.fields import Origin, extras
from borg.trace.normalise import normalise
from borg.trace.scrubbed import safe_id

_CLOCK_SKEW = timedelta(days=1)
_CALLERS_OWN = ("project", "scope", "environment", "references", "supersedes", "log")


def share(workspace: Workspace, record: object) -> Saved:
    """Author, origin, status, votes and signs of verification are the server's to give."""
    trace = normalise(record)
    _check_not_ahead("created_at", datetime.fromisoformat(trace["created_at"]))
    trace.pop("helpfulness_score", None)
    own = {name: value for name, value in extras(trace).items() if name in _CALLERS_OWN}
    return save(workspace, trace | {"borg": own}, Origin.RECORDED)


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
        rated = rate.rate(workspace, helpful, trace_id=stored.id, lookup_id=lookup_id, comment=comment, weight=weight)
        if at:
            votes.set_time(database, stored.id, rater, timestamp(at))
    return rated


def retract(workspace: Workspace, trace_id: str, *, is_admin: bool) -> str:
    """Forget a trace by its whole id, or take back the confirmation that it became. Returns forgotten or absent."""
    trace_id = safe_id(trace_id, workspace.scrubber)
    with workspace.database.transaction():
        stored = traces.by_id(workspace.database, trace_id)
        was_confirmation = not stored and _retract_confirmation(workspace, trace_id)
    if not stored:
        had_dead_ends = _retract_dead_ends(workspace, trace_id)
        workspace.database.finish_purge()
        return "forgotten" if was_confirmation or had_dead_ends else "absent"
    if stored.author != workspace.author and not is_admin:
        raise Forbidden("only its author or an admin can delete a trace")
    try:
        forget.forget(workspace, [trace_id])
    except NotFound:  # The same request, repeated, got there first.
        return "absent"
    return "forgotten"


def _retract_confirmation(workspace: Workspace, trace_id: str) -> bool:
    database = workspace.database
    # The request that brings the trace may have timed out for its sender and still be on its way.
    tombstones.add(database, tombstones.of_retraction(workspace.author, trace_id))
    confirmed_id = votes.retract_confirmation(database, trace_id, workspace.rater)
    if confirmed_id:
        tombstones.add(database, tombstones.of_id(trace_id))
        reconsider(database, [confirmed_id])
    return bool(confirmed_id)


def _retract_dead_ends(workspace: Workspace, confirmation_id: str) -> bool:
    """The trace that holds a confirmation's dead ends outlives it, if the confirmed trace was deleted first."""
    stored = traces.by_id(workspace.database, dead_ends.id_for(confirmation_id))
    if not stored or stored.author != workspace.author:
        return False
    with suppress(NotFound):
        forget.erase(workspace, [stored.id], forget.Tombstone.ID)
    return True


def _check_not_ahead(field: str, moment: datetime) -> None:
    if moment > datetime.now(UTC) + _CLOCK_SKEW:
        raise InvalidInput(f"field '{field}' is more than a day in the future; check this machine's clock")
