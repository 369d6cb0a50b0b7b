"""The numbers by which a log is judged against a trace. None is negative, and the model gives each a slope.

FOR and AGAINST say which way each measure counts, and what it is.
"""

from itertools import pairwise

from borg.match.comparison import Comparison
from borg.match.coverage import SPECIFIC_WEIGHT, Coverage, overall_share
from borg.match.swaps import Slot, Swap
from borg.match.weighted import MAIN
from borg.signature import grades
from borg.signature.tokens import Kind
from borg.signature.words import parts

FOR = {
    "same_key": "the two have one key",
    "either_share": "the share of one side's wording that the other holds, for the side that has the higher",
    "either_ending": "the same, for the last words of the aligned messages",
    "key_weight": "the weight that the query holds of the trace's key message",
    "only_repeats": "the query is a stored message word for word, and nothing more",
    "holds_whole_error": "the query holds nearly all of the stored error, with no value changed",
    "own_names_only": "every changed value stands where users put their own names",
    "value_foreseen": "the cause or fix names the query's value too",
    "essential_share": "the share that the query holds of the words that the error and the notes have in common",
    "cause_share": "the same, for the main messages and the cause alone",
    "rare_shared": "how many rare words of the main messages the query has",
    "noted_phrases": "how many pairs of words of the aligned query message stand in the notes",
    "task_held": "words of the stored task that the query has and the stored error lacks",
    "query_known": "the share of the query's main words that the trace has anywhere",
    "code_shared": "an error code in common, with no value changed",
}
AGAINST = {
    "ending_lacked": "the query lacks the end of the key message, and says something else",
    "reworded_error": "a stretch of the error where each side has other words",
    "words_changed": "words inside the shared wording that only one side has",
    "both_have_more": "each side has a line of its own beside the shared one",
    "key_replaced": "the query lacks the key message, and has a line of its own instead",
    "error_above": "the query has an earlier error on the same subject, which the trace lacks",
    "error_below": "the query goes on to name a failure where the stored log ends",
    "stock_phrase": "all that they share is a few common words",
    "reason_differs": "the operating system gives each another reason",
    "swap_share": "changed values, for the weight of the shared wording",
    "swap_without_cause": "the same, when the trace has no cause that could say whether the value matters",
    "swap_noted": "the notes name a value that the query changed",
    "swap_in_cause": "the cause has a part of such a value",
    "exception_changed": "one exception class in place of its sibling",
    "path_share": "changed paths, for the weight of the shared wording",
    "number_noted": "the notes name a number or file that the query changed",
    "quoted_number_noted": "the same, for one in quotes",
    "file_lacked": "the error and the notes name a file that the query lacks",
    "essential_lacked": "the rarest word that the error and the notes have in common and the query lacks",
    "code_differs": "each has an error code that the other lacks",
}

MAX_LINE_WEIGHT = 3.0  # One long line must not outweigh everything else.
STOCK_PHRASE_WEIGHT = 1.3  # "Permission denied" and "timed out" weigh less than this.
SUBJECT_RARITY = 0.5  # "lockfile" is the subject of two errors; "file" is not.
RARE = 0.9
# The operating system's reasons, by a pair of their words. They are common words, yet each is a different cause.
SYSTEM_REASONS = {
    ("permission", "denied"): "access", ("not", "permitted"): "access", ("is", "denied"): "access",
    ("such", "file"): "absent", ("a", "directory"): "directory", ("file", "exist"): "exists",
    ("connection", "refused"): "refused", ("actively", "refused"): "refused", ("connection", "reset"): "reset",
    ("timed", "out"): "slow", ("i/o", "timeout"): "slow", ("deadline", "exceeded"): "slow",
    ("no", "route"): "route", ("is", "unreachable"): "route", ("such", "host"): "name", ("resolve", "host"): "name",
    ("name", "resolution"): "name", ("address", "already"): "taken", ("already", "allocated"): "taken",
    ("space", "left"): "full", ("many", "open"): "files", ("read-only", "file"): "read-only",
    ("of", "memory"): "memory", ("allocate", "memory"): "memory", ("broken", "pipe"): "pipe",
    ("exec", "format"): "format", ("resource", "busy"): "busy", ("temporarily", "unavailable"): "again",
}  # fmt: skip


def measure(pair: Comparison) -> dict[str, float]:
    return _shared_wording(pair) | _other_wording(pair) | _values(pair) | _subject(pair) | _codes(pair)


