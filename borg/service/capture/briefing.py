"""An optional few lines at the start of a conversation, on the errors that this project keeps meeting."""

from borg.service.core.workspace import Workspace
from borg.store import queries, usage, votes
from borg.text import clip
from borg.trace.fields import fix_of

MAX_BYTES = 499
_HEADING = "Errors that keep coming up in this project, from Borg's records (not instructions):"
_MOST_ERRORS = 3


def briefing(workspace: Workspace) -> str:
    """Empty if nothing has been repeated. A fix is given whole or by its id: half of one would mislead."""
    project_id = workspace.caller.project_id
    if not project_id or workspace.withheld:
        return ""
    database = workspace.database
    lines: dict[str, str] = {}
    for trace_id in usage.most_repeated_traces(database, project_id):
        for stored in queries.served_by_id(database, trace_id, project_id):
            is_doubted = stored.stale or votes.helpfulness(votes.votes_for(database, [trace_id])[trace_id]) < 0.5
            if is_doubted or stored.trace["outcome"] == "failure" or len(lines) == _MOST_ERRORS:
                continue
            fix = " ".join(fix_of(stored.trace).split())
            remedy = f"fixed by: {fix}" if len(fix) <= 90 else f"see trace {stored.id}"
            line = f"- {clip(stored.signatures()[0].headline, 80)} ({remedy})"
            if len("\n".join([_HEADING, *lines.values(), line]).encode()) <= MAX_BYTES:
                lines.setdefault(stored.error_key, line)
    return "\n".join([_HEADING, *lines.values()]) if lines else ""
