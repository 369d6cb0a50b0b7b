"""Writing traces to the two stores, and reading them by id. Writers call these inside a transaction."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from borg import scrub
from borg.signature import SIGNATURE_VERSION, Signature, excerpt, extract
from borg.store import semantic_index, word_index
from borg.store.database import Database, Row, Tier, placeholders
from borg.text import timestamp
from borg.trace.fields import (
    HISTORY,
    Origin,
    Scope,
    Status,
    TraceDict,
    TraceLike,
    content_hash,
    created_utc,
    errors_of,
    extras,
    fix_key,
    fix_of,
    is_seed,
)
from borg.trace.scrubbed import ScrubbedTrace

# Each row records the rules that scrubbed and indexed it. Both parts only ever go up, and so does their sum.
RULES_VERSION = scrub.RULES_VERSION + SIGNATURE_VERSION
# A log is matched by its decisive regions, and `record` stores no more than these.
EXCERPT_CHARS = 16_000
MAX_ERRORS_MATCHED = 8
_BATCH = 200
_COLUMNS = (
    "number, id, origin, status, pack, error_key, fix_key, content_hash, author, stale, rules_version, signatures, "
    "document"
)
# The columns that are computed from a trace's text, in the order of `_derived_values`.
_DERIVED = (
    "source",
    "author",
    "technology",
    "project_id",
    "scope",
    "error_key",
    "fix_key",
    "created_at",
    "rules_version",
    "signatures",
    "document",
)


class Entry(NamedTuple):
    """A trace that is ready to be written. What is derived is kept as text, which is cheap to send from a worker."""

    trace: ScrubbedTrace
    keys: tuple[str, str]  # Of the error and of the fix. Two traces with the same keys are duplicates.
    signature_texts: str
    terms: str

    @staticmethod
    def of(trace: ScrubbedTrace, signatures: Sequence[Signature], terms: Iterable[str]) -> "Entry":
        """There is one signature for each of the trace's errors."""
        texts = json.dumps([signature.dumps() for signature in signatures], ensure_ascii=False)
        return Entry(trace, (signatures[0].key, fix_key(fix_of(trace))), texts, " ".join(terms))

    @property
    def tier(self) -> Tier:
        return Tier.SYNTHETIC if is_seed(self.trace) else Tier.REAL


class Stored(NamedTuple):
    """A row of either store. tables/traces.py says what the columns mean."""

    tier: Tier
    number: int
    id: str
    origin: Origin
    status: Status
    pack: str
    error_key: str
    fix_key: str
    content_hash: str
    author: str
    stale: str
    rules_version: int
    signature_texts: str
    trace: TraceDict

    def signatures(self) -> list[Signature]:
        """Those that another release stored are computed again, so a row is usable before it is reindexed."""
        if self.rules_version != RULES_VERSION:
            return signatures_of(self.trace)
        return [Signature.loads(text) for text in json.loads(self.signature_texts)]

    @property
    def headline(self) -> str:
        return self.signatures()[0].headline


def signatures_of(trace: TraceLike) -> list[Signature]:
    return [extract(excerpt(error, EXCERPT_CHARS)) for error in errors_of(trace)[:MAX_ERRORS_MATCHED]]


def insert(database: Database, entries: Sequence[Entry], origin: Origin, pack: str = "") -> None:
    """Each entry goes to the store that its source names."""
    for tier in {entry.tier for entry in entries}:
        _insert_into(database, tier, [entry for entry in entries if entry.tier is tier], origin, pack)


def _insert_into(database: Database, tier: Tier, entries: Sequence[Entry], origin: Origin, pack: str) -> None:
    last = last_number(database, tier)
    numbered = list(enumerate(entries, last + 1))
    now = timestamp()
    rows = []
    for number, entry in numbered:
        trace = entry.trace
        status, stale = extras(trace).get("status", Status.ACTIVE), extras(trace).get("stale", "")
        rows.append(
            (number, trace["id"], origin, status, stale, pack, content_hash(trace), now, *_derived_values(entry))
        )
    columns = ("number", "id", "origin", "status", "stale", "pack", "content_hash", "stored_at", *_DERIVED)
    database.run_many(f"INSERT INTO {tier.table} ({', '.join(columns)}) VALUES ({placeholders(columns)})", rows)
    database.index(tier).add([(number, entry.terms.split()) for number, entry in numbered])
    word_index.enqueue(database, tier, [number for number, _ in numbered])
    if tier is Tier.REAL and origin == Origin.IMPORTED:
        queue = "INSERT INTO unexamined (number) SELECT number FROM traces WHERE number > ? ON CONFLICT DO NOTHING"
        database.run(queue, (last,))


