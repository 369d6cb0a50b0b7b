"""The candidate index on PostgreSQL: a row for each term and trace, ranked by FTS5's BM25 formula."""

import json
import math
from collections import Counter
from collections.abc import Sequence

from borg.store.index import TermIndex

_K1, _B = 1.2, 0.75
_LEAST_RARITY = 1e-6
# A B-tree refuses a key of 2,700 bytes.
_LONGEST_TERM = 600


class PostgresIndex(TermIndex):
    def add(self, entries: Sequence[tuple[int, Sequence[str]]]) -> None:
        super().add([(number, [term for term in terms if len(term) <= _LONGEST_TERM]) for number, terms in entries])

    def _insert(self, entries: Sequence[tuple[int, Sequence[str]]]) -> None:
        # One statement for the batch, in the key's order, which touches the fewest pages.
        self._database.run(
            f"INSERT INTO {self._index} (term, number, length) SELECT term, number, cardinality(terms) "
            "FROM json_to_recordset(?::json) AS entry (number integer, terms text[]), unnest(terms) AS term "
            'ORDER BY term COLLATE "C", number',
            (json.dumps([{"number": number, "terms": terms} for number, terms in entries]),),
        )
        self._add_to_totals(len(entries), sum(len(terms) for _, terms in entries))

    def _delete(self, numbers: Sequence[int]) -> Counter[str]:
        sql = f"DELETE FROM {self._index} WHERE number = ANY(?::integer[]) RETURNING term"
        counts = Counter(term for (term,) in self._database.rows(sql, (list(numbers),)))
        self._add_to_totals(-len(numbers), -counts.total())
        return counts

    def _rank(self, chosen: Sequence[str], limit: int) -> list[int]:
        traces, terms = self._totals()
        counted = self._count(chosen)
        if not terms or not counted:  # Another writer has just deleted the traces.
            return []
        rarities = [max(math.log((max(traces - n, 0) + 0.5) / (n + 0.5)), _LEAST_RARITY) for n, _ in counted]
        # A trace has each term once, so BM25 is the summed rarity, discounted for length. OFFSET 0 keeps the
        # planner to one index scan for each term, whatever its statistics say.
        sql = (
            "SELECT number FROM unnest(?::text[], ?::float8[]) AS asked (term, rarity), "
            f"LATERAL (SELECT number, length FROM {self._index} WHERE term = asked.term OFFSET 0) AS found "
            "GROUP BY number ORDER BY sum(rarity) / (?::float8 + ?::float8 * min(length)) DESC, number LIMIT ?"
        )
        parameters = [term for _, term in counted], rarities, 1 + _K1 * (1 - _B), _K1 * _B * traces / terms, limit
        return [number for (number,) in self._database.rows(sql, parameters)]

    def _having_most(self, terms: Sequence[str], limit: int) -> list[int]:
        sql = (
            "SELECT number FROM unnest(?::text[]) AS asked (term), "
            f"LATERAL (SELECT number FROM {self._index} WHERE term = asked.term OFFSET 0) AS found "
            "GROUP BY number ORDER BY count(*) DESC, number LIMIT ?"
        )
        return [number for (number,) in self._database.rows(sql, (list(terms), limit))]

    def _totals(self) -> tuple[int, int]:
        """How many traces the index has, and how many terms they have together."""
        traces, terms = (self._database.setting(self._index) or "0 0").split()
        return int(traces), int(terms)

    def _add_to_totals(self, more_traces: int, more_terms: int) -> None:
        traces, terms = self._totals()
        self._database.set_setting(self._index, f"{traces + more_traces} {terms + more_terms}")
