"""Words as the index and the judge compare them: lower-case stems, and character pairs where a script has no spaces."""

from functools import lru_cache
from itertools import chain

from borg.signature.patterns import regex

# Thai, kana, Han and Hangul. Kept out of the patterns that every text needs, as wide ranges are slow to compile.
UNSPACED = r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+"
SUFFIXES = ("ations", "ation", "ating", "ated", "ates", "ate", "ings", "ing", "ies", "ied", "ed", "es", "ly", "s")
MAX_WORD_CHARS = 40


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = word_set("""
    a an the of to in on at by for from with as is are was were be been being it its this that these those and or but
    if so than then there which who when while has have had do does did will would i my me we our you your they their
    s t into because after before about also any each every some such via
""")


def stem(word: str) -> str:
    """Cut a word's inflection: "resolved", "resolves" and "resolving" all give "resolv"."""
    for suffix in SUFFIXES if word.endswith(SUFFIXES) else ():
        if word.endswith(suffix) and len(word) - len(suffix) >= 3 and not word.endswith("ss"):
            word = word[: -len(suffix)]
            break
    if len(word) > 3 and (word[-1] in "ey" or word[-1] == word[-2] in "bdgmnpt"):
        return word[:-1]
    return word


def singular(word: str) -> str:
    return word[:-1] if len(word) > 4 and word[-1] == "s" and word[-2] != "s" and word not in FUNCTION_WORDS else word


def character_pairs(run: str) -> list[str]:
    return [run[n : n + 2] for n in range(max(len(run) - 1, 1))]


def space_out(text: str) -> str:
    """Write each run of an unspaced script as its overlapping pairs of characters."""
    if text.isascii() or max(text) < "\u0e00":
        return text
    return regex(UNSPACED).sub(lambda run: f" {' '.join(character_pairs(run[0]))} ", text)


@lru_cache(maxsize=16384)
def parts(token: str) -> tuple[str, ...]:
    """The stems in one token: "vm.maxMapCount" gives vm, maxmapcount, max, map and count."""
    if token.isalpha() and token.islower() and len(token) <= MAX_WORD_CHARS:
        return () if token in FUNCTION_WORDS else (stem(token),)
    found = []
    for word in regex(r"[^\W_]+").findall(token):
        lower = word.lower()
        if lower in FUNCTION_WORDS or len(word) > MAX_WORD_CHARS or (word.isdigit() and len(word) > 5):
            continue
        found.append(stem(lower) if lower.isalnum() else "".join(filter(str.isalnum, lower)))
        if word[1:] != lower[1:] and not word.isupper():
            humps = regex(r"[A-Z]+(?![a-z]) | [A-Z]?[a-z]+").findall(word)
            found += [stem(hump.lower()) for hump in humps if len(hump) > 2 and hump.lower() not in FUNCTION_WORDS]
    return tuple(dict.fromkeys(found))


def stems(text: str) -> list[str]:
    """The stems of running text, in order and with repeats."""
    text = regex(r"\[REDACTED:[a-z-]+\]").sub(" ", text) if "[REDACTED" in text else text
    return list(chain.from_iterable(map(parts, [token[:200] for token in space_out(text).split()])))
