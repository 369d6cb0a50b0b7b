"""Act on how traces relate: settle the safe cases, and queue the rest as conflicts for a person to resolve.

Callers hold a transaction, except for `examine_imports`.
"""

import time
from collections.abc import Callable, Iterable

from borg.coherence.relations import Relation, relations_of
from borg.store import conflicts, history, traces, votes
from borg.store.database import Database, Tier
from borg.store.traces import Stored
from borg.trace.fields import Origin, Status, created_utc

# The statuses that can still change by themselves. The others were set by a person.
IN_PLAY = (Status.ACTIVE, Status.DISPUTED)
RETIRED = (Status.SUPERSEDED, Status.DISCARDED)
_BATCH = 25


def examine(database: Database, stored: Stored) -> list[Relation]:
    """Compare a trace with the others of its error, and return how it relates to them."""
    if stored.tier is not Tier.REAL or stored.status not in IN_PLAY:
        return []
    relations = relations_of(database, stored)
    kept_both = history.reconciled(database, [relation.trace.id for relation in relations])
    for kind, trace, challenger in relations:
        if kind in ("duplicate", "complement") or (trace.id, challenger.id) in kept_both:
            continue
        # Read again, as acting on an earlier relation may have retired either side.
        if any(side.status not in IN_PLAY for side in traces.by_ids(database, [trace.id, challenger.id]).values()):
            continue
        if kind == "replacement" and _may_replace_unasked(database, trace, challenger):
            replace(database, trace, challenger, challenger.author)
        elif conflicts.add(database, kind, trace.id, challenger.id):
            reconsider(database, [trace.id])
    return relations


def examine_again(database: Database, trace_id: str) -> None:
    """Work out a trace's conflicts anew, after its text or status has changed."""
    earlier = conflicts.involving(database, trace_id)
    conflicts.delete(database, earlier)
    # It may still be marked disputed by the deleted conflicts. Disputed traces are examined like active ones.
    examine(database, traces.by_ids(database, [trace_id])[trace_id])
    reconsider(database, {trace_id, *(conflict.trace_id for conflict in earlier)})


def examine_imports(
    database: Database, seconds: float = float("inf"), progress: Callable[[int], None] = lambda _: None
) -> int:
    """Examine imported traces for up to this long. Returns how many are left for later."""
    deadline = time.monotonic() + seconds
    while (left := conflicts.count_unexamined(database)) and time.monotonic() < deadline:
        progress(left)
        with database.transaction(durable=False):
            for number in conflicts.take_unexamined(database, _BATCH):
                # Read one at a time, as examining a trace can change the status of the next.
                for stored in traces.by_numbers(database, Tier.REAL, [number]):
                    examine(database, stored)
                    if stored.status == Status.DISPUTED:
                        reconsider(database, [stored.id])
    return left


def replace(database: Database, trace: Stored, challenger: Stored, actor: str) -> None:
    history.note(database, challenger.id, "replaces", trace.id, actor)
    retire(database, trace, Status.SUPERSEDED, history.REPLACED_BY, challenger.id, actor)


def retire(database: Database, stored: Stored, status: Status, event: str, other_id: str = "", actor: str = "") -> None:
    """Stop serving a trace, and close its conflicts."""
    traces.set_status(database, stored, status)
    history.note(database, stored.id, event, other_id, actor)
    close_conflicts(database, stored.id)


def restore(database: Database, stored: Stored, actor: str) -> None:
    """Bring a retired trace back into play. The caller then examines it again."""
    traces.set_status(database, stored, Status.ACTIVE)
    history.note(database, stored.id, history.RESTORED, actor=actor)


def keep_both(database: Database, one_id: str, other_id: str, actor: str) -> None:
    history.note(database, one_id, history.KEPT_BOTH, other_id, actor)
    history.note(database, other_id, history.KEPT_BOTH, one_id, actor)
    involving = conflicts.involving(database, one_id)
    conflicts.delete(database, [item for item in involving if other_id in (item.trace_id, item.challenger_id)])
    reconsider(database, [one_id, other_id])


def close_conflicts(database: Database, trace_id: str) -> None:
    """Delete a trace's conflicts, and serve the traces that it challenged again if nothing else disputes them."""
    closed = conflicts.involving(database, trace_id)
    conflicts.delete(database, closed)
    reconsider(database, [conflict.trace_id for conflict in closed if conflict.challenger_id == trace_id])


def reconsider(database: Database, trace_ids: Iterable[str]) -> None:
    """A trace is disputed while more people contradict it than have confirmed it or found it helpful."""
    for trace_id in trace_ids:
        if not (stored := traces.by_id(database, trace_id)):  # Read one at a time, as each can change the next.
            continue
        against = conflicts.count_contradicting_authors(database, stored.id)
        confirmed = votes.confirmers(votes.confirmations_for(database, [stored.id])[stored.id], stored.author)
        helped = votes.helped(votes.votes_for(database, [stored.id])[stored.id], stored.author)
        status = Status.DISPUTED if against > confirmed + helped else Status.ACTIVE
        if stored.status in IN_PLAY and status != stored.status:
            traces.set_status(database, stored, status)
            history.note(database, stored.id, "disputed" if status == Status.DISPUTED else "served again")
            if status == Status.ACTIVE:  # A trace that arrived while this one was not served may contradict it too.
                examine(database, stored._replace(status=status))


def _may_replace_unasked(database: Database, trace: Stored, challenger: Stored) -> bool:
    if trace.author != challenger.author:
        return False
    if challenger.origin == Origin.IMPORTED and trace.origin != Origin.IMPORTED:
        return False  # A file can claim any author.
    # If a person restored the trace after the challenger was written, do not replace it again without asking.
    return history.latest(database, trace.id, history.RESTORED) < created_utc(challenger.trace)
