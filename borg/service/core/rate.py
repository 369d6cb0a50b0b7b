"""Ratings: one vote for each rater and trace, the latest standing."""

from borg.coherence.conflicts import reconsider
from borg.coherence.staleness import review_staleness
from borg.errors import InvalidInput, NotFound
from borg.service.core import repository_lessons
from borg.service.core.caller import EntryPoint
from borg.service.core.limits import check_text
from borg.service.core.read import resolve
from borg.service.core.receipts import Rated
from borg.service.core.screening import is_harmless
from borg.service.core.workspace import Workspace
from borg.store import earlier_fixes, lookups, votes
from borg.store.earlier_fixes import EarlierFix
from borg.store.lookups import LoggedLookup
from borg.store.traces import Stored
from borg.store.votes import Vote
from borg.text import clip, timestamp
from borg.trace.fields import Status, fix_key
from borg.trace.scrubbed import safe_id

# The weight of a rating. A vote that is inferred from an outcome weighs less.
EXPLICIT = 1.0
_MAX_ERROR_CHARS = 200


def rate(
    workspace: Workspace,
    helpful: bool,
    *,
    trace_id: str | None = None,
    lookup_id: str | None = None,
    comment: str = "",
    weight: float = EXPLICIT,
    cast_at: str = "",
) -> Rated:
    """Rate the trace, or else the lookup's first result. The caller then sends what is queued for the team.

    A person who names a trace rates its present fix. Any other vote goes to the fix that its rater was given.
    `cast_at` is for a vote that arrives late.
    """
    if not isinstance(helpful, bool):
        raise InvalidInput("helpful must be true or false")
    check_text("comment", comment)
    if not trace_id and not lookup_id:
        raise InvalidInput("there is nothing to rate: give a trace id or a lookup id, or look an error up first")
    database = workspace.database
    lookup = lookups.find_lookup(database, safe_id(lookup_id, workspace.scrubber)) if lookup_id else None
    delivered = [result.trace_id for result in lookups.results_for(database, [lookup.id])[lookup.id]] if lookup else []
    is_about_present_text = bool(trace_id) and workspace.caller.entry_point in (EntryPoint.CLI, EntryPoint.UI)
    trace_id = trace_id or _first_result(lookup, delivered)
    vote = Vote(
        trace_id, workspace.rater, helpful, weight, cast_at or timestamp(), _comment_to_keep(workspace, comment)
    )
    try:
        with database.transaction():
            stored = resolve(workspace, trace_id)
            vote = vote._replace(trace_id=stored.id)
            if lookup and stored.id in delivered:
                vote = vote._replace(lookup_id=lookup.id, error_key=lookup.error_key)
            earlier = None if is_about_present_text else _earlier_fix_rated(workspace, stored, vote)
            if earlier:
                votes.cast(database, vote._replace(trace_id=earlier.id))
            else:
                _cast(workspace, stored, vote)
            return current_rating(workspace, stored)
    except NotFound as missing:
        if lookup and trace_id in delivered:
            vote = vote._replace(lookup_id=lookup.id)
        if not (lesson := repository_lessons.by_id(workspace, trace_id)):
            return workspace.team.rate(vote, missing)
    # The team has no such trace, so this vote stays here.
    with database.transaction():
        votes.cast(database, vote._replace(trace_id=lesson.id))
    return current_rating(workspace, lesson)


def current_rating(workspace: Workspace, stored: Stored) -> Rated:
    helpfulness = votes.helpfulness(votes.votes_for(workspace.database, [stored.id])[stored.id])
    error = "" if stored.status == Status.HELD else clip(workspace.headline(stored), _MAX_ERROR_CHARS)
    return Rated(stored.id, round(helpfulness, 4), error)


def _first_result(lookup: LoggedLookup | None, delivered: list[str]) -> str:
    if not lookup:
        raise NotFound("no lookup has that id")
    if not delivered:
        raise InvalidInput("that lookup had no results, so there is nothing to rate; record the fix instead")
    if not delivered[0]:
        raise NotFound("that lookup's first result has been forgotten since")
    return delivered[0]


def _comment_to_keep(workspace: Workspace, comment: str) -> str:
    """On a server, other people's agents read a comment. One that fails the screen is dropped, and the vote stays."""
    scrubbed = workspace.scrubber.text(comment)
    if workspace.author and not is_harmless(comment, scrubbed):
        return workspace.scrubber.text("")
    return scrubbed


def _earlier_fix_rated(workspace: Workspace, stored: Stored, vote: Vote) -> EarlierFix | None:
    """The fix that the vote is about, if the trace has been rewritten since its rater saw it."""
    database = workspace.database
    if not (fixes := earlier_fixes.of_trace(database, stored.id)):
        return None
    lookup = lookups.find_lookup(database, vote.lookup_id) if vote.lookup_id else None
    given_at = lookup.created_at if lookup else lookups.last_delivery(database, stored.id, vote.rater, vote.created_at)
    if workspace.author and not lookup:  # A remote user may have read a copy of their own.
        given_at = ""
    earlier = earlier_fixes.served_at(fixes, given_at or vote.created_at)
    return earlier if earlier and fix_key(earlier.fix) != stored.fix_key else None


def _cast(workspace: Workspace, stored: Stored, vote: Vote) -> None:
    votes.cast(workspace.database, vote)
    if stored.status == Status.DISPUTED or not vote.helpful:
        reconsider(workspace.database, [stored.id])
    review_staleness(workspace.database, stored)
    workspace.team.queue_vote(vote)
