"""Order the traces that the judge has matched, and find the fixes that are known to fail.

Nothing here can make a match of a trace that the judge turned down.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from borg.match.judge import Candidate, Verdict
from borg.match.remedies import lists_as_failed, same_remedy
from borg.match.rivals import are_rivals
from borg.store.database import Tier
from borg.store.traces import Stored
from borg.store.votes import Vote, helpfulness, outweighs
from borg.trace.environment import is_newer, likeness
from borg.trace.fields import Outcome, extras

# Shares of the judge's confidence. One rating moves helpfulness by 0.17, which outweighs each of these.
_SAME_PROJECT = 0.06
_ENVIRONMENT = 0.06
_CONFIRMED = 0.05
_AGE = 0.05
_PARTIAL_FIX = 0.1
_STALE = 0.1
_NO_FIX = 0.5
_HALF_LIFE_DAYS = 365


@dataclass(eq=False, repr=False)
class Judged:
    """A stored trace with the judge's verdict on it, for the one of its errors that came closest."""

    stored: Stored
    candidate: Candidate
    verdict: Verdict
    votes: Sequence[Vote] = ()
    confirmations: int = 0  # By different people or conversations.
    kept_with: Collection[str] = ()  # Traces whose contradiction of this one was settled as "keep both".
    failed: bool = False


class Situation(NamedTuple):
    """What is known of the asker."""

    error_key: str
    project_id: str
    environment: dict[str, str]


def rank(matches: Sequence[Judged], situation: Situation) -> list[Judged]:
    """Real before synthetic; within each, the best first and failed fixes last. Sets `failed`."""
    for match in matches:
        match.failed = _has_failed(match, matches, situation)
    today = datetime.now(UTC)
    return sorted(matches, key=lambda m: (m.stored.tier is not Tier.REAL, m.failed, -_score(m, situation, today)))


def _has_failed(match: Judged, matches: Sequence[Judged], situation: Situation) -> bool:
    if match.stored.trace["outcome"] == Outcome.FAILURE:
        return True
    if match.stored.stale:
        name, _, failing = match.stored.stale.partition(" ")
        if name in situation.environment:
            return not is_newer(failing, situation.environment[name])
    # A fix that did not help with some other error says nothing about this one.
    votes = [vote for vote in match.votes if vote.error_key in ("", situation.error_key)]
    against = sum(vote.weight for vote in votes if not vote.helpful)
    against += len({other.stored.author for other in matches if _contradicts(other, match, situation)})
    return outweighs(against, match.votes, match.confirmations, match.stored.author)


def _contradicts(witness: Judged, match: Judged, situation: Situation) -> bool:
    if witness is match or witness.stored.id in match.kept_with:
        return False
    if witness.stored.tier is Tier.SYNTHETIC and match.stored.tier is Tier.REAL:
        return False  # Seeds never count as evidence against what really worked.
    is_like = are_alike(extras(witness.stored.trace).get("environment", {}), situation.environment)
    return is_like and lists_as_failed(witness.stored.trace, match.candidate.fix) and not _is_rival(witness, match)


def _is_rival(witness: Judged, match: Judged) -> bool:
    """Whether the witness had another cause, for which the match's fix was bound to fail. A seed is not excused so."""
    is_seed_against_real = match.stored.tier is Tier.SYNTHETIC and witness.stored.tier is Tier.REAL
    return not is_seed_against_real and are_rivals(witness.candidate, match.candidate)


def dead_ends_of(match: Judged, results: Sequence[Judged]) -> list[str]:
    """The match's dead ends, without the fixes of other causes that fit the query too."""
    others = [other for other in results if other is not match and other.verdict.match and not other.failed]
    return [
        attempt
        for attempt in match.stored.trace.get("dead_ends", [])
        if not any(same_remedy(other.candidate.fix, attempt) and _is_rival(match, other) for other in others)
    ]


def are_alike(one: dict[str, str], other: dict[str, str]) -> bool:
    """Nothing that both environments name differs: a shared system does not make up for another version."""
    return all(likeness({name: value}, other) >= 0 for name, value in one.items())


def base_merit(helpfulness: float) -> float:
    """What a match's confidence is multiplied by, before the small additions. It is 1 for an unrated trace."""
    return 0.5 + helpfulness


def _score(match: Judged, situation: Situation, today: datetime) -> float:
    trace = match.stored.trace
    own = extras(trace)
    age = max((today - datetime.fromisoformat(trace["created_at"])).days, 0)
    merit: float = base_merit(helpfulness(match.votes))
    merit += _SAME_PROJECT * (own.get("project", {}).get("id") == situation.project_id)
    merit += _ENVIRONMENT * likeness(own.get("environment", {}), situation.environment)
    merit += _CONFIRMED * min(math.log2(1 + match.confirmations), 2)
    merit += _AGE * math.pow(0.5, age / _HALF_LIFE_DAYS)
    merit -= _STALE * bool(match.stored.stale)
    merit -= _PARTIAL_FIX * (trace["outcome"] == Outcome.PARTIAL) + _NO_FIX * (not match.candidate.fix)
    return float(match.verdict.confidence * merit)
