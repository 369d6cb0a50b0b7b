"""Tells randomly generated strings from names that a person wrote.

Character entropy cannot: a long class name scores as high as a short key. Words, however they are joined, are made of
a few common letter pairs, and random strings are not.
"""

from __future__ import annotations

from functools import cache
from itertools import pairwise

from borg.scrub.engine import Regex
from borg.scrub.words import word_set

# The commonest third of all pairs in the words of Python's standard library.
_COMMON_PAIRS = word_set("""
    ab ac ad ag ai ak al am an ap ar as at au av ay ba be bi bl bo bs bu ca cc ce ch ci ck cl co cr ct cu da dd de di
    dl do dr ds du ea ec ed ee ef eg el em en ep eq er es et ev ew ex ey fa fe ff fi fl fo fr fu ge gi gn gr gs gu ha
    he hi ho ia ib ic id ie if ig il im in io ip ir is it iv ix iz ju ke ki ks la ld le li ll lo ls lt lu ly ma mb me
    mi mm mo mp ms mu na nc nd ne nf ng ni nk nl nn no ns nt nu nv ob oc od of og oi ok ol om on oo op or os ot ou ov
    ow pa pe pi pl po pp pr ps pt pu py qu ra rc rd re rg ri rm rn ro rr rs rt ru ry sa sc se sh si sl so sp ss st su
    sy ta tc te th ti tl tm to tp tr ts tt tu ty ua ub uc ue ui ul um un up ur us ut ux va ve vi wa we wi wo wr ws xp
    xt yp ys yt ze
""")
_SAMPLE_BYTES = 200
_HEX = Regex(r"(?:0x)?(?:[0-9a-f]{16,}|[0-9A-F]{16,})")
UUID = Regex(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


# Maps each byte to its class: a, A, 0 or a space.
_SHAPES = bytes(
    ord("a" if char.islower() else "A" if char.isupper() else "0" if char.isdigit() else " ")
    for char in (bytes([code]) for code in range(256))
)


@cache
def _common_pairs_in_any_case() -> frozenset[tuple[int, int]]:
    return frozenset((a, b) for pair in _COMMON_PAIRS for a, b in (pair, pair.title(), pair.upper()))


def wordiness(text: bytes) -> float:
    """The share of neighbouring characters that could stand together in a word: about 0.2 if random."""
    text = text[:_SAMPLE_BYTES]
    shape = text.translate(_SHAPES)
    runs, numbers = shape.split(), shape.replace(b"a", b" ").replace(b"A", b" ").split()
    pairs = sum(map(len, runs)) - len(runs) - (shape.count(b"0") - len(numbers))  # a number counts as one character
    return sum(map(_common_pairs_in_any_case().__contains__, pairwise(text))) / pairs if pairs else 1.0


def is_hex(text: bytes) -> bool:
    return _HEX.fits(text)


def is_mixed_case(text: bytes) -> bool:
    return text != text.lower() and text != text.upper()


def has_digit(text: bytes) -> bool:
    return len(text.translate(None, b"0123456789")) < len(text)


def looks_random(text: bytes) -> bool:
    """Whether a string of 16 or more characters looks generated. Hexadecimal does not count: digests are facts."""
    text = text[:_SAMPLE_BYTES]
    letters = text.translate(None, b"0123456789_-+/=.")
    if len(text) < 16 or len(letters) < 0.4 * len(text) or len(set(letters)) < 8:  # Hexadecimal has 6 or 7 letters.
        return False
    shape = text.translate(_SHAPES)
    numbers = shape.count(b"0a") + shape.count(b"0A")  # A written name seldom holds more than two.
    if not is_mixed_case(text):
        return text.isalnum() and wordiness(text) < (0.75 if numbers > 3 else 0.55)
    # "RTX-4090_sm_89-CUDA12" is no word either, but it seldom changes case in mid-word.
    case_changes = numbers + shape.count(b"aA")
    words = case_changes + shape.count(b"AAa")
    if len(text) > 19 and words > len(text) / 4:  # No written name has so many words that are so short.
        return wordiness(text) < 0.57
    return case_changes >= len(text) / 10 and wordiness(text) < (0.47 if b"0" in shape else 0.42)


def is_opaque(text: bytes) -> bool:
    """Whether a string looks generated, given that its context already suggests a secret."""
    if len(text) < 16 or b" " in text:
        return False
    longest = max(text.replace(b"_", b"-").replace(b".", b"-").split(b"-"), key=len)
    return UUID.search(text) is not None or is_hex(longest) or looks_random(longest) or looks_random(text)
