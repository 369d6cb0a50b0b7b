"""How much a word tells: a fixed table, so that a verdict never depends on what else is in the store."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, lru_cache
from pathlib import Path

from borg.match.concepts import concept_of
from borg.signature.tokens import Kind, form
from borg.signature.words import parts

WORDS_FILE = Path(__file__).with_name("words.json")
MAX_CACHED = 30_000

WeightedToken = tuple[str, float, tuple[str, ...]]  # a token's form, weight and stems


class Rarity(dict[str, float]):
    """From near 0 for a stem that most errors hold, to 1 for one that the table has never seen."""

    def __init__(self, table: Mapping[str, float]) -> None:
        super().__init__(table)
        self.read: Callable[[str, str], WeightedToken] = lru_cache(MAX_CACHED)(self._read)

    def __hash__(self) -> int:  # type: ignore[override]
        """A table is never changed, so caches may use it in their keys."""
        return id(self)

    def __missing__(self, stem: str) -> float:
        if stem.isdigit() or len(stem) == 1:
            return 0.3
        return 0.4 if stem[:1] >= "\u0e00" else 1.0  # character pairs overlap, so each tells less than a word

    def total(self, stems: Iterable[str]) -> float:
        return math.fsum(map(self.__getitem__, stems))  # Exact, so the order of a set cannot change it.

    def total_squared(self, stems: Iterable[str]) -> float:
        """A total in which one rare word outweighs several common ones."""
        return math.fsum([self[stem] ** 2 for stem in stems])

    @cached_property
    def of_concepts(self) -> "Rarity":
        """The same table for concepts. Each is as common as its commonest word."""
        rarest_first = sorted(self.items(), key=lambda item: -item[1])
        return Rarity({concept_of(stem): value for stem, value in rarest_first})

    def _read(self, token: str, kind: str) -> WeightedToken:
        return form(token, kind), self.weight(token, kind), () if kind == Kind.NUMBER else parts(token)

    def weight(self, token: str, kind: str) -> float:
        """What a token adds to the evidence when both sides have it."""
        if kind in (Kind.NUMBER, Kind.PATH):
            return 0.08
        if kind == Kind.CODE:
            return 1.0
        rarities = [self[part] for part in parts(token)]
        if kind == Kind.WORD:
            return max(rarities, default=0.05)
        if kind == Kind.EXCEPTION:
            return 0.7 * max(rarities, default=0.5)
        return min(max(rarities, default=0.8) + 0.15 * len(rarities), 1.2)


@cache
def shipped() -> Rarity:
    by_value = json.loads(WORDS_FILE.read_text(encoding="utf-8"))
    return Rarity({stem: float(value) for value, stems in by_value.items() for stem in stems.split()})
