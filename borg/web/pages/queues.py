"""What waits for a person: conflicts, and traces held for review."""

from typing import cast, get_args

from starlette.responses import Response

from borg.errors import Changed, InvalidInput, NotFound
from borg.service.admin import curate, review
from borg.service.admin.timeline import why_not_offered
from borg.service.core.forget import was_forgotten
from borg.service.team.share import places_shared
from borg.trust.screen import MEANINGS
from borg.web.visit import Page, Visit

PAGE_SIZE = 20
_EXAMINE_SECONDS = 2
_RESOLVED_LISTED = 10


def show_conflicts(visit: Visit, status: int = 200, problem: str = "") -> Response:
    workspace, offset = visit.workspace, visit.number("offset")
    left = curate.examine_imports(workspace, _EXAMINE_SECONDS)
    found = curate.list_conflicts(workspace, offset + PAGE_SIZE + 1)[offset:]
    return visit.show(
        "conflicts.html",
        status,
        problem=problem,
        conflicts=found[:PAGE_SIZE],
        resolved=curate.list_resolved(workspace, _RESOLVED_LISTED),
        unexamined=left,
        why_not_offered=lambda trace: why_not_offered(workspace, trace["id"]),
        is_shared=lambda trace: bool(places_shared(workspace, trace["id"])),
        offset=offset,
        size=PAGE_SIZE,
        has_more=len(found) > PAGE_SIZE,
    )


def resolve_conflict(visit: Visit) -> Response:
    workspace, conflict_id = visit.workspace, visit.query("id")
    resolution = cast(curate.Resolution, visit.choice("resolution", get_args(curate.Resolution)))
    if not (conflict := curate.find_conflict(workspace, conflict_id)):
        if conflict_id in (item["id"] for item in curate.list_resolved(workspace, _RESOLVED_LISTED)):
            return visit.go("/conflicts", done="resolved-already")  # As after a double click.
        raise NotFound("that conflict is no longer open; someone may have resolved it already")
    visit.require("resolve", conflict["trace"], conflict["challenger"])
    try:
        fix, seen = visit.field("fix").strip(), visit.field("seen")
        outcome = curate.resolve_conflict(workspace, conflict_id, resolution, fix, seen=seen)
    except InvalidInput as error:
        return show_conflicts(visit, 409 if isinstance(error, Changed) else 400, str(error))
    is_offered = not any(why_not_offered(workspace, trace_id) for trace_id in outcome["chosen"])
    return visit.go("/conflicts", done="resolved" if is_offered else "resolved-unserved")


def undo_resolution(visit: Visit) -> Response:
    if curate.find_conflict(visit.workspace, visit.query("id")):  # As after a double click.
        return visit.go("/conflicts", done="undone")
    visit.require("resolve", *curate.affected_by_undo(visit.workspace, visit.query("id")))
    outcome = curate.undo(visit.workspace, visit.query("id"))
    if not outcome["undone"]:
        return visit.go("/trace", id=next(iter(outcome["traces"])), done="restored")
    return visit.go("/conflicts", done="undone-text-kept" if outcome["merged_text_kept"] else "undone")


def show_review(visit: Visit, status: int = 200, problem: str = "") -> Response:
    offset = visit.number("offset")
    found = review.held_traces(visit.workspace, PAGE_SIZE + 1, offset)
    paging = {"offset": offset, "size": PAGE_SIZE, "has_more": len(found) > PAGE_SIZE}
    return visit.show("review.html", status, traces=found[:PAGE_SIZE], meanings=MEANINGS, problem=problem, **paging)


def show_held_log(visit: Visit) -> Response:
    page = review.read_log(visit.workspace, visit.query("id"), visit.number("page", 1))
    return visit.show("log.html", trace=None, page=page, path="/review/log")


def approve(visit: Visit) -> Response:
    try:
        trace_id = review.approve(visit.workspace, visit.query("id"), seen=visit.field("seen"))
    except Changed as error:
        return show_review(visit, 409, str(error))
    except InvalidInput:
        return visit.go("/review", done="not-held")
    return visit.go("/review", done="approved-unserved" if why_not_offered(visit.workspace, trace_id) else "approved")


def reject(visit: Visit) -> Response:
    try:
        if not was_forgotten(visit.workspace, visit.query("id")):  # A double click sends the request twice.
            review.reject(visit.workspace, visit.query("id"), seen=visit.field("seen"))
    except Changed as error:
        return show_review(visit, 409, str(error))
    return visit.go("/review", done="rejected")


PAGES = (
    Page("GET", "/conflicts", show_conflicts, "get"),
    Page("POST", "/conflicts", resolve_conflict, "resolve"),
    Page("POST", "/conflicts/undo", undo_resolution, "resolve"),
    Page("GET", "/review", show_review, "review"),
    Page("GET", "/review/log", show_held_log, "review"),
    Page("POST", "/review/approve", approve, "review"),
    Page("POST", "/review/reject", reject, "reject"),
)
