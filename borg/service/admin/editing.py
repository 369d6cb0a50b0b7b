"""A person's edit of a trace."""

import re
from collections.abc import Mapping
from typing import Any

from borg.errors import Changed, InvalidInput
from borg.match.remedies import same_remedy
from borg.service.core import rewrite
from borg.service.core.limits import MAX_DEAD_ENDS, check_text
from borg.service.core.prepare import prepare
from borg.service.core.reach import Reach, reach_of, with_reach
from borg.service.core.read import resolve
from borg.service.core.screening import screen_and_prepare
from borg.service.core.workspace import Workspace
from borg.service.team import share
from borg.store.database import Tier
from borg.store.traces import Entry, Stored
from borg.text import digest, timestamp
from borg.trace.fields import Document, Outcome, Status, TraceLike, errors_of, extras, fix_of, with_fix
from borg.trace.normalise import normalise
from borg.trace.scrubbed import refuse_if_only_private

_TEXTS = ("task_description", "root_cause", "approach_summary", "verify", "technology")
EDITABLE = (*_TEXTS, "dead_ends", "outcome", "reach")


def editable_values(trace: TraceLike) -> Document:
    """What an editor shows of a trace, by the names in EDITABLE."""
    return {name: trace.get(name, "") for name in _TEXTS} | {
        "approach_summary": fix_of(trace),
        "dead_ends": list(trace.get("dead_ends", ())),
        "outcome": trace["outcome"],
        "reach": reach_of(trace).value,
    }


def fingerprint(value: str | list[str]) -> str:
    """Of one editable value. Browsers and editors rewrite line breaks, which is no edit."""
    return digest(*(re.sub(r"\r\n?", "\n", text) for text in ([value] if isinstance(value, str) else value)))


def check_editable(tier: str, status: str) -> None:
    if tier != Tier.REAL:
        raise InvalidInput("a seed cannot be edited; record a trace that supersedes it")
    if status == Status.HELD:
        raise InvalidInput("this trace is held for review, and cannot be edited until it is approved")


def edit(
    workspace: Workspace,
    trace_id: str,
    changes: Mapping[str, Any],
    *,
    seen: Mapping[str, str] | None = None,
    drop_history: bool = False,
) -> str:
    """Change EDITABLE fields, and send the correction wherever the trace was shared. Returns the whole id.

    `seen` has the fingerprints of the values that the person started from. `drop_history` wipes every earlier fix,
    including the one that this edit replaces.
    """
    if unknown := sorted(changes.keys() - set(EDITABLE)):
        raise InvalidInput(f"{unknown[0]} cannot be edited; these can: {', '.join(EDITABLE)}")
    _check_values(changes)
    database = workspace.database
    with database.transaction():
        stored = resolve(workspace, trace_id)
        check_editable(stored.tier, stored.status)
        current = editable_values(_as_shown(workspace, stored))
        if seen and any(fingerprint(current[name]) != seen[name] for name in changes if name in seen):
            raise Changed("the trace was edited by someone else meanwhile")
        trace = _changed(workspace, stored, {name: new for name, new in changes.items() if new != current[name]})
        if drop_history:
            trace["borg"] = extras(trace) | {"history_dropped_at": timestamp()}
        if (entry := prepare_correction(workspace, trace)).trace == stored.trace:
            return stored.id
        rewrite.correct(workspace, stored, entry, workspace.author)
        share.queue_correction(workspace, stored, entry)
    database.finish_purge()
    workspace.team.send_queued()
    return stored.id


def prepare_correction(workspace: Workspace, trace: TraceLike) -> Entry:
    """On a server, new text is screened like a new trace."""
    entry = (screen_and_prepare if workspace.author else prepare)(normalise(dict(trace)), workspace.scrubber)
    refuse_if_only_private(errors_of(entry.trace)[0], fix_of(entry.trace))
    return entry


def _as_shown(workspace: Workspace, stored: Stored) -> TraceLike:
    return prepare(stored.trace, workspace.scrubber).trace if workspace.must_rescrub(stored) else stored.trace


def _check_values(changes: Mapping[str, Any]) -> None:
    for name in changes.keys() & set(_TEXTS):
        label = {"approach_summary": "the fix", "task_description": "the task"}.get(name, "")
        check_text(label or name, changes[name], required=bool(label))
    attempts = changes.get("dead_ends", ())
    if len(attempts) > MAX_DEAD_ENDS:
        raise InvalidInput(f"there are {len(attempts)} dead ends and the limit is {MAX_DEAD_ENDS}")
    for attempt in attempts:
        check_text("a dead end", attempt)
    for name, allowed in (("outcome", list(Outcome)), ("reach", list(Reach))):
        if name in changes and changes[name] not in allowed:
            raise InvalidInput(f"{name} must be one of: {', '.join(allowed)}")


def _changed(workspace: Workspace, stored: Stored, changes: Document) -> Document:
    trace: Document = dict(stored.trace)
    if "task_description" in changes:  # A trace from another program may have its error only in its task.
        trace["errors_encountered"] = errors_of(trace)
    if fix := changes.pop("approach_summary", ""):
        trace = with_fix(trace, fix)
    if reach := changes.pop("reach", ""):
        trace = with_reach(trace, Reach(reach), workspace.project(workspace.caller.folder))
    now_works = changes.get("outcome", trace["outcome"]) != Outcome.FAILURE and bool(fix or "outcome" in changes)
    trace |= changes
    if now_works and "dead_ends" in trace:  # Or an answer would say "Do not try" about its own fix.
        trace["dead_ends"] = [attempt for attempt in trace["dead_ends"] if not same_remedy(fix_of(trace), attempt)]
    return {name: value for name, value in trace.items() if value != "" or name not in changes}
