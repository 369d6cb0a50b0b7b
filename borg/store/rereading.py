"""Tells whether a store still holds what a result was computed from, by repeating the reads that went into it.

That is far cheaper than computing the result again, and unlike the file's time it passes over unrelated writes.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from borg.store.database import Database, Row
from borg.text import digest

Read = list[Any]  # The SQL, its parameters and a digest of its rows. JSON keeps it as it is.


@contextmanager
def recording(database: Database) -> Iterator[list[Read]]:
    """Yields a list that is filled with the queries made inside the block."""
    reads: list[Read] = []

    def note(sql: str, parameters: Sequence[object], rows: list[Row]) -> None:
        if sql.lstrip().startswith(("SELECT", "WITH")):
            reads.append([sql, list(parameters), digest(repr(rows))])

    database.on_read = note
    try:
        yield reads
    finally:
        database.on_read = None


def is_unchanged(database: Database, reads: Sequence[Read]) -> bool:
    return all(digest(repr(database.rows(sql, parameters))) == before for sql, parameters, before in reads)
