"""The signature of a text: its decisive messages as tokens, where they came from, and a key that names the error."""

import hashlib
import json
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from borg.signature import frames
from borg.signature.excerpt import excerpt
from borg.signature.grades import BANNER, DETAIL, FAILED_STEP, FAILURE, LABELLED_ERROR, PLAIN, WARNING
from borg.signature.messages import Line, ParsedLog, is_description, is_sentence, read
from borg.signature.patterns import regex
from borg.signature.tokens import Kind, tokenize
from borg.signature.words import parts, stems, word_set

SIGNATURE_VERSION = 7
MAX_TEXT_CHARS = 32_000
MAX_MESSAGES = 24  # of real errors; weaker lines only fill up to FEW_MESSAGES
FEW_MESSAGES = 12
MAX_TERMS = 160
# 3.7 or v1.2.3, but not an address, a time or a size
VERSION = r"v?\d{1,3}\.\d{1,3}(?:\.\d{1,3})?(?![\w.%]|\ (?i:[kmgt]i?b|m?s|sec\w*|min\w*)\b)"
LABELS = word_set("error fatal err uncaught caused by")


class Message(NamedTuple):
    grade: int  # see grades.py
    line: int
    tokens: str  # separated by spaces
    kinds: str  # one letter a token; see tokens.py


@dataclass(frozen=True)
class Signature:
    headline: str
    key: str
    terms: tuple[str, ...]
    is_error: bool
    is_prose: bool = False
    messages: tuple[Message, ...] = ()  # the most decisive first; none when the text says nothing specific
    libraries: tuple[str, ...] = ()  # those in the stack, the one nearest to the error first
    places: tuple[str, ...] = ()  # stems of the files and functions nearest to the error

    def dumps(self) -> str:
        fields = [self.headline, self.key, " ".join(self.terms), int(self.is_error), int(self.is_prose)]
        return json.dumps([*fields, self.messages, self.libraries, " ".join(self.places)], separators=(",", ":"))

    @staticmethod
    def loads(text: str) -> "Signature":
        headline, key, terms, error, prose, messages, libraries, places = json.loads(text)
        messages = tuple(map(Message._make, messages))
        return Signature(
            headline,
            key,
            tuple(terms.split()),
            bool(error),
            bool(prose),
            messages,
            tuple(libraries),
            tuple(places.split()),
        )


def _order(line: Line) -> tuple[int, int]:
    """A compiler's first error explains the others; of chained exceptions, the last is the one to act on."""
    chained = line.grade == LABELLED_ERROR and regex(r"Caused\ by|[\w.]+(?:Error|Exception):").match(line.text)
    return -line.grade, -line.number if chained or line.grade in (PLAIN, WARNING) else line.number


def _decisive(log: ParsedLog) -> list[Line]:
    messages = log.messages
    if not any(line.grade >= WARNING for line in messages):
        # A bare "AssertionError" is known only by the code that raised it.
        code = [line for line in log.other if line.grade != BANNER and regex(r"[^\W_]").search(line.text)]
        stack = [Line(line.number, frames.place(line.text), PLAIN) for line in log.frames[-2:]]
        messages = (
            messages + [Line(line.number, line.text, PLAIN) for line in code[-2:] if log.frames or not messages] + stack
        )
    ordered = sorted(messages, key=_order)
    if len(ordered) > 2 * MAX_MESSAGES:  # of many errors with one wording, a few stand for all
        seen: dict[str, int] = {}
        repeats: list[tuple[bool, int]] = []
        for line in ordered:
            wording = regex(r"""['"`][^'"`]*+['"`]|\S*[\d_/.]\S*""").sub("", line.text[:200])
            seen[wording] = seen.get(wording, 0) + 1
            repeats.append((seen[wording] > 2, len(repeats)))
        ordered = [ordered[n] for _, n in sorted(repeats)]
    return ordered


