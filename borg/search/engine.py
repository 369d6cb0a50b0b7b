"""Run a parsed query: filter, then rank by the number of ideas that a trace covers."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from borg.search.documents import in_title, tokens_of
from borg.search.query import Idea, Spelling
from borg.search.words import is_unspaced, near_misses
from borg.store import traces, word_index
from borg.store.database import Database, Tier
from borg.store.traces import Stored

_BATCH = 200
_MAX_CORRECTIONS = 8
_MAX_PAIRS = 32


class Found(NamedTuple):
    keys: list[int]  # Best first.
    covered: Counter[int]
    unmatched: list[str]
    corrected: list[str]


def catch_up(database: Database, seconds: float, progress: Callable[[int], None]) -> int:
    """Index the queued traces, newest first, for up to this long. Returns how many are left."""
    deadline = time.monotonic() + seconds
    while (left := word_index.queue_length(database)) and time.monotonic() < deadline:
        progress(left)
        with database.transaction(durable=False):
            keys = word_index.queued(database, _BATCH)
            word_index.fill(database, keys, {key: tokens_of(stored) for key, stored in load(database, keys).items()})
    return left


def load(database: Database, keys: Sequence[int]) -> dict[int, Stored]:
    """In the order of the keys."""
    found = {}
    for tier in Tier:
        numbers = word_index.numbers_in(keys, tier)
        for stored in traces.by_numbers(database, tier, numbers):
            found[word_index.key_of(tier, stored.number)] = stored
    return {key: found[key] for key in keys if key in found}


def run(database: Database, ideas: Sequence[Idea], allowed: Sequence[int], *, typos: bool) -> Found:
    """`allowed` are the keys that pass the filters, in the order that settles ties."""
    visible = frozenset(allowed)
    kept, found = set(visible), Found([], Counter(), [], [])
    weight: dict[int, float] = dict.fromkeys(allowed, 0.0)
    for idea in ideas:
        correct = typos and idea.sign != "-"
        keys = {key for one in idea.spellings for key in _having(database, one, visible, correct, found)}
        if idea.sign == "-":
            kept -= keys
            continue
        if idea.sign == "+":
            kept &= keys
        found.covered.update(keys)
        # Among traces that cover as many ideas, rarer ideas count for more, and twice in the error or the task.
        titles = [(in_title(max(phrase, key=len)),) for one in idea.spellings for phrase in one.literal]
        for key in (*keys, *(keys & word_index.having(database, titles))):
            weight[key] += math.log(1 + len(visible) / len(keys))
    if any(idea.sign != "-" for idea in ideas):
        kept &= found.covered.keys()
    ranked = sorted((key for key in allowed if key in kept), key=lambda k: (-found.covered[k], k % 2, -weight[k]))
    return found._replace(keys=ranked)


def _having(database: Database, spelling: Spelling, visible: frozenset[int], correct: bool, found: Found) -> set[int]:
    keys = word_index.having(database, [*spelling.literal, *spelling.synonyms]) & visible
    if not keys and not spelling.quoted and is_unspaced(spelling.text):
        keys = _having_most(database, spelling.literal[0]) & visible
    if not keys and correct and not spelling.quoted and len(found.corrected + found.unmatched) < _MAX_CORRECTIONS:
        keys = word_index.having(database, [(token,) for token in near_misses(spelling.text)]) & visible
        if keys:
            found.corrected.append(spelling.text)
    if not keys:
        found.unmatched.append(spelling.text)
    return keys


def _having_most(database: Database, pairs: Sequence[str]) -> set[int]:
    """数据库连接 is two words, which a trace may have apart: it then lacks only the pair that joins them."""
    wanted = list(dict.fromkeys(pairs))[:_MAX_PAIRS]
    counts = Counter(key for pair in wanted for key in word_index.having(database, [(pair,)]))
    return {key for key, count in counts.items() if 3 * count >= 2 * len(wanted)}
