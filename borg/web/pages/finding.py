"""Search by words, and the paste-an-error box."""

from typing import Literal

from starlette.responses import Response

from borg.errors import InvalidInput
from borg.service.core.limits import check_text
from borg.service.core.projects import project_labels, project_names
from borg.service.core.read import describe_ids
from borg.service.core.search import Filters, search
from borg.service.reports.paste import explain_lookup
from borg.sharing.settings import read_team
from borg.signature import excerpt
from borg.trace.fields import extras
from borg.web.visit import Page, Visit

PAGE_SIZE = 20
_MAX_REPEATED_CHARS = 50_000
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
    described = describe_ids(visit.workspace, [result["id"] for result in found["results"]])
    own = {trace_id: extras(trace) for trace_id, trace in described.items()}
    return visit.show("search.html", found=found, own=own, **context)


def show_paste_box(visit: Visit, status: int = 200, **context: object) -> Response:
    workspace = visit.workspace
    has_server = visit.is_local and read_team(workspace.home).url
    context = {"results": None, "pasted": "", "projects": project_labels(workspace), "has_server": has_server} | context
    return visit.show("explain.html", status, **context)


def explain_error(visit: Visit) -> Response:
    """The lookup that an agent would get, except that it is not logged. It is a POST to keep the log out of URLs."""
    try:
        check_text("the box", visit.field("error"), 4_000_000, required=True)
    except InvalidInput as error:
        return show_paste_box(visit, 400, problem=str(error))
    signature, results, unserved = explain_lookup(visit.workspace, visit.field("error"), visit.field("project"))
    unserved = [] if visit.obstacle("get") else unserved
    # The browser must cache this page for Back to work, so the page shows the pasted text scrubbed.
    pasted = excerpt(visit.workspace.scrubber.text(visit.field("error")), _MAX_REPEATED_CHARS)
    response = show_paste_box(visit, signature=signature, results=results, unserved=unserved, pasted=pasted)
    response.headers["Cache-Control"] = "private, no-cache"
    return response


PAGES = (
    Page("GET", "/search", show_search, "search"),
    Page("GET", "/explain", show_paste_box, "lookup"),
    Page("POST", "/explain", explain_error, "lookup"),
)
