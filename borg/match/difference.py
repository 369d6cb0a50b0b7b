"""How a stored message and its counterpart in the query differ: values swapped, and stretches reworded."""

from itertools import pairwise

from borg.match.alignment import common_subsequence, gaps
from borg.match.swaps import Slot, Swap, slot_at, swap_at
from borg.match.weighted import WeightedMessage, WeightedSignature
from borg.signature.tokens import Kind
from borg.signature.words import FUNCTION_WORDS

Places = list[tuple[int, int]]  # each a token's index in the stored message, and one in the query's
MAX_SWAPS_IN_A_GAP = 3
INCIDENTAL = Kind.NUMBER + Kind.PATH


class Difference:
    """Two messages, lined up. `compare` adds the swaps and the rewording that it finds in the gaps."""

    def __init__(self, stored: WeightedMessage, asked: WeightedMessage) -> None:
        self.stored, self.asked = stored, asked
        self.aligned = _without_chance_pairs(common_subsequence(stored.forms, asked.forms), stored)
        self.shared = sum([stored.weights[i] for i, _ in self.aligned])  # the weight of the aligned tokens
        self.stored_share = self.shared / stored.total_weight
        self.asked_share = self.shared / asked.total_weight
        self.numbers = [  # numbers and paths that differ
            (stored.tokens[i], asked.tokens[j])
            for i, j in self.aligned
            if stored.tokens[i] != asked.tokens[j] and ("#" in stored.forms[i] or stored.kinds[i] == Kind.PATH)
        ]
        self.swaps: list[Swap] = []
        self.reworded = 0.0  # the weight of the longest stretch where each says something else

    def longest_run(self) -> float:
        """The weight of the longest unbroken stretch of aligned tokens."""
        longest = run = 0.0
        previous = (-2, -2)
        for i, j in self.aligned:
            run = self.stored.weights[i] + 0.1 + (run if previous == (i - 1, j - 1) else 0.0)
            longest, previous = max(longest, run), (i, j)
        return longest


def _without_chance_pairs(aligned: Places, stored: WeightedMessage) -> Places:
    """A common word that two different sentences happen to share is no alignment, unless another stands near it."""
    # Entries n and n + 1 say whether pair n is near the one before it and the one after it.
    near = [False, *[k - i <= 2 and m - j <= 2 for (i, j), (k, m) in pairwise(aligned)], False]
    return [(i, j) for n, (i, j) in enumerate(aligned) if near[n] or near[n + 1] or stored.weights[i] > 0.4]


def _distinctive(message: WeightedMessage, stretch: range, other: WeightedMessage) -> list[int]:
    """The tokens of a stretch that say something which the other message does not."""
    return [
        n
        for n in stretch
        if message.forms[n] not in other.forms
        and message.kinds[n] not in INCIDENTAL
        and (message.forms[n] not in FUNCTION_WORDS or message.kinds[n] == Kind.QUOTED)
    ]


def _weight_of_new_words(message: WeightedMessage, places: list[int], other: WeightedSignature) -> float:
    return sum(message.weights[n] for n in places if message.forms[n] not in other.forms)


def _read_gap(
    difference: Difference, in_stored: range, in_asked: range, trace: WeightedSignature, query: WeightedSignature
) -> Places:
    """Returns the places of the values that stand for each other in a gap, and notes it if it is a rewording."""
    stored, asked = difference.stored, difference.asked
    ours, theirs = _distinctive(stored, in_stored, asked), _distinctive(asked, in_asked, stored)
    if not ours and not theirs:
        return []
    is_preamble = in_stored.start == 0 == in_asked.start
    # The two tokens that touch the shared wording.
    i, j = (in_stored[-1], in_asked[-1]) if is_preamble else (in_stored[0], in_asked[0])
    if not ours or not theirs:
        is_name_and_path = Kind.PATH in stored.kinds[i] + asked.kinds[j]  # 'semver' and './util'
        return [(i, j)] if is_name_and_path and slot_at(stored, i) is Slot.DEPENDENCY else []
    if is_preamble:  # Each program has its own, and only its last token can be the error's subject.
        return [(i, j)] if (ours[-1], theirs[-1]) == (i, j) else []
    if len(ours) == 1 == len(theirs):
        return [(ours[0], theirs[0])]
    our_names = [n for n in ours if stored.kinds[n] != Kind.WORD]
    their_names = [n for n in theirs if asked.kinds[n] != Kind.WORD]
    if our_names == ours or their_names == theirs:
        return list(zip(our_names, their_names, strict=False))[:MAX_SWAPS_IN_A_GAP]
    reworded = min(_weight_of_new_words(stored, ours, query), _weight_of_new_words(asked, theirs, trace))
    difference.reworded = max(difference.reworded, reworded)
    return [(i, j)] if i in our_names and j in their_names else []


