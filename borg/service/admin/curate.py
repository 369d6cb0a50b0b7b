"""Conflicts: list them, resolve them, and undo a resolution."""

import json
from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

from borg.coherence import conflicts
from borg.coherence.merging import merge_traces
from borg.errors import Changed, InvalidInput, NotFound
from borg.service.admin.editing import prepare_correction
from borg.service.core import rewrite
from borg.service.core.limits import check_text
from borg.service.core.prepare import prepare
from borg.service.core.read import describe_ids, resolve
from borg.service.core.screening import is_held
from borg.service.core.workspace import Workspace
from borg.service.team import share
from borg.sharing.outgoing import outgoing
from borg.store import conflicts as stored_conflicts
from borg.store import history, resolutions, traces
from borg.store.conflicts import OpenConflict
from borg.store.database import Tier
from borg.store.resolutions import Resolved
from borg.store.traces import Stored
from borg.text import digest
from borg.trace.fields import Document, Status
from borg.trace.scrubbed import scrub_trace

Resolution = Literal["replace", "keep-both", "discard", "merge"]
AnyConflict = TypeVar("AnyConflict", OpenConflict, Resolved)
_SHORTEST_PREFIX = 6


def examine_imports(
    workspace: Workspace, seconds: float = float("inf"), progress: Callable[[int], None] = lambda _: None
) -> int:
    """Compare imported traces with the others for up to this long. Returns how many are left for later."""
    return conflicts.examine_imports(workspace.database, seconds, progress)


def list_conflicts(workspace: Workspace, limit: int = 100) -> list[Document]:
    """The open conflicts, oldest first, each with both of its traces."""
    return _described(workspace, stored_conflicts.all_open(workspace.database)[:limit])


def list_resolved(workspace: Workspace, limit: int) -> list[Document]:
    """The resolutions that can be undone, newest first."""
    return _described(workspace, resolutions.newest(workspace.database, limit))


def find_conflict(workspace: Workspace, conflict_id: str) -> Document | None:
    """The open conflict with exactly this id, as `list_conflicts` gives it."""
    found = [conflict for conflict in stored_conflicts.all_open(workspace.database) if conflict.id == conflict_id]
    return next(iter(_described(workspace, found)), None)


def resolve_conflict(
    workspace: Workspace, conflict_id: str, resolution: Resolution, fix: str = "", *, seen: str = ""
) -> Document:
    """replace: the challenger wins. discard: it loses. merge: it wins and takes in the other, with `fix` if given.

    `seen` is the `version` of the conflict as the person read it. `chosen` lists the traces that they kept.
    """
    check_text("fix", fix)
    if fix and resolution != "merge":
        raise InvalidInput("a new fix can be given only with merge")
    database, actor = workspace.database, workspace.author
    with database.transaction():
        conflict = _find_open(workspace, conflict_id)
        trace, challenger = resolve(workspace, conflict.trace_id), resolve(workspace, conflict.challenger_id)
        if seen and seen != _version(trace, challenger):
            raise Changed("one of the two traces has changed since you read it")
        if resolution == "merge":
            _merge(workspace, conflict, trace, challenger, fix)
        else:
            resolutions.add(database, conflict, resolution)
        if resolution == "discard":
            conflicts.retire(database, challenger, Status.DISCARDED, history.DISCARDED_FOR, trace.id, actor)
        elif resolution == "keep-both":
            conflicts.keep_both(database, trace.id, challenger.id, actor)
        elif resolution == "replace":
            conflicts.replace(database, trace, challenger, actor)
        statuses = _statuses(workspace, [trace.id, challenger.id])
    _finish(workspace)
    chosen = {"discard": [trace.id], "keep-both": [trace.id, challenger.id]}.get(resolution, [challenger.id])
    return {"id": conflict.id, "resolution": resolution, "traces": statuses, "chosen": chosen}


def preview_merge(workspace: Workspace, conflict_id: str, fix: str = "") -> Document | None:
    """The `trace` that a merge would send to the team, and the conflict's `version`.

    None if the merge would give the team no text of a private trace.
    """
    check_text("fix", fix)
    conflict = _find_open(workspace, conflict_id)
    trace, challenger = resolve(workspace, conflict.trace_id), resolve(workspace, conflict.challenger_id)
    if set(share.places_shared(workspace, challenger.id)) <= share.places_with_text(workspace, trace.id):
        return None
    entry = prepare_correction(workspace, merge_traces(challenger.trace, trace.trace, fix))
    return {"trace": outgoing(entry.trace, workspace.scrubber), "version": _version(trace, challenger)}


def complete_merges(workspace: Workspace, approved: Stored) -> None:
    """Retire the traces that were merged into this one, which stayed in service while its text was held."""
    for resolved in resolutions.involving(workspace.database, approved.id):
        merged = traces.by_id(workspace.database, resolved.trace_id)
        is_waiting = merged and merged.id != approved.id and merged.status in conflicts.IN_PLAY
        if merged and is_waiting and resolved.resolution == "merge":
            conflicts.replace(workspace.database, merged, approved, workspace.author)


def affected_by_undo(workspace: Workspace, name: str) -> list[Document]:
    """The traces that `undo` would change."""
    resolved = _find_resolved(workspace, name)
    ids = [resolved.trace_id, resolved.challenger_id] if resolved else [resolve(workspace, name).id]
    return list(describe_ids(workspace, ids).values())