def _shared_wording(pair: Comparison) -> dict[str, float]:
    best = pair.best
    stored_share, near_share = overall_share(pair.stored), overall_share(pair.near)
    aligned = [one for one in pair.stored + pair.near if one.message is best.stored or one.message is best.asked]
    is_verbatim = best.stored_share > 0.95 and best.shared > SPECIFIC_WEIGHT / 2 and not best.numbers
    is_whole = best.stored_share > 0.9 and stored_share > 0.8 and not best.swaps
    weight = min(best.shared, SPECIFIC_WEIGHT)
    return {
        "same_key": pair.query.signature.key == pair.trace.signature.key,
        "either_share": max(stored_share, near_share),
        "either_ending": max(one.ending() for one in aligned),
        "key_weight": pair.key.held_weight,
        "only_repeats": weight if is_verbatim and near_share > 0.95 else 0.0,
        "holds_whole_error": weight if is_whole else 0.0,
        "stock_phrase": _is_stock_phrase(pair),
    }


def _is_stock_phrase(pair: Comparison) -> bool:
    """All that they share is a few common words, in a message of the query that goes on to say something else."""
    if pair.best.stored_share == 1 and Kind.QUOTED in pair.best.stored.kinds:
        return False  # A whole message that names its subject is no stock phrase, however common the name.
    return sum(one.shared for one in pair.differences) < STOCK_PHRASE_WEIGHT and pair.best.asked_share < 0.7


def _other_wording(pair: Comparison) -> dict[str, float]:
    swaps = sum(len(one.swaps) for one in pair.differences)
    new_words = sum(pair.new_in_query(message) for message in pair.asked_main)
    says_something_else = min(new_words + 0.7 * swaps, 2) / 2
    in_errors = [one for one in pair.differences if one.stored.importance == 1 and one.asked.importance > MAIN]
    own_query_line = _own_query_line(pair)
    stored_reasons, asked_reasons = system_reasons(pair.main), system_reasons(pair.near)
    return {
        "ending_lacked": (1 - pair.key.ending()) * says_something_else,
        "reworded_error": max((one.reworded for one in in_errors), default=0.0),
        "words_changed": _words_changed(pair),
        "both_have_more": min(_own_stored_line(pair), own_query_line, MAX_LINE_WEIGHT),
        "key_replaced": own_query_line if pair.key.share < 0.5 and pair.key.message is not pair.best.stored else 0.0,
        "error_above": error_above(pair) is not None,
        "error_below": _error_below(pair),
        "reason_differs": bool(stored_reasons and asked_reasons) and stored_reasons.isdisjoint(asked_reasons),
    }


def system_reasons(messages: list[Coverage]) -> set[str]:
    return {SYSTEM_REASONS[words] for one in messages for words in SYSTEM_REASONS.keys() & one.message.pairs}


def _words_changed(pair: Comparison) -> float:
    best = pair.best
    if not best.aligned:
        return 0.0
    (first_stored, first_asked), (last_stored, last_asked) = best.aligned[0], best.aligned[-1]
    only_stored = best.stored.word_stems_between(first_stored, last_stored) - pair.query.stems
    only_asked = best.asked.word_stems_between(first_asked, last_asked) - pair.trace.stems
    return pair.rarity.total(only_stored) + pair.rarity.total(only_asked)


def _own_stored_line(pair: Comparison) -> float:
    own = [one.message for one in pair.main if one.share < 0.5 and one.message is not pair.best.stored]
    return max(map(pair.lacking_in_query, own), default=0.0)


def _own_query_line(pair: Comparison) -> float:
    own = [one.message for one in pair.near if one.share < 0.5 and one.message is not pair.best.asked]
    return max((min(pair.new_in_query(line), MAX_LINE_WEIGHT) * line.importance for line in own), default=0.0)


def _error_below(pair: Comparison) -> float:
    """A line with a label of its own is another error, which a log may well have too, and does not count."""
    if any(one.message.line > pair.best.stored.line for one in pair.stored):
        return 0.0
    below = [one.message for one in pair.near if one.share < 0.5 and 0 < one.message.line - pair.best.asked.line <= 2]
    weights = [pair.new_in_query(message) for message in below if message.grade == grades.FAILURE]
    return min(max(weights, default=0.0), MAX_LINE_WEIGHT)


