"""A cheap first look that picks the few candidates worth aligning."""

from collections.abc import Sequence
from functools import lru_cache
from math import fsum

from borg.match.concepts import concepts_in
from borg.match.descriptions import affinity
from borg.match.rarity import Rarity
from borg.match.weighted import Candidate
from borg.signature import Signature

MAX_JUDGED = 6
# In the training data hardly a match scores below 0.35, and none below 0.7 of the best candidate.
MIN_OVERLAP_TO_MATCH = 0.33
MIN_OVERLAP = 0.18
MAX_RELATED = 3  # further candidates are judged only if they could well match
LIKELY_OVERLAP = 0.45
SHARE_OF_BEST = 0.45
MIN_AFFINITY = 0.08
LEADING_TERMS = 16  # terms come in order of their message's grade


@lru_cache(maxsize=1024)
def _total_weight(terms: tuple[str, ...], rarity: Rarity) -> float:
    return rarity.total(terms)


def _overlap(asked: dict[str, float], asked_weight: float, stored: Signature, rarity: Rarity) -> float:
    """The mean of two shares: of the stored error's leading terms that the query has, and of the query's terms."""
    shared = asked.keys() & stored.terms
    if not shared:
        return 0.0
    leading = stored.terms[:LEADING_TERMS]
    of_stored = fsum(map(asked.__getitem__, shared.intersection(leading))) / _total_weight(leading, rarity)
    return (of_stored + fsum(map(asked.__getitem__, shared)) / asked_weight) / 2


def by_resemblance(query: Signature, candidates: Sequence[Candidate], rarity: Rarity) -> list[tuple[int, float]]:
    """The index and the score of each candidate that says anything, the closest first."""
    usable = [(n, candidate) for n, candidate in enumerate(candidates) if candidate.signature.messages]
    if query.is_prose:
        described = concepts_in(query.terms)
        scores = [(n, affinity(described, candidate, rarity)) for n, candidate in usable]
    else:
        asked = {term: rarity[term] for term in query.terms}
        weight = fsum(asked.values())
        scores = [(n, _overlap(asked, weight, candidate.signature, rarity)) for n, candidate in usable]
    return sorted(scores, key=lambda pair: -pair[1])


def shortlist(
    query: Signature, candidates: Sequence[Candidate], rarity: Rarity, *, matches_only: bool = False
) -> list[int]:
    """The indexes of the candidates that might be shown, or with `matches_only` of those that might match."""
    scores = by_resemblance(query, candidates, rarity)[:MAX_JUDGED] if query.messages else []
    if not scores:
        return []
    least = MIN_AFFINITY if query.is_prose else MIN_OVERLAP_TO_MATCH if matches_only else MIN_OVERLAP
    least = max(least, SHARE_OF_BEST * scores[0][1])
    return [
        n
        for place, (n, score) in enumerate(scores)
        if score >= least and (place < MAX_RELATED or score >= LIKELY_OVERLAP)
    ]
