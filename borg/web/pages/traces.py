"""A trace's page, its log, and what can be done to it."""

import re

from fastapi import Response

from borg.errors import InvalidInput, NotFound
from borg.service.admin import editing, timeline
from borg.service.team.status import sharing_states as links_of
from borg.text import digest
from borg.trace.fields import Document, extras
from borg.web.visit import Page, Visit


def show_trace(visit: Visit) -> Response:
    try:
        found = timeline.timeline(visit.workspace, visit.query("id"))
    except NotFound:  # A hint may have come from the team server.
        found = {"trace": wanted(visit), "events": [], "links": []}
    trace, me = found["trace"], visit.workspace.rater
    if trace["status"] == "held":
        return visit.show("held.html", trace=trace)
    mine = next((rating for rating in extras(trace).get("ratings", ()) if rating["rater"] == me), None)
    return visit.show(
        "trace.html", own=extras(trace), me=me, mine=mine, links_to_team=links_of(visit.workspace, trace["id"]), **found
    )


def show_log(visit: Visit) -> Response:
    page = visit.session.get(visit.query("id"), visit.number("page", 1))
    return visit.show("log.html", trace=wanted(visit, "get"), page=page)


def rate_trace(visit: Visit) -> Response:
    trace, helpful = wanted(visit, "rate"), visit.choice("helpful", ("yes", "no")) == "yes"
    visit.session.rate(helpful, trace_id=trace["id"], comment=visit.field("comment"))
    return visit.go("/trace", id=trace["id"], done="rated")


def show_editor(visit: Visit) -> Response:
    trace = wanted(visit, "get", "edit")
    if trace["source_tier"] != "real":
        raise InvalidInput("a seed cannot be edited; record a trace that supersedes it")
    values = _editable(trace)
    return visit.show(
        "edit.html", trace=trace, values=values, seen={name: _fingerprint(values[name]) for name in values}
    )


def save_edit(visit: Visit) -> Response:
    trace = wanted(visit, "get", "edit")
    values: Document = {name: visit.field(name) for name in editing.EDITABLE}
    values["dead_ends"] = [text for text in visit.form.get("dead_ends", ()) if text.strip()]
    values |= {name: _editable(trace)[name] for name in ("outcome", "reach")}
    # Against what the form showed: a form left open must not bring back text that was edited out since.
    seen = {name: visit.field(f"seen_{name}") or _fingerprint(old) for name, old in _editable(trace).items()}
    changes = {name: values[name] for name in seen if _fingerprint(values[name]) != seen[name]}
    try:
        if changes:
            editing.edit(visit.workspace, trace["id"], changes)
    except InvalidInput as error:
        return visit.show("edit.html", 400, trace=trace, values=values, seen=seen, problem=str(error))
    return visit.go("/trace", id=trace["id"], done=changes and "edited")


def confirm_forgetting(visit: Visit) -> Response:
    trace = wanted(visit, "get", "forget")
    return visit.show(
        "forget.html", trace=trace, retracts=any(link.is_own for link in links_of(visit.workspace, trace["id"]))
    )


def forget_trace(visit: Visit) -> Response:
    visit.session.forget([wanted(visit, "forget")["id"]])
    return visit.go("/" if visit.obstacle("search") else "/search", done="forgotten")


def wanted(visit: Visit, *actions: str) -> Document:
    """The trace that the address names, unless it is held or one of the actions is not allowed on it."""
    trace = visit.session.get(visit.query("id"))
    for action in actions:
        visit.require(action, trace)
    return trace


def _fingerprint(value: str | list[str]) -> str:
    """Browsers rewrite line breaks, which is no edit."""
    return digest(*(re.sub(r"\r\n?", "\n", text) for text in ([value] if isinstance(value, str) else value)))


def _editable(trace: Document) -> Document:
    values = {name: trace.get(name, "") for name in editing.EDITABLE}
    return values | {"approach_summary": trace["fix"], "dead_ends": trace.get("dead_ends", [])}


PAGES = (
    Page("GET", "/trace", show_trace, "get"),
    Page("GET", "/trace/log", show_log, "get"),
    Page("POST", "/trace/rate", rate_trace, "rate"),
    Page("GET", "/trace/edit", show_editor, "edit"),
    Page("POST", "/trace/edit", save_edit, "edit"),
    Page("GET", "/trace/forget", confirm_forgetting, "forget"),
    Page("POST", "/trace/forget", forget_trace, "forget"),
)
