"""Schema versions. Checking one is cheap; Alembic is imported only when there is something to migrate."""

import os
from functools import cache
from typing import TYPE_CHECKING

from borg.errors import StorageError

if TYPE_CHECKING:
    from sqlalchemy import Connection

MIGRATIONS = os.path.join(os.path.dirname(__file__), "migrations")


@cache
def revisions() -> list[str]:
    """Oldest first. A migration's file is named NNNN_effect.py, and NNNN is its revision."""
    names = os.listdir(os.path.join(MIGRATIONS, "versions"))
    return sorted(name[:4] for name in names if name[:4].isdigit() and name.endswith(".py"))


def needs_upgrade(revision: str | None, database: str) -> bool:
    """Raises StorageError for a revision that this release does not know."""
    known = revisions()
    if revision is not None and revision not in known:
        raise StorageError(
            f"{database} was written by a newer release of Borg (schema {revision}; this one knows up to "
            f"{known[-1]}) and is left as it is. Upgrade Borg to use it"
        )
    return revision != known[-1]


def upgrade(connection: "Connection", revision: str = "head") -> None:
    """Migrate inside the caller's transaction, which must keep other writers out."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", MIGRATIONS.replace("%", "%%"))
    command.upgrade(config, revision)
