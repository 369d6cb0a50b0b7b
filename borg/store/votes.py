"""Ratings and confirmations."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from borg.scrub import Scrubbed
from borg.store.database import Database, placeholders
from borg.text import new_id, timestamp
from borg.trace.fields import Document, Extras, extras
from borg.trace.scrubbed import ScrubbedTrace


class Vote(NamedTuple):
    trace_id: str
    rater: str
    helpful: bool
    weight: float
    created_at: str
    comment: str = ""
    lookup_id: str = ""
    error_key: str = ""
    imported: bool = False


class MergedRecord(NamedTuple):
    rater: str
    trace: Document


def helpfulness(votes: Sequence[Vote]) -> float:
    """(helped + 1) / (rated + 2): an unrated trace stands at one half."""
    return (sum(vote.weight for vote in votes if vote.helpful) + 1) / (sum(vote.weight for vote in votes) + 2)


def helped(votes: Sequence[Vote], author: str) -> float:
    """The weight of the helpful votes. An author's own is no support."""
    return sum(vote.weight for vote in votes if vote.helpful and vote.rater != author)


def confirmers(confirmations: Sequence[Mapping[str, object]], author: str) -> int:
    """How many others have confirmed a trace: doing it twice counts once."""
    return len({entry["rater"] for entry in confirmations} - {author})


def outweighs(against: float, votes: Sequence[Vote], confirmed_by: int, author: str) -> bool:
    """Whether this much weight against a fix makes it one not to try."""
    return against >= 1 and against > confirmed_by + helped(votes, author)


def cast(database: Database, vote: Vote) -> None:
    """A rater's latest vote stands, except that an inferred vote never replaces an explicit one."""
    if vote.comment and not isinstance(vote.comment, Scrubbed):
        raise TypeError("the store accepts only a scrubbed comment")
    changes = ", ".join(f"{column} = excluded.{column}" for column in Vote._fields[2:])
    # An imported vote replaces only an older one. One cast here is always the latest, whatever the clock says.
    is_latest = "excluded.created_at > ratings.created_at OR NOT excluded.imported"
    database.run(
        f"INSERT INTO ratings ({', '.join(Vote._fields)}) VALUES ({placeholders(vote)}) "
        f"ON CONFLICT (trace_id, rater) DO UPDATE SET {changes} "
        f"WHERE excluded.weight >= ratings.weight AND ({is_latest})",
        vote,
    )


def withdraw(database: Database, rater: str) -> list[str]:
    """Delete a rater's votes and confirmations. Returns the trace of each."""
    trace_ids = []
    for table in ("ratings", "confirmations"):
        trace_ids += [found for (found,) in database.rows(f"SELECT trace_id FROM {table} WHERE rater = ?", (rater,))]
        database.run(f"DELETE FROM {table} WHERE rater = ?", (rater,))
    return trace_ids


def votes_for(database: Database, trace_ids: Sequence[str]) -> defaultdict[str, list[Vote]]:
    found = defaultdict(list)
    sql = f"SELECT {', '.join(Vote._fields)} FROM ratings WHERE trace_id IN ({placeholders(trace_ids)})"
    for row in database.rows(f"{sql} ORDER BY created_at, rater", trace_ids):
        found[row[0]].append(Vote._make(row))
    return found


def confirm(
    database: Database, trace_id: str, confirmation_id: str, rater: str, at: str, record: ScrubbedTrace | None = None
) -> None:
    """`record` is the trace that was merged, if it is to outlive a retraction of the one that it confirms."""
    if record is not None and not isinstance(record, ScrubbedTrace):
        raise TypeError("the store accepts only a ScrubbedTrace")
    database.run(
        "INSERT INTO confirmations (trace_id, id, rater, created_at, document) VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT DO NOTHING",
        (trace_id, confirmation_id, rater, at, json.dumps(record, ensure_ascii=False) if record else ""),
    )


def merged_records(database: Database, trace_id: str) -> list[MergedRecord]:
    """The records that were kept when they were merged into this trace, oldest first."""
    sql = "SELECT rater, document FROM confirmations WHERE trace_id = ? AND document <> '' ORDER BY created_at, id"
    return [MergedRecord(rater, json.loads(document)) for rater, document in database.rows(sql, (trace_id,))]


def take_merged_records(database: Database, trace_id: str) -> list[MergedRecord]:
    """`merged_records`, whose confirmations are deleted."""
    records = merged_records(database, trace_id)
    database.run("DELETE FROM confirmations WHERE trace_id = ? AND document <> ''", (trace_id,))
    return records


