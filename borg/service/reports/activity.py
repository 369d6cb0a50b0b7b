"""The lookup log for a person to read: what was asked, what was delivered, and what happened next."""

from typing import NamedTuple

from borg.service.core.caller import EntryPoint
from borg.service.core.read import describe_ids
from borg.service.core.workspace import Workspace
from borg.signature import extract
from borg.store import lookups, queries, votes
from borg.store.database import Database
from borg.store.lookups import LoggedLookup, LoggedResult, LookupStatus
from borg.store.votes import Vote
from borg.trace.fields import Document, Outcome

_STATUSES = {
    None: list(LookupStatus),
    True: [LookupStatus.MATCH],
    False: [LookupStatus.RELATED, LookupStatus.NO_MATCH],
}


class DeliveredFix(NamedTuple):
    result: LoggedResult
    trace: Document | None  # As it is now. None if it is on the team server, or in a pack that has been disabled.
    vote: Vote | None


class ActivityEntry(NamedTuple):
    lookup: LoggedLookup
    fixes: list[DeliveredFix]
    related: int
    recorded: str  # For a lookup that delivered no fix, the id of a trace of that error which was stored afterwards.


def activity(
    workspace: Workspace, *, answered: bool | None = None, limit: int = 25, offset: int = 0
) -> list[ActivityEntry]:
    """Newest first. `answered` keeps only the lookups that delivered a fix, or only those that did not."""
    database = workspace.database
    page = lookups.newest(database, lookups.Filters(_STATUSES[answered]), limit, offset)
    results = lookups.results_for(database, [lookup.id for lookup in page])
    trace_ids = list({result.trace_id for listed in results.values() for result in listed if result.matched})
    described, ratings = describe_ids(workspace, trace_ids), votes.votes_for(database, trace_ids)
    entries = []
    for lookup in page:
        fixes = [
            DeliveredFix(result, described.get(result.trace_id), _vote_on(database, lookup, ratings[result.trace_id]))
            for result in results[lookup.id]
            if result.matched and result.trace_id
        ]
        if lookup.door in (EntryPoint.HOOK, EntryPoint.RUN):  # These give one hint, but older logs list every match.
            fixes = [fix for fix in fixes if fix.vote][:1] or fixes[:1]
        related = sum(not result.matched for result in results[lookup.id])
        recorded = ""
        if lookup.status != LookupStatus.MATCH:
            recorded = recorded_since(database, lookup.error_key, lookup.headline, lookup.project_id, lookup.created_at)
        shown = lookup._replace(headline=workspace.scrubber.text(lookup.headline))
        entries.append(ActivityEntry(shown, fixes, related, recorded))
    return entries


def recorded_since(database: Database, error_key: str, headline: str, project_id: str, moment: str) -> str:
    """The id of the first fix for this error that was stored after a lookup of it, or "".

    People record the one line that a report shows them, whose key can differ from that of the whole log.
    """
    keys = [error_key, extract(headline).key] if headline else [error_key]
    found = queries.stored_after(database, keys, project_id, moment)
    return next((stored.id for stored in found if stored.trace["outcome"] != Outcome.FAILURE), "")


def _vote_on(database: Database, lookup: LoggedLookup, standing: list[Vote]) -> Vote | None:
    """A vote names its lookup, or else belongs to the last one that gave its rater the trace."""
    if named := next((vote for vote in reversed(standing) if vote.lookup_id == lookup.id), None):
        return named
    vote = next((vote for vote in standing if vote.rater == lookup.rater and not vote.lookup_id), None)
    if not vote or vote.imported or vote.created_at < lookup.created_at:
        return None
    given_again = lookups.last_delivery(database, vote.trace_id, lookup.rater, vote.created_at) > lookup.created_at
    return None if given_again else vote