def undo(workspace: Workspace, name: str) -> Document:
    """Undo a resolution, which opens its conflict again, or bring back a trace that was retired in another way.

    `name` is the id of the conflict or of one of its traces. `merged_text_kept` says that a merged trace has been
    edited since, and so keeps its text.
    """
    with workspace.database.transaction():
        if resolved := _find_resolved(workspace, name):
            ids = [resolved.trace_id, resolved.challenger_id]
            _reopen(workspace, resolved)
        else:
            ids = [_restore(workspace, name)]
        statuses = _statuses(workspace, ids)
    _finish(workspace)
    return {
        "undone": resolved.resolution if resolved else "",
        "traces": statuses,
        "challenger": resolved.challenger_id if resolved else "",
        "merged_text_kept": bool(resolved and resolved.resolution == "merge" and not resolved.document),
    }


def _merge(workspace: Workspace, conflict: OpenConflict, trace: Stored, challenger: Stored, fix: str) -> None:
    database, actor = workspace.database, workspace.author
    if challenger.tier is not Tier.REAL:
        raise InvalidInput("a seed cannot take in another trace")
    entry = prepare_correction(workspace, merge_traces(challenger.trace, trace.trace, fix))
    merged = rewrite.replace_text(workspace, challenger, entry, history.MERGED_WITH, actor, trace.id)
    resolutions.add(database, conflict, "merge", scrub_trace(challenger.trace, workspace.scrubber))
    if not is_held(entry):  # Otherwise the other trace is all that can be served until the merged one is approved.
        conflicts.replace(database, trace, merged, actor)
    conflicts.examine_again(database, merged.id)
    share.queue_correction(workspace, challenger, entry)


def _reopen(workspace: Workspace, resolved: Resolved) -> None:
    database, actor = workspace.database, workspace.author
    trace, challenger = resolve(workspace, resolved.trace_id), resolve(workspace, resolved.challenger_id)
    resolutions.delete(database, resolved.id)
    if resolved.document:
        entry = prepare(json.loads(resolved.document), workspace.scrubber)
        rewrite.replace_text(workspace, challenger, entry, history.UNMERGED_FROM, actor, trace.id)
        share.queue_correction(workspace, challenger, entry)
    if resolved.resolution == "keep-both":
        history.drop_kept_both(database, trace.id, challenger.id)
    loser = challenger if resolved.resolution == "discard" else trace
    if resolved.resolution != "keep-both" and loser.status in conflicts.RETIRED:
        conflicts.restore(database, loser, actor)
    for trace_id in (challenger.id, trace.id):
        conflicts.examine_again(database, trace_id)


def _restore(workspace: Workspace, trace_id: str) -> str:
    stored = resolve(workspace, trace_id)
    if stored.status not in conflicts.RETIRED:
        raise InvalidInput(f"there is nothing to undo: the trace is {stored.status}, and is in no resolved conflict")
    conflicts.restore(workspace.database, stored, workspace.author)
    conflicts.examine_again(workspace.database, stored.id)
    return stored.id


def _finish(workspace: Workspace) -> None:
    workspace.database.finish_purge()
    workspace.team.send_queued()


def _statuses(workspace: Workspace, trace_ids: list[str]) -> dict[str, Status]:
    return {trace_id: stored.status for trace_id, stored in traces.by_ids(workspace.database, trace_ids).items()}


def _version(trace: Stored, challenger: Stored) -> str:
    return digest(rewrite.version_of(trace), rewrite.version_of(challenger))[:12]


def _described(workspace: Workspace, found: Sequence[OpenConflict | Resolved]) -> list[Document]:
    ids = [trace_id for item in found for trace_id in (item.trace_id, item.challenger_id)]
    # The versions are read first. If a trace changes in between, they are refused rather than trusted.
    stored, described = traces.by_ids(workspace.database, ids), describe_ids(workspace, ids)
    present = stored.keys() & described.keys()  # A seed's pack may be disabled.
    return [
        {
            "id": item.id,
            "kind": item.kind,
            "created_at": item.created_at,
            "version": _version(stored[item.trace_id], stored[item.challenger_id]),
            "trace": described[item.trace_id],
            "challenger": described[item.challenger_id],
        }
        | ({"resolution": item.resolution} if isinstance(item, Resolved) else {})
        for item in found
        if {item.trace_id, item.challenger_id} <= present
    ]


def _find_open(workspace: Workspace, name: str) -> OpenConflict:
    found = _named(stored_conflicts.all_open(workspace.database), name)
    if not found:
        raise NotFound("no open conflict has that id; `borg conflicts` lists them")
    if len(found) > 1:
        raise InvalidInput("several conflicts fit that id; give the one that `borg conflicts` shows")
    return found[0]


def _find_resolved(workspace: Workspace, name: str) -> Resolved | None:
    """A retired trace names the resolution that retired it, and any other trace its latest one."""
    found = _named(resolutions.newest(workspace.database), name)
    if not found or _fits(found[0].id, name):
        return next(iter(found), None)
    stored = resolve(workspace, name)
    if stored.status not in conflicts.RETIRED:
        return found[0]
    for resolved in found:
        loser_id = resolved.challenger_id if resolved.resolution == "discard" else resolved.trace_id
        if resolved.resolution != "keep-both" and loser_id == stored.id:
            return resolved
    return None


def _named(candidates: list[AnyConflict], name: str) -> list[AnyConflict]:
    """Those whose own id, or the id of one of whose traces, is `name` or starts with it."""
    return [
        item for item in candidates if any(_fits(one, name) for one in (item.id, item.trace_id, item.challenger_id))
    ]


def _fits(whole_id: str, name: str) -> bool:
    name = name.strip()
    return whole_id == name or (len(name) >= _SHORTEST_PREFIX and whole_id.startswith(name))
