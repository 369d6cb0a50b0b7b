"""Read traces, to show them."""

from collections.abc import Sequence

from borg.config import scrub_patterns
from borg.errors import BorgError, InvalidInput, NotFound
from borg.service.core import repository_lessons
from borg.service.core.limits import check_text
from borg.service.core.screening import is_approved
from borg.service.core.workspace import Workspace
from borg.store import attachments, history, queries, traces, votes
from borg.store.database import Database, Tier
from borg.store.traces import Stored
from borg.trace.fields import Document, Status, extras, fix_of
from borg.trace.scrubbed import is_uuid, safe_id, scrub_trace

_SHORTEST_PREFIX = 6
# What is shown of a trace that is held for review. Its other fields are shown empty or left out.
_SHOWN_WHILE_HELD = (
    "id",
    "created_at",
    "outcome",
    "source_tier",
    "origin",
    "status",
    "helpfulness",
    "confirmations",
    "confirmed_by",
)
_EMPTY_WHILE_HELD = ("task_description", "source", "error", "fix", "author", "stale")


def resolve(workspace: Workspace, trace_id: str) -> Stored:
    """The trace with this id, or with the one id that starts with it. Raises NotFound."""
    check_text("the id", trace_id, required=True)
    trace_id = trace_id.strip()
    stored_id = safe_id(trace_id, workspace.scrubber)
    if exact := traces.by_id(workspace.database, stored_id):
        return exact
    if scrub_patterns(workspace.config):
        # An id that a new pattern matches is shown as a digest, but is stored as it was until `borg scrub` is run.
        for chosen_id in queries.chosen_ids(workspace.database):
            if safe_id(chosen_id, workspace.scrubber) == stored_id:
                return traces.by_ids(workspace.database, [chosen_id])[chosen_id]
    # Only UUIDs are abbreviated: "build-1" must never be taken for "build-12". The prefix is not scrubbed, because it
    # can look like a phone number, and it is not stored.
    if len(trace_id) >= _SHORTEST_PREFIX and not trace_id.strip("0123456789abcdef-"):
        found = queries.by_uuid_prefix(workspace.database, trace_id)
        if len(found) > 1:
            raise InvalidInput("several traces have an id that starts like that; give more of it")
        if found:
            return found[0]
    raise NotFound(f"no trace has the id {stored_id[:80]}")


def abbreviation(trace_id: str) -> str:
    """A short form that `resolve` accepts."""
    return trace_id[:8] if is_uuid(trace_id) else trace_id


def get(workspace: Workspace, trace_id: str, page: int | None = None) -> Document:
    """The whole trace, or one page of its attached log. The team is asked for one that is not here."""
    _refuse_if_withheld(workspace)
    try:
        stored = resolve(workspace, trace_id)
    except NotFound as missing:
        if not (lesson := repository_lessons.by_id(workspace, trace_id)):
            return workspace.team.get(trace_id, page, missing)
        stored = lesson
    if stored.status == Status.HELD:
        raise NotFound(f"the trace {stored.id} is held for review and withheld until a person approves it")
    (trace,) = describe(workspace, [stored])
    if page is None:
        return trace
    return log_page(workspace, stored, page)


def log_page(workspace: Workspace, stored: Stored, page: int) -> Document:
    pages = attachments.page_counts(workspace.database, [stored.id]).get(stored.id, 0)
    if not 1 <= page <= pages:
        raise InvalidInput(f"page must be from 1 to {pages}" if pages else "this trace has no attached log")
    return {"id": stored.id, "page": page, "log_pages": pages, "log": _log_text(workspace, stored, page)}


def newest(workspace: Workspace, tier: Tier, limit: int, offset: int = 0, project_id: str = "") -> list[Document]:
    return describe(workspace, queries.newest(workspace.database, tier, limit, offset, project_id))


def describe_ids(workspace: Workspace, trace_ids: Sequence[str]) -> dict[str, Document]:
    """By id, those of the traces that are stored here."""
    found = traces.by_ids(workspace.database, trace_ids)
    return dict(zip(found, describe(workspace, list(found.values())), strict=True))


def describe(workspace: Workspace, found: Sequence[Stored], *, reviewing: bool = False) -> list[Document]:
    """Whole traces, with what this store knows about them beside the fields of the format.

    Whatever shows a stored trace goes through here, so this is where the control arm is refused. A held trace comes
    without its text, unless it is for `reviewing`.
    """
    _refuse_if_withheld(workspace)
    ids = [stored.id for stored in found]
    ratings, pages = votes.votes_for(workspace.database, ids), attachments.page_counts(workspace.database, ids)
    described = []
    for stored, trace in zip(found, with_history(workspace.database, found), strict=True):
        if workspace.must_rescrub(stored):
            trace = dict(scrub_trace(trace, workspace.scrubber))
        confirmations = extras(trace).get("confirmations", ())
        trace |= {
            "source_tier": stored.tier.value,
            "origin": stored.origin,
            "status": stored.status,
            "error": workspace.headline(stored),
            "fix": fix_of(trace),
            "helpfulness": round(votes.helpfulness(ratings[stored.id]), 4),
            "confirmations": len(confirmations),
            "confirmed_by": votes.confirmers(confirmations, stored.author),
            "author": stored.author,
            "approved": is_approved(trace),
            "stale": stored.stale,
            "log_pages": pages.get(stored.id, 0),
        }
        described.append(_without_text(trace) if stored.status == Status.HELD and not reviewing else trace)
    return described


def with_history(database: Database, found: Sequence[Stored]) -> list[Document]:
    """The traces in trace format, with their status, votes and history put back, though not their logs."""
    ids = [stored.id for stored in found]
    ratings = votes.votes_for(database, ids)
    lists = {
        "confirmations": votes.confirmations_for(database, ids),
        "history": history.events_for(database, ids),
        "followed_by": history.successions_for(database, ids),
    }
    whole = []
    for stored in found:
        trace = dict(stored.trace)
        own: Document = {"origin": stored.origin, **extras(stored.trace)}
        if stored.status != Status.ACTIVE:
            own["status"] = stored.status
        if stored.stale:
            own["stale"] = stored.stale
        own |= {name: entries[stored.id] for name, entries in lists.items() if entries[stored.id]}
        if ratings[stored.id]:
            own["ratings"] = [votes.as_rating(vote) for vote in ratings[stored.id]]
            trace["helpfulness_score"] = round(votes.helpfulness(ratings[stored.id]), 4)
        whole.append(trace | {"borg": own})
    return whole


def _refuse_if_withheld(workspace: Workspace) -> None:
    if workspace.withheld:
        raise BorgError("stored traces are withheld here for now, because an experiment is running")


def _log_text(workspace: Workspace, stored: Stored, page: int) -> str:
    if not workspace.must_rescrub(stored):
        return attachments.read_page(workspace.database, stored.id, page)
    # Scrubbed whole, as a page may end in the middle of a secret.
    log = workspace.scrubber.text(attachments.read_log(workspace.database, stored.id))
    start = (page - 1) * attachments.PAGE_CHARS
    return log[start : start + attachments.PAGE_CHARS]


def _without_text(trace: Document) -> Document:
    return {name: trace[name] for name in _SHOWN_WHILE_HELD} | dict.fromkeys(_EMPTY_WHILE_HELD, "") | {"log_pages": 0}