def error_above(pair: Comparison) -> Coverage | None:
    """An error of the query, just above the shared one and on its subject, where the stored log had none.

    After "Unknown lockfile version", "lockfile is frozen" is a consequence, whatever it means when it stands alone.
    """
    stored, asked = pair.best.stored, pair.best.asked
    if any(one.message.line < stored.line for one in pair.main):
        return None
    subject = {stem for stem in stored.stems & asked.stems if pair.rarity[stem] >= SUBJECT_RARITY}
    for one in pair.near:
        above = one.message
        is_other_error = above.line < asked.line and above.grade >= min(asked.grade, grades.FAILURE)
        is_new = is_other_error and one.share < 0.35 and pair.rarity.total(above.stems - pair.known - asked.stems) > 0.6
        is_same_wording = above.word_stems <= asked.word_stems  # two missing modules, neither the cause of the other
        if is_new and subject & above.stems and not is_same_wording:
            return one
    return None


def _values(pair: Comparison) -> dict[str, float]:
    best, notes = pair.best, pair.notes
    swaps = [swap for one in pair.differences for swap in one.swaps]
    # One value in a long, particular sentence is likelier to be the user's own than one in "KeyError: _".
    wording = best.shared + 0.5
    swap_share = sum(1 - swap.likeness for swap in best.swaps if swap.slot is not Slot.OWN_NAME) / wording
    numbers = [stored.rpartition("/")[2] for stored, _ in best.numbers]
    noted_numbers = [number for number in numbers if notes.names(number)]
    return {
        "swap_share": swap_share,
        "swap_without_cause": 0.0 if notes.cause else swap_share,
        "swap_noted": max((_rarity_of(swap, pair) for swap in swaps if notes.names(swap.stored)), default=0.0),
        "swap_in_cause": any(not notes.cause.isdisjoint(swap.only_stored) for swap in swaps),
        "exception_changed": any(swap.kind == Kind.EXCEPTION for swap in swaps),
        "own_names_only": bool(best.swaps) and all(swap.slot is Slot.OWN_NAME for swap in best.swaps),
        "value_foreseen": any(swap.is_name and notes.names(swap.asked) for swap in swaps),
        "path_share": sum(stored.startswith("/") for stored, _ in best.numbers) / wording,
        "number_noted": any(len(number) > 1 for number in noted_numbers),
        "quoted_number_noted": any(number in best.stored.of_kind(Kind.QUOTED) for number in noted_numbers),
        "file_lacked": _lacks_a_noted_file(pair),
    }


def _rarity_of(swap: Swap, pair: Comparison) -> float:
    return max((pair.rarity[stem] for stem in parts(swap.stored)), default=0.5)


def _lacks_a_noted_file(pair: Comparison) -> bool:
    files = (path.rpartition("/")[2] for one in pair.main for path in one.message.of_kind(Kind.PATH))
    return any(
        len(name) > 2 and not pair.query.stems.issuperset(parts(name)) and pair.notes.names(name) for name in files
    )


def _subject(pair: Comparison) -> dict[str, float]:
    """The rare words that the trace's error and its notes share are what the trace is about."""
    query, notes, rarity = pair.query.stems, pair.notes, pair.rarity
    essential = pair.trace.stems & notes.stems
    asked = set[str]().union(*[message.stems for message in pair.asked_main])

    def held_share(words: set[str]) -> float:
        return (rarity.total_squared(words & query) + 0.25) / (rarity.total_squared(words) + 0.5)

    return {
        "essential_share": held_share(essential),
        "essential_lacked": max((rarity[stem] for stem in essential - query), default=0.0),
        "cause_share": held_share(pair.trace.main_stems & notes.cause),
        "rare_shared": sum(rarity[stem] >= RARE for stem in pair.trace.main_stems & query),
        "noted_phrases": len(notes.phrases.intersection(pairwise(pair.best.asked.stems_in_order()))),
        "task_held": rarity.total_squared((notes.task - pair.trace.stems) & query),
        "query_known": rarity.total(asked & pair.known) / (rarity.total(asked) + 0.5),
    }


def _codes(pair: Comparison) -> dict[str, float]:
    query, trace = pair.query, pair.trace
    return {
        # A compiler's code names only a class of errors, which the values then tell apart.
        "code_shared": bool(trace.codes & query.codes) and not pair.best.swaps,
        "code_differs": bool(trace.codes - query.forms and query.codes - trace.forms),
    }
