"""How a trace stands with the team, in words that are true now."""

from typing import NamedTuple

from borg.service.core.screening import is_harmless
from borg.service.core.workspace import Workspace
from borg.service.team import client
from borg.sharing.settings import TeamSettings, read_team
from borg.store import history, outbox, team_links
from borg.store.team_links import Relation, TeamLink


class SharingState(NamedTuple):
    label: str  # For a badge.
    detail: str  # A sentence.
    is_own: bool = False  # This person sent it, so forgetting it also retracts it.
    needs_attention: bool = False


def sharing_states(workspace: Workspace, trace_id: str) -> list[SharingState]:
    """One for each server or repository that has, or should have, this trace."""
    links = team_links.of_trace(workspace.database, trace_id).values()
    return [_state(workspace, read_team(workspace.home), link) for link in links]


def is_comment_withheld(workspace: Workspace, trace_id: str, comment: str) -> bool:
    """Whether the team gets a rating of this trace without its comment, which could steer an agent."""
    reaches_team = workspace.author or team_links.of_trace(workspace.database, trace_id)
    return bool(comment and reaches_team) and not is_harmless(comment, workspace.scrubber.text(comment))


def limits_of_wiping(workspace: Workspace, trace_id: str) -> list[str]:
    """What wiping this trace's earlier fixes does, and cannot do, to the team's copies."""
    links = team_links.of_trace(workspace.database, trace_id).values()
    own = [link for link in links if link.is_own and link.relation != Relation.REFUSED]
    notes = ["Wiping reaches the team's copies too, once they get the change."] if own else []
    if any(link.place.startswith("git") for link in own):
        notes.append("What was pushed stays in git's history: if it held a secret, rotate the secret.")
    if any(not link.is_own for link in links):
        notes.append("Wiping does not reach a teammate's trace.")
    return notes


def _state(workspace: Workspace, team: TeamSettings, link: TeamLink) -> SharingState:
    database, is_git = workspace.database, link.place.startswith("git")
    where = "team's repository" if is_git else "team server"
    if not link.is_own:
        is_edited = history.latest(database, link.trace_id, history.EDITED)
        note = " What you edit here does not reach the team." if is_edited else ""
        if link.relation == Relation.PULLED or link.team_id == link.trace_id:
            return SharingState("From the team", f"It is a teammate's trace in the {where}.{note}")
        return SharingState("Not shared", f"A teammate has the same fix on the {where}. Yours has not been shared.")
    if outbox.has_waiting_trace(database, link.place, link.trace_id):
        if link.place not in team.places:
            cause = "this home is no longer connected to it"
        elif is_git:
            cause = "the next `borg sync` pushes it"
        else:
            cause = client.last_failure(workspace) or "`borg sync` sends it"
        return SharingState("Waiting to be sent", f"The {where} does not have this text yet: {cause}.", True, True)
    if link.relation not in (Relation.REFUSED, Relation.OUTDATED):
        return SharingState("Shared", f"The {where} has it.", True)
    cause = (
        outbox.trace_refusal(database, link.place, link.trace_id) or "it refused this one; sharing it again says why"
    )
    if link.relation == Relation.OUTDATED:
        return SharingState("Team has the old text", f"The {where} still has the old text: {cause}.", True, True)
    return SharingState("Not shared", f"The {where} does not have it: {cause}.", False, True)
