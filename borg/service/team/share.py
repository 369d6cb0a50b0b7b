"""What this home tells its team: traces, confirmations, votes and retractions. Each goes through the outbox."""

import json
from contextlib import suppress

from borg.errors import BorgError, InvalidInput, NotFound, StorageError
from borg.scrub import Scrubbed
from borg.service.core.read import get, resolve
from borg.service.core.results import Rated, Saved
from borg.service.core.workspace import Workspace
from borg.service.team import client as line
from borg.sharing.folder import MAX_TRACE_BYTES
from borg.sharing.outgoing import outgoing
from borg.sharing.settings import Team, read_team, without_credentials, write_team
from borg.store import outbox, votes
from borg.store import team_links as links
from borg.store.database import Tier
from borg.text import timestamp
from borg.trace.fields import Document, extras
from borg.trace.scrubbed import safe_id

_NO_TEAM = "this home has no team yet; run `borg connect URL` or `borg sync REPOSITORY` first"
_STATUSES = ("created", "merged", "unchanged", "held", "forgotten")


def preview(workspace: Workspace, trace_id: str) -> Document:
    """Exactly what `share` would send and where, and why the team would hold it for review."""
    from borg.trust.screen import screen

    team, stored = _team(workspace), resolve(workspace, trace_id)
    if stored.tier is not Tier.REAL:
        raise InvalidInput("a seed is not shared; record the fix if it worked for you")
    if stored.status not in ("active", "disputed"):
        raise InvalidInput(f"the trace {stored.id} is {stored.status}, so it is not shared")
    if stored.author not in ("", team.name, team.author):
        raise InvalidInput(f"the trace {stored.id} is by {stored.author}, and would be shared in your name")
    trace = outgoing(stored.trace, workspace.scrubber)
    if len(json.dumps(trace, indent=2)) >= MAX_TRACE_BYTES:
        raise InvalidInput(f"the trace is too large to share: the limit is {MAX_TRACE_BYTES:,} bytes")
    places = [without_credentials(address) for address in (team.url, team.repository) if address]
    return {"trace": trace, "to": places, "reasons": [reason._asdict() for reason in screen(trace, trace)]}


def share(workspace: Workspace, trace_id: str) -> Document:
    """`server` is the server's status for the trace and `git` is "waiting"; so is `server` while it is away."""
    team, trace_id = _team(workspace), preview(workspace, trace_id)["trace"]["id"]
    numbers = _queue_trace(workspace, team, trace_id)
    outcome = {"id": trace_id} | ({"git": "waiting"} if team.repository else {})
    if team.url:
        status = _send_now(workspace, numbers[team.server_place]).get("status")
        outcome["server"] = status if status in _STATUSES else "waiting"
    return outcome


def set_project(workspace: Workspace, folder: str, *, shares: bool) -> dict[str, str]:
    """Kept in the home and not in the project, so that no repository can switch sharing on for those who clone it."""
    team = _team(workspace) if shares else read_team(workspace.home)
    project = workspace.project(folder) or {}
    others = tuple(name for name in team.projects if name != project["id"])
    write_team(workspace.home, team._replace(projects=(*others, project["id"]) if shares else others))
    return project


def note_saved(workspace: Workspace, trace: Document, saved: Saved, folder: line.Folder) -> None:
    """Queue a new trace or a confirmation if its project shares by itself. Inside the transaction that saved it."""
    team, database = _team_or_none(workspace), workspace.database
    if extras(trace).get("project", {}).get("id") not in team.projects or extras(trace).get("author"):
        return
    if line.why_not_sent(workspace, folder, json.dumps(trace, ensure_ascii=False).replace("\\n", " ")):
        return
    if saved.status == "created":
        _queue_trace(workspace, team, saved.id)
    elif team.git_place in links.of_trace(database, saved.id):  # Its twin may be one that was never shared.
        outbox.add(database, team.git_place, outbox.CONFIRMATION, saved.id, at=timestamp())


def note_vote(workspace: Workspace, vote: votes.Vote) -> list[int]:
    """Queue a vote on a trace that the team has. It goes in the person's name; the local rater's id stays here."""
    team, database = _team_or_none(workspace), workspace.database
    known = [link for place, link in links.of_trace(database, vote.trace_id).items() if place in team.places]
    if not known or line.why_not_sent(workspace):
        return []
    numbers = []
    for link in known:
        details: Document = {"helpful": vote.helpful, "weight": vote.weight, "at": vote.created_at}
        if link.place == team.server_place and link.mark:
            details["lookup_id"] = link.mark
        numbers.append(outbox.add(database, link.place, outbox.VOTE, vote.trace_id, Scrubbed(vote.comment), **details))
    return numbers


def rate_on_server(workspace: Workspace, vote: votes.Vote, missing: NotFound) -> Rated:
    """Rate a trace that is not stored here. While the server is away, the helpfulness is that of this vote alone."""
    trace_id = server_trace(workspace, vote.trace_id, missing)
    if not (numbers := note_vote(workspace, vote._replace(trace_id=trace_id))):
        raise BorgError(f"the rating was not sent to the team: {line.why_not_sent(workspace)}")
    reply = _send_now(workspace, numbers[0])
    known = reply.get("helpfulness")
    return Rated(trace_id, known if isinstance(known, float) else round(votes.helpfulness([vote]), 4))


def server_trace(workspace: Workspace, trace_id: str, missing: NotFound) -> str:
    """The whole id of a trace that only the server has. One that a lookup has shown is known without asking."""
    team, wanted = read_team(workspace.home), safe_id(trace_id.strip(), workspace.scrubber)
    if not team.url:
        raise missing
    if team.server_place in links.of_trace(workspace.database, wanted):
        return wanted
    trace = get(workspace, trace_id)
    link = links.TeamLink(
        trace["id"], team.server_place, links.SEEN, trace["id"], trace["author"], "", trace["author"] == team.name
    )
    links.put(workspace.database, link)
    return link.trace_id


def _queue_trace(workspace: Workspace, team: Team, trace_id: str) -> dict[str, int]:
    database, numbers = workspace.database, {}
    with database.transaction():
        for place in team.places:
            name = team.name if place == team.server_place else team.author
            links.put(database, links.TeamLink(trace_id, place, links.SHARED, trace_id, name, is_own=True))
            numbers[place] = outbox.add(database, place, outbox.TRACE, trace_id)
    return numbers


def _send_now(workspace: Workspace, number: int) -> Document:
    """The server's answer to this item, or nothing if it still waits."""
    reply = line.flush_quietly(workspace).get(number, {})
    for refusal in outbox.take_refusals(workspace.database, number):
        raise BorgError(refusal)
    return reply


def _team(workspace: Workspace) -> Team:
    if not (team := read_team(workspace.home)).places:
        raise InvalidInput(_NO_TEAM)
    return team


def _team_or_none(workspace: Workspace) -> Team:
    """Damaged settings must not stop a local write."""
    with suppress(StorageError):
        return read_team(workspace.home)
    return Team()
