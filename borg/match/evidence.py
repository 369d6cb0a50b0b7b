"""All that is known of a query and one trace before a model is asked: the measures, and what rules a match out."""

from typing import NamedTuple

from borg.match import descriptions, measures
from borg.match.comparison import Comparison
from borg.match.rarity import Rarity
from borg.match.swaps import Slot, Swap
from borg.match.weighted import MINOR, Candidate
from borg.signature import Signature
from borg.signature.grades import FAILURE, LABELLED_ERROR, WARNING
from borg.signature.tokens import Kind

HARDLY_HELD = 0.3  # A query that holds less than this of a message does not have it.
MOSTLY_HELD = 0.7
PASTED_TOKENS = 9
OTHER_DETAIL_WEIGHT = 1.5


class Evidence(NamedTuple):
    pair: Comparison
    measures: dict[str, float]
    description: dict[str, float]  # The measures of a query in prose; empty for any other.
    veto: Swap | None  # A changed value that alone makes it another problem.
    is_beside_the_point: bool  # What they share is not the error itself.


def _veto(pair: Comparison) -> Swap | None:
    """A deciding swap in the best aligned message, or another dependency than the one the trace is about."""
    for difference in pair.differences:
        for swap in difference.swaps:
            is_about_it = difference.stored is pair.trace.messages[0] or pair.notes.names(swap.stored)
            if swap.decides and (difference is pair.best or (swap.slot is Slot.DEPENDENCY and is_about_it)):
                return swap
    return None


def _shares_only_side_lines(pair: Comparison) -> bool:
    """Advice, footers and "step X failed" are the same for all of a tool's errors, and a warning is no error."""
    best, key = pair.best, pair.key
    lacks_the_error = key.message.grade >= FAILURE > best.stored.grade and key.share < HARDLY_HELD
    if lacks_the_error and not pair.trace.codes & pair.query.codes:
        return True
    if not best.asked.kinds.strip(Kind.EXCEPTION) and best.stored_share < MOSTLY_HELD:
        return True  # an exception's class, without the message that says what happened
    is_only_a_warning = best.asked.grade <= WARNING and best.stored.grade >= FAILURE
    return best.stored.importance < MINOR or (is_only_a_warning and best.stored_share < MOSTLY_HELD)


def _shares_only_a_consequence(pair: Comparison) -> bool:
    above = measures.error_above(pair)
    return above is not None and above.message.grade == LABELLED_ERROR == pair.best.asked.grade


def _shares_only_a_heading(pair: Comparison, found: dict[str, float]) -> bool:
    """The cause stands in a detail line under the shared one, and the query has quite another line there."""
    return pair.key.message.line > pair.best.stored.line and found["key_replaced"] >= OTHER_DETAIL_WEIGHT


def _is_beside_the_point(pair: Comparison, found: dict[str, float]) -> bool:
    # "Permission denied" ends the messages of a hundred different problems.
    shares_only_a_reason = bool(found["stock_phrase"] and measures.system_reasons(pair.main))
    return (
        shares_only_a_reason
        or _shares_only_side_lines(pair)
        or _shares_only_a_consequence(pair)
        or _shares_only_a_heading(pair, found)
    )


def _is_pasted_output(pair: Comparison) -> bool:
    """A sentence that repeats much of the stored error was printed by a tool. Where it differs, that counts."""
    best = pair.best
    is_changed = bool(best.swaps or best.reworded or best.numbers)
    return len(best.aligned) >= PASTED_TOKENS or best.asked_share > (0.5 if is_changed else 0.9)


def gather_evidence(query: Signature, candidate: Candidate, rarity: Rarity) -> Evidence:
    """Both sides must have at least one message."""
    pair = Comparison(query, candidate, rarity)
    found = measures.measure(pair)
    may_describe = query.is_prose and not _is_pasted_output(pair)
    return Evidence(
        pair=pair,
        measures=found,
        description=descriptions.measure(query, candidate, pair.best.longest_run(), rarity) if may_describe else {},
        veto=_veto(pair),
        is_beside_the_point=_is_beside_the_point(pair, found),
    )