def _is_in_another_line(stored: WeightedMessage, i: int, query: WeightedSignature) -> bool:
    """Whether another line of the query has the stored value. A dependency must be there in the same words."""
    if stored.forms[i] not in query.forms:
        return False
    return slot_at(stored, i) is not Slot.DEPENDENCY or not query.pairs.isdisjoint(stored.pairs[max(i - 1, 0) : i + 1])


def _is_rewrapped(stored: WeightedMessage, i: int, asked: WeightedMessage, j: int) -> bool:
    """Callers raise one error again under their own class. But UnicodeEncodeError is not UnicodeDecodeError."""
    kinds = stored.kinds[i] + asked.kinds[j]
    in_common = set(stored.parts[i]).intersection(asked.parts[j]) - {"error", "exception"}
    return Kind.EXCEPTION in kinds and not (kinds == Kind.EXCEPTION * 2 and in_common)


def _singular_and_plural_names(aligned: Places, stored: WeightedMessage, asked: WeightedMessage) -> Places:
    """Plurals are lined up with singulars, but 'request' and 'requests' are two names."""
    return [
        (i, j)
        for i, j in aligned
        if len(stored.tokens[i]) != len(asked.tokens[j])
        and stored.forms[i].isalpha()
        and Kind.QUOTED in stored.kinds[i] + asked.kinds[j]
    ]


def _exchanged(unaligned: list[tuple[range, range]], stored: WeightedMessage, asked: WeightedMessage) -> Places:
    """The places of words that have changed places: "int to str" against "str to int"."""
    single = [(ours[0], theirs[0]) for ours, theirs in unaligned if len(ours) == 1 == len(theirs)]
    changes = {(stored.forms[i], asked.forms[j]): (i, j) for i, j in single}
    return [
        (i, j)
        for (ours, theirs), (i, j) in changes.items()
        if ours != theirs and (theirs, ours) in changes and min(stored.weights[i], asked.weights[j]) > 0.2
    ]


def compare(
    stored: WeightedMessage, asked: WeightedMessage, trace: WeightedSignature, query: WeightedSignature
) -> Difference:
    difference = Difference(stored, asked)
    aligned = difference.aligned
    unaligned = [gap for gap in gaps(aligned, len(stored.forms), len(asked.forms)) if aligned and all(gap)]
    changed = [
        (i, j)
        for gap in unaligned
        for i, j in _read_gap(difference, *gap, trace, query)
        if not _is_rewrapped(stored, i, asked, j) and not _is_in_another_line(stored, i, query)
    ]
    for i, j in changed + _singular_and_plural_names(aligned, stored, asked):
        difference.swaps.append(swap_at(stored, i, asked, j, query))
    for i, j in _exchanged(unaligned, stored, asked):
        difference.swaps.append(swap_at(stored, i, asked, j, query)._replace(slot=Slot.EXCHANGED))
    if len(stored.kinds) - stored.kinds.count(Kind.NUMBER) < 2:  # In "assert 3 == 4" the numbers are the message.
        difference.swaps += [Swap(*pair, Kind.CODE, Slot.UNKNOWN) for pair in difference.numbers if "*" not in pair]
    return difference
