"""Which traces this home has in common with a team's server or repository."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from borg.store.database import Database, placeholders


class Relation(StrEnum):
    SHARED = "shared"  # Made here, and sent or waiting to be sent.
    REFUSED = "refused"  # Made here and sent, but the server would not take it.
    OUTDATED = "outdated"  # Shared, but the server would not take a later correction.
    PULLED = "pulled"  # A copy of a file in the repository, which goes when the file does.
    SEEN = "seen"  # The team has it, so votes on it go there.


class TeamLink(NamedTuple):
    """tables/sharing.py says what the columns mean."""

    trace_id: str
    place: str
    relation: str
    team_id: str
    author: str = ""
    mark: str = ""
    is_own: bool = False  # This person's, from this machine or another. Nobody else's is ever retracted.


_COLUMNS = ", ".join(TeamLink._fields)


def put(database: Database, link: TeamLink) -> None:
    changes = ", ".join(f"{column} = excluded.{column}" for column in TeamLink._fields[2:])
    database.run(
        f"INSERT INTO team_links ({_COLUMNS}) VALUES ({placeholders(link)}) "
        f"ON CONFLICT (trace_id, place) DO UPDATE SET {changes}",
        link,
    )


def update(database: Database, link: TeamLink) -> None:
    """Unlike `put`, this does not bring back the link of a trace that was forgotten meanwhile."""
    sql = "UPDATE team_links SET team_id = ?, relation = ? WHERE trace_id = ? AND place = ?"
    database.run(sql, (link.team_id, link.relation, link.trace_id, link.place))


def of_trace(database: Database, trace_id: str) -> dict[str, TeamLink]:
    """By place."""
    return {link.place: link for link in _select(database, "trace_id = ?", [trace_id])}


def own_places(database: Database, trace_id: str) -> list[str]:
    """Where this person has shared the trace, whether or not they are connected now."""
    return [place for place, link in of_trace(database, trace_id).items() if link.is_own]


def in_place(database: Database, place: str) -> dict[str, TeamLink]:
    """By trace id."""
    return {link.trace_id: link for link in _select(database, "place = ?", [place])}


def _select(database: Database, condition: str, parameters: Sequence[str]) -> list[TeamLink]:
    return [
        TeamLink._make(row) for row in database.rows(f"SELECT {_COLUMNS} FROM team_links WHERE {condition}", parameters)
    ]
