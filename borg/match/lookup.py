"""The one lookup: candidates from the store, the judge's verdicts, then the order."""

from collections.abc import Sequence

from borg.match.judge import Candidate, judge
from borg.match.rank import Judged, Situation, rank
from borg.match.rivals import are_rivals, how_to_tell
from borg.signature import Signature
from borg.store import history, queries, traces, votes
from borg.store.database import Database, Tier
from borg.trace.fields import TraceLike, fix_of

_CANDIDATES = {Tier.REAL: 16, Tier.SYNTHETIC: 8}
MAX_RELATED = 3
_RUNNERS_UP = 2
_SEED_MARGIN = 0.05


def find(
    database: Database, query: Signature, situation: Situation, limit: int, similar: Sequence[traces.Stored] = ()
) -> list[Judged]:
    """Real matches, synthetic matches, then related traces. Seeds are asked only if real matches fall short.

    `similar` are further candidates, found by meaning or in the repository. They are judged like the others.
    """
    judged = _judge_tier(database, Tier.REAL, query, situation, similar)
    if (matched := len(_distinct([item for item in judged if item.verdict.match]))) < limit:
        judged += _judge_tier(database, Tier.SYNTHETIC, query, situation, similar, matches_only=matched > 0)
    ids = [item.stored.id for item in judged]
    ratings, confirmations = votes.votes_for(database, ids), votes.confirmations_for(database, ids)
    settled = history.reconciled(database, ids)
    for item in judged:
        item.votes = ratings[item.stored.id]
        item.confirmations = votes.confirmers(confirmations[item.stored.id], item.stored.author)
        item.kept_with = [other for one, other in settled if one == item.stored.id]
    matches = _without_worse_seeds(rank([item for item in judged if item.verdict.match], situation))
    # Beside a match, a seed about another problem is only noise.
    related = [item for item in judged if not item.verdict.match and (item.stored.tier is Tier.REAL or not matches)]
    related.sort(key=lambda item: (item.stored.tier is not Tier.REAL, -item.verdict.confidence))
    matches = _distinct(matches)
    _note_rival_causes(query, matches)
    return (matches + _distinct(related)[:MAX_RELATED])[:limit]


def as_candidate(trace: TraceLike, signature: Signature) -> Candidate:
    return Candidate(signature, trace["task_description"], trace.get("root_cause", ""), fix_of(trace))


def judge_stored(query: Signature, found: Sequence[traces.Stored], *, matches_only: bool = False) -> list[Judged]:
    """The traces that match or are related, each judged by the closest of its errors."""
    pairs = [(stored, as_candidate(stored.trace, signature)) for stored in found for signature in stored.signatures()]
    verdicts = judge(query, [candidate for _, candidate in pairs], matches_only=matches_only)
    judged = [Judged(*pair, verdict) for pair, verdict in zip(pairs, verdicts, strict=True)]
    best: dict[str, Judged] = {}
    for item in sorted(judged, key=lambda item: (not item.verdict.match, -item.verdict.confidence)):
        if item.verdict.match or item.verdict.related:
            best.setdefault(item.stored.id, item)
    return list(best.values())


def _judge_tier(
    database: Database,
    tier: Tier,
    query: Signature,
    situation: Situation,
    similar: Sequence[traces.Stored],
    *,
    matches_only: bool = False,
) -> list[Judged]:
    found = queries.candidates(database, tier, query, situation.project_id, _CANDIDATES[tier])
    known = {stored.id for stored in found}
    found += [stored for stored in similar if stored.tier is tier and stored.id not in known]
    return judge_stored(query, found, matches_only=matches_only)


def _without_worse_seeds(matches: list[Judged]) -> list[Judged]:
    """Each seed is about a cause of its own, so one that fits clearly worse than another is a look-alike."""
    seeds = [item for item in matches if item.stored.tier is Tier.SYNTHETIC]
    best = max((item.verdict.confidence for item in seeds if not item.failed), default=0.0)
    worse = {item.stored.id for item in seeds if item.verdict.confidence < best - _SEED_MARGIN}
    return [item for item in matches if item.stored.id not in worse]


def _note_rival_causes(query: Signature, matches: Sequence[Judged]) -> None:
    """Where a runner-up has another cause than the first match, each says what would tell them apart.

    A seed is no rival of a real trace, since it often states the same cause in other words.
    """
    working = [item for item in matches if not item.failed and item.stored.tier is matches[0].stored.tier]
    for other in working[1 : 1 + _RUNNERS_UP]:
        first = working[0]
        if are_rivals(first.candidate, other.candidate):
            for item, rival in ((other, first), (first, other)):
                if not item.verdict.differs:
                    item.verdict = item.verdict._replace(differs=(how_to_tell(query, item.candidate, rival.candidate),))


def _distinct(judged: Sequence[Judged]) -> list[Judged]:
    """Imports can bring one error and fix under many ids; the best placed stands for all."""
    first: dict[tuple[Tier, str, str], Judged] = {}
    for item in judged:
        first.setdefault((item.stored.tier, item.stored.error_key, item.stored.fix_key), item)
    return list(first.values())
