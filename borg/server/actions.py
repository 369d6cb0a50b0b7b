"""The service's operations as a remote caller may use them: nothing that carries trust is taken on their word."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from borg.coherence.conflicts import reconsider
from borg.errors import InvalidInput, NotFound
from borg.server.settings import Forbidden
from borg.service.core import dead_ends, forget, rate
from borg.service.core import lookup as observe
from borg.service.core import record as save
from borg.service.core.read import resolve
from borg.service.core.results import Lookup, Rated, Saved
from borg.service.core.workspace import Workspace
from borg.store import traces, votes
from borg.text import timestamp
from borg.trace.fields import extras
from borg.trace.normalise import normalise
from borg.trace.scrubbed import safe_id

_CLOCK_SKEW = timedelta(days=1)
_CALLERS_OWN = ("project", "scope", "environment", "references", "supersedes", "log")


def look_up(
    workspace: Workspace, text: str, project_id: str, environment: Mapping[str, str], limit: int, plan: str
) -> Lookup:
    query, scrubber = observe.read_query(workspace, text), workspace.scrubber
    # Versions go into the lookup log, so nothing else may pass for one.
    stated = {
        name: version
        for name, version in environment.items()
        if re.fullmatch(r"[\w@/.-]{1,50}=[\w.+-]{1,20}", pair := f"{name}={version}") and scrubber.text(pair) == pair
    }
    seen = query.situation.environment
    situation = replace(query.situation, project_id=safe_id(project_id, scrubber), environment=seen | stated)
    return observe.answer(workspace, query._replace(situation=situation), limit, plan).lookup


def share(workspace: Workspace, record: object) -> Saved:
    """Author, origin, status, votes and signs of verification are the server's to give."""
    trace = normalise(record)
    _check_not_ahead("created_at", datetime.fromisoformat(trace["created_at"]))
    trace.pop("helpfulness_score", None)
    own = {name: value for name, value in extras(trace).items() if name in _CALLERS_OWN}
    return save.save(workspace, trace | {"borg": own}, "recorded")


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
        kept = resolve(workspace, votes.merged_into(database, safe_id(trace_id, workspace.scrubber)) or trace_id).id
        standing = votes.votes_for(database, [kept])[kept]
        mine = next((vote for vote in standing if vote.rater == rater), None)
        if mine and (mine.weight > weight or (at and timestamp(at) <= mine.created_at)):
            return Rated(kept, round(votes.helpfulness(standing), 4))
        rated = rate.rate(workspace, helpful, trace_id=kept, lookup_id=lookup_id, comment=comment, weight=weight)
        if at:
            votes.set_time(database, kept, rater, timestamp(at))
    return rated


def retract(workspace: Workspace, trace_id: str, *, is_admin: bool) -> str:
    """Forget a trace by its whole id, or take back the confirmation and dead ends that it became."""
    database, wanted = workspace.database, safe_id(trace_id, workspace.scrubber)
    with database.transaction():
        stored = traces.by_ids(database, [wanted]).get(wanted)
        if not stored:
            # The request that brings the trace may have timed out for its sender and still be on its way.
            traces.bury(database, [save.retraction_mark(workspace.author, wanted)])
            kept = votes.retract_confirmation(database, wanted, workspace.rater)
            if kept:
                traces.bury(database, traces.tombstone_digests(wanted, ("", ""))[:1])
                reconsider(database, [kept])
    if not stored:
        # It outlives the confirmation if the confirmed trace was deleted first.
        apart = traces.by_ids(database, [dead_ends.id_for(wanted)]).values()
        if own := [found.id for found in apart if found.author == workspace.author]:
            with suppress(NotFound):
                forget.erase(workspace, own, bar="id")
        return "forgotten" if kept or own else "absent"
    if stored.author != workspace.author and not is_admin:
        raise Forbidden("only its author or an admin can delete a trace")
    try:
        forget.forget(workspace, [wanted])
    except NotFound:  # The same request, repeated, got there first.
        return "absent"
    return "forgotten"


def _check_not_ahead(field: str, moment: datetime) -> None:
    if moment > datetime.now(UTC) + _CLOCK_SKEW:
        raise InvalidInput(f"field '{field}' is more than a day in the future; check this machine's clock")
