"""Reads the sessions in OpenCode's own SQLite database, without changing it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

_PARTS = """SELECT part.data, message.data FROM part JOIN message ON message.id = part.message_id
            WHERE part.session_id = ? ORDER BY message.time_created, message.id, part.id"""


class SessionRow(NamedTuple):
    id: str
    parent_id: str | None
    directory: str
    parts: list[tuple[str, str]]  # The JSON of each part, and of its message.


def sessions(path: Path) -> Iterator[SessionRow]:
    """Oldest first. Raises OSError if the file is not such a database."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            rows = connection.execute("SELECT id, parent_id, directory FROM session ORDER BY time_created").fetchall()
            for session_id, parent_id, directory in rows:
                yield SessionRow(session_id, parent_id, directory, connection.execute(_PARTS, (session_id,)).fetchall())
    except sqlite3.Error as error:
        raise OSError(str(error)) from None
