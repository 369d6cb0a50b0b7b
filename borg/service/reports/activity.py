"""The lookup log as a story: what was asked, what was shown, and what happened next."""

from collections import defaultdict
from typing import NamedTuple

from borg.service.core.read import describe
from borg.service.core.workspace import Workspace
from borg.store import traces, votes
from borg.store.database import Database, marks
from borg.store.lookups import Asked, Shown
from borg.store.votes import Vote
from borg.trace.fields import Document

# These doors log every match, and show the agent only the best.
_ONE_HINT = ("hook", "run")


class Hint(NamedTuple):
    shown: Shown
    trace: Document | None  # As it is now. None if it is on the team server, or in a pack that has been disabled.
    vote: Vote | None


class Entry(NamedTuple):
    asked: Asked
    hints: list[Hint]
    related: int
    recorded: str  # For a lookup without a match, the id of a trace of that error which was stored afterwards.


def activity(workspace: Workspace, *, answered: bool | None = None, limit: int = 25, offset: int = 0) -> list[Entry]:
    """Newest first. `answered` keeps only the lookups with a match, or only those without."""
    database = workspace.seeded_database
    condition = {None: "", True: "WHERE status = 'match'", False: "WHERE status IN ('related', 'no_match')"}[answered]
    sql = f"SELECT {', '.join(Asked._fields)} FROM lookups {condition} ORDER BY created_at DESC, id LIMIT ? OFFSET ?"
    page = [Asked._make(row) for row in database.rows(sql, (limit, offset))]
    shown: defaultdict[str, list[Shown]] = defaultdict(list)
    for lookup_id, *result in database.rows(
        f"SELECT lookup_id, {', '.join(Shown._fields)} FROM lookup_results WHERE lookup_id IN ({marks(page)}) "
        "ORDER BY position",
        [asked.id for asked in page],
    ):
        shown[lookup_id].append(Shown._make(result))
    ids = list({result.trace_id for results in shown.values() for result in results if result.matched})
    described = {trace["id"]: trace for trace in describe(database, list(traces.by_ids(database, ids).values()))}
    ratings = votes.votes_for(database, ids)
    entries = []
    for asked in page:
        hints = [
            Hint(result, described.get(result.trace_id), _vote_on(database, asked, ratings[result.trace_id]))
            for result in shown[asked.id]
            if result.matched
        ]
        if asked.door in _ONE_HINT:
            hints = [hint for hint in hints if hint.vote][:1] or hints[:1]
        related = sum(not result.matched for result in shown[asked.id])
        entries.append(Entry(asked, hints, related, _recorded_after(database, asked)))
    return entries


def _vote_on(database: Database, asked: Asked, standing: list[Vote]) -> Vote | None:
    """A vote names its lookup, or else belongs to the last one that showed its rater the trace."""
    if named := next((vote for vote in reversed(standing) if vote.lookup_id == asked.id), None):
        return named
    vote = next((vote for vote in standing if vote.rater == asked.rater and not vote.lookup_id), None)
    if not vote or vote.imported or vote.created_at < asked.created_at:
        return None
    shown_again = database.rows(
        "SELECT 1 FROM lookups JOIN lookup_results ON lookup_id = lookups.id "
        "WHERE created_at > ? AND created_at <= ? AND rater = ? AND trace_id = ? AND matched LIMIT 1",
        (asked.created_at, vote.created_at, asked.rater, vote.trace_id),
    )
    return None if shown_again else vote


def _recorded_after(database: Database, asked: Asked) -> str:
    if asked.status == "match":
        return ""
    sql = "SELECT id FROM traces WHERE error_key = ? AND stored_at >= ? AND status = 'active' ORDER BY number LIMIT 1"
    return str(database.value(sql, (asked.error_key, asked.created_at)) or "")
