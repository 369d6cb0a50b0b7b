"""Read traces: one by its id, the newest, or all of them for export."""

from collections.abc import Iterator, Sequence

from borg.errors import InvalidInput, NotFound
from borg.service.core.limits import check_text
from borg.service.core.screening import is_approved
from borg.service.core.workspace import Workspace
from borg.sharing import has_team
from borg.store import attachments, history, traces, votes
from borg.store.database import Database, Tier
from borg.store.traces import Stored
from borg.trace.fields import Document, extras, fix_of
from borg.trace.scrubbed import is_uuid, safe_id, scrub_trace

_SHORTEST_PREFIX = 6


def resolve(workspace: Workspace, trace_id: str) -> Stored:
    """The trace with this id, or with the one id that starts with it. Raises NotFound."""
    check_text("the id", trace_id, required=True)
    database = workspace.seeded_database
    wanted = safe_id(trace_id.strip(), workspace.scrubber)
    if exact := traces.by_ids(database, [wanted]).get(wanted):
        return exact
    # The start of a UUID can look like something private, such as a phone number. It is not stored here.
    prefix = trace_id.strip() if trace_id.isascii() and trace_id.isprintable() else ""
    # Only generated ids are abbreviated: "build-1" must never be taken for "build-12".
    if len(prefix) >= _SHORTEST_PREFIX and not prefix.strip("0123456789abcdef-"):
        clause = "WHERE id LIKE ? AND id LIKE '________-____-____-____-____________' LIMIT 2"
        found = [stored for tier in Tier for stored in traces.select(database, tier, clause, (f"{prefix}%",))]
        if len(found) > 1:
            raise InvalidInput("several traces have an id that starts like that; give more of it")
        if found:
            return found[0]
    raise NotFound(f"no trace has the id {wanted[:80]}")


def abbreviation(trace_id: str) -> str:
    """A short form that `resolve` accepts."""
    return trace_id[:8] if is_uuid(trace_id) else trace_id


def get(workspace: Workspace, trace_id: str, page: int | None = None) -> Document:
    """The whole trace, or one page of its attached log. One that is not here is asked of the team server."""
    try:
        (trace,) = describe(workspace.database, [resolve(workspace, trace_id)])
    except NotFound as missing:
        if not has_team(workspace.home, workspace.author):
            raise
        from borg.service.team import lookup as team_answers

        return team_answers.get(workspace, trace_id, page, missing)
    if trace["status"] == "held":
        raise NotFound(f"the trace {trace['id']} is held for review and withheld until a person approves it")
    if page is None:
        return trace
    if not 1 <= page <= trace["log_pages"]:
        pages = trace["log_pages"]
        raise InvalidInput(f"page must be from 1 to {pages}" if pages else "this trace has no attached log")
    log = attachments.read_page(workspace.database, trace["id"], page)
    return {"id": trace["id"], "page": page, "log_pages": trace["log_pages"], "log": log}


def newest(workspace: Workspace, tier: Tier, limit: int, offset: int = 0) -> list[Document]:
    database = workspace.seeded_database if tier is Tier.SYNTHETIC else workspace.database
    clause = "ORDER BY created_at DESC, number DESC LIMIT ? OFFSET ?"
    return describe(database, traces.select(database, tier, clause, (limit, offset)))


def describe(database: Database, found: Sequence[Stored], *, reviewing: bool = False) -> list[Document]:
    """Whole traces, with what this store knows of them beside the fields of the format.

    A held trace comes without its text, except for `reviewing`.
    """
    ids = [stored.id for stored in found]
    ratings, pages = votes.votes_for(database, ids), attachments.page_counts(database, ids)
    described = [
        trace
        | {
            "source_tier": stored.tier.value,
            "origin": stored.origin,
            "status": stored.status,
            "error": stored.signatures()[0].headline,
            "fix": fix_of(trace),
            "helpfulness": round(votes.helpfulness(ratings[stored.id]), 4),
            "confirmations": len(extras(trace).get("confirmations", ())),
            "confirmed_by": votes.confirmers(extras(trace).get("confirmations", ()), stored.author),
            "author": stored.author,
            "approved": is_approved(trace),
            "stale": stored.stale,
            "log_pages": pages.get(stored.id, 0),
        }
        for stored, trace in zip(found, with_history(database, found), strict=True)
    ]
    return [_withheld(trace) if trace["status"] == "held" and not reviewing else trace for trace in described]


def _withheld(trace: Document) -> Document:
    harmless = ("id", "created_at", "outcome", "source_tier", "origin", "status", "helpfulness", "confirmations")
    blanks = dict.fromkeys(("task_description", "source", "error", "fix", "author", "stale"), "")
    return {name: trace[name] for name in (*harmless, "confirmed_by")} | blanks | {"log_pages": 0}


def export(workspace: Workspace, *, seeds: bool = False) -> Iterator[Document]:
    """Every organic trace, and the seeds if asked, in trace format and scrubbed once more."""
    database = workspace.seeded_database if seeds else workspace.database
    for tier in list(Tier) if seeds else [Tier.REAL]:
        for batch in traces.batches(database, tier):
            attached = attachments.page_counts(database, [stored.id for stored in batch])
            for trace in with_history(database, batch):
                if trace["id"] in attached:
                    trace["borg"]["log"] = attachments.read_log(database, trace["id"])
                yield dict(scrub_trace(trace, workspace.scrubber))


def with_history(database: Database, found: Sequence[Stored]) -> list[Document]:
    """The traces with their status, votes and history put back, though not their logs."""
    ids = [stored.id for stored in found]
    ratings = votes.votes_for(database, ids)
    lists = {
        "confirmations": votes.confirmations_for(database, ids),
        "history": history.events_for(database, ids),
        "followed_by": history.successions_for(database, ids),
    }
    whole = []
    for stored in found:
        trace, own = dict(stored.trace), {"origin": stored.origin} | extras(stored.trace)
        if stored.status != "active":
            own["status"] = stored.status
        if stored.stale:
            own["stale"] = stored.stale
        own |= {name: entries[stored.id] for name, entries in lists.items() if entries[stored.id]}
        if ratings[stored.id]:
            own["ratings"] = [votes.as_rating(vote) for vote in ratings[stored.id]]
            trace["helpfulness_score"] = round(votes.helpfulness(ratings[stored.id]), 4)
        whole.append(trace | {"borg": own})
    return whole
