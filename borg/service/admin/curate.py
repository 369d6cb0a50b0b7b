"""Conflicts and their resolution, edits, and a trace's timeline."""

import time
from collections.abc import Callable, Mapping
from typing import Any, Literal

from borg.coherence import conflicts
from borg.coherence.conflicts import OpenConflict
from borg.coherence.relations import relations_of
from borg.errors import InvalidInput, NotFound
from borg.match.remedies import same_remedy
from borg.service.core.forget import finish_purge
from borg.service.core.limits import check_text
from borg.service.core.prepare import prepare
from borg.service.core.read import describe, resolve
from borg.service.core.screening import is_held, screened
from borg.service.core.workspace import Workspace
from borg.store import history, traces
from borg.store.database import Database, Tier
from borg.store.traces import Stored
from borg.trace.fields import Document, extras, fix_of, merged
from borg.trace.normalise import normalise

Resolution = Literal["replace", "keep-both", "discard", "merge"]
EDITABLE = ("task_description", "root_cause", "approach_summary", "dead_ends", "verify", "technology")
_BATCH = 25


def examine_imports(
    workspace: Workspace, seconds: float = float("inf"), progress: Callable[[int], None] = lambda _: None
) -> int:
    """Compare imported traces with their neighbours for up to this long. Returns how many are left for later."""
    database, deadline = workspace.database, time.monotonic() + seconds
    while (left := unexamined(database)) and time.monotonic() < deadline:
        progress(left)
        with database.transaction(durable=False):
            for (number,) in database.rows(f"SELECT number FROM unexamined ORDER BY number LIMIT {_BATCH}"):
                for stored in traces.select(database, Tier.REAL, "WHERE number = ?", (number,)):
                    conflicts.examine(database, stored)
                    conflicts.reconsider(database, [stored.id] if stored.status == "disputed" else [])
                database.run("DELETE FROM unexamined WHERE number = ?", (number,))
    return left


def unexamined(database: Database) -> int:
    return int(database.value("SELECT count(*) FROM unexamined"))


def list_conflicts(workspace: Workspace, limit: int = 100) -> list[Document]:
    """The open conflicts, oldest first, each with both of its traces."""
    database = workspace.database
    found = conflicts.open_conflicts(database, "ORDER BY created_at, id LIMIT ?", [limit])
    parties = traces.by_ids(database, [name for item in found for name in (item.trace_id, item.challenger_id)])
    described = dict(zip(parties, describe(database, list(parties.values())), strict=True))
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
    database, actor = workspace.seeded_database, workspace.author
    with database.transaction():
        conflict = _find_conflict(database, conflict_id)
        trace, challenger = resolve(workspace, conflict.trace_id), resolve(workspace, conflict.challenger_id)
        if resolution == "discard":
            conflicts.retire(database, challenger, "discarded", "discarded in favour of", trace.id, actor)
        elif resolution == "keep-both":
            for one, other in ((trace.id, challenger.id), (challenger.id, trace.id)):
                history.note(database, one, history.KEPT_BOTH, other, actor)
                database.run("DELETE FROM conflicts WHERE trace_id = ? AND challenger_id = ?", (one, other))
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
    database = workspace.seeded_database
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
        database.set_setting("purge", "due")
    finish_purge(database)
    return stored.id


def timeline(workspace: Workspace, trace_id: str) -> Document:
    """A trace, what has happened to it in order, and the traces that it is linked to."""
    database, stored = workspace.database, resolve(workspace, trace_id)
    (trace,) = describe(database, [stored])
    own = extras(trace)
    arrived = database.value(f"SELECT stored_at FROM {stored.tier.table} WHERE number = ?", (stored.number,))
    events = [{"at": arrived, "event": stored.origin, "by": stored.author}, *own.get("history", ())]
    events += [{"at": item["at"], "event": "confirmed", "by": item["rater"]} for item in own.get("confirmations", ())]
    for rating in own.get("ratings", ()):
        verdict = "helpful" if rating["helpful"] else "not helpful"
        event = f"rated {verdict}" if rating["weight"] >= 1 else f"seen to be {verdict}"
        events.append({"at": rating["at"], "event": event, "by": rating["rater"], "comment": rating.get("comment", "")})
    sides = conflicts.open_conflicts(database, "WHERE trace_id = ? OR challenger_id = ?", [stored.id] * 2)
    for item in sides:
        event, other = (
            ("challenges", item.trace_id) if item.trace_id != stored.id else ("challenged by", item.challenger_id)
        )
        events.append({"at": item.created_at, "event": event, "id": other})
    ordered = [{k: v for k, v in event.items() if v} for event in sorted(events, key=lambda event: event["at"])]
    return {"trace": trace, "events": ordered, "links": _links(database, stored, ordered)}


def _rewrite(workspace: Workspace, stored: Stored, trace: Document) -> None:
    """On a server, new text is screened like a new trace."""
    entry = (screened if workspace.author else prepare)(trace, workspace.scrubber)
    traces.update(workspace.database, stored, entry)
    if is_held(entry):
        traces.set_status(workspace.database, stored, "held")


def _links(database: Database, stored: Stored, events: list[Document]) -> list[Document]:
    kinds = {relation.other(stored).id: str(relation.kind) for relation in relations_of(database, stored)}
    kinds |= {event["id"]: event["event"] for event in events if "id" in event}
    project_id = extras(stored.trace).get("project", {}).get("id", "")
    kinds |= {following.id: "tends to come next" for following in traces.successors(database, stored.id, project_id)}
    shown = ("id", "status", "error", "fix")
    linked = describe(database, list(traces.by_ids(database, list(kinds)).values()))
    return [{"kind": kinds[other["id"]]} | {name: other[name] for name in shown} for other in linked]


def _find_conflict(database: Database, wanted: str) -> OpenConflict:
    """By the start of its own id, or by the id of a trace that has no other conflict."""
    wanted = wanted.strip()
    found = [
        conflict
        for conflict in conflicts.open_conflicts(database)
        for name in (conflict.id, conflict.trace_id, conflict.challenger_id)
        if name == wanted or (len(wanted) >= 6 and name.startswith(wanted))
    ]
    if not found:
        raise NotFound("no open conflict has that id; `borg conflicts` lists them")
    if len(set(found)) > 1:
        raise InvalidInput("several conflicts fit that id; give the one that `borg conflicts` shows")
    return found[0]


def _combined(kept: Document, other: Document, fix: str) -> Document:
    """Without a new fix, both are kept: neither side's fix may remain a dead end of the whole."""
    fixes = [fix] if fix else list(dict.fromkeys([fix_of(kept), fix_of(other)]))
    whole = merged(kept, other) | {"approach_summary": "\nOr: ".join(fixes)}
    attempts = [text for text in whole.get("dead_ends", ()) if not any(same_remedy(one, text) for one in fixes)]
    return whole | {"dead_ends": attempts}
