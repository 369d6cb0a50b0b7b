"""Traces that are held for review: list, read, approve and reject them. For people, never for an agent."""

from typing import Any

from borg.coherence import conflicts
from borg.errors import Changed, InvalidInput
from borg.service.admin.curate import complete_merges
from borg.service.core.forget import Tombstone, erase
from borg.service.core.prepare import prepare
from borg.service.core.read import describe, log_page, resolve
from borg.service.core.rewrite import version_of
from borg.service.core.screening import APPROVED, hold_of, without_hold
from borg.service.core.workspace import Workspace
from borg.store import history, queries, traces, usage
from borg.store.database import Tier
from borg.store.traces import Stored
from borg.trace.fields import Document, Status
from borg.trust.hidden import visible

_CAME_HELD = {"kind": "held-elsewhere", "field": "borg.status", "evidence": "held"}


def count(workspace: Workspace) -> int:
    return sum(usage.count_traces(workspace.database, tier, by="status")[Status.HELD] for tier in Tier)


def held_traces(workspace: Workspace, limit: int = 100, offset: int = 0) -> list[Document]:
    """Organic traces, then seeds, in the order of arrival; each as `show` gives it."""
    return _described(workspace, queries.held(workspace.database, offset + limit)[offset : offset + limit])


def show(workspace: Workspace, trace_id: str) -> Document:
    """The whole trace with its hidden characters made visible, and `reasons`: each a kind, a field and evidence."""
    return _described(workspace, [find_held(workspace, trace_id)])[0]


def read_log(workspace: Workspace, trace_id: str, page: int) -> Document:
    """One page of a held trace's attached log, with its hidden characters made visible."""
    found = log_page(workspace, find_held(workspace, trace_id), page)
    return found | {"log": visible(found["log"])}


def approve(workspace: Workspace, trace_id: str, *, seen: str = "") -> str:
    """Lift the hold, and return the whole id. `seen` is the `version` that the person read."""
    database = workspace.database
    with database.transaction():
        stored = find_held(workspace, trace_id, seen)
        earlier = hold_of(stored.trace).get("status", "")
        was_retired = earlier in conflicts.RETIRED
        traces.update(database, stored, prepare(without_hold(stored.trace), workspace.scrubber))
        traces.set_status(database, stored, Status(earlier) if was_retired else Status.ACTIVE)
        history.note(database, stored.id, APPROVED, actor=workspace.author)
        if not was_retired:
            complete_merges(workspace, stored)
        conflicts.examine(database, resolve(workspace, stored.id))
    return stored.id


def reject(workspace: Workspace, trace_id: str, *, seen: str = "") -> str:
    """Delete the trace and keep its id out. Its error and fix may come again, as a good trace may have the same."""
    return erase(workspace, [find_held(workspace, trace_id, seen).id], Tombstone.ID)[0]


def find_held(workspace: Workspace, trace_id: str, seen: str = "") -> Stored:
    stored = resolve(workspace, trace_id)
    if stored.status != Status.HELD:
        raise InvalidInput(f"the trace {stored.id} is not held for review")
    if seen and seen != version_of(stored):
        raise Changed("the trace has changed since you read it")
    return stored


def _described(workspace: Workspace, found: list[Stored]) -> list[Document]:
    described = []
    for stored, trace in zip(found, describe(workspace, found, reviewing=True), strict=True):
        added = {"reasons": hold_of(trace).get("reasons", [_CAME_HELD]), "version": version_of(stored)}
        # The writer may have used the same names, and the reviewer must see all that an agent could.
        displaced = {f"{name} (the writer's)": trace[name] for name in added if name in trace}
        described.append(_made_visible(without_hold(trace) | displaced | added))
    return described


def _made_visible(value: Any) -> Any:
    if isinstance(value, dict):
        return {visible(name): _made_visible(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_made_visible(item) for item in value]
    return visible(value) if isinstance(value, str) else value
