"""The signature of a text: its decisive messages as tokens, where they came from, and a key that names the error."""

import json
from collections import Counter
from functools import lru_cache
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

from borg.signature import frames
from borg.signature.excerpt import excerpt
from borg.signature.grades import BANNER, DETAIL, FAILED_STEP, FAILURE, LABELLED_ERROR, PLAIN, WARNING
from borg.signature.messages import Line, ParsedLog, read
from borg.signature.patterns import regex
from borg.signature.prose import is_surely_description, may_be_description
from borg.signature.tokens import Kind, tokenize
from borg.signature.words import parts, stems, word_set

SIGNATURE_VERSION = 8
MAX_TEXT_CHARS = 32_000
MAX_HEADLINE_CHARS = 300
MAX_MESSAGES = 24  # of real errors; weaker lines only fill up to FEW_MESSAGES
FEW_MESSAGES = 12
MAX_TERMS = 160
# 3.7 or v1.2.3, but not an address, a time or a size
VERSION = r"v?\d{1,3}\.\d{1,3}(?:\.\d{1,3})?(?![\w.%]|\ (?i:[kmgt]i?b|m?s|sec\w*|min\w*)\b)"
# Anything quoted, and any word with a digit or a separator in it. A line without these is its wording.
VALUES = r"""['"`][^'"`]*+['"`] | \S*[\d_/.]\S*"""
LABELS = word_set("error fatal err uncaught caused by")


class Message(NamedTuple):
    grade: int  # see grades.py
    line: int
    tokens: str  # separated by spaces
    kinds: str  # one letter a token; see tokens.Kind

    def identity(self) -> str:
        """What stays the same between two sightings of this message.

        Of its numbers only versions stay, unless it has little else: "assert 3 == 4".
        """
        tokens, kinds = self.tokens.split(" "), self.kinds
        kept = list(map(_stable_part, tokens, kinds))
        if Kind.NUMBER in kinds:
            keep_all = len(kinds) - kinds.count(Kind.NUMBER) < 2
            for n, token in enumerate(tokens):
                if kinds[n] == Kind.NUMBER and (keep_all or regex(VERSION).match(" ".join(tokens[n : n + 2]))):
                    kept[n] = token
        return " ".join(filter(None, kept))


class Signature(NamedTuple):
    headline: str  # the most decisive line, as it was printed but for its prefix
    key: str  # equal for two sightings of one error
    terms: tuple[str, ...]  # the stems to search by, those of the most decisive message first
    is_error: bool
    is_prose: bool = False  # whether it may be a description rather than a tool's output
    messages: tuple[Message, ...] = ()  # the most decisive first; none when the text says nothing specific
    libraries: tuple[str, ...] = ()  # those in the stack, the one nearest to the error first
    places: tuple[str, ...] = ()  # stems of the files and functions nearest to the error

    def __hash__(self) -> int:
        return hash(self.key)  # The judge caches by signature, and hashing every message would cost more than it saves.

    def dumps(self) -> str:
        fields = [self.headline, self.key, " ".join(self.terms), int(self.is_error), int(self.is_prose)]
        return json.dumps([*fields, self.messages, self.libraries, " ".join(self.places)], separators=(",", ":"))

    @staticmethod
    def loads(text: str) -> "Signature":
        headline, key, terms, is_error, is_prose, messages, libraries, places = json.loads(text)
        return Signature(
            headline=headline,
            key=key,
            terms=tuple(terms.split()),
            is_error=bool(is_error),
            is_prose=bool(is_prose),
            messages=tuple(map(Message._make, messages)),
            libraries=tuple(libraries),
            places=tuple(places.split()),
        )


@lru_cache(maxsize=16384)
def _stable_part(token: str, kind: str) -> str:
    """What of a token stays the same between two sightings of an error. Of a path, that is its last name."""
    if kind == Kind.NUMBER or token.lower() in LABELS:
        return ""
    if kind == Kind.PATH:
        return regex(r"^tmp\w{6,}|\d+").sub("#", token.rpartition("/")[2])
    return token.lower() if kind == Kind.WORD else regex(r"(?<=[-_])[0-9a-f]{8,}\b").sub("#", token.lower())


def _order(line: Line) -> tuple[int, int]:
    """A compiler's first error explains the others; of chained exceptions, the last is the one to act on."""
    chained = line.grade == LABELLED_ERROR and regex(r"Caused\ by|[\w.]+(?:Error|Exception):").match(line.text)
    return -line.grade, -line.number if chained or line.grade in (PLAIN, WARNING) else line.number


def _code_and_frames(log: ParsedLog) -> list[Line]:
    """A bare "AssertionError" is known only by the code that raised it."""
    code = [line for line in log.other if line.grade != BANNER and regex(r"[^\W_]").search(line.text)]
    found = [Line(line.number, line.text, PLAIN) for line in code[-2:]] if log.frames or not log.messages else []
    return found + [Line(line.number, frames.place(line.text), PLAIN) for line in log.frames[-2:]]


