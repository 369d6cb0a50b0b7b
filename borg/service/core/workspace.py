"""An open Borg home, and who is using it."""

import os
import time
from functools import cached_property
from typing import Any, Self

from borg.config import config_stamp, find_home, prepare_home, read_config, scrub_patterns
from borg.project import project_id_of, project_of
from borg.scrub import Scrubber
from borg.seeds.packs import user_stamp
from borg.service.core.reindex import load_packs, rederive
from borg.store.database import Database
from borg.store.schema import needs_upgrade
from borg.store.sqlite import DATABASE_FILE, SqliteDatabase
from borg.text import new_id
from borg.trace.scrubbed import safe_id

_LOCK_WAIT_SECONDS = 60.0


class Workspace:
    """For one thread at a time. Nothing is read or created until it is needed.

    `door` names the way in, for the lookup log. `rater` is whose votes these are; the default is the home's owner.
    `patience` bounds, in seconds, each wait for another writer and the upkeep after an upgrade; a hook sets it.
    `database` is a PostgreSQL URL to use instead of the home's SQLite file, or "" for that file whatever is set.
    """

    author = ""  # Who a server's caller is. Empty for the home's owner.
    keeps_queries = True  # Whether the lookup log holds the decisive line.
    is_on_callers_machine = True  # Whether the caller's paths mean anything here.

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        door: str = "python",
        rater: str | None = None,
        patience: float | None = None,
        database: str | None = None,
    ) -> None:
        self.home, self.door, self.patience = find_home(home), door, patience
        self._rater = rater
        # The variable goes with BORG_HOME: a scratch home that is named in code must not reach a team's database.
        if database is None and self.home == find_home():
            database = os.environ.get("BORG_DATABASE")
        self._url = database
        self._database: Database | None = None
        self._config_stamp = config_stamp(self.home)
        self._packs_stamp: list[object] | None = None
        self._checked = self._packs_checked = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def config(self) -> dict[str, Any]:
        return read_config(self.home)

    @cached_property
    def scrubber(self) -> Scrubber:
        return Scrubber(scrub_patterns(self.config))

    @property
    def database(self) -> Database:
        """Migrated, and scrubbed and indexed by today's rules."""
        if self._database is None:
            self._database = self.connect()
        if not self._checked:
            rederive(self._database, self.scrubber, self.home, self._deadline())
            self._checked = True
        return self._database

    @property
    def seeded_database(self) -> Database:
        """`database` with the enabled seed packs loaded, for whatever may read a seed."""
        if not self._packs_checked:
            load_packs(self.database, self.scrubber, self.home, self._deadline())
            self._packs_checked = True
        return self.database

    @property
    def rater(self) -> str:
        if self._rater:
            return safe_id(self._rater, self.scrubber)
        if not self.database.setting("owner"):
            self.database.run("INSERT INTO settings VALUES ('owner', ?) ON CONFLICT DO NOTHING", (new_id(),))
        return str(self.database.setting("owner"))

    def connect(self) -> Database:
        prepare_home(self.home)
        if self._url:
            from borg.store.postgres_url import open_postgres

            return open_postgres(self._url, self.patience or _LOCK_WAIT_SECONDS)
        return SqliteDatabase(self.home / DATABASE_FILE, self.patience or _LOCK_WAIT_SECONDS)

    def project(self, path: str | os.PathLike[str] | None) -> dict[str, str] | None:
        return project_of(path, self.scrubber) if path and self.is_on_callers_machine else None

    def project_id(self, path: str | os.PathLike[str] | None) -> str:
        return project_id_of(path) if path and self.is_on_callers_machine else ""

    def refresh(self) -> None:
        """For a long-lived process, before each request: notice new settings, packs or a newer release's migration."""
        if (stamp := config_stamp(self.home)) != self._config_stamp:
            self._config_stamp = stamp
            self.__dict__.pop("config", None)
            self.__dict__.pop("scrubber", None)
        if self._database is not None:
            needs_upgrade(self._database.value("SELECT version_num FROM alembic_version"), "The database")
        if (packs := user_stamp(self.home)) != self._packs_stamp:
            self._packs_stamp, self._packs_checked = packs, False
        self._checked = False

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
        self._database = None
        self._checked = self._packs_checked = False

    def _deadline(self) -> float:
        return time.monotonic() + (self.patience or float("inf"))
