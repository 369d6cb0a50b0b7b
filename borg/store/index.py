"""Candidate search by the rarest of the query's terms, chosen alike on every database, and its FTS5 form."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence

from borg.signature.words import stem
from borg.store.database import Database, Tier, placeholders

_MAX_TERMS = 500
_LEADING = 16
_LEAST_USED, _MOST_USED = 5, 14
# Ranking costs time for every trace that has a term, so common terms are left out beyond this many.
_POSTINGS = 1000
# The limit while fewer than _LEAST_USED terms are chosen: this share of the store, kept within these bounds.
_SHARE_OF_STORE, _BOUNDS = 0.08, (1500, 8000)
# A term in more traces than this is slow to rank by, and by itself would only sort them by length.
_TOO_COMMON = 4000


class TermIndex(ABC):
    def __init__(self, database: Database, tier: Tier) -> None:
        self._database, self._table = database, tier.table
        self._index, self._counts = f"{tier.table}_index", f"{tier.table}_terms"

    def add(self, entries: Sequence[tuple[int, Sequence[str]]]) -> None:
        self._insert(entries)
        counts = Counter(term for _, terms in entries for term in terms)
        self._database.run_many(
            f"INSERT INTO {self._counts} (term, traces) VALUES (?, ?) "
            f"ON CONFLICT (term) DO UPDATE SET traces = {self._counts}.traces + excluded.traces",
            sorted(counts.items()),
        )

    def remove(self, numbers: Sequence[int]) -> None:
        counts = self._delete(numbers)
        self._database.run_many(
            f"UPDATE {self._counts} SET traces = traces - ? WHERE term = ?", [(n, term) for term, n in counts.items()]
        )
        self._database.run_many(f"DELETE FROM {self._counts} WHERE term = ? AND traces <= 0", [(t,) for t in counts])

    def search(self, terms: Sequence[str], limit: int) -> list[int]:
        """Terms come in the order of their messages, so a rare word of the error beats a rarer one of the noise."""
        asked = terms[:_MAX_TERMS]
        counts = {term: count for count, term in self._count(asked)}
        costs = {term: (counts[term] + 2) * (_LEADING + place) for place, term in enumerate(asked) if term in counts}
        chosen: list[str] = []
        postings = 0
        size = self._database.value(f"SELECT max(number) FROM {self._table}") or 0
        most = min(max(_SHARE_OF_STORE * size, _BOUNDS[0]), _BOUNDS[1])
        rarest = sorted(costs, key=costs.__getitem__)[:_MOST_USED]
        for term in rarest:
            postings += counts[term]
            if postings > (_POSTINGS if len(chosen) >= _LEAST_USED else most) and chosen:
                break
            chosen.append(term)
        if len(chosen) == 1 and counts[chosen[0]] > _TOO_COMMON:
            return self._having_most(rarest[:_LEAST_USED], limit)
        return self._rank(chosen, limit) if chosen else []

    def compact(self) -> None:  # noqa: B027
        """After a bulk write, for an index that would otherwise stay in many pieces."""

    def known(self, terms: Sequence[str]) -> set[str]:
        """Traces are indexed under stems, so a word is known if its stem is."""
        sought = sorted({*terms, *map(stem, terms)})
        batches = (sought[at : at + _MAX_TERMS] for at in range(0, len(sought), _MAX_TERMS))
        held = {term for batch in batches for _, term in self._count(batch)}
        return {term for term in terms if term in held or stem(term) in held}

    def _count(self, terms: Sequence[str]) -> list[tuple[int, str]]:
        return self._database.rows(
            f"SELECT traces, term FROM {self._counts} WHERE term IN ({placeholders(terms)})", terms
        )

    @abstractmethod
    def _insert(self, entries: Sequence[tuple[int, Sequence[str]]]) -> None: ...

    @abstractmethod
    def _delete(self, numbers: Sequence[int]) -> Counter[str]:
        """Returns how many of these traces had each term."""

    @abstractmethod
    def _rank(self, chosen: Sequence[str], limit: int) -> list[int]:
        """The traces with any of the terms, by BM25 and then by number."""

    @abstractmethod
    def _having_most(self, terms: Sequence[str], limit: int) -> list[int]:
        """The traces with any of the terms, by how many they have and then by number."""


class Fts5Index(TermIndex):
    def compact(self) -> None:
        self._database.run(f"INSERT INTO {self._index} ({self._index}) VALUES ('optimize')")

    def _insert(self, entries: Sequence[tuple[int, Sequence[str]]]) -> None:
        rows = [(number, " ".join(terms)) for number, terms in entries]
        self._database.run_many(f"INSERT INTO {self._index} (rowid, terms) VALUES (?, ?)", rows)

    def _delete(self, numbers: Sequence[int]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for number in numbers:
            terms = self._database.value(f"SELECT terms FROM {self._index} WHERE rowid = ?", (number,))
            counts.update((terms or "").split())
        self._database.run_many(f"DELETE FROM {self._index} WHERE rowid = ?", [(number,) for number in numbers])
        return counts

    def _rank(self, chosen: Sequence[str], limit: int) -> list[int]:
        return self._match(_at_least(1, chosen), "rank, rowid", limit)

    def _having_most(self, terms: Sequence[str], limit: int) -> list[int]:
        """Asks for all of the terms, then for all but one, and so on. With no ranking, FTS5 stops at the limit."""
        found: list[int] = []
        for count in range(len(terms), 0, -1):
            found += [number for number in self._match(_at_least(count, terms), "rowid", limit) if number not in found]
            if len(found) >= limit:
                break
        return found[:limit]

    def _match(self, query: str, order: str, limit: int) -> list[int]:
        sql = f"SELECT rowid FROM {self._index} WHERE {self._index} MATCH ? ORDER BY {order} LIMIT ?"
        return [number for (number,) in self._database.rows(sql, (query, limit))]


def _at_least(count: int, terms: Sequence[str]) -> str:
    """An FTS5 query for this many of the terms. Two of a, b and c is `a AND (b OR c) OR b AND (c)`."""
    if count == 1:
        return " OR ".join(map(_quoted, terms))
    firsts = range(len(terms) - count + 1)
    return " OR ".join(f"{_quoted(terms[n])} AND ({_at_least(count - 1, terms[n + 1 :])})" for n in firsts)


def _quoted(term: str) -> str:
    """So that FTS5 cannot read the term as an operator."""
    return '"' + term.replace('"', '""') + '"'
