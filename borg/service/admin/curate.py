"""Conflicts and their resolution, edits, and a trace's timeline."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from borg.coherence import conflicts
from borg.coherence.relations import relations_of
from borg.errors import InvalidInput, NotFound
from borg.match.remedies import same_remedy
from borg.service.core.limits import check_text
from borg.service.core.prepare import prepare
from borg.service.core.read import describe, describe_ids, resolve
from borg.service.core.screening import is_held, screen_and_prepare
from borg.service.core.workspace import Workspace
from borg.store import conflicts as stored_conflicts
from borg.store import history, queries, traces
from borg.store.conflicts import OpenConflict
from borg.store.database import Database, Tier
from borg.store.traces import Stored
from borg.trace.fields import Document, Status, TraceDict, extras, fix_of, merged
from borg.trace.normalise import normalise

Resolution = Literal["replace", "keep-both", "discard", "merge"]
EDITABLE = ("task_description", "root_cause", "approach_summary", "dead_ends", "verify", "technology")


def examine_imports(
    workspace: Workspace, seconds: float = float("inf"), progress: Callable[[int], None] = lambda _: None
) -> int:
    """Compare imported traces with the others for up to this long. Returns how many are left for later."""
    return conflicts.examine_imports(workspace.database, seconds, progress)


def list_conflicts(workspace: Workspace, limit: int = 100) -> list[Document]:
    """The open conflicts, oldest first, each with both of its traces."""
    return _described_conflicts(workspace, stored_conflicts.all_open(workspace.database)[:limit])


def find_conflict(workspace: Workspace, conflict_id: str) -> Document | None:
    """The open conflict with exactly this id, as `list_conflicts` gives it."""
    found = [conflict for conflict in stored_conflicts.all_open(workspace.database) if conflict.id == conflict_id]
    return next(iter(_described_conflicts(workspace, found)), None)


def _described_conflicts(workspace: Workspace, found: list[OpenConflict]) -> list[Document]:
    described = describe_ids(workspace, [name for item in found for name in (item.trace_id, item.challenger_id)])
    return [
        {
            "id": item.id,
            "kind": item.kind,
            "created_at": item.created_at,
            "trace": described[item.trace_id],
            "challenger": described[item.challenger_id],
        }
        for item in found
        if item.trace_id in described and item.challenger_id in described  # A seed's pack may be disabled.
    ]


def resolve_conflict(workspace: Workspace, conflict_id: str, resolution: Resolution, fix: str = "") -> Document:
    """replace: the challenger wins. discard: it loses. merge: it wins and takes in the other, with `fix` if given."""
    check_text("fix", fix)
    if fix and resolution != "merge":
        raise InvalidInput("a new fix can be given only with merge")
    database, actor = workspace.database, workspace.author
    with database.transaction():
        conflict = _find_conflict(database, conflict_id)
        trace, challenger = resolve(workspace, conflict.trace_id), resolve(workspace, conflict.challenger_id)
        if resolution == "discard":
            conflicts.retire(database, challenger, Status.DISCARDED, "discarded in favour of", trace.id, actor)
        elif resolution == "keep-both":
            for one, other in ((trace.id, challenger.id), (challenger.id, trace.id)):
                history.note(database, one, history.KEPT_BOTH, other, actor)
            involving = stored_conflicts.involving(database, trace.id)
            between = [item for item in involving if challenger.id in (item.trace_id, item.challenger_id)]
            stored_conflicts.delete(database, between)
            conflicts.reconsider(database, [trace.id, challenger.id])
        else:
            if resolution == "merge":
                whole = _combined(challenger.trace, trace.trace, fix)
                _rewrite(workspace, challenger, whole)
                history.note(database, challenger.id, "merged with", trace.id, actor)
            conflicts.replace(database, trace, challenger, actor)
        after = traces.by_ids(database, [trace.id, challenger.id])
    return {"id": conflict.id, "resolution": resolution, "traces": {name: after[name].status for name in after}}


def edit(workspace: Workspace, trace_id: str, changes: Mapping[str, Any]) -> str:
    """Change the EDITABLE fields of an organic trace; the old text is wiped. Returns the whole id."""
    if unknown := sorted(changes.keys() - set(EDITABLE)):
        raise InvalidInput(f"{unknown[0]} cannot be edited; these can: {', '.join(EDITABLE)}")
    database = workspace.database
    with database.transaction():
        stored = resolve(workspace, trace_id)
        if stored.tier is not Tier.REAL:
            raise InvalidInput("a seed cannot be edited; record a trace that supersedes it")
        trace = normalise(stored.trace | dict(changes))
        for name in changes:
            check_text(name, "\n".join(trace.get(name, ())) if name == "dead_ends" else trace.get(name, ""))
        check_text("fix", fix_of(trace), required=True)
        _rewrite(workspace, stored, trace)
        history.note(database, stored.id, "edited", actor=workspace.author)
        conflicts.close_conflicts(database, stored.id)
        conflicts.reconsider(database, [stored.id])
        conflicts.examine(database, resolve(workspace, stored.id))
        database.schedule_purge()
    database.finish_purge()
    return stored.id


def timeline(workspace: Workspace, trace_id: str) -> Document:
    """A trace, what has happened to it in order, and the traces that it is linked to."""
    database, stored = workspace.database, resolve(workspace, trace_id)
    (trace,) = describe(workspace, [stored])
    own = extras(trace)
    arrived = traces.arrival_time(database, stored)
    events = [{"at": arrived, "event": stored.origin, "by": stored.author}, *own.get("history", ())]
    events += [{"at": item["at"], "event": "confirmed", "by": item["rater"]} for item in own.get("confirmations", ())]
    for rating in own.get("ratings", ()):
        verdict = "helpful" if rating["helpful"] else "not helpful"
        event = f"rated {verdict}" if rating["weight"] >= 1 else f"seen to be {verdict}"
        events.append({"at": rating["at"], "event": event, "by": rating["rater"], "comment": rating.get("comment", "")})
    sides = stored_conflicts.involving(database, stored.id)
    for item in sides:
        event, other = (
            ("challenges", item.trace_id) if item.trace_id != stored.id else ("challenged by", item.challenger_id)
        )
        events.append({"at": item.created_at, "event": event, "id": other})
    ordered = [{k: v for k, v in event.items() if v} for event in sorted(events, key=lambda event: event["at"])]
    return {"trace": trace, "events": ordered, "links": _links(workspace, stored, ordered)}


def _rewrite(workspace: Workspace, stored: Stored, trace: Document) -> None:
    """On a server, new text is screened like a new trace."""
    entry = (screen_and_prepare if workspace.author else prepare)(trace, workspace.scrubber)
    traces.update(workspace.database, stored, entry)
    if is_held(entry):
        traces.set_status(workspace.database, stored, Status.HELD)


def _links(workspace: Workspace, stored: Stored, events: list[Document]) -> list[Document]:
    database = workspace.database
    kinds = {relation.other(stored).id: str(relation.kind) for relation in relations_of(database, stored)}
    kinds |= {event["id"]: event["event"] for event in events if "id" in event}
    project_id = extras(stored.trace).get("project", {}).get("id", "")
    kinds |= {following.id: "tends to come next" for following in queries.successors(database, stored.id, project_id)}
    shown = ("id", "status", "error", "fix")
    linked = describe_ids(workspace, list(kinds)).values()
    return [{"kind": kinds[other["id"]]} | {name: other[name] for name in shown} for other in linked]


def _find_conflict(database: Database, wanted: str) -> OpenConflict:
    """By the start of its own id, or by the id of a trace that has no other conflict."""
    wanted = wanted.strip()
    found = [
        conflict
        for conflict in stored_conflicts.all_open(database)
        for name in (conflict.id, conflict.trace_id, conflict.challenger_id)
        if name == wanted or (len(wanted) >= 6 and name.startswith(wanted))
    ]
    if not found:
        raise NotFound("no open conflict has that id; `borg conflicts` lists them")
    if len(set(found)) > 1:
        raise InvalidInput("several conflicts fit that id; give the one that `borg conflicts` shows")
    return found[0]


def _combined(kept: TraceDict, other: TraceDict, fix: str) -> Document:
    """Without a new fix, both are kept: neither side's fix may remain a dead end of the whole."""
    fixes = [fix] if fix else list(dict.fromkeys([fix_of(kept), fix_of(other)]))
    whole = merged(kept, other) | {"approach_summary": "\nOr: ".join(fixes)}
    attempts = [text for text in whole.get("dead_ends", ()) if not any(same_remedy(one, text) for one in fixes)]
    return whole | {"dead_ends": attempts}
