"""Sharing traces and votes with the team. Each goes through the outbox."""

import json
from collections.abc import Collection

from borg.errors import BorgError, Changed, InvalidInput
from borg.project import all_ids
from borg.scrub import Scrubbed
from borg.service.core.read import resolve
from borg.service.core.workspace import Workspace
from borg.service.team import client
from borg.sharing.folder import MAX_TRACE_BYTES
from borg.sharing.outgoing import outgoing
from borg.sharing.settings import TeamSettings, read_team, without_credentials, write_team
from borg.store import history, outbox, queries, team_links, traces
from borg.store.database import Tier
from borg.store.team_links import Relation, TeamLink
from borg.store.traces import Entry, Stored
from borg.store.votes import Vote
from borg.trace.fields import Document, Status, extras

_NO_TEAM = "this home has no team yet; run `borg connect URL` or `borg sync REPOSITORY` first"
_STATUSES = ("created", "corrected", "merged", "unchanged", "held", "forgotten")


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


def share(workspace: Workspace, trace_id: str, *, seen: Document | None = None) -> Document:
    """`server` is the server's status for the trace and `git` is "waiting".

    `server` is "waiting" too if the server cannot be used now, and `cause` then says why. `seen` is the preview that
    the person agreed to.
    """
    team, shown = _team(workspace), preview(workspace, trace_id)
    if seen is not None and seen != shown:
        raise Changed("the trace or the team has changed since the preview")
    trace_id = shown["trace"]["id"]
    numbers = queue_trace(workspace, team, trace_id)
    outcome = {"id": trace_id} | ({"git": "waiting"} if team.repository else {})
    if team.url:
        status = send_now(workspace, numbers[team.server_place]).get("status")
        outcome["server"] = status if status in _STATUSES else "waiting"
        if outcome["server"] == "waiting":
            outcome["cause"] = client.last_failure(workspace) or "earlier items in the outbox go first"
    return outcome


def unshared_in_project(workspace: Workspace, project_id: str) -> list[str]:
    """The ids of the owner's traces from this project that one of the team's places does not have yet."""
    places = set(_team(workspace).places)
    own = queries.own_in_play(workspace.database, project_id)
    return [stored.id for stored in own if not places <= set(places_shared(workspace, stored.id))]


def set_project(workspace: Workspace, folder: str, *, shares: bool) -> dict[str, str]:
    """Kept in the home and not in the project, so that no repository can switch sharing on for those who clone it."""
    team = _team(workspace) if shares else read_team(workspace.home)
    project = workspace.project(folder) or {}
    others = tuple(name for name in team.projects if name not in all_ids(project["id"]))
    write_team(workspace.home, team._replace(projects=(*others, project["id"]) if shares else others))
    return project


def queue_trace(
    workspace: Workspace, team: TeamSettings, trace_id: str, places: Collection[str] | None = None
) -> dict[str, int]:
    """Queue it for these of the team's places, by default all. Returns the outbox item's number for each."""
    database, numbers = workspace.database, {}
    with database.transaction():
        earlier = team_links.of_trace(database, trace_id)
        for place in team.places if places is None else set(team.places) & set(places):
            name = team.name if place == team.server_place else team.author
            details: Document = {"is_correction": True} if place in earlier and _was_sent(earlier[place]) else {}
            team_links.put(database, TeamLink(trace_id, place, Relation.SHARED, trace_id, name, is_own=True))
            numbers[place] = outbox.add(database, place, outbox.Kind.TRACE, trace_id, **details)
    return numbers


def places_shared(workspace: Workspace, trace_id: str) -> list[str]:
    """Where this person has shared the trace, whether or not they are connected now."""
    return [place for place, link in team_links.of_trace(workspace.database, trace_id).items() if _was_sent(link)]


def places_with_text(workspace: Workspace, trace_id: str) -> set[str]:
    """Where this person has shared the trace, and where they pulled it from if they have not edited it since."""
    places = set(places_shared(workspace, trace_id))
    if not history.latest(workspace.database, trace_id, history.EDITED):
        links = team_links.of_trace(workspace.database, trace_id).values()
        places |= {link.place for link in links if link.relation == Relation.PULLED}
    return places


def queue_correction(workspace: Workspace, before: Stored, entry: Entry) -> None:
    """Queue a trace's new text for every place where it was shared. Call it inside the transaction that stores it."""
    database, links = workspace.database, team_links.of_trace(workspace.database, before.id)
    if entry.keys[1] != before.fix_key:
        outbox.drop_votes(database, before.id)  # They would be counted for the new fix.
    for link in filter(_was_sent, links.values()):
        if link.relation != Relation.PULLED:  # A later vote must not cite a lookup that showed the old text.
            team_links.put(database, link._replace(mark=""))
        outbox.add(database, link.place, outbox.Kind.TRACE, before.id, is_correction=True)


def queue_vote(workspace: Workspace, team: TeamSettings, vote: Vote) -> dict[str, int]:
    """Queue a vote for each place that has the trace. It goes in the person's name; the local rater's id stays here."""
    numbers = {}
    for place, link in team_links.of_trace(workspace.database, vote.trace_id).items():
        if place in team.places and link.relation not in (Relation.REFUSED, Relation.OUTDATED):
            details: Document = {"helpful": vote.helpful, "weight": vote.weight, "at": vote.created_at}
            if place == team.git_place:
                details |= fix_version(workspace, vote.trace_id)
            elif link.mark:
                details["lookup_id"] = link.mark
            comment = Scrubbed(vote.comment)
            numbers[place] = outbox.add(workspace.database, place, outbox.Kind.VOTE, vote.trace_id, comment, **details)
    return numbers


def fix_version(workspace: Workspace, trace_id: str) -> Document:
    """The field by which a vote in a repository says which of a trace's fixes it is about."""
    stored = traces.by_id(workspace.database, trace_id)
    return {"fix_version": extras(stored.trace).get("rewritten_at", "") if stored else ""}


def send_now(workspace: Workspace, number: int) -> Document:
    """The server's answer to this outbox item, or nothing if it still waits. Raises BorgError if it is refused."""
    reply = client.send_some(workspace).get(number, {})
    if refusals := outbox.take_refusals(workspace.database, number):
        raise BorgError(refusals[0])
    return reply


def _was_sent(link: TeamLink) -> bool:
    return link.is_own and link.relation != Relation.REFUSED


def _team(workspace: Workspace) -> TeamSettings:
    if not (team := read_team(workspace.home)).places:
        raise InvalidInput(_NO_TEAM)
    return team
