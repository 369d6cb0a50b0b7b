"""A Borg home: its settings, its scrubber and the connection to its store."""

import os
import time
from contextlib import suppress
from functools import cached_property
from typing import Any

from borg.config import DATABASE_FILE, config_stamp, find_home, prepare_home, read_config, scrub_patterns
from borg.errors import StorageError, UpgradeNeeded
from borg.scrub import Scrubber
from borg.seeds.packs import LOADED_PACKS_SETTING, PREBUILT_STORE, user_stamp
from borg.store import queries, votes
from borg.store.database import Database, Tier
from borg.store.schema import needs_upgrade
from borg.store.sqlite import SqliteDatabase

# How long work that nobody asked for, such as logging a lookup, may wait for another writer.
BRIEF_LOCK_TIMEOUT = 0.25
# Exists while an upgrade runs in the background, and after one that failed.
UPGRADE_STAMP = "upgrade.started"
_UPGRADE_RETRY_SECONDS = 600
_USER_PACKS_SETTING = "user_packs"


class Home:
    """For one thread at a time. The store is not touched until `connect` is called.

    `path` defaults to BORG_HOME. `database` is a PostgreSQL URL to use instead of the home's SQLite file, or "" for
    that file even if BORG_DATABASE is set.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None, *, database: str | None = None) -> None:
        self.path = find_home(path)
        # The variable goes with BORG_HOME: a scratch home that is named in code must not reach a team's database.
        if database is None and self.path == find_home():
            database = os.environ.get("BORG_DATABASE")
        self.database_url = database or ""
        self._database: Database | None = None
        self._config_stamp = config_stamp(self.path)
        self._loaded_packs_stamp: str | None = None
        self._has_reindexed = False

    @cached_property
    def config(self) -> dict[str, Any]:
        return read_config(self.path)

    @cached_property
    def scrubber(self) -> Scrubber:
        return Scrubber(scrub_patterns(self.config))

    @property
    def has_store(self) -> bool:
        return bool(self.database_url) or (self.path / DATABASE_FILE).exists()

    def reload_settings(self) -> None:
        """For a long-lived process: notice that config.toml has changed."""
        if (stamp := config_stamp(self.path)) != self._config_stamp:
            self._config_stamp = stamp
            vars(self).pop("config", None)
            vars(self).pop("scrubber", None)

    def connect(self, lock_timeout: float, *, may_migrate: bool = True) -> Database:
        """Create or migrate the store if need be. The connection is reused for as long as it is to the same store."""
        if self._database is None:
            self._database = self._new_connection(lock_timeout, may_migrate)
        elif self._database.must_reconnect():
            database, self._database, self._loaded_packs_stamp = self._database, None, None
            database.reconnect()
            self._database = database
        else:
            # Raises if a newer release has migrated the store since.
            needs_upgrade(self._database.revision(), "The database")
        if self._database.shared:
            from borg.service.core.reindex import refuse_newer_shared_store

            refuse_newer_shared_store(self._database)
        return self._database

    def connect_at_once(self, lock_timeout: float, *, seeds: bool) -> Database:
        """`connect` and `update` for a caller whom an agent is waiting for. Slow work goes to the background.

        Raises UpgradeNeeded until an old store has been migrated.
        """
        try:
            database = self.connect(lock_timeout, may_migrate=False)
        except UpgradeNeeded:
            if self._start_upgrade():
                raise
            database = self.connect(lock_timeout)  # No other process will do it, as in a read-only home.
        if database.setting("owner") is None:
            with suppress(StorageError):
                votes.owner_id(database)
        if seeds and not _has_seeds(database):  # Only where the package's ready-made store cannot be used.
            self.update(database, seeds=True, reindex_seconds=0)
        elif self.is_behind(database):
            self._start_upgrade()
        return database

    def is_behind(self, database: Database) -> bool:
        """Whether the user's seed packs have changed since they were loaded, or an earlier release indexed a trace."""
        return self._has_new_packs(database) or any(queries.outdated(database, tier, 1) for tier in Tier)

    def update(self, database: Database, *, seeds: bool, reindex_seconds: float) -> None:
        """Load changed seed packs and reindex old traces, as far as that is possible now.

        A store that is locked, full or read-only can be read as it is, so that is no error here.
        """
        is_new = database.setting("owner") is None
        packs_stamp = user_stamp(self.path) if seeds else self._loaded_packs_stamp
        should_reindex = reindex_seconds > 0 and not self._has_reindexed
        if not is_new and not should_reindex and packs_stamp == self._loaded_packs_stamp:
            return
        from borg.service.core import reindex, seed_loading

        # An empty seed store would give wrong answers, so the first load is worth waiting for.
        waits = is_new or (seeds and not _has_seeds(database))
        with suppress(StorageError), database.lock_timeout(float("inf") if waits else BRIEF_LOCK_TIMEOUT):
            votes.owner_id(database)
            if seeds:
                seed_loading.load_packs(database, self.path)
                if self._has_new_packs(database):
                    database.set_setting(_USER_PACKS_SETTING, packs_stamp or "")
                self._loaded_packs_stamp = packs_stamp
            if should_reindex:
                self._has_reindexed = True
                reindex.reindex(database, self.path, time.monotonic() + reindex_seconds)

    def checkpoint(self) -> None:
        """For a long-lived process that is going idle: make it safe to move or replace the store's file."""
        if self._database is not None:
            self._database.checkpoint()

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
        self._database = None
        self._loaded_packs_stamp = None

    def _new_connection(self, lock_timeout: float, may_migrate: bool) -> Database:
        prepare_home(self.path)
        if self.database_url:
            from borg.store.postgres_url import open_postgres

            return open_postgres(self.database_url, lock_timeout, may_migrate=may_migrate)
        return SqliteDatabase(self.path / DATABASE_FILE, lock_timeout, template=PREBUILT_STORE, may_migrate=may_migrate)

    def _has_new_packs(self, database: Database) -> bool:
        return user_stamp(self.path) != (database.setting(_USER_PACKS_SETTING) or "")

    def _start_upgrade(self) -> bool:
        """Returns False if that is impossible, and True also if one was started a short while ago."""
        from borg.background import start_if_due

        variables = {"BORG_DATABASE": self.database_url}
        with suppress(OSError):
            start_if_due(self.path, ["borg.service.admin.upgrade"], UPGRADE_STAMP, _UPGRADE_RETRY_SECONDS, variables)
            return True
        return False


def _has_seeds(database: Database) -> bool:
    return database.setting(LOADED_PACKS_SETTING) is not None
