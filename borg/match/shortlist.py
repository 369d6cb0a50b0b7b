"""A cheap first look that picks the few candidates worth aligning."""

from collections.abc import Sequence

from borg.match.rarity import Rarity
from borg.match.weighted import MAX_NOTE_CHARS, Candidate, Notes
from borg.signature import Signature
from borg.signature.words import stems

MAX_JUDGED = 6
# In the training data hardly a match scores below 0.35, and none below 0.7 of the best candidate.
MIN_OVERLAP_TO_MATCH = 0.33
MIN_OVERLAP = 0.18
MAX_RELATED = 3  # further candidates are weighed only if they could well match
LIKELY_OVERLAP = 0.45
SHARE_OF_BEST = 0.45
MIN_AFFINITY = 0.08
LEADING_TERMS = 16  # terms come in order of their message's grade


def affinity(query: Signature, candidate: Candidate, rarity: Rarity) -> float:
    """The share of a description's words that a trace holds anywhere, rare words counting most."""
    notes = Notes(candidate)
    fields = (
        notes.stems,
        set(stems(candidate.task[:MAX_NOTE_CHARS])),
        {*candidate.signature.terms, *candidate.signature.places},
    )
    total = held = 0.0
    for term in query.terms:
        weight = rarity[term]
        total += weight
        if count := (term in fields[0]) + (term in fields[1]) + (term in fields[2]):
            held += weight * (0.75 + 0.25 * count)
    size = len(fields[0]) + len(fields[2])
    return held / (total + 1) / (0.8 + size / 400)


def _overlap(asked: dict[str, float], stored: Signature, rarity: Rarity) -> float:
    """The share of the stored error's terms that the query has, or the reverse if that is higher."""
    shared = [asked[term] for term in stored.terms if term in asked]
    if not shared:
        return 0.0
    leading = stored.terms[:LEADING_TERMS]
    held = sum([asked[term] for term in leading if term in asked]) / sum(map(rarity.__getitem__, leading))
    return (held + sum(shared) / sum(asked.values())) / 2


def shortlist(query: Signature, candidates: Sequence[Candidate], rarity: Rarity) -> list[tuple[int, float]]:
    """The index and the score of each candidate that might be shown, bar those that match by key."""
    if not query.messages:
        return []
    asked = {term: rarity[term] for term in query.terms}
    scores = [
        (n, affinity(query, candidate, rarity) if query.is_prose else _overlap(asked, candidate.signature, rarity))
        for n, candidate in enumerate(candidates)
        if candidate.signature.messages and candidate.signature.key != query.key
    ]
    scores.sort(key=lambda pair: -pair[1])
    floor = MIN_AFFINITY if query.is_prose else MIN_OVERLAP
    kept = [(n, score) for n, score in scores[:MAX_JUDGED] if score >= max(floor, SHARE_OF_BEST * scores[0][1])]
    return kept[:MAX_RELATED] + [pair for pair in kept[MAX_RELATED:] if pair[1] >= LIKELY_OVERLAP]
