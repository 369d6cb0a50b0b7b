"""What has happened to a trace, and how it stands now."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from borg.coherence.conflicts import RETIRED
from borg.coherence.relations import relations_of
from borg.errors import NotFound
from borg.service.core.read import abbreviation, describe, describe_ids, resolve
from borg.service.core.workspace import Workspace
from borg.store import conflicts, earlier_fixes, history, queries, traces, votes
from borg.store.traces import Stored
from borg.trace.fields import Document, Outcome, Status, extras

_NOT_SERVED = {
    Status.HELD: "is held for review, and is not served until an admin approves its new text",
    Status.DISPUTED: "is disputed by another trace, and is not served until that conflict is resolved",
    Status.SUPERSEDED: "is superseded, and is not served",
    Status.DISCARDED: "is discarded, and is not served",
}


def timeline(workspace: Workspace, trace_id: str) -> Document:
    """A trace, what has happened to it in order, its earlier fixes, and the traces that it is linked to."""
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
    for conflict in conflicts.involving(database, stored.id):
        if conflict.trace_id == stored.id:
            events.append({"at": conflict.created_at, "event": "challenged by", "id": conflict.challenger_id})
        else:
            events.append({"at": conflict.created_at, "event": "challenges", "id": conflict.trace_id})
    events.sort(key=lambda event: event["at"])
    ordered = [{name: value for name, value in event.items() if value} for event in events]
    return {
        "trace": trace,
        "events": ordered,
        "links": _links(workspace, stored, ordered),
        "earlier_fixes": [] if stored.status == Status.HELD else _earlier_fixes(workspace, stored),
    }


def why_not_offered(workspace: Workspace, trace_id: str) -> str:
    """Why agents are not given this trace as a fix to try, in words that follow its name. "" if they are."""
    stored = resolve(workspace, trace_id)
    if stored.status != Status.ACTIVE:
        return _NOT_SERVED[stored.status]
    if stored.trace["outcome"] == Outcome.FAILURE:
        return "is a failed attempt, so agents are told not to try it"
    cast = votes.votes_for(workspace.database, [stored.id])[stored.id]
    confirmers = votes.confirmers(votes.confirmations_for(workspace.database, [stored.id])[stored.id], stored.author)
    against = sum(vote.weight for vote in cast if not vote.helpful)
    if votes.outweighs(against, cast, confirmers, stored.author):
        return "is voted down, so agents are told not to try it until its fix is rewritten or rated helpful"
    return ""


def effects_of_forgetting(workspace: Workspace, trace_ids: Sequence[str]) -> list[str]:
    """What a person who forgets these traces should know about the others. Call it before they are forgotten."""
    leaving = []
    for trace_id in trace_ids:
        with suppress(NotFound):  # It may be on the team server.
            leaving.append(resolve(workspace, trace_id).id)
    effects: list[str] = []
    for trace_id in leaving:
        events = history.events_about(workspace.database, trace_id)
        others = traces.by_ids(workspace.database, [other_id for other_id, _ in events if other_id not in leaving])
        for other in others.values():
            own_events = [event for other_id, event in events if other_id == other.id]
            effects += _effects_on(other, abbreviation(trace_id), own_events)
    return effects


def _effects_on(other: Stored, forgotten: str, events: list[str]) -> Iterator[str]:
    """`events` are those in the other trace's history that name the forgotten one."""
    name = abbreviation(other.id)
    if events.count(history.MERGED_WITH) > events.count(history.UNMERGED_FROM):
        yield f"The text of {forgotten} was merged into {name}, which still has it. Edit or forget that trace too."
    if other.status in RETIRED and {history.REPLACED_BY, history.DISCARDED_FOR} & set(events):
        yield f"{name} gave way to {forgotten}, and stays {other.status}. `borg undo {name}` serves it again."


def _earlier_fixes(workspace: Workspace, stored: Stored) -> list[Document]:
    """Newest first, each with the votes that it had."""
    found = earlier_fixes.of_trace(workspace.database, stored.id)
    ids = [earlier.id for earlier in found]
    cast, confirmations = votes.votes_for(workspace.database, ids), votes.confirmations_for(workspace.database, ids)
    scrub = workspace.scrubber.text
    return [
        {
            "fix": scrub(earlier.fix),
            "replaced_at": earlier.replaced_at,
            "by": earlier.actor,
            "ratings": [votes.as_rating(vote._replace(comment=scrub(vote.comment))) for vote in cast[earlier.id]],
            "confirmations": len(confirmations[earlier.id]),
        }
        for earlier in reversed(found)
    ]


def _links(workspace: Workspace, stored: Stored, events: list[Document]) -> list[Document]:
    database = workspace.database
    kinds = {relation.other(stored).id: str(relation.kind) for relation in relations_of(database, stored)}
    kinds |= {event["id"]: event["event"] for event in events if "id" in event}
    project_id = extras(stored.trace).get("project", {}).get("id", "")
    kinds |= {following.id: "tends to come next" for following in queries.successors(database, stored.id, project_id)}
    shown = ("id", "status", "error", "fix")
    linked = describe_ids(workspace, list(kinds))
    return [{"kind": kinds[other_id]} | {name: other[name] for name in shown} for other_id, other in linked.items()]
