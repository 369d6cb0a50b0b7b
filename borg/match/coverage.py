"""How much of each side's wording the other holds, wherever its lines happen to break."""

from collections.abc import Sequence

from borg.match.difference import Difference
from borg.match.weighted import Notes, WeightedMessage, WeightedSignature
from borg.signature.tokens import Kind
from borg.signature.words import FUNCTION_WORDS, stem

SPECIFIC_WEIGHT = 4.0  # a message of this weight is specific; a longer one is no more so
OUT_OF_CONTEXT = 0.4  # what a token counts for when the other side has it, but among other words
# The operating system's reasons, by a pair of their words. They are common words, yet each is a different cause.
REASONS = {
    ("permission", "denied"): "access", ("not", "permitted"): "access", ("is", "denied"): "access",
    ("such", "file"): "absent", ("a", "directory"): "directory", ("file", "exists"): "exists",
    ("connection", "refused"): "refused", ("actively", "refused"): "refused", ("connection", "reset"): "reset",
    ("timed", "out"): "slow", ("i/o", "timeout"): "slow", ("deadline", "exceeded"): "slow",
    ("no", "route"): "route", ("is", "unreachable"): "route", ("such", "host"): "name", ("resolve", "host"): "name",
    ("name", "resolution"): "name", ("address", "already"): "taken", ("already", "allocated"): "taken",
    ("space", "left"): "full", ("open", "files"): "files", ("read-only", "file"): "read-only",
    ("of", "memory"): "memory", ("allocate", "memory"): "memory", ("broken", "pipe"): "pipe",
    ("exec", "format"): "format", ("resource", "busy"): "busy", ("temporarily", "unavailable"): "again",
}  # fmt: skip


class Coverage:
    """One message, held against the whole of the other side."""

    __slots__ = ("held_weight", "left_over", "message", "share", "size", "words")

    def __init__(self, message: WeightedMessage, other: WeightedSignature) -> None:
        self.message = message
        self.held_weight = 0.0  # the weight of what the other side holds
        self.words: list[tuple[float, float]] = []  # for each plain word, the weight held and its whole weight
        self.left_over: dict[str, float] = {}  # the plain words that the other side has nowhere
        alone = len(message.forms) == 1 and message.forms[0] in other.forms
        joined = [alone, *map(other.pairs.__contains__, message.pairs), False]
        for n, (word, weight) in enumerate(zip(message.forms, message.weights, strict=True)):
            held = weight if joined[n] or joined[n + 1] else OUT_OF_CONTEXT * weight if word in other.forms else 0.0
            self.held_weight += held
            if message.kinds[n] == Kind.WORD:
                self.words.append((held, weight))
                if not held and message.importance > 0.5:
                    self.left_over[word] = weight * message.importance
        self.share = self.held_weight / message.total_weight
        self.size = message.importance * min(message.total_weight, SPECIFIC_WEIGHT)

    def lacking(self) -> float:
        """The size of a message that the other side does not have at all."""
        return self.size * max(1 - self.share / 0.6, 0)

    def ending(self) -> float:
        """How much of the last words is held: a chain of "failed to ...:" ends in its cause."""
        last = self.words[-5:]
        return (sum(held for held, _ in last) + 0.1 * self.share) / (sum(weight for _, weight in last) + 0.1)


def _share(covers: Sequence[Coverage]) -> float:
    return sum([cover.size * cover.share for cover in covers]) / sum([cover.size for cover in covers])


def _left_over(covers: Sequence[Coverage]) -> dict[str, float]:
    return {word: weight for cover in reversed(covers) for word, weight in cover.left_over.items()}


def _is_verbatim(best: Difference) -> bool:
    """A whole message of some weight, down to its paths and numbers, as when someone pastes only that line."""
    return best.shared > max(0.95 * best.stored.total_weight, SPECIFIC_WEIGHT / 2) and not best.numbers


def _reasons(covers: Sequence[Coverage]) -> set[str]:
    return {REASONS[pair] for cover in covers for pair in REASONS.keys() & cover.message.pairs}


def measures(
    stored: list[Coverage], near: list[Coverage], key: Coverage, best: Difference, notes: Notes
) -> dict[str, float]:
    """`near` is the part of the query around the aligned message, and `key` the trace's most telling one."""
    ours = next(cover for cover in stored if cover.message is best.stored)
    theirs = next(cover for cover in near if cover.message is best.asked)
    strong = [cover for cover in stored if cover.message.importance > 0.5]
    stored_share, near_share = _share(stored), _share(near)
    stored_left, asked_left = _left_over(stored), _left_over(near)
    stored_reasons, asked_reasons = _reasons(strong), _reasons(near)
    asked_lacks = max(map(Coverage.lacking, near))
    other_reason = bool(stored_reasons) and stored_reasons.isdisjoint(asked_reasons)
    return {
        "stored_share": stored_share,
        "near_share": near_share,
        "either_share": max(stored_share, near_share),
        "key_share": key.share,
        "key_weight": key.held_weight,
        "key_ending": key.ending(),
        "either_ending": max(ours.ending(), theirs.ending()),
        "worst_share": min(cover.share for cover in strong),
        "aligned_weight": best.shared,
        "aligned_run": best.run,
        "aligned_stored": best.shared / best.stored.total_weight,
        "aligned_asked": best.shared / best.asked.total_weight,
        "aligned_either": best.shared / min(best.stored.total_weight, best.asked.total_weight),
        "only_repeats": min(best.shared, SPECIFIC_WEIGHT) if near_share > 0.95 and _is_verbatim(best) else 0.0,
        "both_lack": min(max(map(Coverage.lacking, stored)), asked_lacks),
        "both_lack_words": min(sum(stored_left.values()), sum(asked_left.values())),
        "both_lack_inline": min(len(cover.left_over.keys() - FUNCTION_WORDS) for cover in (ours, theirs)),
        "noted_words_lacked": sum(weight for word, weight in stored_left.items() if stem(word) in notes.stems),
        "reason_differs": float(other_reason and bool(asked_reasons)),
        "reason_lacked": other_reason * (0.5 + asked_lacks),
        "reworded": best.reworded,
    }
