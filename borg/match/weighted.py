"""The two sides of a comparison, laid out for it: a signature's messages as weighted tokens, and a trace's notes."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from borg.match.rarity import Rarity
from borg.signature import Signature, grades
from borg.signature.signature import Message
from borg.signature.tokens import Kind, form
from borg.signature.words import stems

MAX_NOTE_CHARS = 1500
MAX_CACHED = 256  # A server judges the same few traces again and again, and a query against several.
GRADE_WEIGHTS = {
    grades.LABELLED_ERROR: 1.0,
    grades.FAILURE: 0.9,
    grades.DETAIL: 0.6,
    grades.COMPLAINT: 0.6,
    grades.WARNING: 0.35,
    grades.FAILED_STEP: 0.15,
    grades.ADVICE: 0.15,
    grades.PLAIN: 0.1,
}
WORDING = Kind.WORD + Kind.EXCEPTION + Kind.CODE
MAIN = 0.5  # A message of more importance than this is part of the error itself.
MINOR = 0.3  # One of less is advice, a failed step or ordinary output.


class Candidate(NamedTuple):
    """A stored trace as the judge sees it. Any of the three texts may be empty."""

    signature: Signature
    task: str = ""
    root_cause: str = ""
    fix: str = ""


class WeightedMessage:
    """One message, with what each of its tokens adds to the evidence when the other side has it too."""

    forms: tuple[str, ...]  # see tokens.form
    weights: tuple[float, ...]
    parts: tuple[tuple[str, ...], ...]  # each token's stems; a number has none

    def __init__(self, message: Message, top_grade: int, rarity: Rarity) -> None:
        self.grade, self.line, self.kinds = message.grade, message.line, message.kinds
        self.importance = GRADE_WEIGHTS[message.grade] / GRADE_WEIGHTS[top_grade]
        self.tokens = message.tokens.split(" ")
        self.forms, self.weights, self.parts = zip(*map(rarity.read, self.tokens, self.kinds), strict=True)
        self.pairs = list(pairwise(self.forms))
        self.total_weight = sum(self.weights)

    def of_kind(self, kind: Kind) -> list[str]:
        if kind not in self.kinds:
            return []
        return [token for token, its_kind in zip(self.tokens, self.kinds, strict=True) if its_kind == kind]

    def stems_in_order(self) -> Iterator[str]:
        return chain.from_iterable(self.parts)

    @cached_property
    def stems(self) -> set[str]:
        """The stems of its words and names, without those of paths."""
        path = Kind.PATH
        return {stem for kind, parts in zip(self.kinds, self.parts, strict=True) if kind != path for stem in parts}

    @cached_property
    def word_stems(self) -> set[str]:
        """The stems of the tool's own wording, without the values that it filled in."""
        return self.word_stems_between(0, len(self.kinds))

    def word_stems_between(self, start: int, end: int) -> set[str]:
        return {stem for n in range(start, end) if self.kinds[n] in WORDING for stem in self.parts[n]}


class WeightedSignature:
    """A signature, with the sets that the other side's tokens are looked up in."""

    def __init__(self, signature: Signature, rarity: Rarity) -> None:
        self.signature = signature
        top_grade = max((message.grade for message in signature.messages), default=grades.PLAIN)
        self.messages = [WeightedMessage(message, top_grade, rarity) for message in signature.messages]
        self.forms = set(chain(*[message.forms for message in self.messages]))
        self.pairs = set(chain(*[message.pairs for message in self.messages]))
        self.stems = {*signature.terms, *signature.places, *stems(" ".join(signature.libraries))}
        self.stems.update(*[message.stems_in_order() for message in self.messages])
        self.codes = {
            form(code, Kind.CODE) for one in self.messages if one.importance > MINOR for code in one.of_kind(Kind.CODE)
        }

    @cached_property
    def main_stems(self) -> set[str]:
        return set[str]().union(*[one.stems_in_order() for one in self.messages if one.importance > MAIN])


class Notes:
    """What was written about a trace. A value of the error that the notes repeat is probably essential to it."""

    def __init__(self, task: str, root_cause: str, fix: str) -> None:
        task, root_cause, fix = task[:MAX_NOTE_CHARS], root_cause[:MAX_NOTE_CHARS], fix[:MAX_NOTE_CHARS]
        self._lowered = f"{root_cause} {fix}".lower()
        cause_stems, fix_stems = stems(root_cause), stems(fix)
        self.task, self.cause = set(stems(task)), set(cause_stems)
        self.stems = self.cause.union(fix_stems)
        self.phrases = {*pairwise(cause_stems), *pairwise(fix_stems)}

    def names(self, token: str) -> bool:
        """Whether the token stands in the cause or the fix as a whole."""
        if not token:
            return False
        before, found, after = self._lowered.partition(token.lower())
        while found:
            if not before[-1:].isalnum() and not after[:1].isalnum():
                return len(token) > 1 or before[-1:] in ("'", '"', "`")
            before, found, after = after.partition(found)
        return False


weighted = lru_cache(MAX_CACHED)(WeightedSignature)
_notes = lru_cache(MAX_CACHED)(Notes)


def notes_of(candidate: Candidate) -> Notes:
    return _notes(candidate.task, candidate.root_cause, candidate.fix)
