"""The lookup log for a person to read: what was asked, what was delivered, and what happened next."""

from enum import StrEnum
from typing import NamedTuple

from borg.errors import NotFound
from borg.service.core.caller import EntryPoint
from borg.service.core.read import describe_ids
from borg.service.core.workspace import Workspace
from borg.signature import extract
from borg.store import earlier_fixes, episodes, lookups, queries, team_links, votes
from borg.store.database import Database
from borg.store.lookups import LoggedLookup, LoggedResult, LookupStatus
from borg.store.votes import Vote
from borg.trace.fields import Document, Outcome, Status
from borg.trace.scrubbed import safe_id

_STATUSES = {
    None: list(LookupStatus),
    True: [LookupStatus.MATCH],
    False: [LookupStatus.RELATED, LookupStatus.NO_MATCH],
}


class Sequel(StrEnum):
    """What capture saw become of a hinted error, when the agent was not seen to follow the hint."""

    UNKNOWN = ""
    CLEARED = "cleared"
    LEFT = "left"


class DeliveredFix(NamedTuple):
    result: LoggedResult
    trace: Document | None  # As it is now. None if it cannot be read from here.
    fix: str  # As it was delivered, unless the earlier fixes have been wiped.
    is_rewritten: bool
    is_from_team: bool
    vote: Vote | None  # The asker's, or else that of the person who is looking.
    sequel: Sequel


class ActivityEntry(NamedTuple):
    lookup: LoggedLookup
    fixes: list[DeliveredFix]
    related: int
    recorded: str  # For a lookup that delivered no fix, the id of a trace of that error which was stored afterwards.


def activity(
    workspace: Workspace,
    *,
    answered: bool | None = None,
    project_id: str = "",
    conversation: str = "",
    agent: str = "",
    limit: int = 25,
    offset: int = 0,
) -> list[ActivityEntry]:
    """Newest first. `answered` keeps only the lookups that delivered a fix, or only those that did not."""
    database = workspace.database
    wanted = (safe_id(text, workspace.scrubber) for text in (project_id, conversation, agent))
    page = lookups.newest(database, lookups.Filters(_STATUSES[answered], *wanted), limit, offset)
    results = lookups.results_for(database, [lookup.id for lookup in page])
    trace_ids = {result.trace_id for listed in results.values() for result in listed if result.matched} - {""}
    known = _Traces(workspace, sorted(trace_ids))
    entries = []
    for lookup in page:
        fixes = [known.delivered(lookup, result) for result in results[lookup.id] if result.matched and result.trace_id]
        # An earlier release, which named no agent, logged every match of a hook's lookup but gave only one.
        if lookup.door in (EntryPoint.HOOK, EntryPoint.RUN) and not lookup.agent:
            fixes = [fix for fix in fixes if fix.vote][:1] or fixes[:1]
        related = sum(not result.matched for result in results[lookup.id])
        recorded = ""
        if lookup.status != LookupStatus.MATCH:
            recorded = recorded_since(database, lookup.error_key, lookup.headline, lookup.project_id, lookup.created_at)
        shown = lookup._replace(headline=workspace.scrubber.text(lookup.headline))
        entries.append(ActivityEntry(shown, fixes, related, recorded))
    return entries


def agents(workspace: Workspace) -> list[str]:
    return lookups.agents(workspace.database)


def logged_lookup(workspace: Workspace, lookup_id: str) -> LoggedLookup:
    """A lookup whose error is still kept."""
    lookup = lookups.find_lookup(workspace.database, safe_id(lookup_id, workspace.scrubber))
    if not lookup or not lookup.headline:
        raise NotFound("that error is no longer in the log of lookups")
    return lookup._replace(headline=workspace.scrubber.text(lookup.headline))


def recorded_since(database: Database, error_key: str, headline: str, project_id: str, moment: str) -> str:
    """The id of the first fix for this error that was stored after a lookup of it, or "".

    People record the one line that a report shows them, whose key can differ from that of the whole log.
    """
    keys = [error_key, extract(headline).key] if headline else [error_key]
    found = queries.stored_after(database, keys, project_id, moment)
    return next((stored.id for stored in found if stored.trace["outcome"] != Outcome.FAILURE), "")


class _Traces:
    """What is known of the traces that one page of lookups delivered."""

    def __init__(self, workspace: Workspace, trace_ids: list[str]) -> None:
        self._workspace, database = workspace, workspace.database
        self._described = describe_ids(workspace, trace_ids)
        elsewhere = [trace_id for trace_id in trace_ids if trace_id not in self._described]
        self._on_server = [trace_id for trace_id in elsewhere if team_links.of_trace(database, trace_id)]
        self._described |= workspace.team.get_many(self._on_server)
        self._earlier = earlier_fixes.of_traces(database, trace_ids)
        earlier_ids = [earlier.id for fixes in self._earlier.values() for earlier in fixes]
        self._votes = votes.votes_for(database, [*trace_ids, *earlier_ids])

    def delivered(self, lookup: LoggedLookup, result: LoggedResult) -> DeliveredFix:
        trace = self._described.get(result.trace_id)
        earlier = earlier_fixes.served_at(self._earlier[result.trace_id], lookup.created_at)
        fix = ""
        if trace and trace["status"] != Status.HELD:
            fix = self._workspace.scrubber.text(earlier.fix) if earlier else trace["fix"]
        vote = self._vote_on(lookup, result.trace_id, self._votes[earlier.id if earlier else result.trace_id])
        if vote:  # A scrub pattern may be newer than the comment.
            vote = vote._replace(comment=self._workspace.scrubber.text(vote.comment))
        is_from_team = result.trace_id in self._on_server
        return DeliveredFix(result, trace, fix, bool(earlier), is_from_team, vote, self._sequel(lookup, result))

    def _vote_on(self, lookup: LoggedLookup, trace_id: str, standing: list[Vote]) -> Vote | None:
        """A vote names its lookup, or else belongs to the last one that gave its rater the trace."""
        if named := next((vote for vote in reversed(standing) if vote.lookup_id == lookup.id), None):
            return named
        later = {
            vote.rater: vote
            for vote in standing
            if not vote.lookup_id and not vote.imported and vote.created_at >= lookup.created_at
        }
        if vote := later.get(lookup.rater):
            last_given = lookups.last_delivery(self._workspace.database, trace_id, lookup.rater, vote.created_at)
            return vote if last_given <= lookup.created_at else None
        return later.get(self._workspace.rater)

    def _sequel(self, lookup: LoggedLookup, result: LoggedResult) -> Sequel:
        hinted = episodes.with_hint(self._workspace.database, lookup.rater, result.trace_id)
        if not hinted or hinted[-1].hint_outcome:
            return Sequel.UNKNOWN
        return Sequel.CLEARED if hinted[-1].cleared else Sequel.LEFT
