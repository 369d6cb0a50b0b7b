"""Puts the judge's evidence into words: briefly for an agent, at more length for a person."""

from borg.match.evidence import Evidence
from borg.match.slots import Swap
from borg.match.weighted import WeightedMessage
from borg.signature import Signature

MAX_DIFFERENCES = 3


def _clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def _quote(message: WeightedMessage, limit: int = 80) -> str:
    return f'"{_clip(" ".join(message.tokens), limit)}"'


def _swapped(swap: Swap) -> str:
    return f"yours has '{_clip(swap.asked, 50)}' where this has '{_clip(swap.stored, 50)}'"


def differs(query: Signature, evidence: Evidence) -> tuple[str, ...]:
    """How a related trace is unlike the query; never empty."""
    best, measures = evidence.differences[0], evidence.measures
    if query.is_prose and measures["aligned_stored"] < 0.5:
        return ("found by your description only: compare its error with yours",)
    swaps = [evidence.veto] if evidence.veto else []
    notes = [_swapped(swap) for swap in swaps + best.swaps] if measures["aligned_stored"] > 0.3 else []
    if evidence.absent and not (notes and evidence.absent is best.stored):
        notes.append(f"yours does not say {_quote(evidence.absent)}")
    if evidence.other_library:
        notes.append(f"this was raised in {_clip(evidence.other_library, 50)}, which yours does not mention")
    if not notes and best.stored.forms != best.asked.forms:
        notes.append(f"yours says {_quote(best.asked)}")
    if not notes:
        notes = [
            f"yours has '{_clip(asked, 50)}' where this has '{_clip(stored, 50)}'" for stored, asked in best.numbers
        ]
    return tuple(dict.fromkeys(notes))[:MAX_DIFFERENCES] or ("the shared message is too general to show one cause",)


def reasons(evidence: Evidence) -> list[str]:
    best, measures = evidence.differences[0], evidence.measures
    lines = [
        f"Stored: {_quote(best.stored, 160)}",
        f"Yours:  {_quote(best.asked, 160)}",
        f"In common: {measures['stored_share']:.0%} of the stored error and {measures['near_share']:.0%} of yours.",
    ]
    for swap in (swap for difference in evidence.differences for swap in difference.swaps):
        meaning = " (that alone makes it another problem)" if swap is evidence.veto else ""
        lines.append(f"Differs: {_swapped(swap)}{meaning}.")
    lines += [f"Incidental: '{asked}' for '{stored}'." for stored, asked in best.numbers[:MAX_DIFFERENCES]]
    if evidence.absent:
        lines.append(f"Missing from yours: {_quote(evidence.absent, 160)}")
    if evidence.other_library:
        lines.append(f"The stored fix concerns {evidence.other_library}, which yours does not mention.")
    facts = {
        "reason_differs": "The system gives each a different reason.",
        "swap_noted": "The stored cause or fix names a value that differs.",
        "code_shared": "The two have an error code in common.",
        "code_differs": "Each has an error code that the other lacks.",
    }
    return list(dict.fromkeys(lines)) + [fact for measure, fact in facts.items() if measures[measure]]
