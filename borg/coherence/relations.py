"""Tell a duplicate, a complement, a replacement and a contradiction apart."""

from typing import Literal, NamedTuple

from borg.match.lookup import as_candidate, judge_stored
from borg.match.rank import are_alike
from borg.match.remedies import lists_as_failed, same_fix
from borg.match.rivals import are_rivals
from borg.store import queries, traces
from borg.store.database import Database, Tier
from borg.store.traces import Stored
from borg.trace.fields import Outcome, extras, fix_of

Kind = Literal["duplicate", "complement", "replacement", "contradiction"]
_NEIGHBOURS = 10


class Relation(NamedTuple):
    """In a replacement or a contradiction, `challenger` would displace `trace`."""

    kind: Kind
    trace: Stored
    challenger: Stored

    def other(self, stored: Stored) -> Stored:
        return self.trace if self.challenger.id == stored.id else self.challenger


def relations_of(database: Database, stored: Stored) -> list[Relation]:
    """A trace's relations to the one that it supersedes, and to the active or disputed real traces of its error."""
    named = traces.by_ids(database, [extras(stored.trace).get("supersedes", "")])
    found = [Relation("replacement", other, stored) for other in named.values() if other.id != stored.id]
    signature = stored.signatures()[0]
    project_id = extras(stored.trace).get("project", {}).get("id", "")
    near = queries.candidates(database, Tier.REAL, signature, project_id, _NEIGHBOURS)
    near += queries.disputed_for_error(database, signature.key, project_id, _NEIGHBOURS)
    for judged in judge_stored(signature, [other for other in near if other.id not in (stored.id, *named)]):
        if judged.verdict.match:
            found += _between(judged.stored, stored)
    return found


def _between(other: Stored, stored: Stored) -> list[Relation]:
    if extras(other.trace).get("supersedes") == stored.id:
        return [Relation("replacement", stored, other)]
    pairs = [(other, stored), (stored, other)]
    if clashes := [Relation("contradiction", *pair) for pair in pairs if _contradicted(*pair)]:
        return clashes
    is_same = other.fix_key == stored.fix_key or same_fix(fix_of(other.trace), fix_of(stored.trace))
    return [Relation("duplicate" if is_same else "complement", other, stored)]


def _contradicted(stored: Stored, challenger: Stored) -> bool:
    own, theirs = extras(stored.trace), extras(challenger.trace)
    # A failure in one project, or on other versions or another system, does not contradict the fix elsewhere.
    if theirs.get("scope") == "project" and own.get("scope") != "project":
        return False
    if not are_alike(own.get("environment", {}), theirs.get("environment", {})):
        return False
    if stored.trace["outcome"] == Outcome.FAILURE or not lists_as_failed(challenger.trace, fix_of(stored.trace)):
        return False
    # One message can have several causes. Failing against a different cause does not contradict a fix.
    return not are_rivals(*(as_candidate(one.trace, one.signatures()[0]) for one in (stored, challenger)))
