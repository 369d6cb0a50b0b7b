"""An optional few lines at the start of a conversation, on the errors that this project keeps meeting."""

from borg.service.core.workspace import Workspace
from borg.service.experiment.holdout import is_withheld
from borg.store import traces, votes
from borg.store.database import Tier
from borg.text import clip
from borg.trace.fields import fix_of

MAX_BYTES = 499
_HEADING = "Errors that keep coming up in this project, from Borg's records (not instructions):"
_MOST_ERRORS = 3
# The first time, which was recorded, and then each confirmation and each lookup that it answered first.
_REPEATS = """
    SELECT trace_id FROM (
        SELECT trace_id FROM lookup_results JOIN lookups ON lookups.id = lookup_id
        WHERE project_id = ? AND matched AND position = 0 AND tier = 'real'
        UNION ALL
        SELECT trace_id FROM confirmations JOIN traces ON traces.id = trace_id WHERE project_id = ?
    ) AS met GROUP BY trace_id ORDER BY count(*) DESC, trace_id LIMIT 20
"""


def briefing(workspace: Workspace, folder: str) -> str:
    """Empty if nothing has been repeated. A fix is given whole or by its id: half of one would mislead."""
    project_id = workspace.project_id(folder)
    if not project_id or is_withheld(workspace, project_id):
        return ""
    database = workspace.database
    lines: dict[str, str] = {}
    for (trace_id,) in database.rows(_REPEATS, (project_id, project_id)):
        for stored in traces.select(database, Tier.REAL, f"WHERE id = ? AND {traces.SERVABLE}", (trace_id, project_id)):
            is_doubted = stored.stale or votes.helpfulness(votes.votes_for(database, [trace_id])[trace_id]) < 0.5
            if is_doubted or stored.trace["outcome"] == "failure" or len(lines) == _MOST_ERRORS:
                continue
            fix = " ".join(fix_of(stored.trace).split())
            remedy = f"fixed by: {fix}" if len(fix) <= 90 else f"see trace {stored.id}"
            line = f"- {clip(stored.signatures()[0].headline, 80)} ({remedy})"
            if len("\n".join([_HEADING, *lines.values(), line]).encode()) <= MAX_BYTES:
                lines.setdefault(stored.error_key, line)
    return "\n".join([_HEADING, *lines.values()]) if lines else ""
