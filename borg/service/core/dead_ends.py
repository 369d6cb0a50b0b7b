"""On a server nobody may add text to another person's trace, so a confirmation's new dead ends are stored apart."""

from borg.coherence import conflicts
from borg.service.core.screening import screen_and_prepare
from borg.service.core.workspace import Workspace
from borg.store import history, queries, traces
from borg.store.traces import Entry, Stored
from borg.text import derived_id
from borg.trace.fields import Origin, Outcome, extras, fix_key

_COPIED_FIELDS = ("task_description", "created_at", "source", "technology", "errors_encountered")
_MAX_COMPARED = 100


def id_for(confirmation_id: str) -> str:
    return derived_id("dead ends", confirmation_id)


def store_separately(workspace: Workspace, confirmed: Stored, entry: Entry, origin: Origin) -> None:
    """Store the entry's new dead ends as a failed attempt, which a lookup lists with the best fix."""
    database, trace = workspace.database, entry.trace
    project_id = extras(trace).get("project", {}).get("id", "")
    served = queries.served_for_error(database, confirmed.error_key, project_id, _MAX_COMPARED)
    failures = [other for other in served if other.trace["outcome"] == Outcome.FAILURE]
    known = {fix_key(attempt) for other in (confirmed, *failures) for attempt in other.trace.get("dead_ends", ())}
    new = [attempt for attempt in trace.get("dead_ends", ()) if fix_key(attempt) not in known]
    trace_id = id_for(trace["id"])
    if not new or traces.by_id(database, trace_id):
        return
    failure = {name: trace[name] for name in _COPIED_FIELDS if name in trace} | {
        "id": trace_id,
        "outcome": Outcome.FAILURE.value,
        "approach_summary": new[0],
        "dead_ends": new,
        "borg": {name: value for name, value in extras(trace).items() if name not in ("supersedes", "log")},
    }
    traces.insert(database, [screen_and_prepare(failure, workspace.scrubber)], origin)
    history.note(database, trace_id, "adds dead ends to", confirmed.id, workspace.author)
    conflicts.examine(database, traces.by_ids(database, [trace_id])[trace_id])
