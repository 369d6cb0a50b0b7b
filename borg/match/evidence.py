"""Measures a query against one trace. The model turns these measures into a probability."""

from dataclasses import dataclass

from borg.match import coverage
from borg.match.alignment import counterpart
from borg.match.coverage import SPECIFIC_WEIGHT, Coverage
from borg.match.difference import Difference, compare
from borg.match.rarity import Rarity
from borg.match.slots import API, DEPENDENCY, OWN, Swap
from borg.match.weighted import Notes, WeightedMessage, WeightedSignature
from borg.signature.tokens import Kind
from borg.signature.words import parts, stems

MAX_ALIGNED = 3
NEAR = 5  # lines of the query further than this from the aligned one may be about something else


@dataclass
class Evidence:
    measures: dict[str, float]
    differences: list[Difference]  # the stored messages that the query repeats best, the best first
    absent: WeightedMessage | None  # the trace's key message, if the query lacks it
    veto: Swap | None
    other_library: str  # the library that the trace blames, if the query was raised elsewhere


def _noted(message: WeightedMessage, notes: Notes) -> float:
    """The weight of the message's words that the notes repeat."""
    return sum(
        weight
        for token, weight in dict(zip(message.tokens, message.weights, strict=True)).items()
        if weight > 0.25 and (its := parts(token)) and notes.stems.issuperset(its)
    )


def _is_quoted(token: str, message: WeightedMessage) -> bool:
    return (token, Kind.QUOTED) in zip(message.tokens, message.kinds, strict=True)


def _slots(differences: list[Difference], notes: Notes, rarity: Rarity) -> dict[str, float]:
    swaps = [swap for difference in differences for swap in difference.swaps]
    names = [swap for swap in swaps if swap.is_name]
    best = differences[0]

    def noted(swap: Swap) -> float:
        in_part = max((rarity[part] for part in swap.only_stored if part in notes.stems), default=0.0)
        return (0.5 * notes.names(swap.stored) + in_part) * (0.5 if swap.context == OWN else 1.0)

    # One value in a long, particular sentence is likelier to be the user's own than one in "KeyError: _".
    unlike = [1 - swap.likeness for swap in best.swaps if swap.context != OWN]
    share = sum(unlike) / (best.shared + 0.5)
    values = [value.rpartition("/")[2] for value, _ in best.numbers]
    return {
        "reworded_error": max(
            d.reworded * (d.stored.importance == 1) * (d.asked.importance > 0.5) for d in differences
        ),
        "swaps": len(unlike),
        "swap_share": share,
        "swap_unexplained": 0.0 if notes.explained else share,
        "swap_noted": max(map(noted, swaps), default=0.0),
        "swap_noted_first": max(map(noted, best.swaps), default=0.0),
        "swap_api": max((1 - swap.likeness / 2 for swap in names if swap.context in (API, DEPENDENCY)), default=0.0),
        "value_foreseen": float(any(notes.names(swap.asked) for swap in names)),
        "path_share": sum(value.startswith("/") for value, _ in best.numbers) / (best.shared + 0.5),
        "value_noted_quoted": float(any(_is_quoted(value, best.stored) and notes.names(value) for value in values)),
        "value_noted": float(any(len(value) > 1 and notes.names(value) for value in values)),
    }


def _essentials(
    query: WeightedSignature, trace: WeightedSignature, asked: WeightedMessage, notes: Notes, rarity: Rarity
) -> dict[str, float]:
    """The rare words that the trace's error and its notes share are what the trace is about."""
    named = {
        part
        for message in trace.messages
        if message.importance > 0.5
        for part in message.stems(but=Kind.WORD + Kind.NUMBER + Kind.PATH)
    }
    spoken = asked.stems(but=Kind.NUMBER + Kind.PATH)
    essential = trace.stems & notes.stems
    held, lacked = essential & query.stems, essential - query.stems

    def weight_of(found: set[str]) -> float:
        return sum(sorted([rarity[part] ** 2 for part in found]))  # sorted, so that the sum repeats exactly

    return {
        "essential_held": weight_of(held),
        "essential_share": (weight_of(held) + 0.25) / (weight_of(essential) + 0.5),
        "essential_lacked": max((rarity[part] for part in lacked), default=0.0),
        "named_held": weight_of(held & named),
        "named_lacked": weight_of(lacked & named),
        "notes_only": weight_of((spoken & notes.stems) - trace.stems),
        "terms_share": weight_of(spoken & trace.stems) / (weight_of(spoken) + 0.5),
        "explained": float(notes.explained),
    }


def _origins(query: WeightedSignature, trace: WeightedSignature) -> dict[str, float]:
    ours, theirs = trace.codes, query.codes
    raised, met = trace.exceptions, query.exceptions
    return {
        "exception_differs": float(bool(raised and met) and raised.isdisjoint(met)),
        "code_shared": float(bool(ours & theirs)),
        "code_differs": float(bool(ours - query.forms and theirs - trace.forms)),
        "place_share": len(trace.origin & query.origin) / (min(len(trace.origin), len(query.origin)) + 1),
    }


def _other_library(query: WeightedSignature, trace: WeightedSignature, notes: Notes) -> str:
    blamed = [name for name in trace.signature.libraries if notes.stems.issuperset(stems(name))]
    return blamed[0] if blamed and not any(query.stems.issuperset(stems(name)) for name in blamed) else ""


def _veto(differences: list[Difference], trace: WeightedSignature, notes: Notes) -> Swap | None:
    """A deciding swap in the best aligned message, or another dependency than the one the trace is about."""
    for difference in differences:
        for swap in difference.swaps:
            is_subject = swap.context == DEPENDENCY and (
                difference.stored is trace.messages[0] or notes.names(swap.stored)
            )
            if swap.decides and (difference is differences[0] or is_subject):
                return swap
    return None


def gather_evidence(query: WeightedSignature, trace: WeightedSignature, notes: Notes, rarity: Rarity) -> Evidence:
    """Both sides must have at least one message."""
    stored = [Coverage(message, query) for message in trace.messages]
    key = stored[0]
    if len(stored) > 1:
        key = max(
            stored, key=lambda c: c.size / 2 + c.message.importance * min(_noted(c.message, notes), SPECIFIC_WEIGHT)
        )
    # A message with its value swapped must not lose to an intact banner, so a mere half of it counts as held.
    ranked = sorted(
        stored, key=lambda c: -c.message.importance * min(c.share, 0.5) * (1 + (c is key)) * (20 + c.held_weight)
    )
    differences = [
        compare(cover.message, counterpart(cover.message, query), trace, query)
        for n, cover in enumerate(ranked)
        if n == 0
        or (cover.share > 0.15 and (cover is stored[0] or (n < MAX_ALIGNED and cover.message.importance > 0.5)))
    ]
    best = differences[0]
    near = [Coverage(message, trace) for message in query.messages if abs(message.line - best.asked.line) <= NEAR]
    measures = coverage.measures(stored, near, key, best, notes) | _slots(differences, notes, rarity)
    measures |= _essentials(query, trace, best.asked, notes, rarity) | _origins(query, trace)
    absent = key.message if key.share < 0.5 else None
    library = _other_library(query, trace, notes)
    measures["library_differs"] = float(bool(library and query.signature.libraries))
    return Evidence(measures, differences, absent, _veto(differences, trace, notes), library)
