"""Writes that wait for the team, in order. One leaves when it is acknowledged, and each is harmless to repeat."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from borg.config import open_private
from borg.scrub import Scrubbed
from borg.store.database import Database, marks

TRACE, VOTE, CONFIRMATION, RETRACTION = "trace", "vote", "confirmation", "retraction"
_NO_COMMENT = Scrubbed()


class Item(NamedTuple):
    number: int
    kind: str
    trace_id: str
    details: dict[str, Any]
    comment: str
    failures: int


def add(
    database: Database, place: str, kind: str, trace_id: str, comment: Scrubbed = _NO_COMMENT, **details: object
) -> int:
    """Returns the item's number. None is used twice, or a sender could strike off an item that it never read."""
    with database.transaction():
        number = int(database.setting("outbox") or 0) + 1
        database.set_setting("outbox", str(number))
        database.run(
            "INSERT INTO outbox (number, place, kind, trace_id, details, comment, refusal, failures) "
            "VALUES (?, ?, ?, ?, ?, ?, '', 0)",
            (number, place, kind, trace_id, json.dumps(details), comment),
        )
    return number


def waiting(database: Database, place: str, limit: int = 1_000_000) -> list[Item]:
    rows = database.rows(
        "SELECT number, kind, trace_id, details, comment, failures FROM outbox WHERE place = ? AND refusal = '' "
        "ORDER BY number LIMIT ?",
        (place, limit),
    )
    return [Item(number, kind, name, json.loads(details), *rest) for number, kind, name, details, *rest in rows]


def count(database: Database, places: Sequence[str], *, refused: bool = False) -> int:
    sql = f"SELECT count(*) FROM outbox WHERE place IN ({marks(places)}) AND refusal {'<>' if refused else '='} ''"
    return int(database.value(sql, places))


def done(database: Database, items: Sequence[Item]) -> None:
    with database.transaction():
        database.run_many("DELETE FROM outbox WHERE number = ?", [(item.number,) for item in items])


def note_failure(database: Database, item: Item) -> None:
    database.run("UPDATE outbox SET failures = failures + 1 WHERE number = ?", (item.number,))


def refuse(database: Database, item: Item, reason: Scrubbed) -> None:
    database.run("UPDATE outbox SET refusal = ?, comment = '' WHERE number = ?", (reason, item.number))


def take_refusals(database: Database, number: int | None = None) -> list[str]:
    """Sentences for a person, about one item or all. They are given once."""
    condition = "refusal <> ''" + (f" AND number = {number:d}" if number else "")
    with database.transaction():
        rows = database.rows(f"SELECT kind, trace_id, refusal FROM outbox WHERE {condition} ORDER BY number")
        database.run(f"DELETE FROM outbox WHERE {condition}")
    return [f"the {kind} for {trace_id} was not delivered: {reason}" for kind, trace_id, reason in rows]


@contextmanager
def sole_sender(home: Path, name: str, patience: float) -> Iterator[bool]:
    """Whether this process may send. Two senders could let a trace overtake its own retraction.

    SQLite's lock is used because it is portable, can be waited for, and ends with its process.
    """
    path = home / f"{name}.lock"
    with suppress(FileExistsError):
        os.close(open_private(str(path), os.O_CREAT | os.O_EXCL | os.O_WRONLY))
    with closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            is_ours = False
        else:
            is_ours = True
        yield is_ours
