"""Move a home's store from SQLite to PostgreSQL."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import cast

from borg.config import DATABASE_FILE
from borg.errors import NotFound
from borg.service.core.home import Home
from borg.service.session import Session
from borg.store.copy import copy_database
from borg.store.postgres_url import open_postgres
from borg.store.sqlite import SqliteDatabase


def move_to_postgres(home: Path, url: str, progress: Callable[[str, int], None] = lambda *_: None) -> dict[str, int]:
    """Returns the rows copied from each table. The SQLite file is kept."""
    with Session(home=Home(home, database="")) as session:
        if not session.home.has_store:
            raise NotFound(f"there is no {DATABASE_FILE} in {home} to copy; set BORG_HOME to the server's")
        with closing(open_postgres(url, session.caller.lock_timeout)) as target:
            return copy_database(cast(SqliteDatabase, session.open(seeds=False).database), target, progress)
