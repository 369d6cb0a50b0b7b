"""How much of a message's wording the other side holds, wherever its lines happen to break."""

from borg.match.weighted import WeightedMessage, WeightedSignature
from borg.signature.tokens import Kind

SPECIFIC_WEIGHT = 4.0  # a message of this weight is specific; a longer one is no more so
OUT_OF_CONTEXT = 0.4  # what a token counts for when the other side has it, but among other words
ENDING_WORDS = 5


class Coverage:
    """One message, held against the whole of the other side."""

    __slots__ = ("_held", "held_weight", "message", "share", "size")

    def __init__(self, message: WeightedMessage, other: WeightedSignature) -> None:
        self.message = message
        is_single_and_held = len(message.forms) == 1 and message.forms[0] in other.forms
        # Entries n and n + 1 say whether the other side has token n beside its left and its right neighbour.
        joined = [is_single_and_held, *map(other.pairs.__contains__, message.pairs), False]
        self._held = [
            weight if joined[n] or joined[n + 1] else OUT_OF_CONTEXT * weight if form in other.forms else 0.0
            for n, (form, weight) in enumerate(zip(message.forms, message.weights, strict=True))
        ]
        self.held_weight = sum(self._held)
        self.share = self.held_weight / message.total_weight
        self.size = message.importance * min(message.total_weight, SPECIFIC_WEIGHT)

    def ending(self) -> float:
        """The share of the last words that is held: a chain of "failed to ...:" ends in its cause."""
        last = [n for n, kind in enumerate(self.message.kinds) if kind == Kind.WORD][-ENDING_WORDS:]
        held, whole = sum(self._held[n] for n in last), sum(self.message.weights[n] for n in last)
        return (held + 0.1 * self.share) / (whole + 0.1)


def overall_share(messages: list[Coverage]) -> float:
    return sum([one.size * one.share for one in messages]) / sum([one.size for one in messages])
