"""The `Team` of a home that has a server, a repository or both."""

import json
from contextlib import suppress

from borg.errors import BorgError, NotFound, StorageError
from borg.service.core.opt_out import opt_out_reason
from borg.service.core.query import Query
from borg.service.core.receipts import Rated, Saved
from borg.service.core.results import Result
from borg.service.core.team import Team
from borg.service.core.workspace import Workspace
from borg.service.team import client, lookup, share
from borg.service.team.merging import merge
from borg.sharing import background
from borg.sharing.server import Refused, Unreachable
from borg.sharing.settings import TeamSettings, read_team
from borg.store import outbox, team_links, votes
from borg.store.team_links import Relation, TeamLink
from borg.store.votes import Vote
from borg.text import timestamp
from borg.trace.fields import Document, extras
from borg.trace.scrubbed import safe_id


class ConnectedTeam(Team):
    """Whatever goes wrong with the team, local answers and local writes stand."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def add_results(self, query: Query, local: list[Result]) -> tuple[list[Result], list[str]]:
        workspace = self._workspace
        try:
            team = read_team(workspace.home)
            if not team.url:
                background.sync_if_due(workspace.home)
                return local, []
            remote, lookup_id = lookup.ask(workspace, team, query)
        except (Unreachable, Refused, StorageError) as error:
            return local, [f"The team's traces are missing: {error}."]
        merged, team_copies = merge(local, remote)
        with suppress(StorageError):  # Logging the lookup fails in the same way, and says so.
            lookup.link_results(workspace, team, team_copies, lookup_id)
            self.send_queued()
            if refused := outbox.count(workspace.database, team.places, refused=True):
                return merged, [f"The team server refused {refused} of this home's writes; `borg sync` says why."]
        return merged, []

    def search(self, query: str, limit: int) -> tuple[list[Document] | None, list[str]]:
        team = read_team(self._workspace.home)
        try:
            return lookup.search(self._workspace, team, query, limit) if team.url else [], []
        except (Unreachable, Refused) as error:
            return [], [f"The team's traces are missing: {error}."]

    def get(self, trace_id: str, page: int | None, missing: NotFound) -> Document:
        return lookup.get(self._workspace, read_team(self._workspace.home), trace_id, page, missing)

    def get_many(self, trace_ids: list[str]) -> dict[str, Document]:
        found = {}
        for trace_id in trace_ids:
            with suppress(BorgError):
                found[trace_id] = self.get(trace_id, None, NotFound())
            if client.last_failure(self._workspace):  # Each further request would wait as long.
                break
        return found

    def whole_id(self, trace_id: str, missing: NotFound) -> str:
        """A trace that a lookup has shown is known without asking the server."""
        workspace, team = self._workspace, read_team(self._workspace.home)
        if not team.url:
            raise missing
        stored_id = safe_id(trace_id.strip(), workspace.scrubber)
        if team.server_place in team_links.of_trace(workspace.database, stored_id):
            return stored_id
        trace = self.get(trace_id, None, missing)
        whole_id, author = trace["id"], trace["author"]
        link = TeamLink(whole_id, team.server_place, Relation.SEEN, whole_id, author, is_own=author == team.name)
        team_links.put(workspace.database, link)
        return link.trace_id

    def rate(self, vote: Vote, missing: NotFound) -> Rated:
        """While the server is away, the helpfulness is that of this vote alone."""
        vote = vote._replace(trace_id=self.whole_id(vote.trace_id, missing))
        team = self._settings_for_writing()
        reply = share.send_now(self._workspace, share.queue_vote(self._workspace, team, vote)[team.server_place])
        votes.cast(self._workspace.database, vote)  # Activity shows it beside the hint.
        helpfulness = reply.get("helpfulness")
        return Rated(
            vote.trace_id, helpfulness if isinstance(helpfulness, float) else round(votes.helpfulness([vote]), 4)
        )

    def queue_saved(self, trace: Document, saved: Saved) -> None:
        """A trace is queued if its project shares by itself, or if it supersedes one that this person has shared."""
        workspace, team = self._workspace, self._settings_for_writing()
        own = extras(trace)
        is_automatic = own.get("project", {}).get("id") in team.projects
        places = team.places if is_automatic else share.places_shared(workspace, own.get("supersedes", ""))
        if not places or own.get("author"):
            return
        if opt_out_reason(workspace.home, workspace.caller, json.dumps(trace, ensure_ascii=False).replace("\\n", " ")):
            return  # The trace names an ignored file.
        if saved.status == "created":
            share.queue_trace(workspace, team, saved.id, places)
        elif team.git_place in team_links.of_trace(workspace.database, saved.id):
            details: Document = {"at": timestamp()} | share.fix_version(workspace, saved.id)
            outbox.add(workspace.database, team.git_place, outbox.Kind.CONFIRMATION, saved.id, **details)

    def queue_vote(self, vote: Vote) -> None:
        share.queue_vote(self._workspace, self._settings_for_writing(), vote)

    def send_queued(self) -> None:
        workspace = self._workspace
        client.send_some(workspace)
        team = self._settings_for_writing()
        if team.auto_sync:
            has_news = outbox.count(workspace.database, [team.git_place])
            background.sync_if_due(workspace.home, background.PUSH_SECONDS if has_news else background.PULL_SECONDS)

    def _settings_for_writing(self) -> TeamSettings:
        """Damaged settings must not stop a local write."""
        with suppress(StorageError):
            return read_team(self._workspace.home)
        return TeamSettings()


class OptedOutTeam(ConnectedTeam):
    """For a caller who has opted out: nothing of theirs is sent or queued, and they are told so.

    What was queued before still goes out, which lets a retraction through.
    """

    def add_results(self, query: Query, local: list[Result]) -> tuple[list[Result], list[str]]:
        return local, self._notices()

    def search(self, query: str, limit: int) -> tuple[list[Document] | None, list[str]]:
        return [], self._notices()

    def get(self, trace_id: str, page: int | None, missing: NotFound) -> Document:
        if not read_team(self._workspace.home).url:
            raise missing
        raise NotFound(f"{missing} here, and the team was not asked: {self._workspace.opt_out}")

    def rate(self, vote: Vote, missing: NotFound) -> Rated:
        self.whole_id(vote.trace_id, missing)
        raise BorgError(f"the rating was not sent to the team: {self._workspace.opt_out}")

    def queue_saved(self, trace: Document, saved: Saved) -> None:
        pass

    def queue_vote(self, vote: Vote) -> None:
        pass

    def _notices(self) -> list[str]:
        if not self._settings_for_writing().url:
            return []
        return [f"The team's traces are missing, as nothing was sent: {self._workspace.opt_out}."]
