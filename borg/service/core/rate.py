"""Ratings: one vote for each rater and trace, the latest standing."""

from borg.coherence.conflicts import reconsider
from borg.coherence.staleness import review_staleness
from borg.errors import InvalidInput, NotFound
from borg.service.core.limits import check_text
from borg.service.core.read import resolve
from borg.service.core.results import Rated
from borg.service.core.screening import is_harmless
from borg.service.core.workspace import Workspace
from borg.sharing import has_team
from borg.store import lookups, votes
from borg.text import timestamp
from borg.trace.scrubbed import safe_id

EXPLICIT = 1.0


def rate(
    workspace: Workspace,
    helpful: bool,
    *,
    trace_id: str | None = None,
    lookup_id: str | None = None,
    comment: str = "",
    weight: float = EXPLICIT,
) -> Rated:
    """Rate the trace, or else the lookup's first result. A `weight` below 1 marks a vote inferred from an outcome."""
    if not isinstance(helpful, bool):
        raise InvalidInput("helpful must be true or false")
    check_text("comment", comment)
    database = workspace.seeded_database
    found = lookups.find_lookup(database, safe_id(lookup_id, workspace.scrubber)) if lookup_id else None
    asked, shown = found or (None, [])
    if not trace_id:
        if not lookup_id:
            raise InvalidInput("there is nothing to rate: give a trace id or a lookup id, or look an error up first")
        if not asked:
            raise NotFound("no lookup has that id")
        if not shown:
            raise InvalidInput("that lookup had no results, so there is nothing to rate; record the fix instead")
        trace_id = shown[0].trace_id
    rater, note = workspace.rater, workspace.scrubber.text(comment)
    if workspace.author and not is_harmless(comment, note):  # Other people's agents read it. The vote still counts.
        note = workspace.scrubber.text("")
    vote = votes.Vote(trace_id, rater, helpful, weight, timestamp(), note)
    if not has_team(workspace.home, workspace.author):
        return _cast(workspace, vote, asked, shown)
    from borg.service.team import client as team
    from borg.service.team import share

    try:
        with database.transaction():
            rated = _cast(workspace, vote, asked, shown)
            share.note_vote(workspace, vote._replace(trace_id=rated.id))
    except NotFound as missing:
        return share.rate_on_server(workspace, vote, missing)
    team.flush_quietly(workspace)
    return rated


def _cast(workspace: Workspace, vote: votes.Vote, asked: lookups.Asked | None, shown: list[lookups.Shown]) -> Rated:
    database = workspace.database
    with database.transaction():
        stored = resolve(workspace, vote.trace_id)
        vote = vote._replace(trace_id=stored.id)
        if asked and any(result.trace_id == stored.id for result in shown):
            vote = vote._replace(lookup_id=asked.id, error_key=asked.error_key)
        votes.cast(database, vote)
        reconsider(database, [stored.id] if stored.status == "disputed" or not vote.helpful else [])
        review_staleness(database, stored)
        return Rated(stored.id, round(votes.helpfulness(votes.votes_for(database, [stored.id])[stored.id]), 4))


def latest_lookup_id(workspace: Workspace) -> str | None:
    """This rater's last lookup, for a door whose process does not outlive one."""
    return lookups.latest_lookup_id(workspace.database, workspace.rater)