def erase_merged_records(database: Database, trace_id: str, author: str) -> None:
    """Drop the text of one author's records that were merged into the trace. They still count as confirmations."""
    sql = "SELECT id, document FROM confirmations WHERE trace_id = ? AND document <> ''"
    own = [
        (trace_id, confirmation_id)
        for confirmation_id, document in database.rows(sql, (trace_id,))
        if extras(json.loads(document)).get("author", "") == author
    ]
    database.run_many("UPDATE confirmations SET document = '' WHERE trace_id = ? AND id = ?", own)


def retract_confirmation(database: Database, confirmation_id: str, rater: str) -> str | None:
    """Delete a confirmation if it is this rater's. Returns the trace that had it."""
    kept = merged_into(database, confirmation_id)
    deleted = database.run("DELETE FROM confirmations WHERE id = ? AND rater = ?", (confirmation_id, rater))
    if not deleted:
        return None
    database.schedule_purge()  # It may have held the merged record.
    return kept


def confirmations_for(database: Database, trace_ids: Sequence[str]) -> defaultdict[str, list[Document]]:
    """In the form that they have in a trace file."""
    found = defaultdict(list)
    sql = f"SELECT trace_id, id, rater, created_at FROM confirmations WHERE trace_id IN ({placeholders(trace_ids)})"
    for trace_id, confirmation_id, rater, at in database.rows(f"{sql} ORDER BY created_at, id", trace_ids):
        found[trace_id].append({"id": confirmation_id, "rater": rater, "at": at})
    return found


def merged_into(database: Database, trace_id: str) -> str | None:
    """The trace that this one became a confirmation of."""
    found: str | None = database.value(
        "SELECT coalesce(earlier_fixes.trace_id, confirmations.trace_id) FROM confirmations "
        "LEFT JOIN earlier_fixes ON earlier_fixes.id = confirmations.trace_id WHERE confirmations.id = ?",
        (trace_id,),
    )
    return found


def as_rating(vote: Vote) -> Document:
    """The vote in the form that it has in a trace file."""
    rating = {"rater": vote.rater, "helpful": bool(vote.helpful), "weight": vote.weight, "at": vote.created_at}
    return rating | ({"comment": vote.comment} if vote.comment else {})


def restore_history(database: Database, trace_id: str, own: Extras) -> None:
    """Take in the ratings and confirmations that a scrubbed trace from a file carries."""
    for rating in own.get("ratings", ()):
        at = timestamp(datetime.fromisoformat(rating["at"]))
        vote = Vote(trace_id, rating["rater"], rating["helpful"], rating.get("weight", 1.0), at)
        cast(database, vote._replace(comment=rating.get("comment", ""), imported=True))
    for entry in own.get("confirmations", ()):
        confirm(database, trace_id, entry["id"], entry["rater"], timestamp(datetime.fromisoformat(entry["at"])))


def environments_of_votes(database: Database, trace_id: str) -> list[tuple[bool, str | None]]:
    """Whether each vote was helpful, and the versions in its lookup. None if the lookup is not in the log."""
    sql = "SELECT helpful, environment FROM ratings LEFT JOIN lookups ON lookups.id = lookup_id WHERE trace_id = ?"
    return [(bool(helpful), environment) for helpful, environment in database.rows(sql, (trace_id,))]


def delete_pulled(database: Database, place: str, raters: Sequence[str]) -> None:
    """Delete the votes and confirmations that came from these people through a team's repository."""
    linked = "trace_id IN (SELECT trace_id FROM team_links WHERE place = ?)"
    rows = [(rater, place) for rater in raters]
    database.run_many(f"DELETE FROM ratings WHERE rater = ? AND imported AND {linked}", rows)
    database.run_many(f"DELETE FROM confirmations WHERE rater = ? AND {linked}", rows)


def traces_rated_here(database: Database) -> set[str]:
    return {trace_id for (trace_id,) in database.rows("SELECT trace_id FROM ratings WHERE NOT imported")}


def traces_confirmed(database: Database) -> set[str]:
    return {trace_id for (trace_id,) in database.rows("SELECT trace_id FROM confirmations")}


def owner_id(database: Database) -> str:
    """The rater id of the home's owner. It is made the first time that it is needed."""
    if not database.setting("owner"):
        database.run("INSERT INTO settings VALUES ('owner', ?) ON CONFLICT DO NOTHING", (new_id(),))
    return str(database.setting("owner"))
