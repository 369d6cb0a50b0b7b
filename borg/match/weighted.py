"""The two sides of a comparison, laid out for it: a signature's messages as weighted tokens, and a trace's notes."""

from dataclasses import dataclass
from itertools import chain, pairwise

from borg.match.rarity import Rarity
from borg.signature import Signature
from borg.signature.signature import Message
from borg.signature.tokens import Kind
from borg.signature.words import stems

MAX_NOTE_CHARS = 1500
# How much a message counts, by its grade in signature/grades.py.
GRADE_WEIGHTS = {10: 1.0, 8: 0.9, 6: 0.6, 5: 0.6, 4: 0.35, 3: 0.15, 2: 0.15, 1: 0.1}


@dataclass
class Candidate:
    """A stored trace as the judge sees it. Any of the three texts may be empty."""

    signature: Signature
    task: str = ""
    root_cause: str = ""
    fix: str = ""


class WeightedMessage:
    """One message."""

    __slots__ = ("forms", "grade", "importance", "kinds", "line", "pairs", "parts", "tokens", "total_weight", "weights")
    forms: tuple[str, ...]
    weights: tuple[float, ...]
    parts: tuple[tuple[str, ...], ...]  # each token's stems; a number has none

    def __init__(self, message: Message, top_grade: int, rarity: Rarity) -> None:
        self.grade, self.line, self.kinds = message.grade, message.line, message.kinds
        self.importance = GRADE_WEIGHTS[message.grade] / GRADE_WEIGHTS[top_grade]
        self.tokens = message.tokens.split(" ")
        self.forms, self.weights, self.parts = zip(*map(rarity.read, self.tokens, self.kinds), strict=True)
        self.pairs = list(pairwise(self.forms))
        self.total_weight = sum(self.weights)

    def stems(self, but: str) -> set[str]:
        """The stems of all tokens but those of these kinds."""
        return {part for kind, parts in zip(self.kinds, self.parts, strict=True) if kind not in but for part in parts}


class WeightedSignature:
    """A signature, with the sets that the other side's tokens are looked up in."""

    def __init__(self, signature: Signature, rarity: Rarity) -> None:
        self.signature = signature
        top_grade = max((message.grade for message in signature.messages), default=1)
        self.messages = [WeightedMessage(message, top_grade, rarity) for message in signature.messages]
        self.forms = set(chain(*[message.forms for message in self.messages]))
        self.pairs = set(chain(*[message.pairs for message in self.messages]))
        self.origin = {*signature.places, *stems(" ".join(signature.libraries))}
        self.stems = self.origin.union(signature.terms, *[chain(*message.parts) for message in self.messages])
        self.codes, self.exceptions = self._of_kind(Kind.CODE), self._of_kind(Kind.EXCEPTION)

    def _of_kind(self, kind: str) -> set[str]:
        """The forms of one kind in the messages that count."""
        return {
            word
            for message in self.messages
            if kind in message.kinds and message.importance > 0.3
            for word, its_kind in zip(message.forms, message.kinds, strict=True)
            if its_kind == kind
        }


class Notes:
    """What was written about a trace. A value of the error that the notes repeat is probably essential to it."""

    def __init__(self, candidate: Candidate) -> None:
        text = f"{candidate.root_cause[:MAX_NOTE_CHARS]} {candidate.fix[:MAX_NOTE_CHARS]}"
        self._lowered = text.lower()
        self.explained = bool(candidate.root_cause.strip())
        self.stems = set(stems(text))

    def names(self, token: str) -> bool:
        """Whether the token stands in the notes as a whole."""
        before, found, after = self._lowered.partition(token.lower())
        while found:
            if not before[-1:].isalnum() and not after[:1].isalnum():
                return len(token) > 1 or before[-1:] in ("'", '"', "`")
            before, found, after = after.partition(found)
        return False
