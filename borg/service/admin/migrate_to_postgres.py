"""Move a home's store from SQLite to PostgreSQL."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import cast

from borg.errors import NotFound
from borg.service.core.workspace import Workspace
from borg.store.copy import copy_database
from borg.store.postgres_url import open_postgres
from borg.store.sqlite import DATABASE_FILE, SqliteDatabase

_LOCK_WAIT_SECONDS = 60


def move_to_postgres(home: Path, url: str, progress: Callable[[str, int], None] = lambda *_: None) -> dict[str, int]:
    """Returns the rows copied from each table. The SQLite file is kept."""
    with Workspace(home, database="") as workspace:
        if not (workspace.home / DATABASE_FILE).exists():
            raise NotFound(f"there is no {DATABASE_FILE} in {workspace.home} to copy; set BORG_HOME to the server's")
        with closing(open_postgres(url, _LOCK_WAIT_SECONDS)) as target:
            copied = copy_database(cast(SqliteDatabase, workspace.database), target, progress)
            target.run("ANALYZE")
    return copied
