"""What waits for a person: conflicts, and traces held for review."""

from typing import cast, get_args

from fastapi import Response

from borg.errors import NotFound
from borg.service.admin import curate, review
from borg.trust.screen import MEANINGS
from borg.web.visit import Page, Visit

PAGE_SIZE = 20
_EXAMINE_SECONDS = 2


def show_conflicts(visit: Visit) -> Response:
    offset = visit.number("offset")
    left = curate.examine_imports(visit.workspace, _EXAMINE_SECONDS)
    found = curate.list_conflicts(visit.workspace, offset + PAGE_SIZE + 1)[offset:]
    paging = {"offset": offset, "size": PAGE_SIZE, "has_more": len(found) > PAGE_SIZE}
    return visit.show("conflicts.html", conflicts=found[:PAGE_SIZE], unexamined=left, **paging)


def resolve_conflict(visit: Visit) -> Response:
    resolution = cast(curate.Resolution, visit.choice("resolution", get_args(curate.Resolution)))
    conflict = curate.find_conflict(visit.workspace, visit.query("id"))
    if not conflict:
        raise NotFound("that conflict is no longer open; someone may have resolved it already")
    visit.require("resolve", conflict["trace"], conflict["challenger"])
    curate.resolve_conflict(visit.workspace, conflict["id"], resolution, visit.field("fix").strip())
    return visit.go("/conflicts", done="resolved")


def show_review(visit: Visit) -> Response:
    offset = visit.number("offset")
    found = review.held_traces(visit.workspace, PAGE_SIZE + 1, offset)
    paging = {"offset": offset, "size": PAGE_SIZE, "has_more": len(found) > PAGE_SIZE}
    return visit.show("review.html", traces=found[:PAGE_SIZE], meanings=MEANINGS, **paging)


def approve(visit: Visit) -> Response:
    review.approve(visit.workspace, visit.query("id"))
    return visit.go("/review", done="approved")


def reject(visit: Visit) -> Response:
    review.reject(visit.workspace, visit.query("id"))
    return visit.go("/review", done="rejected")


PAGES = (
    Page("GET", "/conflicts", show_conflicts, "get"),
    Page("POST", "/conflicts", resolve_conflict, "resolve"),
    Page("GET", "/review", show_review, "review"),
    Page("POST", "/review/approve", approve, "review"),
    Page("POST", "/review/reject", reject, "reject"),
)
