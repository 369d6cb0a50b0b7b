"""Sharing traces and votes with the team. Each goes through the outbox."""

import json

from borg.errors import BorgError, InvalidInput
from borg.project import all_ids
from borg.scrub import Scrubbed
from borg.service.core.read import resolve
from borg.service.core.workspace import Workspace
from borg.service.team import client
from borg.sharing.folder import MAX_TRACE_BYTES
from borg.sharing.outgoing import outgoing
from borg.sharing.settings import TeamSettings, read_team, without_credentials, write_team
from borg.store import outbox, team_links
from borg.store.database import Tier
from borg.store.team_links import Relation, TeamLink
from borg.store.votes import Vote
from borg.trace.fields import Document, Status

_NO_TEAM = "this home has no team yet; run `borg connect URL` or `borg sync REPOSITORY` first"
_STATUSES = ("created", "merged", "unchanged", "held", "forgotten")


def preview(workspace: Workspace, trace_id: str) -> Document:
    """Exactly what `share` would send and where, and why the team would hold it for review."""
    from borg.trust.screen import Author, screen

    team, stored = _team(workspace), resolve(workspace, trace_id)
    if stored.tier is not Tier.REAL:
        raise InvalidInput("a seed is not shared; record the fix if it worked for you")
    if stored.status not in (Status.ACTIVE, Status.DISPUTED):
        raise InvalidInput(f"the trace {stored.id} is {stored.status}, so it is not shared")
    if stored.author not in ("", team.name, team.author):
        raise InvalidInput(f"the trace {stored.id} is by {stored.author}, and would be shared in your name")
    trace = outgoing(stored.trace, workspace.scrubber)
    if len(json.dumps(trace, indent=2)) >= MAX_TRACE_BYTES:
        raise InvalidInput(f"the trace is too large to share: the limit is {MAX_TRACE_BYTES:,} bytes")
    places = [without_credentials(address) for address in (team.url, team.repository) if address]
    reasons = screen(trace, trace, Author.TEAMMATE)
    return {"trace": trace, "to": places, "reasons": [reason._asdict() for reason in reasons]}


def share(workspace: Workspace, trace_id: str) -> Document:
    """`server` is the server's status for the trace and `git` is "waiting"; so is `server` while it is away."""
    team, trace_id = _team(workspace), preview(workspace, trace_id)["trace"]["id"]
    numbers = queue_trace(workspace, team, trace_id)
    outcome = {"id": trace_id} | ({"git": "waiting"} if team.repository else {})
    if team.url:
        status = send_now(workspace, numbers[team.server_place]).get("status")
        outcome["server"] = status if status in _STATUSES else "waiting"
    return outcome


def set_project(workspace: Workspace, folder: str, *, shares: bool) -> dict[str, str]:
    """Kept in the home and not in the project, so that no repository can switch sharing on for those who clone it."""
    team = _team(workspace) if shares else read_team(workspace.home)
    project = workspace.project(folder) or {}
    others = tuple(name for name in team.projects if name not in all_ids(project["id"]))
    write_team(workspace.home, team._replace(projects=(*others, project["id"]) if shares else others))
    return project


def links_of(workspace: Workspace, trace_id: str) -> list[TeamLink]:
    return list(team_links.of_trace(workspace.database, trace_id).values())


def queue_trace(workspace: Workspace, team: TeamSettings, trace_id: str) -> dict[str, int]:
    """Returns the outbox item's number for each place."""
    database, numbers = workspace.database, {}
    with database.transaction():
        for place in team.places:
            name = team.name if place == team.server_place else team.author
            team_links.put(database, TeamLink(trace_id, place, Relation.SHARED, trace_id, name, is_own=True))
            numbers[place] = outbox.add(database, place, outbox.Kind.TRACE, trace_id)
    return numbers


def queue_vote(workspace: Workspace, team: TeamSettings, vote: Vote) -> dict[str, int]:
    """Queue a vote for each place that has the trace. It goes in the person's name; the local rater's id stays here."""
    numbers = {}
    for place, link in team_links.of_trace(workspace.database, vote.trace_id).items():
        if place in team.places:
            details: Document = {"helpful": vote.helpful, "weight": vote.weight, "at": vote.created_at}
            if place == team.server_place and link.mark:
                details["lookup_id"] = link.mark
            comment = Scrubbed(vote.comment)
            numbers[place] = outbox.add(workspace.database, place, outbox.Kind.VOTE, vote.trace_id, comment, **details)
    return numbers


def send_now(workspace: Workspace, number: int) -> Document:
    """The server's answer to this outbox item, or nothing if it still waits. Raises BorgError if it is refused."""
    reply = client.send_some(workspace).get(number, {})
    if refusals := outbox.take_refusals(workspace.database, number):
        raise BorgError(refusals[0])
    return reply


def _team(workspace: Workspace) -> TeamSettings:
    if not (team := read_team(workspace.home)).places:
        raise InvalidInput(_NO_TEAM)
    return team
