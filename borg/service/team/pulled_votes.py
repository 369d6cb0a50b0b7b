"""The ratings and confirmations in a repository, each person counted once."""

import json
from collections import defaultdict

from borg.coherence.conflicts import reconsider
from borg.scrub import Scrubber
from borg.service.core.screening import is_harmless
from borg.sharing import folder
from borg.sharing.settings import Team
from borg.store import team_links as links
from borg.store import votes
from borg.store.database import Database
from borg.text import derived_id
from borg.trace.fields import Document, extras
from borg.trace.normalise import normalise

_CARRIER = {"id": "-", "task_description": "", "outcome": "success", "created_at": "2000-01-01T00:00:00Z"}
Opinions = dict[str, list[Document]]  # "ratings" and "confirmations", as a trace has them, each with a trace_id.


def read(data: bytes, author: str, scrubber: Scrubber) -> Opinions:
    """One author's file, checked as the same lists in a trace would be. Raises InvalidInput."""
    lists = {
        name: [entry | {"rater": author, "id": "-"} for entry in folder.entries(data, name).values()]
        for name in ("ratings", "confirmations")
    }
    opinions = extras(normalise(_CARRIER | {"borg": lists}))
    for rating in opinions["ratings"]:
        if comment := rating.pop("comment", ""):
            scrubbed = scrubber.text(comment)
            rating |= {"comment": scrubbed} if is_harmless(comment, scrubbed) else {}
    return opinions


def mirror(database: Database, team: Team, opinions: dict[str, Opinions]) -> None:
    """Replace what earlier pulls brought, so that a changed, removed or revoked vote stops counting."""
    place = team.git_place
    linked = "trace_id IN (SELECT trace_id FROM team_links WHERE place = ?)"
    with database.transaction():
        earlier = [(rater, place) for rater in json.loads(database.setting(f"raters {place}") or "[]")]
        database.run_many(f"DELETE FROM ratings WHERE rater = ? AND imported AND {linked}", earlier)
        database.run_many(f"DELETE FROM confirmations WHERE rater = ? AND {linked}", earlier)
        by_team_id = {link.team_id: link for link in links.in_place(database, place).values()}
        claims = [(name, entry) for own in opinions.values() for name in own for entry in own[name]]
        claims += [("confirmations", entry) for entry in _shared_twice(database, place)]
        # This home's own votes are here already, under its local raters.
        own = {
            "ratings": set(database.rows("SELECT trace_id FROM ratings WHERE NOT imported")),
            "confirmations": set(database.rows("SELECT trace_id FROM confirmations")),
        }
        for name, entry in claims:
            link, rater = by_team_id.get(entry["trace_id"]), entry["rater"]
            if not link or (rater == team.author and (link.trace_id,) in own[name]):
                continue
            if name == "ratings" or rater != link.author:
                mark = derived_id("confirmation", link.trace_id, rater)
                votes.restore_history(database, link.trace_id, {name: [entry | {"id": mark}]})
        database.set_setting(f"raters {place}", json.dumps(sorted({entry["rater"] for _, entry in claims})))
        reconsider(database, [trace_id for (trace_id,) in database.rows("SELECT DISTINCT trace_id FROM conflicts")])


def _shared_twice(database: Database, place: str) -> list[Document]:
    """People who shared the same fix for the same error confirm each other, as they would on a server."""
    groups = defaultdict(list)
    for team_id, author, at, document, *keys in database.rows(
        "SELECT team_id, team_links.author, created_at, document, error_key, fix_key FROM team_links "
        "JOIN traces ON traces.id = trace_id WHERE place = ? AND status IN ('active', 'disputed')",
        (place,),
    ):
        groups[(*keys, json.loads(document)["outcome"])].append((team_id, author, at))
    return [
        {"trace_id": team_id, "rater": author, "at": at}
        for group in groups.values()
        for team_id, _, _ in group
        for author, at in {author: at for other, author, at in group if other != team_id}.items()
    ]
