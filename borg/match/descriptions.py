"""The numbers by which a description in prose is judged against a trace.

A description shares no wording with the error, so it is compared as a set of concepts with the whole trace.
"""

from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from borg.match.concepts import concepts_in
from borg.match.rarity import Rarity
from borg.match.weighted import MAX_CACHED, Candidate, notes_of
from borg.signature import Signature, grades
from borg.signature.tokens import Kind
from borg.signature.words import stems

FOR = {
    "affinity": "the share of the description that the trace holds, higher if in several fields, lower in a long trace",
    "held_rare": "the weight of the concepts held, rare ones counting most",
    "held_exactly": "the weight of the words held as they are, without synonyms",
    "held_count": "the share of the concepts held, by number",
    "held_in_cause": "the same, in the error and the cause alone",
    "of_error": "the share of the error that the description has",
    "of_task": "the share of the stored task that the description has",
    "of_essential": "the share that it has of what the error and the cause have in common",
    "beyond_task": "how many concepts of the error it has that the task lacks",
    "error_and_notes": "the lesser of what it has from the error and what it has from the notes alone",
    "numbers_held": "how many of its versions and codes the trace has",
    "quoted_run": "the weight of the longest stretch that it repeats from the error",
}
AGAINST = {
    "lacked_count": "how many of its concepts the trace lacks",
    "numbers_lacked": "how many of its versions and codes the trace lacks",
    "essential_lacked": "the rarest concept that the error and the notes have in common and the description lacks",
}


class Fields(NamedTuple):
    """The concepts in each part of a trace."""

    error: frozenset[str]  # the main messages
    task: frozenset[str]
    cause: frozenset[str]
    notes: frozenset[str]  # the cause and the fix
    log: frozenset[str]  # every message, and the stack
    all: frozenset[str]


@lru_cache(MAX_CACHED)
def _fields(candidate: Candidate) -> Fields:
    signature, notes = candidate.signature, notes_of(candidate)
    lowest = min(signature.messages[0].grade, grades.COMPLAINT)
    error = concepts_in(stems(" ".join(message.tokens for message in signature.messages if message.grade >= lowest)))
    log = error | concepts_in(chain(signature.terms, signature.places))
    task, cause, written = map(concepts_in, (notes.task, notes.cause, notes.stems))
    return Fields(error, task, cause, written, log, log | task | written)


def affinity(described: frozenset[str], candidate: Candidate, rarity: Rarity) -> float:
    """Cheap enough to rank every candidate by."""
    trace, weights = _fields(candidate), rarity.of_concepts
    if described.isdisjoint(trace.all):
        return 0.0
    held = 0.0
    for concept in sorted(described & trace.all):
        fields = (concept in trace.log) + (concept in trace.task) + (concept in trace.notes)
        held += weights[concept] * (0.75 + 0.25 * fields)
    length = 0.8 + (len(trace.notes) + len(trace.log)) / 400  # A long trace holds more words by chance.
    return held / (weights.total(described) + 1) / length


def _numbers(query: Signature) -> list[str]:
    tokens = (zip(message.tokens.split(" "), message.kinds, strict=True) for message in query.messages)
    return [token for token, kind in chain(*tokens) if kind == Kind.NUMBER and token != "*"]


def measure(query: Signature, candidate: Candidate, quoted_run: float, rarity: Rarity) -> dict[str, float]:
    described, trace, notes = concepts_in(query.terms), _fields(candidate), notes_of(candidate)
    weights, held = rarity.of_concepts, described & trace.all
    texts = [candidate.task, candidate.root_cause, candidate.fix, *(one.tokens for one in candidate.signature.messages)]
    numbers = [any(number in text for text in texts) for number in _numbers(query)]

    def share_of(field: frozenset[str]) -> float:
        return weights.total(field & described) / (weights.total(field) + 0.5)

    from_error, from_notes = described & trace.error, described & (trace.cause | trace.task) - trace.error
    return {
        "affinity": affinity(described, candidate, rarity),
        "held_rare": weights.total_squared(held),
        "held_exactly": rarity.total({*candidate.signature.terms, *notes.stems, *notes.task}.intersection(query.terms)),
        "held_count": len(held) / (len(described) + 1),
        "held_in_cause": len(described & (trace.cause | trace.error)) / (len(described) + 1),
        "of_error": share_of(trace.error),
        "of_task": share_of(trace.task),
        "of_essential": share_of(trace.error & trace.cause),
        "beyond_task": len(from_error - trace.task),
        "error_and_notes": min(weights.total(from_error), weights.total(from_notes)),
        "numbers_held": sum(numbers),
        "quoted_run": quoted_run,
        "lacked_count": len(described - held),
        "numbers_lacked": len(numbers) - sum(numbers),
        "essential_lacked": max((weights[one] for one in (trace.error & trace.notes) - described), default=0.0),
    }
