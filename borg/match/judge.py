"""Tells a match from a look-alike. Ordering the matches by ratings, age and place is left to rank.py."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from borg.match import explanations
from borg.match import model as models
from borg.match.evidence import Evidence, gather_evidence
from borg.match.model import Model
from borg.match.rarity import Rarity
from borg.match.services import other_service
from borg.match.shortlist import shortlist
from borg.match.weighted import MAX_NOTE_CHARS, MINOR, Candidate
from borg.signature import Signature
from borg.signature.grades import WARNING
from borg.signature.messages import ANNOUNCED_DETAIL_LINES
from borg.signature.words import stems

__all__ = ["Candidate", "Verdict", "explain", "index_terms", "judge"]

VETOED = 0.02  # the highest confidence in a match that a difference rules out
# What a trace needs to be shown as related.
RELATED = 0.025
NEAR_MISS = 0.15  # when it shares too little wording to be called a look-alike
LOOK_ALIKE_SHARE = 0.6
LOOK_ALIKE_WEIGHT = 0.8
RELATED_DESCRIPTION = 0.003
MIN_DESCRIBED_WEIGHT = 0.5  # "Fix failing docker build" has less than this in common with any trace.

Gather = Callable[[Signature, Candidate, Rarity], Evidence]


class Verdict(NamedTuple):
    """Neither a match nor related: not to be shown."""

    match: bool
    related: bool
    confidence: float
    differs: tuple[str, ...]


def _continuation(signature: Signature) -> set[str]:
    """The lines that follow the decisive one, of which the key holds only some."""
    top, *others = signature.messages
    following = (message for message in others if 0 < message.line - top.line <= ANNOUNCED_DETAIL_LINES)
    return {message.identity() for message in following if message.grade >= WARNING}


def _is_same_error(query: Signature, stored: Signature) -> bool:
    """Whether the two have one key, and do not each go on to say something else."""
    if query.key != stored.key or not query.messages or not stored.messages:
        return False
    asked, kept = _continuation(query), _continuation(stored)
    return asked <= kept or kept <= asked


def _without_measuring(query: Signature, stored: Signature) -> Verdict:
    if _is_same_error(query, stored):
        return Verdict(True, False, 1.0, ())
    if query.key == stored.key and query.headline and not query.messages:
        return Verdict(False, True, VETOED, ("the text is the same, but does not say what went wrong",))
    return Verdict(False, False, 0.0, ())


def _is_related_log(evidence: Evidence, confidence: float) -> bool:
    """Worth showing with its difference: a near miss, or a look-alike that shares most of a message."""
    best = evidence.pair.best
    if evidence.veto:
        return best.stored_share > LOOK_ALIKE_SHARE / 2
    if best.shared < LOOK_ALIKE_WEIGHT or best.asked.importance < MINOR:
        return confidence >= NEAR_MISS
    looks_alike = min(best.stored_share, best.asked_share) >= LOOK_ALIKE_SHARE and best.stored.importance >= MINOR
    return confidence >= RELATED or looks_alike


def _judge_as_log(evidence: Evidence, model: Model) -> tuple[float, bool, bool]:
    """The confidence, and whether it is a match and whether related."""
    confidence = model.logs.probability(evidence.measures)
    if evidence.veto:
        confidence = min(confidence, VETOED)
    elif evidence.is_beside_the_point:
        confidence = min(confidence, 0.35)
    return confidence, confidence >= model.logs.match_cut, _is_related_log(evidence, confidence)


def _judge_as_description(evidence: Evidence, model: Model) -> tuple[float, bool, bool]:
    confidence = model.descriptions.probability(evidence.description)
    is_related = confidence >= RELATED_DESCRIPTION and evidence.description["held_rare"] >= MIN_DESCRIBED_WEIGHT
    if evidence.veto or evidence.measures["reason_differs"] or evidence.measures["code_differs"]:
        confidence = min(confidence, VETOED)
    return confidence, confidence >= model.descriptions.match_cut, is_related


def _decide(evidence: Evidence, model: Model) -> Verdict:
    """A sentence may be a tool's message or a description of one, so it is judged as both."""
    confidence, is_match, is_related = _judge_as_log(evidence, model)
    if evidence.description and not is_match:
        confidence, is_match, is_described = _judge_as_description(evidence, model)
        is_related = is_related or is_described
    if is_match:
        return Verdict(True, False, confidence, ())
    return Verdict(False, is_related, confidence, explanations.differs(evidence) if is_related else ())


def _veto_other_service(query: Signature, candidate: Candidate, verdict: Verdict) -> Verdict:
    difference = verdict.match and other_service(query, candidate.signature)
    return Verdict(False, True, VETOED, (difference,)) if difference else verdict


def judge(
    query: Signature,
    candidates: Sequence[Candidate],
    model: Model | None = None,
    *,
    matches_only: bool = False,
    gather: Gather = gather_evidence,
) -> list[Verdict]:
    """One verdict for each candidate, in their order.

    `matches_only` skips those that could at best be related. Training passes a `gather` that remembers its results.
    """
    model = model or models.shipped()
    verdicts = [_without_measuring(query, candidate.signature) for candidate in candidates]
    undecided = [n for n, verdict in enumerate(verdicts) if not verdict.match]
    for place in shortlist(query, [candidates[n] for n in undecided], model.rarity, matches_only=matches_only):
        n = undecided[place]
        verdicts[n] = _decide(gather(query, candidates[n], model.rarity), model)
    return [_veto_other_service(query, *pair) for pair in zip(candidates, verdicts, strict=True)]


def explain(query: Signature, candidate: Candidate) -> list[str]:
    """Why the candidate got its verdict, in lines for a person."""
    model = models.shipped()
    if difference := other_service(query, candidate.signature):
        return [f"No match: {difference}."]
    if _is_same_error(query, candidate.signature):
        return ["Match: the two are the same error once paths, numbers and log prefixes are set aside."]
    if not query.messages or not candidate.signature.messages:
        return [f"No match: {'the stored error' if query.messages else 'your text'} says nothing specific."]
    if not shortlist(query, [candidate], model.rarity):
        return ["No match: the two have too few telling words in common."]
    evidence = gather_evidence(query, candidate, model.rarity)
    verdict = _decide(evidence, model)
    as_description = bool(evidence.description) and not _judge_as_log(evidence, model)[1]
    cut = (model.descriptions if as_description else model.logs).match_cut
    name = "Match" if verdict.match else "Related" if verdict.related else "No match"
    opening = f"{name}: confidence {verdict.confidence:.2f}, where a match needs {cut:.2f}."
    return [opening, *(explanations.of_description if as_description else explanations.of_log)(evidence)]


def index_terms(candidate: Candidate) -> tuple[str, ...]:
    """What the store indexes a trace under: its error's terms, then those of what was written about it."""
    notes = " ".join(text[:MAX_NOTE_CHARS] for text in (candidate.task, candidate.root_cause, candidate.fix))
    return tuple(dict.fromkeys([*candidate.signature.terms, *stems(notes)]))
