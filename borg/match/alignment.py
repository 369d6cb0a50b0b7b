"""Lines up two messages, token by token."""

from collections.abc import Iterator, Sequence

from borg.match.weighted import WeightedMessage, WeightedSignature


def common_subsequence(ours: Sequence[str], theirs: Sequence[str]) -> list[tuple[int, int]]:
    """The index pairs of a longest common subsequence, by the bit-parallel method (one integer a table row)."""
    places: dict[str, int] = {}
    for n, word in enumerate(theirs):
        places[word] = places.get(word, 0) | 1 << n
    rows = [(1 << len(theirs)) - 1]
    for word in ours:
        shared = rows[-1] & places.get(word, 0)
        rows.append(((rows[-1] + shared) | (rows[-1] - shared)) & rows[0])
    pairs = []
    i, j = len(ours), len(theirs)
    while i and j:
        if ours[i - 1] == theirs[j - 1]:
            i, j = i - 1, j - 1
            pairs.append((i, j))
        elif rows[i] >> (j - 1) & 1:
            j -= 1
        else:
            i -= 1
    return pairs[::-1]


def gaps(pairs: list[tuple[int, int]], ours: int, theirs: int) -> Iterator[tuple[range, range]]:
    """The stretches that an alignment of messages of these lengths leaves over, side by side."""
    i = j = 0
    for next_i, next_j in [*pairs, (ours, theirs)]:
        if next_i > i or next_j > j:
            yield range(i, next_i), range(j, next_j)
        i, j = next_i + 1, next_j + 1


def counterpart(message: WeightedMessage, other: WeightedSignature) -> WeightedMessage:
    """The other side's message that is most like this one."""
    weights = dict(zip(message.forms, message.weights, strict=True))
    pairs = set(message.pairs)

    def likeness(rival: WeightedMessage) -> float:
        shared = sum(weights[word] for word in sorted(weights.keys() & rival.forms))
        return shared + 0.3 * len(pairs.intersection(rival.pairs)) + 0.3 * rival.importance - 0.01 * rival.total_weight

    return max(other.messages, key=likeness) if len(other.messages) > 1 else other.messages[0]
