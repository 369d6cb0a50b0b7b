"""Push the outbox to a team's git repository."""

from contextlib import suppress
from typing import Any

from borg.errors import InvalidInput
from borg.service.core.workspace import Workspace
from borg.sharing import folder
from borg.sharing.git import Clone
from borg.sharing.outgoing import outgoing
from borg.sharing.settings import TeamSettings
from borg.store import outbox, team_links, traces
from borg.store.outbox import Kind

JsonObject = dict[str, Any]


def push(workspace: Workspace, team: TeamSettings, clone: Clone) -> int:
    """Returns how many items were sent.

    The outbox is replayed on the author's files as they are at the tip, so one person can use several machines.
    """
    items = outbox.waiting(workspace.database, team.git_place)
    if not items:
        return 0
    files = _AuthorFiles(clone, team.author)
    for item in items:
        link = team_links.of_trace(workspace.database, item.trace_id).get(team.git_place)
        team_id = link.team_id if link else item.trace_id
        entry = {"trace_id": team_id} | item.details
        if item.kind == Kind.RETRACTION:
            files.retract(team_id)
        elif item.kind == Kind.CONFIRMATION:
            files.confirm(team_id, entry)
        elif item.kind == Kind.VOTE:
            files.vote(team_id, entry | ({"comment": workspace.scrubber.text(item.comment)} if item.comment else {}))
        elif stored := traces.by_id(workspace.database, item.trace_id):
            files.add_trace(team_id, outgoing(stored.trace, workspace.scrubber))
    clone.push(team.author, files.changes())
    outbox.acknowledge(workspace.database, items)
    return len(items)


class _AuthorFiles:
    """One author's files in the repository, and the changes to them. A damaged file of one's own is replaced."""

    def __init__(self, clone: Clone, author: str) -> None:
        self._author = author
        self._ratings_path = folder.list_path("ratings", author)
        self._retractions_path = folder.list_path("retractions", author)
        self._trace_files: dict[str, bytes | None] = {}
        self._ratings: dict[str, JsonObject] = {}
        self._confirmations: dict[str, JsonObject] = {}
        self._retracted: set[str] = set()
        with suppress(InvalidInput):
            data = _read(clone, self._ratings_path)
            self._ratings, self._confirmations = folder.entries(data, "ratings"), folder.entries(data, "confirmations")
        with suppress(InvalidInput):
            self._retracted = folder.retracted(_read(clone, self._retractions_path))

    def add_trace(self, trace_id: str, trace: JsonObject) -> None:
        signed = trace | {"borg": trace["borg"] | {"author": self._author}}
        self._trace_files[folder.trace_path(self._author, trace_id)] = folder.dumps(signed)
        self._retracted.discard(folder.key_of(trace_id))

    def retract(self, trace_id: str) -> None:
        self._trace_files[folder.trace_path(self._author, trace_id)] = None
        self._retracted.add(folder.key_of(trace_id))
        self._ratings.pop(trace_id, None)
        self._confirmations.pop(trace_id, None)

    def confirm(self, trace_id: str, confirmation: JsonObject) -> None:
        if trace_id not in self._confirmations or _is_for_a_later_fix(confirmation, self._confirmations[trace_id]):
            self._confirmations[trace_id] = confirmation

    def vote(self, trace_id: str, vote: JsonObject) -> None:
        if _replaces(vote, self._ratings.get(trace_id, {})):
            self._ratings[trace_id] = vote

    def changes(self) -> dict[str, bytes | None]:
        """The new content of each file by path, with None for one to delete."""
        opinions = {
            "ratings": [self._ratings[key] for key in sorted(self._ratings)],
            "confirmations": [self._confirmations[key] for key in sorted(self._confirmations)],
        }
        return self._trace_files | {
            self._ratings_path: folder.dumps(opinions) if any(opinions.values()) else None,
            self._retractions_path: folder.dumps({"retracted": sorted(self._retracted)}) if self._retracted else None,
        }


def _read(clone: Clone, path: str) -> bytes:
    file = clone.files().get(path)
    return clone.read([file])[0] if file and file.is_regular else b"{}"


def _is_for_a_later_fix(entry: JsonObject, standing: JsonObject) -> bool:
    return str(entry.get("fix_version", "")) > str(standing.get("fix_version", ""))


def _replaces(vote: JsonObject, standing: JsonObject) -> bool:
    """The later vote stands, except that an inferred one never replaces an explicit one for the same fix."""
    if _is_for_a_later_fix(vote, standing):
        return True
    weight = standing.get("weight", 1.0) if standing else 0
    if not isinstance(weight, int | float) or vote["weight"] > weight:
        return True
    return bool(vote["weight"] == weight and vote["at"] >= str(standing.get("at", "")))
