"""How a stored message and its counterpart in the query differ: values swapped, and stretches reworded."""

from dataclasses import dataclass, field, replace

from borg.match.alignment import common_subsequence, gaps
from borg.match.slots import CROSSED, DEPENDENCY, Swap, context_of, swap_at
from borg.match.weighted import WeightedMessage, WeightedSignature
from borg.signature.tokens import Kind
from borg.signature.words import FUNCTION_WORDS

Pairs = list[tuple[int, int]]


@dataclass
class Difference:
    stored: WeightedMessage
    asked: WeightedMessage
    shared: float  # the weight of the aligned tokens
    run: float  # the weight of the longest unbroken stretch of them
    numbers: list[tuple[str, str]]  # numbers and paths that differ
    swaps: list[Swap] = field(default_factory=list)
    reworded: float = 0.0  # the weight of the longest stretch where each says something else


def _without_chance_pairs(pairs: Pairs, stored: WeightedMessage) -> Pairs:
    """A common word that two different sentences happen to share is no alignment."""
    return [
        (i, j)
        for n, (i, j) in enumerate(pairs)
        if stored.weights[i] > 0.4
        or any(0 < abs(k - i) <= 2 and abs(m - j) <= 2 for k, m in pairs[max(n - 1, 0) : n + 2])
    ]


def _longest_run(pairs: Pairs, stored: WeightedMessage) -> float:
    longest = run = 0.0
    previous = (-2, -2)
    for i, j in pairs:
        run = stored.weights[i] + 0.1 + (run if previous == (i - 1, j - 1) else 0.0)
        longest, previous = max(longest, run), (i, j)
    return longest


def _distinctive(message: WeightedMessage, stretch: range, other: WeightedMessage) -> list[int]:
    """The tokens of a stretch that say something which the other message does not."""
    return [
        n
        for n in stretch
        if message.kinds[n] not in (Kind.NUMBER, Kind.PATH)
        and message.forms[n] not in other.forms
        and (message.forms[n] not in FUNCTION_WORDS or message.kinds[n] == Kind.QUOTED)
    ]


def _weight_of_new_words(message: WeightedMessage, places: list[int], other: WeightedSignature) -> float:
    return sum(message.weights[n] for n in places if message.forms[n] not in other.forms)


def _read_gap(
    difference: Difference, left: range, right: range, trace: WeightedSignature, query: WeightedSignature
) -> Pairs:
    """Note a rewording, and return the places of the values that stand for each other."""
    stored, asked = difference.stored, difference.asked
    ours, theirs = _distinctive(stored, left, asked), _distinctive(asked, right, stored)
    is_head = left.start == 0 == right.start
    if not ours and not theirs:
        return []
    if not ours or not theirs:  # a name against a path: 'semver' and './util'
        i, j = (left[-1], right[-1]) if is_head else (left[0], right[0])
        is_pair = Kind.PATH in stored.kinds[i] + asked.kinds[j] and context_of(stored, i) == DEPENDENCY
        return [(i, j)] if is_pair else []
    if is_head:  # only what touches the shared wording; before it stands each program's own preamble
        return [(left[-1], right[-1])] if (ours[-1], theirs[-1]) == (left[-1], right[-1]) else []
    if len(ours) == 1 == len(theirs):
        return [(ours[0], theirs[0])]
    our_names = [n for n in ours if stored.kinds[n] != Kind.WORD]
    their_names = [n for n in theirs if asked.kinds[n] != Kind.WORD]
    if our_names == ours or their_names == theirs:
        return list(zip(our_names, their_names, strict=False))[:3]
    difference.reworded = max(
        difference.reworded, min(_weight_of_new_words(stored, ours, query), _weight_of_new_words(asked, theirs, trace))
    )
    return [(left[0], right[0])] if left[0] in our_names and right[0] in their_names else []


def _is_in_another_line(stored: WeightedMessage, i: int, query: WeightedSignature) -> bool:
    """Whether another line of the query has the stored value. A dependency must be there in the same words."""
    if stored.forms[i] not in query.forms:
        return False
    return context_of(stored, i) != DEPENDENCY or not query.pairs.isdisjoint(stored.pairs[max(i - 1, 0) : i + 1])


def compare(
    stored: WeightedMessage, asked: WeightedMessage, trace: WeightedSignature, query: WeightedSignature
) -> Difference:
    pairs = _without_chance_pairs(common_subsequence(stored.forms, asked.forms), stored)
    numbers = [
        (stored.tokens[i], asked.tokens[j])
        for i, j in pairs
        if ("#" in stored.forms[i] or stored.kinds[i] == Kind.PATH) and stored.tokens[i] != asked.tokens[j]
    ]
    difference = Difference(
        stored, asked, sum(stored.weights[i] for i, _ in pairs), _longest_run(pairs, stored), numbers
    )
    singles = {}
    for left, right in gaps(pairs, len(stored.forms), len(asked.forms)):
        if len(left) == 1 == len(right):
            singles[stored.forms[left[0]], asked.forms[right[0]]] = (left[0], right[0])
        for i, j in _read_gap(difference, left, right, trace, query) if pairs and left and right else ():
            if Kind.EXCEPTION not in stored.kinds[i] + asked.kinds[j] and not _is_in_another_line(stored, i, query):
                difference.swaps.append(swap_at(stored, i, asked, j, query))
    for (ours, theirs), (i, j) in singles.items():
        if ours != theirs and (theirs, ours) in singles and min(stored.weights[i], asked.weights[j]) > 0.2:
            difference.swaps.append(replace(swap_at(stored, i, asked, j, query), context=CROSSED))
    if len(stored.kinds) - stored.kinds.count(Kind.NUMBER) < 2:  # in "assert 3 == 4" the numbers are the message
        difference.swaps += [Swap(*pair, Kind.CODE, "") for pair in numbers if "*" not in pair]
    return difference
