"""The error that Borg saw last in a project, for `borg record --last`."""

from datetime import UTC, datetime, timedelta

from borg.errors import InvalidInput
from borg.service.core.workspace import Workspace
from borg.store import episodes, lookups
from borg.text import timestamp

_HOURS = 24


def last_error(workspace: Workspace) -> str:
    """Its decisive line, or more of it where capture kept more."""
    if workspace.opt_out:  # The newest error in the log would be an older one.
        raise InvalidInput(f"errors are not kept here ({workspace.opt_out}); give it with --error")
    database, project_id = workspace.database, workspace.caller.project_id
    since = timestamp(datetime.now(UTC) - timedelta(hours=_HOURS))
    seen = [(item.created_at, item.excerpt or item.error) for item in episodes.in_project(database, project_id, since)]
    asked = lookups.newest(database, lookups.Filters(project_id=project_id), 1)
    seen += [(lookup.created_at, lookup.headline) for lookup in asked if lookup.created_at >= since]
    if not seen or not (error := max(seen)[1]):
        raise InvalidInput(f"Borg has seen no error in this project in the last {_HOURS} hours; give it with --error")
    return workspace.scrubber.text(error)
