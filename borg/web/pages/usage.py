"""Overview and activity."""

from starlette.responses import Response

from borg.service.core.projects import project_labels
from borg.service.reports.activity import activity, agents
from borg.service.reports.overview import Usage, overview
from borg.web import charts
from borg.web.visit import Page, Visit

# For each choice of weeks: the number of periods in a chart, and the days in each.
_RANGES = {"1": (7, 1), "4": (28, 1), "12": (12, 7)}
_KINDS = {"hints": True, "unanswered": False, "all": None}
PAGE_SIZE = 25


def show_overview(visit: Visit) -> Response:
    weeks = visit.query("weeks") if visit.query("weeks") in _RANGES else "4"
    found = overview(visit.workspace, *_RANGES[weeks])
    return visit.show(
        "overview.html",
        overview=found,
        weeks=weeks,
        ranges=_RANGES,
        day=charts.day,
        lookups=charts.lookups_chart(found.periods),
        hit_rate=charts.share_chart(found.periods, Usage.hit_rate),
        helpfulness=charts.share_chart(found.periods, Usage.helpful_share),
    )


def show_activity(visit: Visit) -> Response:
    kind, offset = visit.query("show") if visit.query("show") in _KINDS else "hints", visit.number("offset")
    filters = {name: visit.query(name) for name in ("project", "conversation", "agent")}
    entries = activity(
        visit.workspace,
        answered=_KINDS[kind],
        project_id=filters["project"],
        conversation=filters["conversation"],
        agent=filters["agent"],
        limit=PAGE_SIZE + 1,
        offset=offset,
    )
    return visit.show(
        "activity.html",
        entries=entries[:PAGE_SIZE],
        kind=kind,
        filters=filters,
        offset=offset,
        size=PAGE_SIZE,
        has_more=len(entries) > PAGE_SIZE,
        projects=project_labels(visit.workspace),
        agents=[(name, name) for name in agents(visit.workspace)],
    )


PAGES = (Page("GET", "/", show_overview), Page("GET", "/activity", show_activity, "get"))
