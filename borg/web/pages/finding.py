"""Search by words, and the paste-an-error box."""

from dataclasses import replace
from typing import Literal

from fastapi import Response

from borg.errors import InvalidInput
from borg.match.judge import explain
from borg.match.lookup import find
from borg.service.core.limits import MAX_RESULTS, check_text
from borg.service.core.lookup import read_query
from borg.service.core.read import describe
from borg.service.core.search import Filters, search
from borg.service.reports.overview import project_names
from borg.sharing.settings import read_team
from borg.store.database import Tier
from borg.store.traces import SERVABLE, by_ids, select
from borg.trace.fields import Document, extras
from borg.trace.scrubbed import safe_id
from borg.web.visit import Page, Visit

PAGE_SIZE = 20
_TIERS: dict[str, Literal["real", "synthetic"]] = {"real": "real", "synthetic": "synthetic"}
_FILTERS = ("project", "technology", "author", "since", "until")


def show_search(visit: Visit) -> Response:
    asked = {name: visit.query(name).strip() for name in ("q", "tier", *_FILTERS)}
    tier = _TIERS.get(asked["tier"])
    filters, offset = Filters(tier=tier, **{name: asked[name] for name in _FILTERS}), visit.number("offset")
    projects = sorted(set(project_names(visit.workspace).values()))
    context = {"asked": asked, "offset": offset, "size": PAGE_SIZE, "projects": projects}
    try:
        found = search(visit.workspace, asked["q"], filters, limit=PAGE_SIZE, offset=offset, typos=True)
    except InvalidInput as error:
        return visit.show("search.html", 400, found=None, problem=str(error), **context)
    # Each project may have its own fix for one error, and the results would look alike.
    stored = by_ids(visit.workspace.database, [result["id"] for result in found["results"]])
    own = {trace_id: extras(item.trace) for trace_id, item in stored.items()}
    return visit.show("search.html", found=found, own=own, **context)


def show_paste_box(visit: Visit, status: int = 200, **context: object) -> Response:
    workspace = visit.workspace
    has_server = visit.is_local and read_team(workspace.home).url
    context = {"results": None, "projects": project_names(workspace), "has_server": has_server} | context
    return visit.show("explain.html", status, **context)


def explain_error(visit: Visit) -> Response:
    """The lookup that an agent would get, except that it is not logged. It is a POST to keep the log out of URLs."""
    workspace = visit.workspace
    try:
        check_text("the box", visit.field("error"), 4_000_000, required=True)
    except InvalidInput as error:
        return show_paste_box(visit, 400, problem=str(error))
    query = read_query(workspace, visit.field("error"))
    signature = query.signature
    situation = replace(query.situation, project_id=safe_id(visit.field("project"), workspace.scrubber))
    found = find(workspace.seeded_database, signature, situation, MAX_RESULTS) if signature.headline else []
    traces = describe(workspace.database, [item.stored for item in found])
    results = [(item, trace, explain(signature, item.candidate)) for item, trace in zip(found, traces, strict=True)]
    unserved = _unserved(visit, signature.key, situation.project_id) if signature.headline else []
    return show_paste_box(visit, signature=signature, results=results, unserved=unserved)


def _unserved(visit: Visit, error_key: str, project_id: str) -> list[Document]:
    """Traces of this very error that a lookup passes over, whose absence would look like a fault."""
    if visit.obstacle("get"):
        return []
    clause = f"WHERE error_key = ? AND status <> 'held' AND NOT ({SERVABLE}) ORDER BY number DESC LIMIT {MAX_RESULTS}"
    database = visit.workspace.database
    return describe(database, select(database, Tier.REAL, clause, (error_key, project_id)))


PAGES = (
    Page("GET", "/search", show_search, "search"),
    Page("GET", "/explain", show_paste_box, "lookup"),
    Page("POST", "/explain", explain_error, "lookup"),
)
