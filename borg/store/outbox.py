"""Writes that wait to be sent to the team, in order. One leaves when it is acknowledged, and is harmless to repeat."""

import json
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from borg.scrub import Scrubbed
from borg.store.database import Database, placeholders

_NO_COMMENT = Scrubbed()


class Kind(StrEnum):
    TRACE = "trace"
    VOTE = "vote"
    CONFIRMATION = "confirmation"
    RETRACTION = "retraction"


class Item(NamedTuple):
    number: int
    kind: Kind
    trace_id: str
    details: dict[str, Any]
    comment: str
    failures: int


def add(
    database: Database, place: str, kind: Kind, trace_id: str, comment: Scrubbed = _NO_COMMENT, **details: object
) -> int:
    """Returns the item's number. Numbers are never reused, so a late acknowledgement cannot delete a newer item."""
    with database.transaction():
        number = int(database.setting("outbox") or 0) + 1
        database.set_setting("outbox", str(number))
        database.run(
            "INSERT INTO outbox (number, place, kind, trace_id, details, comment, refusal, failures) "
            "VALUES (?, ?, ?, ?, ?, ?, '', 0)",
            (number, place, kind.value, trace_id, json.dumps(details), comment),
        )
    return number


def waiting(database: Database, place: str, limit: int = 1_000_000) -> list[Item]:
    rows = database.rows(
        "SELECT number, kind, trace_id, details, comment, failures FROM outbox WHERE place = ? AND refusal = '' "
        "ORDER BY number LIMIT ?",
        (place, limit),
    )
    return [
        Item(number, Kind(kind), trace_id, json.loads(details), comment, failures)
        for number, kind, trace_id, details, comment, failures in rows
    ]


def count(database: Database, places: Sequence[str], *, refused: bool = False) -> int:
    state = "refusal <> ''" if refused else "refusal = ''"
    return int(
        database.value(f"SELECT count(*) FROM outbox WHERE place IN ({placeholders(places)}) AND {state}", places)
    )


def undelivered(database: Database, kind: Kind, trace_ids: Sequence[str]) -> list[str]:
    """Which of the traces have an item of this kind that is still waiting or was refused."""
    sql = f"SELECT DISTINCT trace_id FROM outbox WHERE kind = ? AND trace_id IN ({placeholders(trace_ids)})"
    return [trace_id for (trace_id,) in database.rows(sql, (kind.value, *trace_ids))]


def has_waiting_trace(database: Database, place: str, trace_id: str) -> bool:
    sql = "SELECT 1 FROM outbox WHERE place = ? AND trace_id = ? AND kind = ? AND refusal = '' LIMIT 1"
    return bool(database.rows(sql, (place, trace_id, Kind.TRACE.value)))


def trace_refusal(database: Database, place: str, trace_id: str) -> str:
    """Why the trace was last refused, until `borg sync` has shown it."""
    sql = "SELECT refusal FROM outbox WHERE place = ? AND trace_id = ? AND kind = ? ORDER BY number DESC LIMIT 1"
    return str(database.value(sql, (place, trace_id, Kind.TRACE.value)) or "")


def drop_refused_trace(database: Database, place: str, trace_id: str) -> None:
    sql = "DELETE FROM outbox WHERE place = ? AND trace_id = ? AND kind = ? AND refusal <> ''"
    database.run(sql, (place, trace_id, Kind.TRACE.value))


def drop_votes(database: Database, trace_id: str) -> None:
    """Drop the waiting votes and confirmations of a trace."""
    sql = "DELETE FROM outbox WHERE trace_id = ? AND kind IN (?, ?)"
    database.run(sql, (trace_id, Kind.VOTE.value, Kind.CONFIRMATION.value))


def acknowledge(database: Database, items: Sequence[Item]) -> None:
    with database.transaction():
        database.run_many("DELETE FROM outbox WHERE number = ?", [(item.number,) for item in items])


def count_failure(database: Database, item: Item) -> None:
    database.run("UPDATE outbox SET failures = failures + 1 WHERE number = ?", (item.number,))


def refuse(database: Database, item: Item, reason: Scrubbed) -> None:
    """Set the item aside, so that it does not hold up the others."""
    database.run("UPDATE outbox SET refusal = ?, comment = '' WHERE number = ?", (reason, item.number))


def retry_retractions(database: Database) -> None:
    """Put refused retractions back in the queue. One is never given up, as the team still has the trace."""
    database.run("UPDATE outbox SET refusal = '', failures = 0 WHERE kind = ?", (Kind.RETRACTION.value,))


def take_refusals(database: Database, number: int | None = None) -> list[str]:
    """Why one item, or each item, was refused. The items then leave the outbox, except for retractions."""
    condition = "refusal <> ''" + (f" AND number = {number:d}" if number else "")
    with database.transaction():
        rows = database.rows(f"SELECT kind, trace_id, refusal FROM outbox WHERE {condition} ORDER BY number")
        database.run(f"DELETE FROM outbox WHERE {condition} AND kind <> ?", (Kind.RETRACTION.value,))
    return [f"the {kind} for {trace_id} was not delivered: {reason}" for kind, trace_id, reason in rows]
