"""Text to index tokens: folding, identifier splitting, CJK pairs and stemming. For traces and queries alike."""

import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from borg.signature.words import stem

_HALF_SPACE = "\u200c"
# Letters that Persian and Arabic keyboards type differently, and the stretching stroke.
_LETTER_FORMS = str.maketrans("يىكةۀە", "ییکههه", "ـ\u200d\u00ad")
# Persian affixes are written joined, half-spaced or spaced. Plural endings and the Arabic article are dropped.
_AFFIXES = {
    rf"\b(ن?می)(?:[ {_HALF_SPACE}]+|(?=\w\w))": rf"\1{_HALF_SPACE}",  # می‌شود
    rf"(?<=\w\w)[ {_HALF_SPACE}]*ها(?:یی|ی)?\b": "",  # فایل‌ها
    rf"(?<=\w\w)[ {_HALF_SPACE}]*(تر|ترین)\b": rf"{_HALF_SPACE}\1",  # بزرگ‌تر
    r"\b(?:[وبفک]?ال|لل)(?=\w{3})": "",  # بالخادم
}
_CJK = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = rf"[{_CJK}]+|[^\W_{_CJK}]+(?:[-_.{_HALF_SPACE}]+[^\W_{_CJK}]+)*"
# getHTTPResponse2, snake_case, dotted.name
_BOUNDARY = rf"[-_.{_HALF_SPACE}]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{{2}})|(?<=[A-Za-z]{{3}})(?=\d)"
_SYMBOL_NAMES = {r"(?i)\bc\+\+": "cpp", r"(?i)\bc#": "csharp", r"(?i)(?<!\w)\.net\b": "dotnet"}
_MAX_TOKEN_CHARS = 64


class Word(NamedTuple):
    parts: tuple[str, ...]  # Its pieces in order, such as crash, loop, back, off. Phrases are matched on these.
    wholes: tuple[str, ...]  # Joined pieces that also find it, such as backoff. The first is the whole word.


def words_of(text: str) -> list[Word]:
    for pattern, name in _SYMBOL_NAMES.items():
        text = re.sub(pattern, name, text)
    text = fold(text)
    if not text.isascii():
        for pattern, replacement in _AFFIXES.items():
            text = re.sub(pattern, replacement, text)
    return [_word(found) for found in re.findall(_WORD, text)]


def is_unspaced(text: str) -> bool:
    """Whether it is all in a script that puts no spaces between its words."""
    return bool(re.fullmatch(f"[{_CJK}]+", fold(text)))


def fold(text: str) -> str:
    """One form for each letter and digit, without accents or vowel marks. Case is kept for splitting."""
    if text.isascii():
        return text
    kept = (
        str(unicodedata.decimal(letter)) if letter.isdecimal() else letter
        for letter in unicodedata.normalize("NFKD", text)
        # Combining marks go, except the Japanese voicing marks, which change the syllable.
        if not unicodedata.category(letter).startswith("M") or letter in "\u3099\u309a"
    )
    return unicodedata.normalize("NFC", "".join(kept)).translate(_LETTER_FORMS)


def near_misses(word: str) -> dict[str, list[str]]:
    """Every word that is one added, dropped, changed or swapped letter away, grouped by its token."""
    word = fold(word).casefold()
    letters = word.rstrip(string.digits)  # psycopg2
    if not (4 <= len(letters) <= 24 and letters.isalpha()) or is_unspaced(letters):
        return {}
    by_token: dict[str, list[str]] = {}
    for edit in _edits(letters):
        candidate = edit + word[len(letters) :]
        by_token.setdefault(_token(candidate), []).append(candidate)
    return by_token


def _alphabet_of(word: str) -> Sequence[str]:
    """The letters to try in a word: a to z, or those of its script's block of 256 code points."""
    if word.isascii():
        return string.ascii_lowercase
    start = ord(max(word)) // 256 * 256
    return [letter for letter in map(chr, range(start, start + 256)) if letter.isalpha()]


def _edits(word: str) -> Iterator[str]:
    letters = _alphabet_of(word)
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        yield from (head + letter + rest for letter in letters for rest in (tail, tail[1:]))


@lru_cache(maxsize=50_000)
def _word(text: str) -> Word:
    if re.match(f"[{_CJK}]", text):  # No spaces mark the words, so overlapping pairs stand for them.
        pairs = tuple(map("".join, pairwise(text))) or (text,)
        return Word(pairs, (text[:_MAX_TOKEN_CHARS], *text))
    parts = [part for part in re.split(_BOUNDARY, text) if part]
    names = ["".join(parts), *(re.sub(r"[-_]", "", name) for name in re.split(rf"[.{_HALF_SPACE}]+", text))]
    names += map("".join, pairwise(parts))  # CrashLoopBackOff has crashloop and backoff.
    return Word(tuple(map(_token, parts)), tuple(dict.fromkeys(map(_token, names))))


@lru_cache(maxsize=50_000)
def _token(word: str) -> str:
    word = word.casefold()[:_MAX_TOKEN_CHARS]
    return stem(word) if word.isascii() and word.isalpha() else word
