"""Puts the judge's evidence into words: briefly for an agent, at more length for a person."""

from borg.match.comparison import Comparison
from borg.match.concepts import concepts_in
from borg.match.coverage import overall_share
from borg.match.evidence import Evidence
from borg.match.measures import error_above
from borg.match.weighted import WeightedMessage
from borg.signature.words import stems
from borg.text import clip

MAX_DIFFERENCES = 3
FACTS = {
    "reason_differs": "The system gives each a different reason.",
    "swap_noted": "The stored cause or fix names a value that differs.",
    "code_shared": "The two have an error code in common.",
    "code_differs": "Each has an error code that the other lacks.",
}


def quote(message: WeightedMessage, limit: int = 80) -> str:
    return f'"{clip(" ".join(message.tokens), limit)}"'


def _changed(stored: str, asked: str) -> str:
    return f"yours has '{clip(asked, 50)}' where this has '{clip(stored, 50)}'"


def _missing_key_message(evidence: Evidence) -> WeightedMessage | None:
    key = evidence.pair.key
    return key.message if key.share < 0.5 else None


def _other_library(pair: Comparison) -> str:
    """The library in the stored stack that the notes blame, if the query does not mention it; else ""."""
    blamed = [name for name in pair.trace.signature.libraries if pair.notes.stems.issuperset(stems(name))]
    return blamed[0] if blamed and not any(pair.query.stems.issuperset(stems(name)) for name in blamed) else ""


def differs(evidence: Evidence) -> tuple[str, ...]:
    """How a related trace is unlike the query; never empty."""
    pair, best = evidence.pair, evidence.pair.best
    if pair.query.signature.is_prose and best.stored_share < 0.5:
        return ("found by your description only: compare its error with yours",)
    swaps = ([evidence.veto] if evidence.veto else []) + best.swaps
    notes = [_changed(swap.stored, swap.asked) for swap in swaps] if best.stored_share > 0.3 else []
    if above := error_above(pair):
        notes.append(f"yours first says {quote(above.message)}, which may be the cause")
    if (missing := _missing_key_message(evidence)) and not (notes and missing is best.stored):
        notes.append(f"yours does not say {quote(missing)}")
    if library := _other_library(pair):
        notes.append(f"this was raised in {clip(library, 50)}, which yours does not mention")
    if not notes and best.stored.forms != best.asked.forms:
        notes.append(f"yours says {quote(best.asked)}")
    notes = notes or [_changed(*numbers) for numbers in best.numbers]
    notes = notes or [f"yours also says {quote(one.message)}" for one in pair.near if one.share < 0.5][:1]
    return tuple(dict.fromkeys(notes))[:MAX_DIFFERENCES] or ("the shared message is too general to show one cause",)


def of_log(evidence: Evidence) -> list[str]:
    pair, best = evidence.pair, evidence.pair.best
    lines = [
        f"Stored: {quote(best.stored, 160)}",
        f"Yours:  {quote(best.asked, 160)}",
        f"In common: {overall_share(pair.stored):.0%} of the stored error and {overall_share(pair.near):.0%} of yours.",
    ]
    for swap in (swap for difference in pair.differences for swap in difference.swaps):
        meaning = " (that alone makes it another problem)" if swap is evidence.veto else ""
        lines.append(f"Differs: {_changed(swap.stored, swap.asked)}{meaning}.")
    lines += [f"Incidental: '{asked}' for '{stored}'." for stored, asked in best.numbers[:MAX_DIFFERENCES]]
    if above := error_above(pair):
        lines.append(f"Earlier in yours, and perhaps the cause: {quote(above.message, 160)}")
    if missing := _missing_key_message(evidence):
        lines.append(f"Missing from yours: {quote(missing, 160)}")
    if library := _other_library(pair):
        lines.append(f"The stored fix concerns {library}, which yours does not mention.")
    return list(dict.fromkeys(lines)) + [fact for measure, fact in FACTS.items() if evidence.measures[measure]]


def of_description(evidence: Evidence) -> list[str]:
    pair = evidence.pair
    known = concepts_in(pair.known)
    words = {
        token: concepts
        for message in pair.query.messages
        for token, parts in zip(message.tokens, message.parts, strict=True)
        if (concepts := concepts_in(parts))
    }
    held = [word for word, concepts in words.items() if concepts & known]
    lacked = [word for word in words if word not in held]
    lines = ["Your text was read as a description, and compared with the trace's task, error, cause and fix."]
    lines += [f"In the trace: {clip(', '.join(held), 160)}."] if held else []
    lines += [f"Not in the trace: {clip(', '.join(lacked), 160)}."] if lacked else []
    if veto := evidence.veto:
        lines.append(f"Differs: {_changed(veto.stored, veto.asked)} (that alone makes it another problem).")
    return lines
