"""Run a parsed query against the word index, ranking traces by the number of ideas that they cover."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from borg.search.documents import fields_of, in_title, tokens_of
from borg.search.query import Idea, Sign, Spelling
from borg.search.words import fold, is_unspaced, near_misses
from borg.store import traces, word_index
from borg.store.database import Database, Tier
from borg.store.traces import Stored

_BATCH = 200
_MAX_CORRECTIONS = 8
_MAX_PAIRS = 32
_TRACES_READ_FOR_A_CORRECTION = 10


@dataclass
class Matches:
    """What a query found. A key names a trace, as in `word_index`."""

    ranked: list[int] = field(default_factory=list)
    # The keys that have every required idea and no excluded one, whether or not they have any other word.
    eligible: set[int] = field(default_factory=set)
    covered: Counter[int] = field(default_factory=Counter)  # How many ideas each key covers.
    covered_by_typo: Counter[int] = field(default_factory=Counter)  # How many of those needed a correction.
    unmatched: list[str] = field(default_factory=list)
    corrections: dict[str, list[str]] = field(default_factory=dict)  # A mistyped word, and the words found for it.


def index_queued(database: Database, seconds: float, progress: Callable[[int], None]) -> int:
    """Index the queued traces, newest first, for up to this long. Returns how many are left."""
    deadline = time.monotonic() + seconds
    while (left := word_index.queue_length(database)) and time.monotonic() < deadline:
        progress(left)
        with database.transaction(durable=False):
            keys = word_index.queued(database, _BATCH)
            word_index.fill(database, keys, {key: tokens_of(stored) for key, stored in load(database, keys).items()})
    return left


def load(database: Database, keys: Sequence[int]) -> dict[int, Stored]:
    """The traces that still exist, in the order of the keys."""
    found = {}
    for tier in Tier:
        numbers = word_index.numbers_in(keys, tier)
        for stored in traces.by_numbers(database, tier, numbers):
            found[word_index.key_of(tier, stored.number)] = stored
    return {key: found[key] for key in keys if key in found}


def run(database: Database, ideas: Sequence[Idea], visible: Sequence[int], *, typos: bool) -> Matches:
    """`visible` are the keys that may be found, in the order that settles ties."""
    search = _Search(database, frozenset(visible), typos)
    for idea in ideas:
        search.apply(idea)
    matches = search.matches
    kept = matches.eligible
    if any(idea.sign is not Sign.EXCLUDED for idea in ideas):
        kept = kept & matches.covered.keys()
    matches.ranked = sorted((key for key in visible if key in kept), key=search.sort_key)
    return matches


class _Search:
    def __init__(self, database: Database, visible: frozenset[int], typos: bool) -> None:
        self._database, self._visible, self._typos = database, visible, typos
        self._weights = dict.fromkeys(visible, 0.0)
        self.matches = Matches(eligible=set(visible))

    def apply(self, idea: Idea) -> None:
        exact: set[int] = set()
        corrected: set[int] = set()
        for spelling in idea.spellings:
            if found := self._keys_with(spelling):
                exact |= found
            elif idea.sign is not Sign.EXCLUDED and (found := self._keys_with_near_miss(spelling)):
                corrected |= found
            else:
                self.matches.unmatched.append(spelling.text)
        keys = exact | corrected
        if idea.sign is Sign.EXCLUDED:
            self.matches.eligible -= keys
            return
        if idea.sign is Sign.REQUIRED:
            self.matches.eligible &= keys
        self.matches.covered.update(keys)
        self.matches.covered_by_typo.update(corrected - exact)
        self._add_weight(idea, keys)

    def sort_key(self, key: int) -> tuple[int, bool, float]:
        return -self.matches.covered[key], word_index.is_seed(key), -self._weights[key]

    def _add_weight(self, idea: Idea, keys: set[int]) -> None:
        """A rare idea weighs more than a common one, and twice as much in a trace's error line or task."""
        phrases = [phrase for spelling in idea.spellings for phrase in spelling.literal]
        in_titles = self._look_up([(in_title(max(phrase, key=len)),) for phrase in phrases])
        for key in keys:
            self._weights[key] += math.log(1 + len(self._visible) / len(keys)) * (2 if key in in_titles else 1)

    def _keys_with(self, spelling: Spelling) -> set[int]:
        keys = self._look_up([*spelling.literal, *spelling.synonyms])
        if not keys and not spelling.quoted and is_unspaced(spelling.text):
            return self._keys_with_most_pairs(spelling.literal[0])
        return keys

    def _keys_with_most_pairs(self, pairs: Sequence[str]) -> set[int]:
        """Keys with two thirds of the character pairs. 数据库连接 is two words, and a trace may have them apart."""
        wanted = list(dict.fromkeys(pairs))[:_MAX_PAIRS]
        counts = Counter(key for pair in wanted for key in self._look_up([(pair,)]))
        return {key for key, count in counts.items() if 3 * count >= 2 * len(wanted)}

    def _keys_with_near_miss(self, spelling: Spelling) -> set[int]:
        attempts = len(self.matches.corrections) + len(self.matches.unmatched)
        if not self._typos or spelling.quoted or attempts >= _MAX_CORRECTIONS:
            return set()
        candidates = near_misses(spelling.text)
        keys = self._look_up([(token,) for token in candidates])
        if keys:
            examples = load(self._database, sorted(keys)[:_TRACES_READ_FOR_A_CORRECTION])
            self.matches.corrections[spelling.text] = _words_found(candidates, list(examples.values()))
        return keys

    def _look_up(self, phrases: Sequence[Sequence[str]]) -> set[int]:
        return word_index.having(self._database, phrases) & self._visible


def _words_found(candidates: dict[str, list[str]], found: Sequence[Stored]) -> list[str]:
    """A readable word for each candidate token that these traces have. A token is only a stem, such as "kubernet"."""
    tokens = {token for stored in found for token in tokens_of(stored).split()}
    text = fold("\n".join(field for stored in found for field in fields_of(stored))).casefold()
    return [
        max(candidates[token], key=lambda word: (word in text, len(word)))
        for token in sorted(tokens & candidates.keys())
    ]
