"""Tells a match from a look-alike. Ordering the matches by ratings, age and place is left to rank.py."""

from collections.abc import Sequence
from dataclasses import dataclass

from borg.match import explanations
from borg.match import model as models
from borg.match.evidence import Evidence, gather_evidence
from borg.match.model import Model
from borg.match.services import other_service
from borg.match.shortlist import MIN_OVERLAP_TO_MATCH, affinity, shortlist
from borg.match.weighted import MAX_NOTE_CHARS, Candidate, Notes, WeightedSignature
from borg.signature import Signature
from borg.signature.grades import FAILURE, WARNING
from borg.signature.tokens import Kind
from borg.signature.words import stems

__all__ = ["Candidate", "Verdict", "explain", "index_terms", "judge"]

LOOK_ALIKE_SHARE = 0.6
LOOK_ALIKE_WEIGHT = 0.8
NEAR_MISS = 0.22
VETOED = 0.02
VERBATIM = 0.7
HARDLY_HELD = 0.3  # a query that holds less than this of a message does not have it
MIN_IMPORTANCE = 0.3
STOCK_PHRASE_WEIGHT = 1.3  # "Permission denied" and "timed out" gather_evidence less than this
MOSTLY_HELD = 0.7


@dataclass
class Verdict:
    """Neither a match nor related: not to be shown."""

    match: bool
    related: bool
    confidence: float
    differs: tuple[str, ...]


def _by_key(query: Signature, stored: Signature) -> Verdict:
    if query.key != stored.key or not query.headline:
        return Verdict(False, False, 0.0, ())
    if not query.messages:
        return Verdict(False, True, VETOED, ("the text is the same, but does not say what went wrong",))
    return Verdict(True, False, 1.0, ())


def _shares_only_side_lines(evidence: Evidence) -> bool:
    """Advice, footers and "step X failed" are the same for all of a tool's errors, and a warning is no error."""
    best = evidence.differences[0]
    only_warned = best.asked.grade <= WARNING and best.stored.grade >= FAILURE
    lacks_the_error = evidence.absent is not None and evidence.absent.grade >= FAILURE > best.stored.grade
    if lacks_the_error and evidence.measures["key_share"] < HARDLY_HELD and not evidence.measures["code_shared"]:
        return True
    return best.stored.importance < MIN_IMPORTANCE or (only_warned and evidence.measures["aligned_stored"] < VERBATIM)


def _shares_only_a_stock_phrase(evidence: Evidence) -> bool:
    """All that they share is a few common words, in a message of the query that goes on to say something else."""
    if evidence.measures["aligned_stored"] == 1 and Kind.QUOTED in evidence.differences[0].stored.kinds:
        return False  # A whole message that names its subject is no stock phrase, however common the name.
    shared = sum(difference.shared for difference in evidence.differences)
    return shared < STOCK_PHRASE_WEIGHT and evidence.measures["aligned_asked"] < MOSTLY_HELD


def _is_related(evidence: Evidence, confidence: float, model: Model) -> bool:
    """Worth showing with its difference: a near miss, or a look-alike that shares most of a message."""
    best, measures = evidence.differences[0], evidence.measures
    if evidence.veto:
        return measures["aligned_stored"] > LOOK_ALIKE_SHARE / 2
    if best.shared < LOOK_ALIKE_WEIGHT or best.asked.importance < MIN_IMPORTANCE:
        return confidence >= NEAR_MISS
    alike = min(measures["aligned_stored"], measures["aligned_asked"]) >= LOOK_ALIKE_SHARE
    return confidence >= model.related_cut or (alike and best.stored.importance >= MIN_IMPORTANCE)


def _decide(query: Signature, evidence: Evidence, resemblance: float, model: Model) -> Verdict:
    """`resemblance` is the shortlist's score, which for a query in prose is its affinity."""
    confidence = model.probability(evidence.measures)
    if evidence.veto:
        confidence = min(confidence, VETOED)
    if _shares_only_side_lines(evidence) or _shares_only_a_stock_phrase(evidence):
        confidence = min(confidence, model.match_cut / 2)
    if confidence >= model.match_cut:
        return Verdict(True, False, confidence, ())
    related = _is_related(evidence, confidence, model)
    if query.is_prose and not evidence.veto:
        # Words alone never make a match, however many; the scaling keeps the order among such traces.
        confidence = 0.99 * model.match_cut * model.prose_probability(resemblance)
        related = related or resemblance >= model.prose_cut
    return Verdict(False, related, confidence, explanations.differs(query, evidence) if related else ())


def judge(
    query: Signature, candidates: Sequence[Candidate], model: Model | None = None, *, matches_only: bool = False
) -> list[Verdict]:
    """One verdict for each candidate, in their order. `matches_only` skips those that could at best be related."""
    model = model or models.shipped()
    verdicts = [_by_key(query, candidate.signature) for candidate in candidates]
    likely = shortlist(query, candidates, model.rarity)
    if matches_only and not query.is_prose:
        likely = [pair for pair in likely if pair[1] >= MIN_OVERLAP_TO_MATCH]
    if likely:
        asked = WeightedSignature(query, model.rarity)
        for n, resemblance in likely:
            evidence = gather_evidence(
                asked, WeightedSignature(candidates[n].signature, model.rarity), Notes(candidates[n]), model.rarity
            )
            verdicts[n] = _decide(query, evidence, resemblance, model)
    return [_veto_other_service(query, *pair) for pair in zip(candidates, verdicts, strict=True)]


def _veto_other_service(query: Signature, candidate: Candidate, verdict: Verdict) -> Verdict:
    difference = verdict.match and other_service(query, candidate.signature)
    return Verdict(False, True, VETOED, (difference,)) if difference else verdict


def explain(query: Signature, candidate: Candidate) -> list[str]:
    """Why the candidate got its verdict, in lines for a person."""
    model = models.shipped()
    if difference := other_service(query, candidate.signature):
        return [f"No match: {difference}."]
    if _by_key(query, candidate.signature).match:
        return ["Match: the two are the same error once paths, numbers and log prefixes are set aside."]
    if not query.messages or not candidate.signature.messages:
        return [f"No match: {'the stored error' if query.messages else 'your text'} says nothing specific."]
    if not shortlist(query, [candidate], model.rarity):
        return ["No match: the two have too few telling words in common."]
    evidence = gather_evidence(
        WeightedSignature(query, model.rarity),
        WeightedSignature(candidate.signature, model.rarity),
        Notes(candidate),
        model.rarity,
    )
    verdict = _decide(query, evidence, affinity(query, candidate, model.rarity), model)
    name = "Match" if verdict.match else "Related" if verdict.related else "No match"
    opening = f"{name}: confidence {verdict.confidence:.2f}, where a match needs {model.match_cut:.2f}."
    return [opening, *explanations.reasons(evidence)]


def index_terms(candidate: Candidate) -> tuple[str, ...]:
    """What the store indexes a trace under: its error's terms, then those of what was written about it."""
    notes = " ".join(text[:MAX_NOTE_CHARS] for text in (candidate.task, candidate.root_cause, candidate.fix))
    return tuple(dict.fromkeys([*candidate.signature.terms, *stems(notes)]))