@lru_cache(maxsize=16384)
def _stable_part(token: str, kind: str) -> str:
    """What of a token stays the same between two sightings of an error. Of a path, that is its last name."""
    if kind == Kind.NUMBER or token.lower() in LABELS:
        return ""
    if kind == Kind.PATH:
        return regex(r"^tmp\w{6,}|\d+").sub("#", token.rpartition("/")[2])
    return token.lower() if kind == Kind.WORD else regex(r"(?<=[-_])[0-9a-f]{8,}\b").sub("#", token.lower())


def _identity(tokens: list[str], kinds: str) -> str:
    """A message as the key sees it. Of its numbers only versions stay, unless it has little else: "assert 3 == 4"."""
    kept = list(map(_stable_part, tokens, kinds))
    if Kind.NUMBER in kinds:
        keep_all = len(kinds) - kinds.count(Kind.NUMBER) < 2
        for n, token in enumerate(tokens):
            if kinds[n] == Kind.NUMBER and (keep_all or regex(VERSION).match(" ".join(tokens[n : n + 2]))):
                kept[n] = token
    return " ".join(filter(None, kept))


def _origin(log: ParsedLog, top: Line) -> tuple[tuple[str, ...], tuple[str, ...]]:
    stack = sorted(log.frames, key=lambda line: abs(line.number - top.number))[:12]
    names = [frames.library(line.text) for line in (top, *stack)]
    places = [stem for line in stack[:3] for stem in stems(frames.place(line.text)) if not stem.isdigit()]
    return tuple(dict.fromkeys(filter(None, names)))[:4], tuple(dict.fromkeys(places))[:20]


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def _terms(messages: list[Message], libraries: tuple[str, ...]) -> tuple[str, ...]:
    found: list[str] = []
    for n, message in enumerate(messages):
        for token, kind in zip(message.tokens.split(" "), message.kinds, strict=True):
            if kind != Kind.NUMBER:
                found += parts(token.rpartition("/")[2] if kind == Kind.PATH else token)
        if n == 0:
            found += stems(" ".join(libraries))
    return tuple(dict.fromkeys(found))[:MAX_TERMS]


def extract(text: str) -> Signature:
    """The signature of a log, an error line or a description in prose."""
    text = excerpt(text, MAX_TEXT_CHARS)
    log = read(text)
    kept: dict[str, Message] = {}
    top = None
    for line in _decisive(log)[: 8 * MAX_MESSAGES]:
        if len(kept) >= (MAX_MESSAGES if line.grade >= FAILURE else FEW_MESSAGES):
            break
        tokens, kinds = tokenize(line.text)
        if identity := _identity(tokens, kinds):
            top = top or line
            kept.setdefault(identity, Message(line.grade, line.number, " ".join(tokens), kinds))
    alarmed = any(
        line.grade in (BANNER, FAILED_STEP) and regex(r"(?i:fail(?!ures=0)|error(?!s)|fatal|panic)").search(line.text)
        for line in log.other + log.messages
    )
    if top is None:
        shown = next((line.text for line in reversed(log.other)), text.strip().partition("\n")[0])
        return Signature(shown[:300], _digest(" ".join(text.split())), tuple(dict.fromkeys(stems(shown))), alarmed)

    messages = list(kept.values())
    libraries, places = _origin(log, top)
    floor = DETAIL if top.grade >= FAILURE else WARNING if top.grade >= WARNING else PLAIN
    identities = sorted(identity for identity, message in kept.items() if message.grade >= floor)
    prose = top.grade < LABELLED_ERROR and not log.frames and is_sentence(text)
    return Signature(
        headline=top.text[:300],
        key=_digest("\n".join([*identities, *libraries[:1]])),
        terms=_terms(messages, libraries),
        is_error=not (prose and is_description(text))
        and (top.grade == LABELLED_ERROR or alarmed or (top.grade >= DETAIL and top.number > log.passed_at)),
        is_prose=prose,
        messages=tuple(messages),
        libraries=libraries,
        places=places,
    )
