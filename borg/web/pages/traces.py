"""A trace's page, its log, and what can be done to it."""

from starlette.responses import Response

from borg.errors import Changed, InvalidInput, NotFound
from borg.service.admin import editing
from borg.service.admin.timeline import effects_of_forgetting, timeline, why_not_offered
from borg.service.core.forget import was_forgotten
from borg.service.core.read import describe, resolve
from borg.service.team.status import is_comment_withheld, limits_of_wiping, sharing_states
from borg.text import digest
from borg.trace.fields import Document, Status, extras, fix_key
from borg.web.visit import Page, Visit


def show_trace(visit: Visit, status: int = 200, problem: str = "") -> Response:
    try:
        found = timeline(visit.workspace, visit.query("id"))
    except NotFound:  # A hint may have come from the team server.
        found = {"trace": wanted(visit), "events": [], "links": [], "earlier_fixes": []}
    trace, workspace = found["trace"], visit.workspace
    if trace["status"] == Status.HELD:
        return visit.show("held.html", trace=_even_if_held(visit))
    return visit.show(
        "trace.html",
        status,
        problem=problem,
        own=extras(trace),
        seen=digest(trace["fix"]),
        mine=next((rating for rating in extras(trace).get("ratings", ()) if rating["rater"] == workspace.rater), None),
        why_not_offered=why_not_offered(workspace, trace["id"]) if found["events"] else "",
        sharing=sharing_states(workspace, trace["id"]),
        limits_of_wiping=limits_of_wiping(workspace, trace["id"]),
        wiped=visit.query("done") in ("wiped", "edited-and-wiped"),
        **found,
    )


def show_log(visit: Visit) -> Response:
    page = visit.session.get(visit.query("id"), visit.number("page", 1))
    return visit.show("log.html", trace=wanted(visit, "get"), page=page, path="/trace/log")


def rate_trace(visit: Visit) -> Response:
    trace, helpful = wanted(visit, "rate"), visit.choice("helpful", ("yes", "no")) == "yes"
    if _has_changed(visit, trace):
        return show_trace(visit, 409, "your rating was not saved, as the fix has changed; read it again")
    visit.session.rate(helpful, trace_id=trace["id"], comment=visit.field("comment"))
    is_withheld = is_comment_withheld(visit.workspace, trace["id"], visit.field("comment"))
    return visit.go("/trace", id=trace["id"], done="rated-without-comment" if is_withheld else "rated")


def show_editor(visit: Visit) -> Response:
    trace = wanted(visit, "get", "edit")
    editing.check_editable(trace["source_tier"], trace["status"])
    values = editing.editable_values(trace)
    return _editor(visit, trace, values, _fingerprints(values))


def save_edit(visit: Visit) -> Response:
    trace = wanted(visit, "get", "edit")
    current = editing.editable_values(trace)
    values: Document = {name: visit.field(name) for name in editing.EDITABLE}
    values["dead_ends"] = [text for text in visit.form.get("dead_ends", ()) if text.strip()]
    values |= {name: current[name] for name in ("outcome", "reach") if name not in visit.form}
    # Save only the fields that this person changed, so that an old form cannot undo someone else's edit.
    seen = {name: visit.field(f"seen_{name}") or now for name, now in _fingerprints(current).items()}
    changes = {name: value for name, value in values.items() if editing.fingerprint(value) != seen[name]}
    if all(current[name] == value for name, value in changes.items()):  # As after a double click.
        changes = {}
    drops_history = bool(visit.field("drop_history"))
    try:
        editing.edit(visit.workspace, trace["id"], changes, seen=seen, drop_history=drops_history)
    except Changed as error:
        overwritten = {name: current[name] for name in changes if editing.fingerprint(current[name]) != seen[name]}
        return _editor(visit, trace, current | changes, _fingerprints(current), 409, str(error), overwritten)
    except InvalidInput as error:
        return _editor(visit, trace, values, seen, 400, str(error))
    is_rewritten = fix_key((current | changes)["approach_summary"]) != fix_key(trace["fix"])
    done = "edited-and-wiped" if drops_history else "rewritten" if is_rewritten else "edited" if changes else ""
    return visit.go("/trace", id=trace["id"], done=done)


def drop_history(visit: Visit) -> Response:
    trace = wanted(visit, "get", "edit")
    editing.edit(visit.workspace, trace["id"], {}, drop_history=True)
    return visit.go("/trace", id=trace["id"], done="wiped")


def confirm_forgetting(visit: Visit, status: int = 200, problem: str = "") -> Response:
    trace = _even_if_held(visit)
    visit.require("get")
    visit.require("forget", trace)
    return visit.show(
        "forget.html",
        status,
        problem=problem,
        trace=trace,
        seen=digest(trace["fix"]),
        retracts=any(state.is_own for state in sharing_states(visit.workspace, trace["id"])),
        effects=effects_of_forgetting(visit.workspace, [trace["id"]]),
    )


def forget_trace(visit: Visit) -> Response:
    if not was_forgotten(visit.workspace, visit.query("id")):  # A double click sends the request twice.
        trace = _even_if_held(visit)
        visit.require("forget", trace)
        if _has_changed(visit, trace):
            return confirm_forgetting(visit, 409, "nothing was done, as the fix has changed; read it again")
        visit.session.forget([trace["id"]])
    return visit.go("/" if visit.obstacle("search") else "/search", done="forgotten")


def wanted(visit: Visit, *actions: str) -> Document:
    """The trace that the URL names. Raises if it is held, or if one of the actions is not allowed on it."""
    trace = visit.session.get(visit.query("id"))
    for action in actions:
        visit.require(action, trace)
    return trace


def _even_if_held(visit: Visit) -> Document:
    """A held trace has no text here. Its author is filled in only for the author, who may forget it."""
    try:
        stored = resolve(visit.workspace, visit.query("id"))
    except NotFound:
        return wanted(visit)
    (trace,) = describe(visit.workspace, [stored])
    return trace | {"author": stored.author} if stored.author == visit.workspace.author else trace


def _has_changed(visit: Visit, trace: Document) -> bool:
    return visit.field("seen") not in ("", digest(trace["fix"]))


def _fingerprints(values: Document) -> dict[str, str]:
    return {name: editing.fingerprint(value) for name, value in values.items()}


def _editor(
    visit: Visit,
    trace: Document,
    values: Document,
    seen: dict[str, str],
    status: int = 200,
    problem: str = "",
    overwritten: Document | None = None,
) -> Response:
    """`overwritten` is what someone else has saved meanwhile in the fields that this person changed."""
    return visit.show(
        "edit.html",
        status,
        problem=problem,
        trace=trace,
        values=values,
        seen=seen,
        overwritten=overwritten or {},
        is_shared=any(state.is_own for state in sharing_states(visit.workspace, trace["id"])),
    )


PAGES = (
    Page("GET", "/trace", show_trace, "get"),
    Page("GET", "/trace/log", show_log, "get"),
    Page("POST", "/trace/rate", rate_trace, "rate"),
    Page("GET", "/trace/edit", show_editor, "edit"),
    Page("POST", "/trace/edit", save_edit, "edit"),
    Page("POST", "/trace/drop-history", drop_history, "edit"),
    Page("GET", "/trace/forget", confirm_forgetting, "forget"),
    Page("POST", "/trace/forget", forget_trace, "forget"),
)