def update(database: Database, stored: Stored, entry: Entry) -> None:
    """Replace a row's trace. The row stays in its store, whose constraint refuses a change of tier."""
    assignments = ", ".join(f"{column} = ?" for column in ("id", *_DERIVED))
    database.run(
        f"UPDATE {stored.tier.table} SET {assignments} WHERE number = ?",
        (entry.trace["id"], *_derived_values(entry), stored.number),
    )
    semantic_index.drop(database, stored.tier, [stored.number])
    word_index.drop(database, stored.tier, [stored.number])
    word_index.enqueue(database, stored.tier, [stored.number])
    index = database.index(stored.tier)
    index.remove([stored.number])
    index.add([(stored.number, entry.terms.split())])


def set_status(database: Database, stored: Stored, status: Status) -> None:
    database.run(f"UPDATE {stored.tier.table} SET status = ? WHERE number = ?", (status, stored.number))


def set_stale(database: Database, stored: Stored, failing_version: str) -> None:
    database.run(f"UPDATE {stored.tier.table} SET stale = ? WHERE number = ?", (failing_version, stored.number))


def delete(database: Database, tier: Tier, numbers: Sequence[int]) -> None:
    database.index(tier).remove(numbers)
    semantic_index.drop(database, tier, numbers)
    word_index.drop(database, tier, numbers)
    database.run_many(f"DELETE FROM {tier.table} WHERE number = ?", [(number,) for number in numbers])


def select(database: Database, tier: Tier, clause: str, parameters: Sequence[object] = ()) -> list[Stored]:
    """For the store's own modules. `clause` is SQL written in Borg's source; values go in `parameters`."""
    rows = database.rows(f"SELECT {_COLUMNS} FROM {tier.table} {clause}", parameters)
    return [_stored(tier, row) for row in rows]


def by_ids(database: Database, ids: Sequence[str]) -> dict[str, Stored]:
    clause = f"WHERE id IN ({placeholders(ids)})"
    return {stored.id: stored for tier in Tier for stored in select(database, tier, clause, ids)}


def by_id(database: Database, trace_id: str) -> Stored | None:
    return by_ids(database, [trace_id]).get(trace_id)


def by_numbers(database: Database, tier: Tier, numbers: Sequence[int]) -> list[Stored]:
    return select(database, tier, f"WHERE number IN ({placeholders(numbers)})", numbers)


def batches(database: Database, tier: Tier, after: int = 0) -> Iterator[list[Stored]]:
    """Every row, in the order of arrival, without holding a lock between batches."""
    while batch := select(database, tier, f"WHERE number > ? ORDER BY number LIMIT {_BATCH}", (after,)):
        yield batch
        after = batch[-1].number


def last_number(database: Database, tier: Tier) -> int:
    return int(database.value(f"SELECT coalesce(max(number), 0) FROM {tier.table}"))


def arrival_time(database: Database, stored: Stored) -> str:
    return str(database.value(f"SELECT stored_at FROM {stored.tier.table} WHERE number = ?", (stored.number,)))


def _stored(tier: Tier, row: Row) -> Stored:
    number, trace_id, origin, status, *others, document = row
    return Stored._make((tier, number, trace_id, Origin(origin), Status(status), *others, json.loads(document)))


def _derived_values(entry: Entry) -> Row:
    trace = entry.trace
    if not isinstance(trace, ScrubbedTrace):
        raise TypeError("the store accepts only a ScrubbedTrace")
    own = extras(trace)
    without_history = {name: value for name, value in own.items() if name not in HISTORY}
    return (
        trace.get("source", "auto"),
        own.get("author", ""),
        trace.get("technology", "").lower(),
        own.get("project", {}).get("id", ""),
        own.get("scope", Scope.GLOBAL) if "project" in own else Scope.GLOBAL,
        *entry.keys,
        created_utc(trace),
        RULES_VERSION,
        entry.signature_texts,
        json.dumps({**trace, "borg": without_history}, ensure_ascii=False, separators=(",", ":")),
    )
