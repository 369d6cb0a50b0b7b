"""Traces that are held for review: list, read, approve and reject them. For people, never for an agent's door."""

from typing import Any

from borg.coherence import conflicts
from borg.errors import InvalidInput
from borg.service.core.forget import Tombstone, erase
from borg.service.core.prepare import prepare
from borg.service.core.read import describe, resolve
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


def approve(workspace: Workspace, trace_id: str) -> str:
    """Serve the trace from now on. Returns its whole id."""
    database = workspace.database
    with database.transaction():
        stored = find_held(workspace, trace_id)
        earlier = hold_of(stored.trace).get("status", "")
        was_retired = earlier in (Status.SUPERSEDED, Status.DISCARDED)
        traces.update(database, stored, prepare(without_hold(stored.trace), workspace.scrubber))
        traces.set_status(database, stored, Status(earlier) if was_retired else Status.ACTIVE)
        history.note(database, stored.id, APPROVED, actor=workspace.author)
        conflicts.examine(database, resolve(workspace, stored.id))
    return stored.id


def reject(workspace: Workspace, trace_id: str) -> str:
    """Delete the trace and keep its id out. Its error and fix may come again, as a good trace may have the same."""
    return erase(workspace, [find_held(workspace, trace_id).id], Tombstone.ID)[0]


def find_held(workspace: Workspace, trace_id: str) -> Stored:
    stored = resolve(workspace, trace_id)
    if stored.status != Status.HELD:
        raise InvalidInput(f"the trace {stored.id} is not held for review")
    return stored


def _described(workspace: Workspace, found: list[Stored]) -> list[Document]:
    return [
        _made_visible(without_hold(trace) | {"reasons": hold_of(trace).get("reasons", [_CAME_HELD])})
        for trace in describe(workspace, found, reviewing=True)
    ]


def _made_visible(value: Any) -> Any:
    if isinstance(value, dict):
        return {visible(name): _made_visible(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_made_visible(item) for item in value]
    return visible(value) if isinstance(value, str) else value
