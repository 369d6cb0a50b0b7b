"""The query language: words, "phrases", (one idea spelled several ways), +required and -excluded."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from borg.errors import InvalidInput
from borg.scrub import is_all_removed
from borg.search.synonyms import synonyms_of
from borg.search.words import words_of

MAX_QUERY_CHARS = 2000
MAX_SPELLINGS = 64

Phrase = tuple[str, ...]
_PIECE = re.compile(
    r"""\s*
    (?P<sign> \+(?![-+]) | -(?![-+]|\d+\b|0[xX]) )?  # Not the dashes of --force, or the minus of code -4058.
    (?: (?P<quoted> "[^"]*"? )
      | (?P<bracket> [()] )
      | (?P<word> (?: \w\([^\s()]*\) | [^\s()"] )+ )  # In load() the brackets belong to the word.
    )?""",
    re.VERBOSE,
)
_MATCHES_NOTHING = ("0removed0by0scrubbing0",)
_STOP_WORDS = frozenset(re.findall(r"\w+", "a an and are do does for how i in is it my of on or the to when why with"))


class Sign(StrEnum):
    NONE = ""
    REQUIRED = "+"
    EXCLUDED = "-"


class Spelling(NamedTuple):
    """A word or a quoted phrase, with the tokens that find it."""

    text: str
    literal: list[Phrase]  # The text itself, split into its parts and, for one word, also whole.
    synonyms: list[Phrase]
    quoted: bool


class Idea(NamedTuple):
    """One term of a query. A trace covers it if it has any of the spellings."""

    sign: Sign
    spellings: list[Spelling]


def parse(query: str) -> list[Idea]:
    """Raises InvalidInput with a message that says what to write."""
    if len(query) > MAX_QUERY_CHARS:
        raise InvalidInput(f"a search has at most {MAX_QUERY_CHARS:,} characters; look a log up with observe instead")
    ideas = list(_read_ideas(query))
    if query.strip() and not ideas:
        raise InvalidInput("the search has no letters or digits: write some words, or nothing to list the newest")
    if sum(len(idea.spellings) for idea in ideas) > MAX_SPELLINGS:
        raise InvalidInput(f"a search has at most {MAX_SPELLINGS} words; look a log up with observe instead")
    _add_multiword_synonyms(ideas)
    return _without_repeats([idea for idea in ideas if not _is_stop_word(idea)] or ideas)


def meaning_of(query: str) -> str:
    """The query as a sentence for the encoder, with its stop words but without its syntax and exclusions.

    Empty if it has only phrases and required words, as it then asks for exactly those.
    """
    ideas = [idea for idea in _read_ideas(query) if idea.sign is not Sign.EXCLUDED]
    if all(idea.sign or spelling.quoted for idea in ideas for spelling in idea.spellings):
        return ""
    return " ".join(spelling.text for idea in ideas for spelling in idea.spellings)


def _read_ideas(query: str) -> Iterator[Idea]:
    pieces = _PIECE.finditer(re.sub("[“”„«»]", '"', query))
    for piece in pieces:
        sign, text = Sign(piece["sign"] or ""), piece["quoted"] or piece["word"]
        if piece["bracket"] == "(":
            yield Idea(sign, _read_group(pieces))
        elif sign and not text:
            raise InvalidInput(f"'{sign}' needs a word right after it, with no space: write {sign}word")
        elif piece["bracket"]:
            raise InvalidInput("a ')' has no '(' before it: write (k8s kubernetes), or remove it")
        elif text and (spelling := _spelling(text)):
            yield Idea(sign, [spelling])


def _read_group(pieces: Iterator[re.Match[str]]) -> list[Spelling]:
    """The spellings between a '(' that has just been read and its ')'."""
    spellings: list[Spelling] = []
    for piece in pieces:
        if piece["sign"] or piece["bracket"] == "(":
            raise InvalidInput('brackets hold only words and phrases; put + or - before them: +(pg "postgres db")')
        if piece["bracket"]:
            if not spellings:
                raise InvalidInput("the brackets hold no words: write (k8s kubernetes), or remove them")
            return spellings
        # People also write (a OR b), (a|b) and (a,b).
        texts = [piece["quoted"]] if piece["quoted"] else re.split("[|,]", piece["word"] or "")
        spellings += filter(None, (_spelling(text) for text in texts if text.lower() != "or"))
    raise InvalidInput("a '(' is not closed: write (k8s kubernetes), with both brackets")


def _is_stop_word(idea: Idea) -> bool:
    return not idea.sign and all(spelling.text.lower() in _STOP_WORDS for spelling in idea.spellings)


def _without_repeats(ideas: list[Idea]) -> list[Idea]:
    """A word that is repeated, in any of its forms, is one idea."""
    distinct: dict[object, Idea] = {}
    for idea in ideas:
        distinct.setdefault((idea.sign, *(spelling.literal[0] for spelling in idea.spellings)), idea)
    return list(distinct.values())


def _add_multiword_synonyms(ideas: list[Idea]) -> None:
    """Give neighbouring words the synonyms of their phrase: ECONNREFUSED covers both of `connection refused`."""
    for length in (2, 3, 4):
        for start in range(len(ideas) - length + 1):
            neighbours = ideas[start : start + length]
            if any(idea.sign is Sign.EXCLUDED or idea.spellings[0].quoted for idea in neighbours):
                continue
            synonyms = synonyms_of(*(idea.spellings[0].literal[-1][0] for idea in neighbours))
            for idea in neighbours:
                idea.spellings[0].synonyms.extend(synonyms)


def _spelling(text: str) -> Spelling | None:
    quoted = text.startswith('"')
    if quoted and text.count('"') < 2:
        raise InvalidInput('a quote is not closed: write "two words", with both quotes')
    if is_all_removed(text):  # One e-mail address must not find every trace that held another.
        return Spelling(text, [_MATCHES_NOTHING], [], quoted=True)
    if not (words := words_of(text)):
        return None
    literal = [tuple(part for word in words for part in word.parts)]
    if len(words) > 1:
        return Spelling(text, literal, [], quoted)
    whole = words[0].wholes[0]
    return Spelling(text, list(dict.fromkeys([*literal, (whole,)])), [] if quoted else [*synonyms_of(whole)], quoted)
