"""On a server nobody's words go into another's trace, so a confirmer's new dead ends become a trace of theirs."""

from borg.coherence import conflicts
from borg.service.core.screening import screened
from borg.service.core.workspace import Workspace
from borg.store import history, traces
from borg.store.database import Tier
from borg.store.traces import Entry, Stored
from borg.text import derived_id
from borg.trace.fields import extras, fix_key


def id_for(confirmation_id: str) -> str:
    return derived_id("dead ends", confirmation_id)


def keep_apart(workspace: Workspace, twin: Stored, entry: Entry, origin: str) -> None:
    """Store them as a failed attempt, which a lookup lists with the best fix."""
    database, trace = workspace.database, entry.trace
    clause = f"WHERE error_key = ? AND {traces.SERVABLE} ORDER BY number DESC LIMIT 100"
    served = traces.select(
        database, Tier.REAL, clause, (twin.error_key, extras(trace).get("project", {}).get("id", ""))
    )
    told = [twin, *(other for other in served if other.trace["outcome"] == "failure")]
    known = {fix_key(attempt) for other in told for attempt in other.trace.get("dead_ends", ())}
    new = [attempt for attempt in trace.get("dead_ends", ()) if fix_key(attempt) not in known]
    trace_id = id_for(trace["id"])
    if not new or traces.by_ids(database, [trace_id]):
        return
    shared = ("task_description", "created_at", "source", "technology", "errors_encountered")
    own = {name: value for name, value in extras(trace).items() if name not in ("supersedes", "log")}
    failure = {"id": trace_id, "outcome": "failure", "approach_summary": new[0], "dead_ends": new, "borg": own}
    failure |= {name: trace[name] for name in shared if name in trace}
    traces.insert(database, [screened(failure, workspace.scrubber)], origin)
    history.note(database, trace_id, "adds dead ends to", twin.id, workspace.author)
    conflicts.examine(database, traces.by_ids(database, [trace_id])[trace_id])
