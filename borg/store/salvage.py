"""Read what is left of a damaged store."""

from collections.abc import Iterator

from borg.errors import DamagedStore, StorageError
from borg.store import traces
from borg.store.database import Database, Tier
from borg.store.traces import Stored

# If nothing tells where the table ends, give up after this many unreadable rows in a row.
_MAX_GAP = 1000


def read_one_by_one(database: Database, tier: Tier, after: int) -> Iterator[Stored | None]:
    """The traces after this row number, with None for each row that cannot be read.

    A scan stops at the first bad page, but a lookup by row number reads only the pages on its way.
    """
    numbers = _row_numbers(database, tier)
    if numbers is not None:
        for number in numbers:
            if number > after:
                yield from _read(database, tier, number) or [None]
        return
    number = last_readable = after
    while (number := number + 1) <= last_readable + _MAX_GAP:
        for stored in _read(database, tier, number):
            last_readable = number if stored else last_readable
            yield stored


def _row_numbers(database: Database, tier: Tier) -> list[int] | None:
    """From one of the table's indexes, each of which lists every row."""
    for column in ("id", "created_at", "rules_version"):
        try:
            rows = database.rows(f"SELECT number FROM {tier.table} INDEXED BY ix_{tier.table}_{column}")
        except DamagedStore:
            continue
        return sorted(number for (number,) in rows)
    return None


def _read(database: Database, tier: Tier, number: int) -> list[Stored | None]:
    try:
        return list(traces.by_numbers(database, tier, [number]))
    except StorageError:
        return [None]
