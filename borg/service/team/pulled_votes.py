"""The ratings and confirmations in a repository, each person counted once."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import cast

from borg.coherence.conflicts import reconsider
from borg.scrub import Scrubber
from borg.service.core.screening import is_harmless
from borg.sharing import folder
from borg.sharing.settings import TeamSettings
from borg.store import conflicts, queries, team_links, votes
from borg.store.database import Database
from borg.store.team_links import TeamLink
from borg.store.traces import Stored
from borg.text import derived_id
from borg.trace.fields import Document, Extras, created_utc, extras
from borg.trace.normalise import normalise

# The lists are validated by putting them into this empty trace.
_EMPTY_TRACE = {"id": "-", "task_description": "", "outcome": "success", "created_at": "2000-01-01T00:00:00Z"}
Opinions = dict[str, list[Document]]  # "ratings" and "confirmations", as a trace has them, each with a trace_id.


def read(data: bytes, author: str, scrubber: Scrubber) -> Opinions:
    """One author's file, checked as the same lists in a trace would be. Raises InvalidInput."""
    lists = {
        name: [entry | {"rater": author, "id": "-"} for entry in folder.entries(data, name).values()]
        for name in ("ratings", "confirmations")
    }
    opinions: dict[str, list[Document]] = normalise(_EMPTY_TRACE | {"borg": lists})["borg"]
    for rating in opinions["ratings"]:
        if comment := rating.pop("comment", ""):
            scrubbed = scrubber.text(comment)
            rating |= {"comment": scrubbed} if is_harmless(comment, scrubbed) else {}
    return opinions


def mirror(database: Database, team: TeamSettings, opinions: dict[str, Opinions]) -> None:
    """Replace what earlier pulls brought, so that a changed, removed or revoked vote stops counting."""
    place = team.git_place
    raters_setting = f"raters {place}"
    with database.transaction():
        votes.delete_pulled(database, place, json.loads(database.setting(raters_setting) or "[]"))
        links = team_links.in_place(database, place)
        by_team_id = {link.team_id: link for link in links.values()}
        entries = [(kind, entry) for lists in opinions.values() for kind in lists for entry in lists[kind]]
        in_play = queries.linked_in_play(database, place)
        versions = {links[stored.id].team_id: extras(stored.trace).get("rewritten_at", "") for stored in in_play}
        entries = [(kind, entry) for kind, entry in entries if _is_for_fix(entry, versions.get(entry["trace_id"], ""))]
        entries += [("confirmations", entry) for entry in _shared_twice(in_play, links)]
        # This home's own votes are here already, under its local raters.
        already_here = {"ratings": votes.traces_rated_here(database), "confirmations": votes.traces_confirmed(database)}
        for kind, entry in entries:
            link, rater = by_team_id.get(entry["trace_id"]), entry["rater"]
            if not link or (rater == team.author and link.trace_id in already_here[kind]):
                continue
            if kind == "ratings" or rater != link.author:
                entry_id = derived_id("confirmation", link.trace_id, rater)
                votes.restore_history(database, link.trace_id, cast(Extras, {kind: [entry | {"id": entry_id}]}))
        database.set_setting(raters_setting, json.dumps(sorted({entry["rater"] for _, entry in entries})))
        reconsider(database, {conflict.trace_id for conflict in conflicts.all_open(database)})


def _is_for_fix(entry: Document, rewritten_at: str) -> bool:
    """Whether a vote is about the fix that was written then. An earlier release's vote has only its time to tell by."""
    if "fix_version" in entry:
        return bool(entry["fix_version"] == rewritten_at)
    return not rewritten_at or datetime.fromisoformat(entry["at"]) > datetime.fromisoformat(rewritten_at)


def _shared_twice(in_play: list[Stored], links: dict[str, TeamLink]) -> Iterator[Document]:
    """People who shared the same fix for the same error confirm each other, as they would on a server."""
    groups: defaultdict[tuple[str, str, str], list[Stored]] = defaultdict(list)
    for stored in in_play:
        groups[stored.error_key, stored.fix_key, stored.trace["outcome"]].append(stored)
    for group in groups.values():
        for stored in group:
            others = {links[other.id].author: created_utc(other.trace) for other in group if other is not stored}
            for author, at in others.items():
                yield {"trace_id": links[stored.id].team_id, "rater": author, "at": at}
