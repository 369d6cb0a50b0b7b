"""Act on how traces relate: settle the safe cases, and queue the rest as conflicts for a person to resolve.

Callers hold a transaction, except for `examine_imports`.
"""

import time
from collections.abc import Callable, Iterable

from borg.coherence.relations import Relation, relations_of
from borg.store import conflicts, history, traces, votes
from borg.store.database import Database, Tier
from borg.store.traces import Stored
from borg.trace.fields import Origin, Status

# The statuses that can still change by themselves. The others were set by a person.
IN_PLAY = (Status.ACTIVE, Status.DISPUTED)
_BATCH = 25


def examine(database: Database, stored: Stored) -> list[Relation]:
    """Compare a trace with the others of its error, and return how it relates to them."""
    if stored.tier is not Tier.REAL or stored.status not in IN_PLAY:
        return []
    relations = relations_of(database, stored)
    kept_both = history.reconciled(database, [relation.trace.id for relation in relations])
    for kind, trace, challenger in relations:
        if kind in ("duplicate", "complement") or trace.status not in IN_PLAY or (trace.id, challenger.id) in kept_both:
            continue
        if kind == "replacement" and _same_author(trace, challenger):
            replace(database, trace, challenger, challenger.author)
        elif conflicts.add(database, kind, trace.id, challenger.id):
            reconsider(database, [trace.id])
    return relations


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
    retire(database, trace, Status.SUPERSEDED, "replaced by", challenger.id, actor)


def retire(database: Database, stored: Stored, status: Status, event: str, other_id: str = "", actor: str = "") -> None:
    """Stop serving a trace, and close its conflicts."""
    traces.set_status(database, stored, status)
    history.note(database, stored.id, event, other_id, actor)
    close_conflicts(database, stored.id)


def close_conflicts(database: Database, trace_id: str) -> None:
    """The traces that this one challenged may then be served again."""
    closed = conflicts.involving(database, trace_id)
    conflicts.delete(database, closed)
    reconsider(database, [conflict.trace_id for conflict in closed if conflict.challenger_id == trace_id])


def reconsider(database: Database, trace_ids: Iterable[str]) -> None:
    """A trace is disputed while more people contradict it than have confirmed it or found it helpful."""
    for stored in traces.by_ids(database, list(trace_ids)).values():
        against = conflicts.count_contradicting_authors(database, stored.id)
        confirmed = votes.confirmers(votes.confirmations_for(database, [stored.id])[stored.id], stored.author)
        helped = votes.helped(votes.votes_for(database, [stored.id])[stored.id], stored.author)
        status = Status.DISPUTED if against > confirmed + helped else Status.ACTIVE
        if stored.status in IN_PLAY and status != stored.status:
            traces.set_status(database, stored, status)
            history.note(database, stored.id, "disputed" if status == Status.DISPUTED else "served again")


def _same_author(trace: Stored, challenger: Stored) -> bool:
    # A file can claim any author, so an import never replaces what was made here.
    return trace.author == challenger.author and (
        challenger.origin != Origin.IMPORTED or trace.origin == Origin.IMPORTED
    )
