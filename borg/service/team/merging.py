"""Merge a team server's results with the local ones."""

import heapq
from dataclasses import replace
from typing import NamedTuple

from borg.match.judge import Candidate, Verdict
from borg.match.rank import Judged
from borg.service.core.results import Result
from borg.signature import extract
from borg.store import traces
from borg.store.database import Tier
from borg.trace.fields import fix_key

_MAX_RELATED = 3


class Answer(NamedTuple):
    found: Judged
    result: Result


def merge(local: list[Answer], remote: list[Result]) -> tuple[list[Answer], dict[str, Result]]:
    """In the contract's order, with the team's trace for each id that is shown. Of two copies the local one stays."""
    local, others = list(local), []
    twins: dict[str, Result] = {}
    for result in remote:
        at = next((n for n, answer in enumerate(local) if _is_same(answer, result)), None)
        if at is None:
            others.append(Answer(_as_judged(result), result))
        elif local[at].result.source_tier == "real" and local[at].result.id not in twins:
            local[at] = _credited(local[at], result)
        twins.setdefault(result.id if at is None else local[at].result.id, result)
    merged = list(heapq.merge(local, others, key=lambda answer: _place(answer.result)))
    matches = [answer for answer in merged if answer.result.match]
    related = [a for a in merged if not a.result.match and (a.result.source_tier == "real" or not matches)]
    return matches + related[:_MAX_RELATED], twins


def _is_same(answer: Answer, result: Result) -> bool:
    mine = answer.result
    if mine.id == result.id or mine.source_tier != "real":
        return mine.id == result.id
    if mine.match and result.match:
        return fix_key(mine.fix) == fix_key(result.fix)
    return not result.match and mine.error == result.error


def _credited(answer: Answer, result: Result) -> Answer:
    credit = replace(
        answer.result, author=result.author, confirmed_by=result.confirmed_by, provenance=result.provenance
    )
    found = replace(answer.found, stored=answer.found.stored._replace(author=result.author))
    return Answer(replace(found, confirmations=result.confirmed_by), credit) if result.match else answer


def _place(result: Result) -> tuple[bool, bool, bool, float]:
    merit = result.confidence * (0.5 + result.helpfulness if result.match else 1)
    return not result.match, result.source_tier != "real", result.failed, -merit


def _as_judged(result: Result) -> Judged:
    """In the form that hints and plan checks read."""
    trace = {"id": result.id, "dead_ends": result.dead_ends, "verify": result.verify}
    # A teammate's own fix is evidence in an experiment, and one that the server imported is not.
    origin = "imported" if result.provenance.startswith("imported") else "recorded"
    stored = traces.Stored(Tier.REAL, 0, result.id, origin, "active", "", "", "", "", result.author, "", "[]", trace)
    candidate = Candidate(extract(result.error), "", result.root_cause, result.fix)
    verdict = Verdict(result.match, not result.match, result.confidence, tuple(result.differs))
    return Judged(stored, candidate, verdict, confirmations=result.confirmed_by, failed=result.failed)
