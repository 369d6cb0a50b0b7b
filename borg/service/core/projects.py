"""The projects that a home knows, and the one that a person means by a folder or a name."""

import os
from collections import Counter

from borg.errors import InvalidInput
from borg.project import ProjectId
from borg.service.core.workspace import Workspace
from borg.store import queries
from borg.trace.fields import extras

_MAX_PROJECTS = 200


def project_names(workspace: Workspace) -> dict[str, str]:
    """By id, for the projects that have traces, the most recently active first."""
    newest = queries.newest_of_each_project(workspace.database, _MAX_PROJECTS)
    projects = [extras(stored.trace)["project"] for stored in newest]
    return {
        project["id"]: workspace.scrubber.text(project.get("name", "")) or project["id"][:8] for project in projects
    }


def project_labels(workspace: Workspace) -> dict[str, str]:
    """`project_names`, with the start of the id after a name that several projects have."""
    names = project_names(workspace)
    uses = Counter(names.values())
    return {project_id: f"{name} ({project_id[:8]})" if uses[name] > 1 else name for project_id, name in names.items()}


def find_project(workspace: Workspace, wanted: str) -> str:
    """The id for a folder, or for a name or id that `borg list` shows. "" stays "", which means every project."""
    if not wanted:
        return ""
    if os.path.isdir(folder := os.path.expanduser(wanted)):
        return workspace.project_id(folder)
    names = project_names(workspace)
    ids = [project_id for project_id, name in names.items() if wanted.casefold() in (name.casefold(), project_id)]
    if len(ids) > 1:
        raise InvalidInput(f"{len(ids)} projects have that name; give the folder, or one of the ids {', '.join(ids)}")
    if not ids:
        known = f" Known: {', '.join(sorted(set(names.values()))[:20])}" if names else ""
        raise InvalidInput(f"--project must name a folder, or a project that has traces.{known}")
    return ProjectId.first_of(ids)
