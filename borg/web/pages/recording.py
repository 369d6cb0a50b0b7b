"""Recording the fix for an error that had no answer."""

from starlette.responses import Response

from borg.errors import InvalidInput
from borg.service.core.projects import project_names
from borg.service.core.reach import Reach
from borg.service.reports.activity import logged_lookup
from borg.web.visit import Page, Visit


def show_form(visit: Visit, status: int = 200, problem: str = "") -> Response:
    lookup = logged_lookup(visit.workspace, visit.query("id"))
    name = project_names(visit.workspace).get(lookup.project_id, "")
    return visit.show("record.html", status, lookup=lookup, project_name=name, problem=problem)


def record_fix(visit: Visit) -> Response:
    lookup = logged_lookup(visit.workspace, visit.query("id"))
    name = project_names(visit.workspace).get(lookup.project_id)
    project = {"id": lookup.project_id} | ({"name": name} if name else {})
    try:
        saved = visit.session.record(
            visit.field("error"),
            visit.field("fix"),
            root_cause=visit.field("root_cause"),
            verify=visit.field("verify"),
            reach=Reach.PROJECT if visit.field("reach") == Reach.PROJECT else None,
            project=project if lookup.project_id else None,
        )
    except InvalidInput as error:
        return show_form(visit, 400, str(error))
    return visit.go("/trace", id=saved.id, done={"created": "recorded", "merged": "confirmed"}.get(saved.status))


PAGES = (Page("GET", "/record", show_form, "record"), Page("POST", "/record", record_fix, "record"))