def _with_repeats_last(ordered: list[Line]) -> list[Line]:
    """Of many errors with one wording, two stand for all, so that they do not crowd out a different error."""
    seen: Counter[str] = Counter()
    first: list[Line] = []
    repeats: list[Line] = []
    for line in ordered:
        wording = regex(VALUES).sub("", line.text[:200])
        seen[wording] += 1
        (first if seen[wording] <= 2 else repeats).append(line)
    return first + repeats


def _most_decisive_first(log: ParsedLog) -> list[Line]:
    found = log.messages
    if not any(line.grade >= WARNING for line in found):
        found = found + _code_and_frames(log)
    ordered = sorted(found, key=_order)
    return _with_repeats_last(ordered) if len(ordered) > 2 * MAX_MESSAGES else ordered


def _distinct_messages(ordered: list[Line]) -> tuple[Line | None, dict[str, Message]]:
    """The first line that says anything, and the leading messages by their identity."""
    top = None
    kept: dict[str, Message] = {}
    for line in ordered[: 8 * MAX_MESSAGES]:
        if len(kept) >= (MAX_MESSAGES if line.grade >= FAILURE else FEW_MESSAGES):
            break
        tokens, kinds = tokenize(line.text)
        message = Message(line.grade, line.number, " ".join(tokens), kinds)
        if identity := message.identity():
            top = top or line
            kept.setdefault(identity, message)
    return top, kept


def _origin(log: ParsedLog, top: Line) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The libraries and the places in the stack that are nearest to the error."""
    stack = sorted(log.frames, key=lambda line: abs(line.number - top.number))[:12]
    names = [frames.library(line.text) for line in (top, *stack)]
    places = [stem for line in stack[:3] for stem in stems(frames.place(line.text)) if not stem.isdigit()]
    return tuple(dict.fromkeys(filter(None, names)))[:4], tuple(dict.fromkeys(places))[:20]


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def _key(top: Line, messages: dict[str, Message], libraries: tuple[str, ...]) -> str:
    lowest = DETAIL if top.grade >= FAILURE else WARNING if top.grade >= WARNING else PLAIN
    identities = sorted(identity for identity, message in messages.items() if message.grade >= lowest)
    return _digest("\n".join([*identities, *libraries[:1]]))


@lru_cache(maxsize=16384)
def _terms_of(token: str, kind: str) -> tuple[str, ...]:
    return () if kind == Kind.NUMBER else parts(token.rpartition("/")[2] if kind == Kind.PATH else token)


def _terms(messages: tuple[Message, ...], libraries: tuple[str, ...]) -> tuple[str, ...]:
    found: list[str] = []
    for n, message in enumerate(messages):
        found += chain.from_iterable(map(_terms_of, message.tokens.split(" "), message.kinds))
        if n == 0:
            found += stems(" ".join(libraries))
    return tuple(dict.fromkeys(found))[:MAX_TERMS]


def _announces_failure(log: ParsedLog) -> bool:
    """Whether a line such as "Build failed" says that something went wrong, without saying what."""
    banners = (line for line in log.other + log.messages if line.grade in (BANNER, FAILED_STEP))
    return any(regex(r"(?i:fail(?!ures=0)|error(?!s)|fatal|panic)").search(line.text) for line in banners)


def _headline(line: str) -> str:
    """The line, cut between words if it is too long."""
    if len(line) <= MAX_HEADLINE_CHARS:
        return line
    cut = line.rfind(" ", MAX_HEADLINE_CHARS // 2, MAX_HEADLINE_CHARS + 1)
    return line[: cut if cut > 0 else MAX_HEADLINE_CHARS]


def extract(text: str) -> Signature:
    """The signature of a log, an error line or a description in prose."""
    text = excerpt(text, MAX_TEXT_CHARS)
    log = read(text)
    top, by_identity = _distinct_messages(_most_decisive_first(log))
    if top is None:
        shown = log.other[-1].text if log.other else text.strip().partition("\n")[0]
        terms = tuple(dict.fromkeys(stems(shown)))
        return Signature(_headline(shown), _digest(" ".join(text.split())), terms, _announces_failure(log))

    messages = tuple(by_identity.values())
    libraries, places = _origin(log, top)
    is_prose = top.grade < LABELLED_ERROR and not log.frames and may_be_description(text)
    complains = top.grade >= DETAIL and top.number > log.passed_at
    has_failed = top.grade == LABELLED_ERROR or complains or _announces_failure(log)
    return Signature(
        headline=_headline(top.text),
        key=_key(top, by_identity, libraries),
        terms=_terms(messages, libraries),
        is_error=has_failed and not (is_prose and is_surely_description(text)),
        is_prose=is_prose,
        messages=messages,
        libraries=libraries,
        places=places,
    )
