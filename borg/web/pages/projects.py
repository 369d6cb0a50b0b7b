"""A project's page: its briefing, its lessons and its report."""

import os
from collections import defaultdict

from starlette.responses import Response

from borg.errors import NotFound
from borg.project import all_ids
from borg.service.briefing import briefing
from borg.service.briefing.briefing import Choice
from borg.service.briefing.selection import Standing, State
from borg.service.briefing.wording import statement_of
from borg.service.core.workspace import Workspace
from borg.service.reports import project as reports
from borg.service.reports.overview import project_summaries
from borg.text import digest
from borg.web.visit import Page, Visit

_KINDS = {
    "recipe": "Recipes",
    "detour": "Detours",
    "rule": "Rules",
    "known_failure": "Known failures",
    "habit": "Habits",
    "fix": "Fixes",
}


def show_projects(visit: Visit) -> Response:
    _require_local(visit)
    return visit.show("projects.html", projects=project_summaries(_in_working_folder(visit)))


def show_project(visit: Visit, status: int = 200, problem: str = "") -> Response:
    workspace = _workspace_for(visit)
    prepared = briefing.prepare(workspace)
    return visit.show(
        "project.html",
        status,
        problem=problem,
        report=reports.report(workspace),
        briefing=prepared,
        is_enabled=briefing.is_enabled(workspace.config),
        has_folder=bool(workspace.caller.folder),
        kinds=_by_kind(list(prepared.standings)),
        statement_of=statement_of,
        digest=digest,
    )


def choose_lesson(visit: Visit) -> Response:
    workspace, choice = _workspace_for(visit), Choice(visit.choice("choice", list(Choice)))
    lesson = briefing.find_lesson(briefing.prepare(workspace), visit.field("lesson"))
    if visit.field("seen") != digest(lesson.statement):
        return show_project(visit, 409, "nothing was done, as the lesson has changed; read it again")
    briefing.choose(workspace, lesson.id, choice)
    return visit.go("/project", id=visit.query("id"), done=choice.value or "reset")


def _require_local(visit: Visit) -> None:
    if not visit.is_local:
        raise NotFound("briefings are made where the agents run; each person sees theirs with `borg ui`")


def _in_working_folder(visit: Visit) -> Workspace:
    return visit.session.open(os.getcwd())


def _workspace_for(visit: Visit) -> Workspace:
    """Borg stores no paths, so a project's folder is known only if `borg ui` was started in it."""
    _require_local(visit)
    here, project_id = _in_working_folder(visit), visit.query("id")
    if project_id in all_ids(here.caller.project_id):
        return here
    if project_id not in {project.id for project in project_summaries(here)}:
        raise NotFound("no project has that id")
    workspace = visit.workspace
    return workspace._replace(caller=workspace.caller._replace(project_id=project_id))


def _by_kind(standings: list[Standing]) -> dict[str, list[Standing]]:
    """Within a kind, the lessons that are briefed come first."""
    groups: dict[str, list[Standing]] = defaultdict(list, {title: [] for title in _KINDS.values()})
    for standing in sorted(standings, key=lambda standing: list(State).index(standing.state)):
        groups[_KINDS.get(standing.lesson.kind, "Other lessons")].append(standing)
    return {title: group for title, group in groups.items() if group}


PAGES = (
    Page("GET", "/projects", show_projects, "get"),
    Page("GET", "/project", show_project, "get"),
    Page("POST", "/project/lesson", choose_lesson, "edit"),
)
